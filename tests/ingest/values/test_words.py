"""Results in words, simulated. Expected calls are the words typed into each file."""

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.errors import InputError
from mcreport.ingest.dataset import CALLS, NEGATIVE, POSITIVE
from mcreport.ingest.reader import read_files, read_frame
from mcreport.ingest.values.words import call_of
from mcreport.study.settings import Study
from tests.ingest.glucose import read, xlsx

OLD, NEW = "ppnnpn", "pnnppn"
SPELLINGS = [
    ("POS", "NEG"),
    ("Positive", "negative"),
    ("P", "N"),
    ("+", "-"),
    ("3+", "−"),
    ("Reactive", "Non-Reactive"),
    ("R", "NR"),
    ("Detected", "Not  detected"),
    ("detected", "ND"),
    ("present", "absent"),
    ("Yes", "No"),
    ("TRUE", "FALSE"),
    ("reaktiv", "nicht reaktiv"),
    ("Positif", "Négatif"),
    ("detectado", "no detectado"),
    ("Pos (+)", "Neg (-)"),
]


def letters(readings):
    assert readings.calls
    return "".join(CALLS.get(value, " ")[0] for value in readings.value.tolist())


def two(folder, old, new, analytes=None, **data):
    for name, text in (("old.csv", old), ("new.csv", new)):
        (folder / name).write_text(text, encoding="utf-8")
    return read_files([folder / "old.csv", folder / "new.csv"], Study(data=data, analytes=analytes or {}))


def lines(header, row, words=("POS", "NEG")):
    spelt = dict(zip("pn", words, strict=True))
    cells = enumerate(zip(OLD, NEW, strict=True), 1)
    return "\n".join([header, *(row.format(i=i, x=spelt[x], y=spelt[y]) for i, (x, y) in cells)]) + "\n"


@pytest.mark.parametrize("words", SPELLINGS)
@pytest.mark.parametrize(
    "layout",
    [
        ("Sample,Old,New", "S{i},{x},{y}"),
        ("Reference;Test", "{x};{y}"),
        ("Title\n\nSample,Alpha,Beta", "Tube {i},{x},{y}"),
        ("Sample,Test,Old,New", "S{i},HIV,{x},{y}\nS{i},Na,14{i},13{i}"),
        ("Sample,Test,Alpha,Beta", "S{i},HIV,{x},{y}\nS{i},Na,14{i},13{i}"),
        ("Sample,Zq_old,Zq_new,Na_old,Na_new", "S{i},{x},{y},14{i},13{i}"),
        ("Sample,Instrument,Result", "S{i},Alpha,{x}\nS{i},Beta,{y}"),
        ("Sample,Result", "S{i},{x}", "S{i},{y}"),
        ("Sample,HIV,Na", "S{i},{x},14{i}", "S{i},{y},13{i}"),
        ("Sample,Test,Result", "S{i},Zq,{x}\nS{i},Na,14{i}", "S{i},Zq,{y}\nS{i},Na,13{i}"),
    ],
)
def test_every_spelling_in_every_layout(tmp_path, layout, words):
    texts = [lines(layout[0], row, words) for row in layout[1:]]
    first, *rest = (two(tmp_path, *texts) if len(texts) == 2 else read(tmp_path, *texts)).analytes
    assert (letters(first.x), letters(first.y), first.status) == (OLD, NEW, ["paired"] * 6)
    assert [each.x.value[0] for each in rest] == [141] * ("Na" in texts[0])


@given(
    st.sampled_from(["not", "non", "no", "nicht", "un"]),
    st.sampled_from(["", " ", "-", "_", " - ", "\u00a0", "‑"]),
    st.sampled_from(["detected", "reactive", "reaktiv", "détecté", "present", "nachweisbar"]),
    st.sampled_from([str.upper, str.lower, str.title]),
)
def test_a_negation_is_negative(negation, gap, word, case):
    assert (call_of(case(word)), call_of(case(negation + gap + word))) == (POSITIVE, NEGATIVE)


@pytest.mark.parametrize(
    "text", ["not positive", "false positive", "POS?", "not negative", "trace", "pos/neg"]
)
def test_other_phrases_are_unknown(text):
    assert call_of(text) is None


