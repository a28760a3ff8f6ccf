"""Meeting the reader's questions as a user does: by merging an answer's settings into the study file."""

from mcreport.errors import InputError
from mcreport.study.writer import merged
from tests.ingest.panels import read


def read_under(folder, contents, settings):
    return read(folder, *contents, analytes=settings.get("analytes"), **settings.get("data", {}))


def asked(folder, *contents, **settings):
    """The one question that the files raise."""
    try:
        read_under(folder, contents, settings)
    except InputError as error:
        assert len(error.questions) == 1, str(error)
        return error.questions[0]
    raise AssertionError("The files were read with no question.")


def answered(folder, *contents, choose, **settings):
    """Read after the one answer whose text has the words in `choose`."""
    question = asked(folder, *contents, **settings)
    chosen = [answer for answer in question.answers if choose in answer.text]
    assert len(chosen) == 1, repr(question)
    return read_under(folder, contents, merged(settings, chosen[0].settings))


def offered(question, key):
    """What the answers give a key of `[data]`, or of one export's section."""
    sections = [answer.settings.get("data", {}) for answer in question.answers]
    parts = [part for data in sections for part in (data, data.get("comparative"), data.get("candidate"))]
    return [part[key] for part in parts if part and key in part]
