"""No sample ID survives in the words of a coded study. Data are simulated."""

import pytest

import mcreport


@pytest.mark.parametrize(
    ("sample", "reason", "coded"),
    [
        ("4110", "4110 clotted, as S4110b; 41100 did not", "OWN clotted, as SOWNb; 41100 did not"),
        ("12", "12 was short: 0.12 mL at 12.5 h", "OWN was short: 0.12 mL at 12.5 h"),
        ("A", "A had a clot", "OWN had a clot"),
        ("001", "001: see mrn880008a and xMRN880008", "OWN: see code-001a and xcode-001"),
    ],
)
def test_ids_are_replaced_in_a_reason(tmp_path, sample, reason, coded):
    rows = [f"{sample},50,51", *(f"T{at},{at},{at + at % 3 / 10}" for at in range(2, 12)), "MRN880008,1,1"]
    (tmp_path / "pairs.csv").write_text("\n".join(["sample,x,y", *rows]))
    (tmp_path / "study.toml").write_text(
        f'[analytes.Test]\nexclusions = [{{ sample = "{sample}", reason = "{reason}" }}]'
    )
    results = mcreport.analyse(tmp_path, code_samples=True)
    assert results.sample_codes[sample] == "code-012"  # The first row, but the highest result.
    assert results.analytes[0].settings.exclusions[0].reason == coded.replace("OWN", "code-012")
