"""Inferring a mapping from the grids, and asking where it is in doubt. Only this stage guesses."""
