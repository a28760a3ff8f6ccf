"""Verifying a reference interval on samples from healthy people, in the style of EP28."""
