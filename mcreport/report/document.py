"""Results to one Quarto Markdown document, through the templates."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel

from mcreport import display
from mcreport.kinds import digits
from mcreport.kinds.comparison import listing
from mcreport.kinds.comparison.line_facts import line_facts
from mcreport.kinds.comparison.qualitative import tables
from mcreport.kinds.comparison.results import CROSS_CHECKS
from mcreport.kinds.results import Results
from mcreport.registry import KINDS, key_of
from mcreport.report import attention, columns, grid, ranking, sample_account
from mcreport.report.escaping import escape, one_line
from mcreport.report.figure_files import Figure
from mcreport.report.locations import TEMPLATES
from mcreport.report.own_blocks import render_with_own_blocks
from mcreport.report.sign_off import decision_rows
from mcreport.report.template_cache import TemplateCache
from mcreport.report.unmade_checks import unmade_checks
from mcreport.report.unstated_facts import unstated_facts
from mcreport.stats.fits import Estimate
from mcreport.stats.methods import METHODS
from mcreport.study.settings import Analyte, Study

_REPORT = "report.qmd.j2"


@dataclass(frozen=True)
class Document:
    """A report ready to render.

    `body` is Markdown. `variables` are plain text, for the page templates in `style/`.
    """

    body: str
    variables: Mapping[str, str]


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, narrowed because a laboratory's own templates run in it."""

    @cached_property
    def _safe(self) -> set[tuple[type, str]]:
        """The attributes found safe so far, by type. A panel asks the same many thousand times."""
        return set()

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Arrays and settings have methods that read and write files, so only their data are open."""
        if (type(obj), attr) in self._safe:
            return True
        closed = isinstance(obj, np.ndarray | np.generic) or (
            isinstance(obj, BaseModel) and attr not in type(obj).model_fields
        )
        if safe := not closed and super().is_safe_attribute(obj, attr, value):
            self._safe.add((type(obj), attr))
        return safe


def template_environment() -> Environment:
    """The sandboxed Jinja environment, with Markdown escaping and the functions that templates call."""
    # Jinja2 knows only HTML's escaping. `finalize` comes first and marks its own work as safe;
    # `autoescape` is on so that macros mark theirs.
    environment = _Sandbox(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=escape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # `{#` opens an identifier in Markdown.
        comment_start_string="{##",
        comment_end_string="##}",
        # Folding constants takes longer than it saves.
        optimized=False,
        bytecode_cache=TemplateCache(Path(__file__)),
    )
    environment.globals.update(
        as_given=display.as_given,
        beyond_noise=display.beyond_noise,
        as_measured=display.as_measured,
        counted=display.counted,
        fixed=display.fixed,
        p_value=display.p_value,
        listed=display.listed,
        significant=display.significant,
        with_unit=display.with_unit,
        shown=digits.shown,
        shown_percent=digits.shown_percent,
        shown_share=digits.shown_share,
        shown_claim=digits.shown_claim,
        shown_figure=tables.shown_figure,
        shown_parameter=tables.shown_parameter,
        claim_on=tables.claim_on,
        cross_table=tables.cross_table,
        equivocal_samples=tables.equivocal_samples,
        deciding_levels=tables.deciding_levels,
        level_of=tables.level_of,
        parameter_labels=tables.parameter_labels,
        listed_by_row=listing.listed_by_row,
        line_facts=line_facts,
        most_ids=sample_account.MOST_IDS,
        estimate=Estimate,
        all_rows=listing.all_rows,
        remarked_rows=listing.remarked_rows,
        grouped_samples=sample_account.grouped_samples,
        result_columns=columns.result_columns,
        column_accounts=columns.column_accounts,
        concerns=attention.concerns,
        accepted_with_failed_check=attention.accepted_with_failed_check,
        what_to_do=attention.what_to_do,
        resting_on_exclusions=attention.resting_on_exclusions,
        cross_check_names=CROSS_CHECKS,
        methods=METHODS,
        shown_requirement=digits.shown_requirement,
        kind_titles=KINDS,
        key_of=key_of,
        decision_rows=decision_rows,
        unmade_checks=unmade_checks,
        unstated_facts=unstated_facts,
        has_typed_allowance=Analyte.has_typed_allowance,
        anchor_of=grid.anchor_of,
        next_steps=grid.next_steps,
        most_rows=listing.MOST_ROWS,
    )
    environment.tests["finite"] = math.isfinite
    environment.filters["paragraphs"] = lambda text: [
        part for part in re.split(r"\n\s*\n", text) if part.strip()
    ]
    return environment


def compose(
    results: Results,
    figures: Sequence[Mapping[str, Figure]],
    overview: Sequence[Figure],
    experiment_figures: Sequence[Figure | None],
    *,
    engine: str,
    date: datetime.date,
    versions: Mapping[str, str],
) -> Document:
    """Fill the report's template, with any blocks of the laboratory's own."""
    study = results.study
    listed = filter(listing.listed_by_row, results.analytes)
    chapters = ranking.worst_first(results.analytes)
    read = (f"{KINDS[each.kind]}: {note}" for each in results.experiment_files for note in each.notes)
    title = study.title
    if results.experiments and title == Study.model_fields["title"].default:
        alone = len(results.experiment_files) == 1 and not chapters
        title = KINDS[results.experiments[0].kind] if alone else "Verification"
    context = {
        "title": title,
        "grid": grid.VerdictGrid(results, chapters) if results.experiments else None,
        "alone": len(results.experiments) == 1 and not chapters,
        "reading_notes": [*results.notes, *read],
        "experiment_figures": experiment_figures,
        "results": results,
        "study": study,
        "panel": results.is_panel,
        "kinds": tables.kinds_of(results.analytes),
        "chapters": chapters,
        "figures_by_position": figures,
        "overview": overview,
        "list_all": sum(len(analyte.samples.status) for analyte in listed) <= listing.MOST_ROWS,
        "engine": engine,
        "date": date.isoformat(),
        "versions": versions,
    }
    environment, own = template_environment(), results.customisation.template
    if own:
        body = render_with_own_blocks(environment, _REPORT, own, context)
    else:
        body = environment.get_template(_REPORT).render(context)
    revision = study.document.revision and f"revision {study.document.revision}"
    control = ", ".join(filter(None, [study.document.number, revision]))
    # Not `title`, which Quarto would print a second time. See `page_text` in style/report.lua.
    variables = {
        "report-title": one_line(title) or "Method comparison",
        "page-footer": one_line(" · ".join(filter(None, [date.isoformat(), study.laboratory, control]))),
        "papersize": study.paper,
    }
    return Document(body, variables)
