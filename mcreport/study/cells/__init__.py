"""Criteria as the cells of a table, for the grid on the page and the settings spreadsheet alike."""
