"""Simulated results for 24 samples. Expected values are the numbers typed here."""

import io

import openpyxl

IDS = [f"B{2040 + 7 * (at * 5 % 24)}" for at in range(24)]
OLD = [62, 148, 95, 310, 77, 204, 53, 121, 266, 88, 173, 402]
OLD += [69, 135, 231, 104, 58, 187, 349, 82, 159, 112, 288, 73]
NEW = [64, 147, 98, 316, 76, 209, 54, 125, 263, 90, 177, 409]
NEW += [68, 138, 229, 107, 60, 186, 356, 83, 163, 111, 294, 75]
# Other samples, or another analyte.
OLD_2 = [4.1, 12.6, 7.3, 3.2, 18.4, 5.9, 9.7, 22.5, 6.4, 2.8, 14.9, 8.1]
OLD_2 += [27.3, 4.7, 10.8, 3.6, 16.2, 5.2, 7.8, 20.1, 11.5, 6.9, 2.4, 13.7]
NEW_2 = [4.2, 12.4, 7.5, 3.1, 18.9, 6.0, 9.6, 23.1, 6.6, 2.9, 14.7, 8.3]
NEW_2 += [27.9, 4.6, 11.1, 3.7, 16.0, 5.3, 8.0, 20.6, 11.4, 7.1, 2.5, 14.0]
# A further measurement of the first samples, which reads about 15% high.
HIGH = [70, 174, 107, 351, 91, 231, 62, 136, 312, 99, 196, 471]
HIGH += [81, 152, 271, 117, 65, 220, 394, 96, 179, 132, 326, 86]
PAIRS, PAIRS_2 = sorted(zip(OLD, NEW, strict=True)), sorted(zip(OLD_2, NEW_2, strict=True))


def table(headings, *columns):
    """`headings` are divided by bars. A column given as one text is filled with it."""
    size = len(next(each for each in columns if not isinstance(each, str)))
    filled = [[each] * size if isinstance(each, str) else each for each in columns]
    return [headings.split("|"), *map(list, zip(*filled, strict=True))]


def plain():
    return table("Sample|Old|New", IDS, OLD, NEW)


def exports(layout):
    """`layout` makes a table from one method's results for the two analytes."""
    return layout(OLD, OLD_2), layout(NEW, NEW_2)


def workbook(rows, edit):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def pairs_of(analyte):
    rows = zip(analyte.x.value.tolist(), analyte.y.value.tolist(), analyte.status, strict=True)
    return sorted((round(x, 9), round(y, 9)) for x, y, status in rows if status == "paired")


def pairs(dataset):
    """Of the only analyte."""
    (analyte,) = dataset.analytes
    return pairs_of(analyte)


def panel(dataset):
    return {analyte.name: pairs_of(analyte) for analyte in dataset.analytes}


def zipped(x, y):
    return sorted(zip(x, y, strict=True))
