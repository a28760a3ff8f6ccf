"""The one figure of an analyte's chapter in a panel report: four small plots with a shared key."""

from mcreport.figures.panel import Box
from mcreport.figures.sheet import WIDTH, Chart, Key, Plotted, Sheet, sentences
from mcreport.report.figures import agreement, biases, regression
from mcreport.report.figures.subject import Subject

_HEIGHT = 158


def four_plots(subject: Subject) -> Chart | None:
    if not len(subject.points.x):
        return None
    plots = {
        "the results": regression.plot_results,
        "the deciding bias across the range": biases.plot_bias,
        "the differences (Bland-Altman)": agreement.plot_telling_differences,
        "the residuals": regression.plot_residuals,
    }
    sheet = Sheet(2 * _HEIGHT)
    drawn: dict[str, Plotted] = {}
    for name, plot in plots.items():
        tier, column = divmod(len(drawn), 2)
        left, top = column * (WIDTH // 2 + 2), tier * _HEIGHT
        if found := plot(subject, sheet, Box(left, top + 20, left + WIDTH // 2 - 10, top + _HEIGHT)):
            drawn[name] = found
            sheet.text(left + 1, top + 8, "abcd"[len(drawn) - 1], fontweight="bold")
    keys: dict[str, Key] = {}
    for key in (key for found in drawn.values() for key in found.keys):
        # Left to the guide to the chapters, since each looks like another entry.
        if key not in (biases.BIAS, agreement.MEAN, agreement.INTERVALS, regression.TWO_SD):
            keys.setdefault(key.label, key)
    sheet.add_key(list(keys.values()), beneath=_HEIGHT * ((len(drawn) + 1) // 2))
    contents = "; ".join(f"({letter}) {name}" for letter, name in zip("abcd", drawn, strict=False))
    notes = dict.fromkeys(note for found in drawn.values() for note in found.notes)
    caption = sentences(f"{subject.analyte.name}: {contents}.", *notes)
    return Chart(sheet, caption, sentences(*(found.alt for found in drawn.values())))
