"""The report folder as a record."""
