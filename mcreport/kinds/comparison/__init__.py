"""The method comparison: checks, regressions, the deciding interval and the verdict."""
