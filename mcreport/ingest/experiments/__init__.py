"""Reading an experiment's files into one long table for each analyte, by its kind's `Layout`."""
