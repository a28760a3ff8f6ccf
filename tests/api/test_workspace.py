"""What the page shows is what the report gives, and nothing said of some data is applied to other data."""

import json
import shutil

import numpy as np
import pytest

import mcreport
from mcreport.api.workspace import data, grid, reports, review
from mcreport.api.workspace.folder import Conflict
from mcreport.api.workspace.studies import Studies
from mcreport.errors import InputError
from tests.record.signers import PASSPHRASE, make_key
from tests.studies import simulated

CRITERIA = 'limits = [10]\nallowable = "10%"\n'
TOP = 'criteria_confirmed = true\n[data]\nfiles = ["a.csv"]\n'


def pairs(seed=0, tests=("Urea",)):
    x, y = simulated(24, sd=0.1, seed=seed)
    rows = [f"S{at},{test},{x[at]:.2f},{y[at]:.2f}\n" for test in tests for at in range(24)]
    return ("sample,test,x,y\n" + "".join(rows)).encode()


def runs(seed=0, level="Low"):
    values = simulated(25, sd=0.1, seed=seed, true=np.full(25, 5.0))[0]
    rows = [f"Urea,{level},{at // 5 + 1},{value:.2f}\n" for at, value in enumerate(values)]
    return ("analyte,level,day,result\n" + "".join(rows)).encode()


def study(root, text=f"{TOP}[analytes.Urea]\n{CRITERIA}", **files):
    (root / "S").mkdir()
    (root / "S/study.toml").write_text(text, encoding="utf-8")
    for stem, content in (files or {"a": pairs()}).items():
        (root / f"S/{stem}.csv").write_bytes(content)
    return Studies(root).open("S")


def shown(folder):
    """The Review step's results, which must be those of a fresh analysis."""
    results = review.review_of(folder, folder.revision()).results
    assert results.to_dict() == mcreport.analyse(folder.path).to_dict()
    return results


def approve(folder):
    review.decide(folder, folder.revision(), ["Urea"], "approved", "Seen", None)
    assert shown(folder).decisions[0].outcome == "approved"


@pytest.mark.parametrize("example", ["censored", "qualitative"])
def test_review_of_an_example_is_the_analysis(tmp_path, example):
    studies = Studies(tmp_path)
    folder = studies.open(studies.from_example(example))
    with pytest.raises(InputError, match="Confirm the criteria"):
        shown(folder)
    grid.confirm(folder, folder.revision())
    assert shown(folder).decisions


def test_review_follows_exclusions_codes_and_files(tmp_path):
    folder = study(tmp_path)
    approve(folder)
    assert review.exclude_sample(folder, folder.revision(), "Urea", "S3", "Clot") == ["Urea"]
    folder.save(folder.revision(), {("code_samples",): True})
    before = shown(folder)
    (folder.path / "a.csv").write_bytes(pairs(1))
    assert shown(folder).analytes[0].limits[0].bias != before.analytes[0].limits[0].bias


def test_a_level_called_like_a_person_keeps_its_claim(tmp_path):
    text = 'criteria_confirmed = true\n[precision]\nfiles = ["p.csv"]\n[analytes.Urea]\n'
    claim = 'claimed_repeatability_cv = { "Randox Acusera" = 3 }\n'
    folder = study(tmp_path, text + claim, p=runs(level="Randox Acusera"))
    assert "Randox Acusera" in json.dumps(shown(folder).to_dict()["experiments"])


@pytest.mark.parametrize(("name", "old", "new"), [("a.csv", "S1,", "S99,"), ("study.toml", "10%", "11%")])
def test_a_decision_does_not_outlive_a_change_by_hand(tmp_path, name, old, new):
    folder = study(tmp_path)
    approve(folder)
    (folder.path / name).write_text((folder.path / name).read_text().replace(old, new))
    results = shown(folder)
    assert not results.decisions[0].outcome
    assert not mcreport.analyse(folder.path, settings={"title": "T"}).decisions[0].outcome
    assert any("have changed since" in note for note in results.notes)


