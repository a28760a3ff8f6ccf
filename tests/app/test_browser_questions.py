"""Each kind of question is on the page, in plain words, marked where it belongs, and settled by an answer.

The pages come from Flask's test client, which is quicker than a browser.
"""

import html
import re

import pytest

from mcreport.api.workspace.studies import Studies
from mcreport.app.server import create_app
from tests.app.browsing import as_bytes, technical_words
from tests.ingest.glucose import xlsx
from tests.ingest.simulated import HIGH, IDS, NEW, NEW_2, OLD, OLD_2, PAIRS, plain, table, workbook

OTHER_IDS = [f"B{5003 + 11 * at}" for at in range(24)]
NUMBERS = [640100 + 17 * (at * 7 % 24) for at in range(24)]
WIDE = "Day,Rep 1,Rep 2\n1,5.1,5.2\n2,5.3,5.4\n3,5.5,5.7\n"
LOT = table("Sample|Result", ["S1", "S2"], [1.5, 2.5])
DAYS = table("Day|Rep 1|Rep 2", [1, 2, 3], [5.1, 5.3, 5.5], [5.2, 5.4, 5.7])
PASTED = [101.37, 98.22, 103.91, 99.48, 96.75, 102.06, 100.83, 97.14, 104.59, 95.62] * 2
COUNTS = [1, 2, 4, 8], [2, 9, 17, 20], [20] * 4


def keep(sheet):
    pass


def hide(sheet):
    sheet.row_dimensions[3].hidden = True


def beside(heading, *cells):
    return table(f"Sample|Old|New|{heading}", IDS, OLD, NEW, [*cells, *[""] * (24 - len(cells))])


def case(words, marked, *contents, kind="data", settings=""):
    """`words` are in the question, and `marked` starts a heading, a row or a cell that has its badge."""
    return pytest.param(words, marked, contents, kind, settings, id=f"{kind}: {words}")