def test_equivocal_invalid_and_missing(tmp_path):
    cells = ["POS,+/-", "Grey zone,NEG", "POS,Invalid", "ERROR,NEG", "NEG,-", "NEG,QNS", "NEG,", "POS,POS"]
    (analyte,) = read(tmp_path, "Old,New\n" + "\n".join(cells)).analytes
    assert (letters(analyte.x), letters(analyte.y)) == ("pepinnnp", "enin   p")
    assert analyte.status == ["paired"] * 2 + ["no-result"] * 5 + ["paired"]
    assert analyte.remark[2:7] == ["y: Invalid", "x: ERROR", "y: -", "y: QNS", "y: empty"]


def test_a_flag_withdraws_a_call(tmp_path):
    text = "Sample,Old,New,New flag\nS1,POS,POS,\nS2,NEG,POS,invalid\nS3,NEG,NEG,clotted\n"
    assert letters(read(tmp_path, text).analytes[0].y) == "pi "


def test_unknown_and_own_words(tmp_path):
    text = lines("Sample,Old,New", "S{i},{x},{y}")
    for word in ("maybe", "5.2", "NR"):
        with pytest.raises(InputError, match=rf"glucose.csv, row 8, column 'New': '{word}'.*words"):
            read(tmp_path, text + f"S7,POS,{word}\n")
    own = {"Zq": {"words": {"positive": ["Blue"], "negative": ["clear", "Equivocal"]}}}
    text = lines("Sample,Alpha,Beta", "S{i},{x},{y}", ("blue", "CLEAR")) + "S7,POS,equivocal\n"
    assert letters(read(tmp_path, text, own).analytes[0].y) == NEW + "n"
    codes = {"Zq": {"words": {"positive": ["2"], "negative": ["1"]}}}
    assert letters(read(tmp_path, lines("Old,New", "{x},{y}", "21"), codes).analytes[0].y) == NEW


def test_the_first_and_last_rows_are_samples_without_ids(tmp_path):
    assert letters(read(tmp_path, "A,B\n-,-\n-,-\n+,+\n-,+\n-,-\n").analytes[0].y) == "nnppn"
    with pytest.raises(InputError, match=r"row 4.*'Trace'"):
        read(tmp_path, "Old,New\nNEG,NEG\nPOS,POS\nTrace,Trace\n")
    own = {"A": {"words": {"positive": ["blue"], "negative": ["clear"]}}}
    assert (
        letters(read(tmp_path, "Old,New\nblue,blue\nclear,blue\nclear,clear\n", own).analytes[0].x) == "pnn"
    )


def test_codes_among_numbers_stay_codes(tmp_path):
    text = "x,y\n1.5,++++\n2.5,----\n3.5,-\n4.5,ND\n5.5,Not detected\n6.5,6.4\n"
    (analyte,) = read(tmp_path, text, {"A": {"candidate": {"measuring_interval": (1, 9)}}}).analytes
    assert not analyte.y.calls
    np.testing.assert_array_equal(analyte.y.value, [np.nan] * 3 + [1, 1, 6.4])


@pytest.mark.parametrize("words", SPELLINGS)
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Sample,Strip result,Analyser (IU/L)", "S{i},{y},{i}.5"),
        ("Level,Result", "{i}.5,{y}"),
        ("Detected,Dose", "{y},{i}.5"),
        ("Level,Concentration,Replicate,Ct,Result (pos/neg)", "{i},{i}.5,1,3{i}.1,{y}"),
        ("x,y", "{i}.5,{y}"),
    ],
)
def test_the_numbers_are_x(tmp_path, header, row, words):
    (analyte,) = read(tmp_path, lines(header, row, words)).analytes
    assert (analyte.x.value.tolist(), letters(analyte.y)) == ([1.5, 2.5, 3.5, 4.5, 5.5, 6.5], NEW)


def test_numbers_against_a_qualitative_comparator(tmp_path):
    with pytest.raises(InputError, match="are numbers, but the comparative method's are words"):
        read(tmp_path, lines("Old,New", "{x},{i}.5"))


def test_units_and_factors_are_for_the_numbers(tmp_path):
    settings = {"hCG": {"comparative": {"factor": 2}, "candidate": {"factor": 3}}}
    text = "Old (IU/L),New (mg/L)\n<2,NEG\n30,POS\n"
    (analyte,) = read(tmp_path, text, settings).analytes
    assert (analyte.x.value.tolist(), analyte.x.side.tolist(), letters(analyte.y)) == ([4, 60], [-1, 0], "np")


