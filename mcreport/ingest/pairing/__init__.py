"""Measurements to pairs of two methods, with a status for every row."""
