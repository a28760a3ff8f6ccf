"""Verifying a record: whether it is intact, whether it reproduces, and what today's rules would say."""
