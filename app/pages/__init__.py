"""The dashboard's pages, one module each. A page reads its address, and lays out sections and forms."""
