"""The engine that needs no Quarto: markdown-it-py for HTML, and the typst package for PDF."""
