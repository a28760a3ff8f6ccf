"""Carry-over from a high sample into the low one that follows it."""
