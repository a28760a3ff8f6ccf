"""Statistical methods. They take arrays, return frozen results, and know nothing of files or pages."""
