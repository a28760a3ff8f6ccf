"""Grids and a mapping to measurements. Nothing here guesses."""
