"""The report's figures, as SVG files. Matplotlib is imported only by the process that draws."""

from mcreport.report.figures.files import Figure, draw_experiments, draw_figures, draw_overview

__all__ = ["Figure", "draw_experiments", "draw_figures", "draw_overview"]