def test_a_decision_in_a_spreadsheet_stops_a_change_of_data(tmp_path):
    sheet = b"analyte,limits,allowable,decision\nUrea,10,10%,approved\n"
    folder = study(tmp_path, f'analytes_from = "c.csv"\n{TOP}', a=pairs(), c=sheet)
    assert shown(folder).decisions[0].outcome == "approved"
    studies = Studies(tmp_path)
    for each in (folder, studies.open(studies.copy("S"))):
        with pytest.raises(InputError, match="Take the decision out"):
            data.attach(each, each.revision(), "comparison", "whole", {"b.csv": pairs(1)})


def test_another_file_takes_no_exclusion_or_row_number_from_the_last(tmp_path):
    folder = study(tmp_path, f"{TOP}header_row = 1\nskip_rows = [3]\n[analytes.Urea]\n{CRITERIA}")
    review.exclude_sample(folder, folder.revision(), "Urea", "S3", "Clotted")
    approve(folder)
    studies = Studies(tmp_path)
    copy = studies.open(studies.copy("S"))
    for each in (folder, copy):
        data.attach(each, each.revision(), "comparison", "whole", {"a.csv": pairs(1)})
        values = each.revision().values
        assert values["data"].keys() == {"files"}
        assert values["analytes"] == {"Urea": {"limits": [10], "allowable": "10%"}}
    assert "Clotted" in folder.revision().text
    assert (folder.path / "a.csv").read_bytes() == pairs()


def test_a_further_file_takes_no_row_number_from_the_first(tmp_path):
    rows = 'skip_rows = [3]\nexclusions = [{ row = 4, reason = "Bubble" }]\n'
    folder = study(tmp_path, f'[precision]\nfiles = ["p.csv"]\n{rows}', p=runs())
    data.attach(folder, folder.revision(), "precision", "further", {"q.csv": runs(1, "High")})
    assert folder.revision().values["precision"] == {"files": ["p.csv", "q.csv"]}
    assert "Bubble" in folder.revision().text


def test_criteria_follow_an_analyte_whose_name_another_takes(tmp_path):
    folder = study(tmp_path, '[data]\nfiles = ["a.csv"]\n', a=pairs(tests=("Urea", "Iron")))
    typed = {"Urea": {"analyte": "BUN", "limits": "7"}, "Iron": {"analyte": "Urea"}}
    grid.edit(folder, folder.revision(), typed)
    own = folder.revision().study.analytes
    assert {name: (each.candidate.code, each.limits) for name, each in own.items()} == {
        "BUN": ("Urea", (7,)),
        "Urea": ("Iron", ()),
    }


def test_an_imported_row_goes_to_the_analyte_with_its_code(tmp_path):
    folder = study(tmp_path, '[data]\nfiles = ["a.csv"]\n', a=pairs(tests=("Urea", "FE")))
    sheet = b"analyte,comparative code,limits\nIron,FE,5\nZinc,ZN,6\nurea,,7\n"
    assert grid.import_workbook(folder, folder.revision(), "c.csv", sheet)[1] == ["Zinc"]
    rows = grid.grid_of(folder, folder.revision().study).rows
    assert {row.name: (row.in_data, row.cells["limits"].text) for row in rows} == {
        "Iron": (True, "5"),
        "Urea": (True, "7"),
    }


def test_removing_an_analyte_does_not_give_the_data_to_the_one_left(tmp_path):
    text = f"{TOP}[analytes.Iron]\n{CRITERIA}[analytes.Zinc]\n{CRITERIA}"
    folder = study(tmp_path, text, a=pairs().replace(b"test,", b"").replace(b"Urea,", b""))
    grid.remove_analyte(folder, folder.revision(), "Iron")
    data.forget_answers(folder, folder.revision(), "comparison")
    rows = grid.grid_of(folder, folder.revision().study).rows
    assert [row.in_data for row in rows if row.name == "Zinc"] == [False]


def test_two_launches_do_not_overwrite_each_other(tmp_path):
    one, other = study(tmp_path), Studies(tmp_path).open("S")
    seen = other.revision()
    one.save(one.revision(), {("title",): "First"})
    with pytest.raises(Conflict):
        other.save(seen, {("title",): "Second"})
    assert other.revision().study.title == "First"


