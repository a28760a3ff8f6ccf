"""The figures of a method comparison."""
