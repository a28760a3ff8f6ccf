"""The claimed limits of blank, detection and quantitation, verified with blanks and low samples."""