def test_a_stale_report_is_not_signed_and_a_signed_one_is_not_replaced(tmp_path, monkeypatch):
    folder = study(tmp_path, f'{TOP}[document]\ntemplates = "own.j2"\n')
    (folder.path / "own.j2").write_text("{% block methods %}One{% endblock %}")
    build = mcreport.build
    monkeypatch.setattr(mcreport, "build", lambda *given, **_: build(*given, engine="builtin", formats="pdf"))
    reports.build_report(folder, folder.revision(), print)
    (built,) = reports.reports_of(folder, folder.revision())
    key = "key.p12", make_key(tmp_path, "Signer").p12.read_bytes()

    def sign():
        reports.sign_report(folder, folder.revision(), built.report_id, key, PASSPHRASE, "approved")

    (folder.path / "own.j2").write_text("{% block methods %}Two{% endblock %}")
    with pytest.raises(InputError, match="has changed"):
        sign()
    (folder.path / "own.j2").write_text("{% block methods %}One{% endblock %}")
    shutil.copytree(folder.path / "report", folder.path / "report (2)")
    with (folder.path / "report/report.pdf").open("ab") as file:
        file.write(b"\n% altered")
    sign()
    found = reports.reports_of(folder, folder.revision())
    assert [(each.sealed, each.signed) for each in found] == [(True, True), (True, False)]
    kept = [path.read_bytes() for path in folder.path.rglob("*") if path.is_file()]
    assert not any(key[1] in each or PASSPHRASE.encode() in each for each in kept)

    outs = []
    monkeypatch.setattr(mcreport, "build", lambda _, out, **options: outs.append(out.name))
    reports.build_report(folder, folder.revision(), print)
    assert outs == ["report (3)"]


def test_a_criterion_changed_after_the_results_is_named_in_the_report(tmp_path):
    folder = study(tmp_path, '[data]\nfiles = ["a.csv"]\n')
    for allowance in ("5%", "7.5%"):
        grid.edit(folder, folder.revision(), {"Urea": {"limits": "10", "allowable": allowance}})
    grid.confirm(folder, folder.revision())
    assert not any("had been seen" in note for note in shown(folder).notes)
    grid.reopen(folder, folder.revision())
    grid.edit(
        folder, folder.revision(), {"Urea": {"analyte": "BUN", "allowable": "20%", "specimen": "Serum"}}
    )
    grid.confirm(folder, folder.revision())
    [note] = [note for note in shown(folder).notes if "had been seen" in note]
    assert note.startswith("BUN: “Allowable bias” was changed from 7.5% to 20% on ")


@pytest.mark.parametrize("by_dropping", [False, True])
def test_swapped_exports_keep_their_codes_factors_and_criteria(tmp_path, by_dropping):
    x, y = simulated(24, b=1.2, sd=0.1)

    def export(test, unit, values):
        rows = "".join(f"S{at},{test},{value:.4f},{unit},K\n" for at, value in enumerate(values))
        return f"sample,test,result,unit,rack\n{rows}".encode()

    text = (
        'criteria_confirmed = true\n[data]\nfiles = ["b.csv", "a.csv"]\n'
        'comparative = { columns = { result = "x" } }\n'
        f'[analytes.UREL]\n{CRITERIA}candidate = {{ code = "BUN", factor = 0.001 }}\n'
    )
    files = {"a": export("BUN", "µg/L", 1000 * x), "b": export("UREL", "mg/L", y)}
    folder = study(tmp_path, text, **files)
    assert shown(folder).analytes[0].limits[0].bias.estimate < 0
    if by_dropping:
        data.attach(folder, folder.revision(), "comparison", "current", {"a.csv": files["a"]})
    else:
        data.swap_exports(folder, folder.revision())
    [analyte] = shown(folder).analytes
    assert (analyte.name, analyte.unit, analyte.n) == ("UREL", "mg/L", 24)
    # The simulated slope of 1.2 gives a bias of 2 at the limit of 10.
    assert analyte.limits[0].bias.estimate == pytest.approx(2, abs=0.2)
