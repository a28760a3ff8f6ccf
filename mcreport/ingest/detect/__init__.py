"""Grids to a mapping and its open questions: the only place that guesses."""
