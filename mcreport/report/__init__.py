"""Figures, the document and the two engines that render it."""
