import pytest

import mcreport
from mcreport.study.allowance import Allowance
from tests.studies import analysed, simulated, write_study

PAIRS = simulated(25, sd=0.2)


@pytest.mark.parametrize(
    ("spec", "at_2", "at_10"),
    [
        ("5%", 0.1, 0.5),
        ("0.2", 0.2, 0.2),
        ("5% or 0.2", 0.2, 0.5),
        ("±0,2 OR 5 %", 0.2, 0.5),
        (1e-7, 1e-7, 1e-7),
    ],
)
def test_allowances(spec, at_2, at_10):
    assert [Allowance.parse(spec).at(level) for level in (2, -10)] == pytest.approx([at_2, at_10])


@pytest.mark.parametrize("spec", ["", "0", "-5%", "5% or 6%", "five", "1,000", "5% and 0.2", "nan"])
def test_what_is_no_allowance_is_refused(spec):
    with pytest.raises(mcreport.InputError, match="not an allowance"):
        Allowance.parse(spec)


@pytest.mark.parametrize(
    ("analyte", "top", "message"),
    [
        ("limts = [1]", "", "analytes.Test.limts: unknown key. Did you mean 'limits'"),
        ("candidate.cv = 3", "", "Did you mean 'cv_percent'"),
        ("error_ratio = 2", "", "each method's own sd or cv_percent"),
        ('title = "T"', "", "belongs under the top of the file"),
        ("limits = 1.2", "", "square brackets"),
        ('limits = ["1,2"]', "", "decimal point"),
        ("limits = [1, 2]\nallowable = ['5%']", "", "1 entries for 2 limits"),
        ("allowable = 'lots'", "", "not an allowance"),
        ("exclusions = [{sample = 'S1'}]", "", "reason: it is required"),
        ("exclusions = [{sample = 'S100', reason = 'Clot'}]", "", "'S100' .* not in the data"),
        ("regression = 'theil-sen'\ninterval = 'jackknife'", "", "not valid for theil-sen"),
        ("", "title = unquoted", "line 1: Text goes in quotes"),
    ],
)
def test_mistakes_name_the_place_and_the_remedy(tmp_path, analyte, top, message):
    with pytest.raises(mcreport.InputError, match=message):
        analysed(tmp_path, *PAIRS, analyte, top)


def test_options_override_the_file_and_allowances_stay_with_their_limits(tmp_path):
    settings = 'limits = [5, 15]\nallowable = [0.3, "10%"]'
    assert analysed(tmp_path, *PAIRS, settings, limits=[15]).limits[0].allowable == 1.5
    assert analysed(tmp_path, *PAIRS, settings, allowable="1").limits[0].allowable == 1
    with pytest.raises(mcreport.InputError, match="no allowance for the limit 7"):
        analysed(tmp_path, *PAIRS, settings, limits=[7, 15])


def test_the_error_ratio_is_x_over_y(tmp_path):
    assert analysed(
        tmp_path, *PAIRS, "comparative.sd = 0.2\ncandidate.sd = 0.1"
    ).error_ratio == pytest.approx(4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    study_file = write_study(tmp_path, *PAIRS, 'unit = "µmol/L"') / "study.toml"
    study_file.write_text(study_file.read_text("utf-8"), encoding, newline="\r\n")
    assert mcreport.analyse(tmp_path).analytes[0].unit == "µmol/L"
