"""Reading a method comparison from one file, two files or a data frame: the entry points."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.dataset import Dataset
from mcreport.ingest.detect.config import export_keys
from mcreport.ingest.detect.proposal import Proposal, propose
from mcreport.ingest.files.data_file import open_file, open_frame
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.mapping import X, Y
from mcreport.ingest.pairing.privacy import withheld
from mcreport.study.data_settings import SEPARATORS
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas

__all__ = ["Proposal", "open_files", "propose", "read_files", "read_frame", "settled"]


def open_files(paths: Sequence[Path], study: Study) -> list[DataFile]:
    """Open one CSV, TSV, xlsx, xls or ods file, or the comparative method's and then the candidate's."""
    if len(paths) not in (1, 2):
        raise InputError(
            f"{len(paths)} data files were given. Give one with both methods' results, or two: the "
            + hint("comparative method's, then the candidate's", "current method's, then the new method's")
            + "."
        )
    axes = [None] if len(paths) == 1 else [Y, X] if study.data.first_file == "candidate" else [X, Y]
    stated = [export_keys(study, axis) for axis in axes]
    return [
        open_file(
            path, keys.get("encoding"), SEPARATORS.get(keys.get("separator", ""), keys.get("separator"))
        )
        for path, keys in zip(paths, stated, strict=True)
    ]


def read_files(paths: Sequence[Path], study: Study) -> Dataset:
    """Read one file or two into pairs. Raises one InputError with every open question."""
    return settled(propose(open_files(paths, study), study))


def read_frame(frame: "pandas.DataFrame", study: Study) -> Dataset:
    """Read a frame laid out as a file would be. Messages count its headings as row 1."""
    return settled(propose([open_frame(frame)], study))


def settled(proposal: Proposal) -> Dataset:
    """The proposal's data. Raises InputError if a question is open or nothing can be compared."""
    if proposal.questions or not proposal.dataset:
        raise InputError("\n".join(question.marked for question in proposal.questions), proposal.questions)
    if proposal.failure:
        raise proposal.failure
    return withheld(proposal.dataset)
