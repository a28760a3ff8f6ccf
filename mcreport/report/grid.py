"""Page one of a verification: each analyte against each experiment."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcreport.kinds.results import Results
from mcreport.kinds.section import Section
from mcreport.kinds.verdicts import verdict_rank
from mcreport.registry import KINDS
from mcreport.report.attention import ACCEPTANCE_STANDS, accepted_though_curved, concerns, what_to_do
from mcreport.report.ranking import Chapter

COMPARISON_TITLE = "Method comparison"


@dataclass(frozen=True)
class VerdictCell:
    """One analyte's verdict in one experiment.

    `standing` is a verdict or `unusable`, and `remarks` are what page one says of it.
    """

    analyte: str
    experiment: str
    standing: str
    anchor: str
    remarks: tuple[str, ...]


def anchor_of(position: int) -> str:
    """The link target of the experiment at this position in the results."""
    return f"experiment-{position + 1}"


def next_steps(section: Section) -> tuple[str, ...]:
    """What to do about an experiment that is not accepted, or not settled."""
    if section.verdict == "not-accepted" and not section.to_settle:
        return ("Find and correct the cause, then repeat the experiment.",)
    return section.to_settle


def _of_chapter(chapter: Chapter) -> VerdictCell:
    analyte = chapter.analyte
    stands = f" {ACCEPTANCE_STANDS}" * accepted_though_curved(analyte)
    said = [
        each.text + stands * (each.code == "linearity")
        for each in analyte.concerns
        if each.severity in ("particular", "failed")
    ]
    verdict = " ".join([analyte.statement, *what_to_do(analyte)])
    remarks = [verdict] * (chapter.standing != "accepted") + said
    return VerdictCell(
        analyte.name, COMPARISON_TITLE, chapter.standing, chapter.anchor, tuple(dict.fromkeys(remarks))
    )


def _of_section(section: Section, position: int) -> VerdictCell:
    said = [each.text for each in section.concerns if each.severity in ("particular", "failed")]
    verdict = " ".join([section.statement, *next_steps(section)])
    remarks = [verdict] * (section.verdict != "accepted") + said
    return VerdictCell(
        section.analyte, KINDS[section.kind], section.verdict, anchor_of(position), tuple(remarks)
    )


def _rank(cell: VerdictCell) -> int:
    return verdict_rank(cell.standing)


class VerdictGrid:
    """The table of verdicts, with a row for each analyte and a column for each experiment.

    `cells` and `rows` are worst first. A row has None where an experiment was not done.

    `allowance_sources` are those of the typed allowances, each once, with None for any that is not stated.
    """

    def __init__(self, results: Results, chapters: Sequence[Chapter]) -> None:
        cells = [_of_chapter(chapter) for chapter in sorted(chapters, key=lambda chapter: chapter.position)]
        cells += [_of_section(section, position) for position, section in enumerate(results.experiments)]
        self.columns = list(dict.fromkeys(cell.experiment for cell in cells))
        self.cells = sorted(cells, key=_rank)
        by_analyte: dict[str, dict[str, VerdictCell]] = {}
        for cell in self.cells:
            by_analyte.setdefault(cell.analyte.casefold(), {})[cell.experiment] = cell
        self.rows = [
            (next(iter(row.values())).analyte, [row.get(column) for column in self.columns])
            for row in by_analyte.values()
        ]
        settings = [each.settings for each in results.experiments]
        settings += [each.settings for each in results.analytes]
        self.allowance_sources = list(
            dict.fromkeys(each.allowable_source for each in settings if each.has_typed_allowance())
        )
        self.remarks: dict[tuple[str, str], list[VerdictCell]] = {}
        for cell in self.cells:
            for remark in cell.remarks:
                self.remarks.setdefault((cell.experiment, remark), []).append(cell)
        by_anchor = {cell.anchor: cell for cell in cells}
        for concern in concerns(chapters, lesser_only=True):
            remark = f"{concern.label}: {concern.sentence}" if concern.label else concern.sentence
            self.remarks[COMPARISON_TITLE, remark] = [
                by_anchor[chapter.anchor] for chapter in concern.chapters
            ]