CASES = [
    case("new method first", None, table("Sample|Candidate", IDS, NEW), table("Sample|Reference", IDS, OLD)),
    case("unknown meaning", "Zq", beside("Flag", "Zq")),
    case("tells of a fault", "Extra", beside("Extra", "Clot detected", "Error")),
    case(
        "beyond a limit",
        "Operator",
        beside("Operator", "<", "<", ">"),
        settings="[comparative]\nmeasuring_interval = [5, 900]",
    ),
    case(
        "holds the sample IDs",
        "MRN",
        table("Sample #|MRN|Result", range(1, 25), NUMBERS, OLD),
        table("Sample #|MRN|Result", range(1, 25), NUMBERS[::-1], NEW[::-1]),
    ),
    case(
        "results paired",
        "Barcode",
        table("Barcode|Reference|Tube ID|Candidate", IDS, OLD, IDS[1:] + IDS[:1], NEW[1:] + NEW[:1]),
    ),
    case(
        "holds the new method's result",
        "Reported",
        table("Sample ID|Test|Result", IDS, "CREA", OLD),
        table("Sample ID|Test|Reported|Result", IDS, "CREA", HIGH, NEW),
    ),
    case("Which columns", "Loaner", table("Sample|Old|New|Loaner", IDS, OLD, NEW, HIGH)),
    case(
        "look like replicates",
        "Candidate 1",
        table("Sample|Reference|Candidate 1|Candidate 2", IDS, OLD, HIGH, [round(0.85 * v) for v in NEW]),
    ),
    case(
        "hold the current",
        "Run 1",
        table("Sample|Target average|Run 1|Run 2", IDS, OLD, HIGH, [v + 1 for v in HIGH]),
    ),
    case("holds the levels", "Foo", table("Foo|Bar|Positive|Total", [3, 5, 7, 11], *COUNTS)),
    case(
        "same levels",
        "Foo",
        table("Foo|Concentration|Positive|Total", [*"AAAABBBB"], *(each * 2 for each in COUNTS)),
    ),
    case("pasted again", "3", [["Reference", "Candidate"], *map(list, sorted(PAIRS * 2))]),
    case(
        "several tables",
        None,
        [*plain(), [], [], *table("Tube|Reference|Candidate|Flag", OTHER_IDS, OLD_2, NEW_2, "")],
    ),
    case(
        "differ in size",
        "Foo",
        table("Sample|Old|New|Foo", IDS + OTHER_IDS, OLD + OLD_2, NEW + NEW_2, ["Aa"] * 24 + ["Bb"] * 24),
    ),
    case(
        "split along",
        "Additive",
        table(
            "Sample|Old|New|Additive",
            IDS + OTHER_IDS,
            OLD + [v + 1 for v in OLD],
            NEW + HIGH,
            ["Heparin"] * 24 + ["EDTA"] * 24,
        ),
    ),
    case("hidden row", "3", workbook(plain(), hide)),
    case(
        "by one method, but differ",
        "Urea",
        table("Sample ID|Urea|Iron|Urea", IDS, OLD, OLD_2, HIGH),
        table("Sample ID|Urea|Iron", IDS, NEW, NEW_2),
    ),
    case(
        "follows the results",
        "Urea check",
        table("Sample ID|Urea|Urea check", IDS, OLD, HIGH),
        table("Sample ID|Urea", IDS, NEW),
    ),
    case("Which has the results", None, workbook(plain(), keep), settings='sheet = "Gone"'),
    case(
        "merged cell",
        "Test",
        table("Test|Sample|Old|New", ["Urea", *[""] * 10, "Iron", *[""] * 12], IDS, OLD, NEW),
    ),
    case(
        "decimal",
        "1.240",
        table(
            "Sample|Old|New", IDS, *([f"{4 * v:,}".replace(",", ".") for v in each] for each in (OLD, NEW))
        ),
    ),
    case(
        "among whole numbers",
        "1.805",
        table(
            "Sample|Test|Old|New",
            IDS * 2,
            ["CK"] * 24 + ["Urea"] * 24,
            ["1.805", *(2 * v for v in OLD[1:]), *OLD_2],
            [1810, *(2 * v for v in NEW[1:]), *NEW_2],
        ),
    ),
    case(
        "which run is the last",
        "02/03/2025",
        [*table("Sample|Old|New|Date", IDS, OLD, NEW, "03/02/2025"), [IDS[5], 200, 205, "02/03/2025"]],
        settings='repeats = "last"',
    ),
    case("such repeats", "26", [*plain(), [IDS[5], 200, 205]]),
    case(
        "two are compared",
        "Instrument",
        table("Sample|Instrument|Result", IDS * 3, ["Aa"] * 24 + ["Bb"] * 24 + ["Cc"] * 24, OLD + NEW + HIGH),
    ),
    case("laid out unlike", None, xlsx(Urea=plain(), Iron=plain(), Extra=table("Foo|Bar", OLD_2, NEW_2))),
    case(
        "lines of text",
        "27",
        [["Marker one"], *plain(), ["Marker two"], *table("Sample|Old|New", IDS, OLD_2, NEW_2)],
    ),
    case("all 0 or 1", None, table("Sample|Old|New", IDS, [0, 1] * 12, [0, 1, 1] * 8)),
    case("unlike its other results", "999", [*plain(), *([each, 999, 999] for each in OTHER_IDS[:9])]),
    case("written as", "Over", table("Sample|Old|New", IDS, OLD, ["Over", *NEW[1:]])),
    case(
        "What are they",
        "CTRL-01",
        table(
            "Sample|Old|New", [f"{kind}-{at:02}" for at in range(1, 13) for kind in ("PT", "CTRL")], OLD, NEW
        ),
    ),
    case(
        "mmol/L",
        None,
        table("Sample|Glucose (mg/dL)", IDS, OLD),
        table("Sample|Glucose (mmol/L)", IDS, [round(v / 18, 2) for v in NEW]),
    ),
    case("holds numbers", "Glucose", "Day,Result,Glucose\n1,5.1,9\n2,5.3,8\n", kind="precision"),
    case("those columns", "Foo", "Day,Foo,Bar\n1,5.1,4.1\n2,5.2,4.2\n", kind="precision"),
    case("Shift", "Shift", "Shift,Rep 1,Rep 2\nA,5.1,5.2\nB,5.3,5.4\n", kind="precision"),
    case("divides results", "Lot", "Day,Lot,Result\n1,A,5.1\n1,B,5.2\n2,A,5.3\n", kind="precision"),
    case("merged cell", "Day", "Day,Result\n1,5.1\n1,5.2\n2,5.3\n,5.4\n", kind="precision"),
    case("into blocks", None, f"Alpha\n{WIDE}\nBeta\n{WIDE}", kind="precision"),
    case("not a number", "broken", "Day,Result\n1,broken\n1,5.2\n2,5.3\n", kind="precision"),
    case("unknown meaning", "Z", "Day,Result,Flag\n1,5.1,Z\n2,5.3,\n", kind="precision"),
    case("decimal", "1,234", 'Day,Result\n1,"1,234"\n2,"1,240"\n', kind="precision"),
    case("which of columns", "Date", "Day,Date,Result\n1,2025-03-01,5\n1,2025-03-02,6\n", kind="precision"),
    case("laid out differently", None, f"{WIDE}\nLevel,Result\nLow,4\nHigh,9\n", kind="precision"),
    case("What is in", "5", f"{WIDE}Claim,3,3\n", kind="precision"),
    case("hidden row", "3", workbook(DAYS, hide), kind="precision"),
    case(
        "Which comes first",
        None,
        "Date,Result\n01/02/2025,5.1\n2025-02-01,5.2\n03/02/2025,5.3\n",
        kind="precision",
    ),
    case("Which has the results", None, workbook(DAYS, keep), kind="precision", settings='sheet = "Gone"'),
    case("a table too", None, xlsx(Na=DAYS, Copy=DAYS), kind="precision"),
    case(
        "factor apply",
        None,
        WIDE,
        kind="precision",
        settings='[analytes.Glucose]\nunit = "mg/dL"\ncandidate.factor = 18',
    ),
    case("pasted again", "12", table("Sample|Result", IDS[:20], PASTED), kind="reference_interval"),
    case("Concentration", "Concentration", "Concentration,Result\n10,9\n20,21\n", kind="linearity"),
    case("holds the results", "Mean", "Assigned,Mean\n1,1.1\n2,2.1\n", kind="linearity"),
    case(
        "mmol/L",
        None,
        "Assigned,Result,Unit\n5,5.0,mmol/L\n100,99,mg/dL\n",
        kind="linearity",
        settings='[analytes.Glucose]\nunit = "mg/dL"',
    ),
    case("each stand for", None, xlsx(Main=LOT, Annex=LOT), kind="comparability"),
    case("which column gives", "Bench", "Sample,Bench,Result\nS1,A,1.1\nS1,B,1.2\n", kind="comparability"),
    case(
        "are blanks", None, "Sample,Rep 1,Rep 2\nA,0.1,0.2\nB,2.1,2.3\nC,2.2,2.4\n", kind="detection_limits"
    ),
    case(
        "relate to each other",
        None,
        "Level,Rep 1,Rep 2\n" + "".join(f"{name},{at}1,{at}2\n" for at, name in enumerate("ABCDE", 1)),
        kind="linearity",
    ),
    case(
        "the reference",
        None,
        table("Sample|Lot 71|Lot 93", IDS, OLD, NEW),
        kind="comparability",
        settings='x = "Lot 5"',
    ),
]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return create_app(Studies(tmp_path_factory.mktemp("studies")), "token")