def test_words_beside_two_methods_are_not_results(tmp_path):
    dataset = read(tmp_path, lines("Sample,Level,Alpha,Beta,Reading", "S{i},1,{i}.5,{i}.6,{y}"))
    assert (dataset.x_label, dataset.y_label) == ("Alpha", "Beta")
    header = "Sample,Na,Pregnant,HSV1,HSV2"
    old, new = (lines(header, row) for row in ("S{i},14{i},yes,{x},NEG", "S{i},13{i},yes,{y},NEG"))
    dataset = two(tmp_path, old, new)
    assert [each.name for each in dataset.analytes] == ["Na", "HSV1", "HSV2"]
    assert "'Pregnant'" in dataset.notes[0]


def test_zeros_and_ones(tmp_path):
    def digits(header, row):
        return lines(header, row, "10") + lines("", row, "10").replace("S", "T")

    pairs = digits("Sample,Old,New", "S{i},{x},{y}")
    with pytest.raises(InputError, match=r"all 0 or 1.*words"):
        read(tmp_path, pairs)
    (analyte,) = read(tmp_path, pairs, {"A": {"minimum_agreement": {"overall": 90}}}).analytes
    assert (letters(analyte.x), letters(analyte.y)) == (OLD * 2, NEW * 2)
    (analyte,) = read(tmp_path, pairs, {"A": {"claim": {"c95": 1}}}).analytes
    assert (analyte.x.calls, analyte.y.calls) == (False, True)
    for header in ("Dose,Detected", "Concentration,Result"):
        (analyte,) = read(tmp_path, digits(header, "{i},{y}"), identical_rows="all").analytes
        assert letters(analyte.y) == NEW * 2 and "1 was read as positive" in analyte.notes[0]
    assert not read(tmp_path, digits("Old (%),New (%)", "{x},{y}")).analytes[0].y.calls


def test_booleans(tmp_path):
    rows = [[1.5, True], [0.5, False], [2.5, True]]
    frame = pandas.DataFrame(rows, columns=["conc", "detected"])
    for dataset in (read_frame(frame, Study()), read(tmp_path, xlsx(Data=[list(frame), *rows]))):
        assert letters(dataset.analytes[0].y) == "pnp"


@pytest.mark.parametrize("repeats", [None, "last", "replicates"])
def test_a_level_tested_many_times(tmp_path, repeats):
    rows = [
        (f"L{level}", level, "POS" if at < 40 * level else "NEG") for level in (1, 2) for at in range(120)
    ]
    new = "Sample,Result\n" + "".join(f"{name},{word}\n" for name, _, word in rows)
    for dataset in (
        read(
            tmp_path,
            "Sample,Level,Result\n" + "".join("{},{},{}\n".format(*row) for row in rows),
            repeats=repeats,
        ),
        two(tmp_path, "Sample,Result\nL1,1\nL2,2\n", new, repeats=repeats),
        two(tmp_path, "Sample,Result\n" + "L1,1\nL2,2\n" * 120, new, repeats=repeats),
    ):
        (analyte,) = dataset.analytes
        assert list(zip(analyte.sample, analyte.x.value, strict=True)) == [row[:2] for row in rows]
        assert letters(analyte.y) == "".join(word[0].lower() for *_, word in rows)


def test_a_rerun_is_no_series(tmp_path):
    text = lines("Sample,Old,New", "S{i},{i}.5,{y}") + "S1,1.5,NEG\n"
    with pytest.raises(InputError, match="repeats"):
        read(tmp_path, text)
    (analyte,) = read(tmp_path, text, repeats="last").analytes
    assert (letters(analyte.y), analyte.status[-1]) == ("n" + NEW[1:] + "p", "excluded")


def test_replicate_columns(tmp_path):
    (analyte,) = read(tmp_path, "Level,Rep 1,Rep 2,Rep 3\n1,-,-,-\n2,+,-,invalid\n4,+,-,\n").analytes
    assert (analyte.x.value.tolist(), letters(analyte.y)) == ([1, 1, 1, 2, 2, 2, 4, 4], "nnnpnipn")
    assert analyte.remark[5] == "y: invalid"
    (analyte,) = read(tmp_path, "Old,New 1,New 2\nPOS,POS,POS\nNEG,POS,NEG\nNEG,invalid,NEG\n").analytes
    assert letters(analyte.y) == "pen"
