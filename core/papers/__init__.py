"""Reproductions of papers: their experiments as studies, and their tables with our figures beside their own."""
