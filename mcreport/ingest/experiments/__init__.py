"""Files to one long table for each analyte, arranged as a kind of experiment needs it."""
