"""The study file: its settings as validated models, and reading, checking and editing its text."""
