"""Pairing the two methods' measurements by sample, with a status for every row."""
