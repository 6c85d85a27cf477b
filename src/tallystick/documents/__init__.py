"""Workbooks, Word files and PDFs, read as grids of cells and as text."""
