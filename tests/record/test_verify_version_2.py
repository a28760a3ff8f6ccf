"""The format 2 record must verify under every release, and an edit to it must not."""

import shutil
from pathlib import Path

import mcreport
from mcreport.record.files import RESULTS
from mcreport.record.verification.reader import open_record
from tests.record.records import differences, edit_pdf

RECORD = Path(__file__).parent / "version-2" / "verification.pdf"


def test_it_verifies_and_opens_whole():
    found = mcreport.verify(RECORD)
    assert (found.differences, found.pages_compared) == ((), True)
    assert "Nothing was recomputed" not in " ".join(found.notes)
    results = open_record(RECORD).document(RESULTS)
    assert len({each["kind"] for each in results["experiments"]}) == 6
    assert [each["outcome"] for each in results["decisions"]] == ["rejected"]


def test_an_edited_page_is_found(tmp_path):
    copy = Path(shutil.copy(RECORD, tmp_path))
    edit_pdf(copy, "Rejected", "Accepted")
    assert "page" in differences(copy).lower()
