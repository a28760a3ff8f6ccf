"""The browser page: routes and templates over `api.workspace`, which does the work."""
