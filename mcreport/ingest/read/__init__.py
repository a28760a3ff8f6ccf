"""Following a mapping to turn grids into measurements. Nothing here guesses."""
