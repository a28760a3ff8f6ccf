"""One cell at a time: numbers, calls, dates, units and names."""
