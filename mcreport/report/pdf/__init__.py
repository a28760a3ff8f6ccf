"""Work on a PDF that either engine has written."""
