"""Replacing a report's folder in one step, and keeping the files in it that are the user's."""
