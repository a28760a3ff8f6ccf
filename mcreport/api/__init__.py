"""The functions that `mcreport` exports."""
