"""The browser page: a thin face on `api.workspace`."""
