"""Finishes, joins and hashes the PDFs that either engine has written."""
