"""Reproductions of papers: their experiments as suites, and their tables with our figures beside their own."""
