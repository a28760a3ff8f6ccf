"""Opening text files and workbooks as grids of text."""
