"""Runs the checks and fits, chooses the primary model and reaches the verdict."""
