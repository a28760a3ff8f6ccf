"""Reading made-up files as an experiment, and answering the reader's questions as a user does."""

import openpyxl

from mcreport.errors import InputError
from mcreport.ingest.experiments.reader import read_experiment
from mcreport.registry import key_of, part
from mcreport.study.settings import Study
from mcreport.study.writer import merged


def workbook(folder, sheets, edit=None):
    """Each sheet is given as CSV text. Numbers are stored as numbers."""

    def stored(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(list(map(stored, line.split(","))))
    if edit:
        edit(book)
    book.save(folder / "book.xlsx")
    return [folder / "book.xlsx"]


def read(folder, data, kind="precision", study=None, **keys):
    if isinstance(data, str):
        (folder / "data.csv").write_text(data, encoding="utf-8")
        data = [folder / "data.csv"]
    settings = merged({key_of(kind): keys}, study or {})
    return read_experiment(data, kind, part(kind, "layout").LAYOUT, Study.model_validate(settings))


def listing(experiment, *factors):
    """Each entry as its analyte, its labels and its value, in one string."""
    return [
        " ".join([each.analyte, *(each.labels[key][at] for key in factors), f"{value:g}"])
        for each in experiment.analytes
        for at, value in enumerate(each.value)
    ]


def questions(folder, data, kind="precision", study=None):
    try:
        read(folder, data, kind, study)
    except InputError as error:
        return error.questions
    return ()


def answered(folder, data, choose, kind="precision", study=None):
    """Read after one answer to the only question, having checked that each answer silences it."""
    (question,) = questions(folder, data, kind, study)
    for answer in question.answers:
        assert "data" not in answer.settings
        assert question not in questions(folder, data, kind, merged(study or {}, answer.settings))
    chosen = next(answer for answer in question.answers if choose in answer.text)
    return read(folder, data, kind, merged(study or {}, chosen.settings))
