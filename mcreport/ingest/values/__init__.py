"""Parsing cells: numbers, calls, dates, units and names."""
