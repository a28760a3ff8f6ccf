"""The functions that `mcreport` exports, and the operations behind the command line and the page."""
