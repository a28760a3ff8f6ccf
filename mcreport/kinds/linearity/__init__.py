"""Linearity and the reportable range: a series of levels against their straight line."""
