"""Analytes' settings as a table with a row for each: a spreadsheet, or the grid on the page."""

from mcreport.ingest.settings_sheet.reader import read_settings_sheet

__all__ = ["read_settings_sheet"]
