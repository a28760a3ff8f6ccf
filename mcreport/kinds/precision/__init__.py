"""Repeatability, within-laboratory imprecision and trueness, from materials measured over several days."""
