"""A folder of studies that are worked on step by step: all that the browser page can do."""