def words_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def questions_on(page):
    """By their words: the number, the form's address, and the answers."""
    forms = re.findall(r'(?s)id="question-(\d+)"[^>]* action="([^"]*)"(.*?)</p>(.*?)</form>', page)
    return {
        words_of(asked.partition("</span>")[2]): (
            number,
            html.unescape(action),
            re.findall('value="(.*?)"', rest),
        )
        for number, action, asked, rest in forms
    }


@pytest.mark.parametrize(("words", "marked", "contents", "kind", "settings"), CASES)
def test_a_question_is_shown_marked_and_settled(app, tmp_path, words, marked, contents, kind, settings):
    (folder := tmp_path / "Trial").mkdir()
    names = [f"{'ab'[at]}.{'xlsx' if isinstance(each, bytes) else 'csv'}" for at, each in enumerate(contents)]
    for name, content in zip(names, contents, strict=True):
        (folder / name).write_bytes(as_bytes(content))
    study, unanswered = folder / "study.toml", f"[{kind}]\nfiles = {names}\n{settings}\n"
    study.write_text(unanswered, "utf-8")
    app.extensions["studies"] = Studies(tmp_path)
    client, address = app.test_client(), "/token/study/Trial/data"
    page = client.get(address).text
    assert technical_words(words_of(page)) == []
    asked = next((each for each in questions_on(page) if words in each), None)
    assert asked, [*questions_on(page), words_of(page)[-250:]]
    number, action, answers = questions_on(page)[asked]
    cells = re.findall(r"(?s)<t[hd]\b.*?</t[hd]>", page)
    badged = [words_of(each) for each in cells if f'href="#question-{number}"' in each]
    assert not marked or any(each.startswith(f"{marked} ") for each in badged), badged

    headers = {"Origin": "http://localhost", "X-Revision": re.search('data-revision="(.*?)"', page)[1]}
    assert answers
    for answer in {answers[0], answers[-1]}:
        study.write_text(unanswered, "utf-8")
        assert client.post(action, data={"answer": answer}, headers=headers).json.get("error") is None
        after = client.get(address).text
        assert "The table as it was read" in after and asked not in questions_on(after)
        assert technical_words(words_of(after)) == []
