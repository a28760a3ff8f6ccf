"""Working out a table's layout, whether it holds one method's results or both."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Cells, InputError
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.correlation import tracks
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, MethodCue, analyte_in, name_cue
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.detect.methods import order_methods, order_note
from mcreport.ingest.detect.result_questions import which_results
from mcreport.ingest.detect.stated_results import with_stated_results
from mcreport.ingest.detect.wide import (
    analyte_series,
    may_be_several,
    pairs_by_cue,
    pairs_by_tag,
    with_names,
)
from mcreport.ingest.mapping import AXES, X, Y
from mcreport.ingest.values.words import are_answers


def layout_of(table: HeadedTable, axis: int | None) -> TableLayout:
    """Find the table's layout, following the study file where it states one.

    `axis` is the method of an export that holds one, and None for a table that holds both.
    """
    survey = _Survey(table)
    stated = table.with_role("x", "y", "result")
    if axis is None:
        # With a column of methods, x and y name its entries.
        named = any(table.config.named) and not table.with_role("result")
    else:
        named = bool(table.config.named[axis])
    if named or not stated:
        return survey.both_methods() if axis is None else survey.one_method(axis)
    if axis is None and table.with_role("result"):
        return survey.stacked(table.column_for("method") or survey.method_column())
    return survey.as_stated(axis, survey.both_methods if axis is None else lambda: survey.one_method(axis))


class _Survey:
    """A search for one table's layout. `free` are the columns that the settings leave open."""

    def __init__(self, table: HeadedTable) -> None:
        self.table, self.config = table, table.config
        self.sample, self.analyte = table.column_for("sample"), table.column_for("analyte")
        taken = {self.sample, self.analyte, table.column_for("time"), *columns.stated_subgroups(table)}
        if isinstance(names := table.config.given.sample, tuple):
            taken.add(table.named(names[1], "sample"))
        taken |= table.stated.keys() - set(table.with_role("x", "y", "result"))
        self.free = [
            heading for heading in table.headings if heading not in taken and not heading.is_subgroup
        ]

    def as_stated(self, axis: int | None, detect: Callable[[], TableLayout]) -> TableLayout:
        """The layout with the stated columns of results, completed by what `detect` finds."""
        try:
            found = detect()
        except InputError:
            found = None
        sets, labels = with_stated_results(self.table, axis, found, has_analytes=self.analyte is not None)
        return self._layout(sets, labels)

    def _analyte_column(self, used: list[Heading]) -> Heading | None:
        if self.analyte or self.config.given.analyte is not None:
            return self.analyte
        return columns.analyte_column(
            self.table, [each for each in self.free if each not in used], self.config
        )

    def _layout(
        self, sets: list[ColumnSet], labels: tuple[str, str], notes: tuple[str, ...] = ()
    ) -> TableLayout:
        results = [heading for series in sets for heading in series.results]
        named = [*results, *filter(None, (self.sample, self.analyte))]
        if len(set(named)) < len(named):
            raise InputError(
                f"{self.table.place}: one column is named twice "
                + hint(
                    "among x, y, sample and analyte",
                    "among the current method, the new method, the sample and the analyte",
                )
                + ". Correct one."
            )
        analyte = None if any(series.analyte for series in sets) else self._analyte_column(results)
        rest = [heading for heading in self.free if heading not in results and heading != analyte]
        sample = self.sample or (
            None if self.config.given.sample == "" else columns.sample_column(self.table, rest)
        )
        averaged = [
            repr(heading.name)
            for series in sets
            if len(series.results) > 1 and not series.cue.is_plain and not series.stated
            if not self._is_worded(series)
            for heading in series.results
        ]
        replicates = (f"{listed(averaged)} were taken as replicates and averaged.",) if averaged else ()
        return TableLayout(tuple(sets), labels, sample, analyte, notes=notes + replicates)

    def one_method(self, axis: int | None) -> TableLayout:
        """The layout of one method's results: long, wide or of one analyte.

        `axis` is None where a column gives each row's method.
        """
        table, notes = self.table, list[str]()
        analyte = self._analyte_column([])
        name = None if axis is None else self.config.named[axis]
        if axis is not None and name:
            sets = [columns.named_method(table, name, AXES[axis])]
        else:
            sets = self._result_column([each for each in self.free if each != analyte]) if analyte else []
            if analyte and self._names_a_panel(analyte, sets):
                self.free.remove(analyte)
                analyte = None
            if not analyte:
                sets, notes = self._across(axis)
        names = ["" if analyte else analyte_in(series.label) for series in sets]
        if not sets or (len(sets) > 1 and not all(names)):
            raise which_results(table, sets, [axis])
        sets = with_names(table, [replace(series, axis=axis) for series in sets], names)
        return self._layout(sets, AXES, tuple(notes))

    def _names_a_panel(self, analyte: Heading, sets: list[ColumnSet]) -> bool:
        """Whether `Test` only names the panel requested, beside a column for each analyte."""
        if (
            self.analyte
            or len(sets) < 2
            or not all(analyte_in(each.label) and not each.results[0].says_result for each in sets)
        ):
            return False
        names = set(self.table.preview(analyte, 5000))
        known = sum(self.config.knows_analyte(each.label) for each in sets)
        return not any(map(self.config.knows_analyte, names)) and (len(names) == 1 or known > 1)

    def _across(self, axis: int | None) -> tuple[list[ColumnSet], list[str]]:
        """A wide table's series, and notes. Beside a plain `Result`, unknown numbers are not analytes."""
        sample = self.sample or columns.sample_column(self.table, self.free)
        sets, notes = analyte_series(self.table, [each for each in self.free if each != sample], self.config)
        plain = [series for series in sets if not analyte_in(series.label)]
        known = [series for series in sets if self.config.knows_analyte(analyte_in(series.label))]
        if plain and known and not all(series.cue for series in plain):
            raise which_results(self.table, known + plain, [axis], wide=len(known) > 1)
        if plain and not known:
            return plain, []
        return [series for series in sets if series not in plain], notes

    def _result_column(self, free: list[Heading]) -> list[ColumnSet]:
        sets = columns.replicate_sets(self._candidates(free)) or self._worded(free)
        headed = [series for series in sets if series.results[0].says_result or not analyte_in(series.label)]
        plain = [series for series in headed if not analyte_in(series.label) and not series.cue]
        # The first rows of a long export may all be of a test that gives words.
        worded = [
            each for each in free if each.says_result and each.may_hold_results and len(each.words) == 1
        ]
        if len(plain) > 1:
            # Beside the results, a column that is mostly empty holds the controls' targets.
            filled = [len(self.table.preview(each.results[0], 2000)) for each in plain]
            plain = [each for each, count in zip(plain, filled, strict=True) if 2 * count > max(filled)]
        return plain or [ColumnSet.of(each) for each in worded] or headed or sets

    def _candidates(self, free: list[Heading]) -> list[Heading]:
        def is_candidate(heading: Heading) -> bool:
            if heading.cue.is_plain:
                return True
            cells = self.table.preview(heading)
            if heading.cue and not heading.is_analyte:
                return bool(re.search("[0-9]", "".join(cells))) or any(map(self.config.is_entry, cells))
            if heading.cue and columns.holds_calls(self.table, heading, self.config):
                return True
            return columns.holds_results(self.table, heading) and bool(
                heading.cue or heading.says_result or not columns.counts_samples(cells)
            )

        usable = [
            heading
            for heading in free
            if heading.may_hold_results or (heading.cue and self._holds_calls(heading))
            if is_candidate(heading)
        ]
        measured = [heading for heading in usable if not heading.is_average]
        return measured if len(measured) > 1 else usable

    def _holds_calls(self, heading: Heading) -> bool:
        return heading.may_hold_calls and columns.holds_calls(self.table, heading, self.config)

    def _is_worded(self, series: ColumnSet) -> bool:
        return any(columns.holds_calls(self.table, heading, self.config) for heading in series.results)

    def _worded(self, free: list[Heading]) -> list[ColumnSet]:
        """The columns of words, with their replicates, though one of those may hold only dashes."""
        sets: list[ColumnSet] = []
        for series in columns.replicate_sets([heading for heading in free if heading.may_hold_calls]):
            apart = [ColumnSet.of(heading) for heading in series.results]
            sets += filter(self._is_worded, apart if may_be_several(series) else [series])
        return [each for each in sets if not self._is_remark(each)] or sets

    def _is_remark(self, series: ColumnSet) -> bool:
        heading = series.results[0]
        named = heading.cue or heading.says_result or heading.says_call or len(series.results) > 1
        return not named and are_answers(self.table.preview(heading))

    def _with_words(
        self, sets: list[ColumnSet], free: list[Heading], given: ColumnSet | None
    ) -> list[ColumnSet]:
        """Use qualitative columns, and levels, only if fewer than two columns are numeric."""
        levels = [
            each for each in free if each.is_level and re.search("[0-9]", "".join(self.table.preview(each)))
        ]
        numeric = [each for each in sets if each.results[0] not in levels and not self._is_worded(each)]
        worded = self._worded(free)
        if not worded and levels and not given:
            worded = [each for each in numeric if columns.holds_digits(self.table, each.results[0])]
            numeric = [each for each in numeric if each not in worded]
        given_words = bool(given and self._is_worded(given))
        if not (worded or given_words) or len(numeric) + bool(given and not given_words) > 1:
            return sets
        if any(each.cue.axis == X for each in numeric + worded) or (given and self.config.named[X]):
            levels = []
        # Beside "Concentration", "Level" only numbers the levels.
        levels = [each for each in levels if each.unit or each.says_result] or levels
        if levels:
            numeric = [ColumnSet.of(each) for each in levels]
        elif numeric and not given:
            worded = [each for each in worded if not self._is_remark(each)]
            if not worded:
                return sets
        return numeric + worded

    def both_methods(self) -> TableLayout:
        """The layout of a table that holds both methods' results."""
        if method := self.table.column_for("method"):
            return self.stacked(method)
        try:
            x, y = (
                columns.named_method(self.table, name, key) if name else None
                for name, key in zip(self.config.named, AXES, strict=True)
            )
        except InputError:
            # x and y may name the methods and not columns.
            layout = self._panel()
            if layout is None or layout.guessed or not _names_methods(self.config.named, layout):
                raise
            return layout
        given = x or y
        sets = self._pair_candidates(given)
        x, y = x or _with_cue(sets, X), y or _with_cue(sets, Y)
        if x and y:
            return self._pair(x, y)
        if not given and (layout := self._panel()):
            return layout
        if not given and len(sets) == 2 and self._are_levels_and_calls(*sets):
            return self._pair(sets[X], sets[Y])
        if given and len(sets) == 1:
            x, y = (given, sets[0]) if self.config.named[X] else (sets[0], given)
        elif not given and len(sets) == 2 and self._are_two_methods(*sets):
            x, y = sorted(sets, key=lambda series: (series.cue, self._is_worded(series)))
        elif not given and len(sets) < 2 and (pair := self._two_that_agree()):
            x, y = pair
        else:
            axes = [axis for axis in (X, Y) if not self.config.named[axis]]
            raise which_results(self.table, sets, axes, given)
        return replace(self._pair(x, y, (order_note(x.label, y.label),)), guessed=True)

    def _two_that_agree(self) -> list[ColumnSet]:
        """The only two columns of numbers, under headings such as `704` and `Unit B`."""
        found = [
            each for each in columns.numeric_columns(self.table) if each in self.free and not each.is_derived
        ]
        agree = len(found) == 2 and tracks(*map(self.table.values, found), closely=True)
        return list(map(ColumnSet.of, found)) if agree else []

    def _pair_candidates(self, given: ColumnSet | None) -> list[ColumnSet]:
        free = [heading for heading in self.free if not given or heading not in given.results]
        sets = self._with_words(columns.replicate_sets(self._candidates(free)), free, given)
        # "Method 1" and "Method 2" with nothing else are the two methods.
        undecided = (MethodCue.NONE, MethodCue.WEAK_CANDIDATE)
        if len(sets) == 1 and len(sets[0].results) == 2 and sets[0].cue in undecided and not given:
            return [ColumnSet.of(heading) for heading in sets[0].results]
        return sets

    def _are_levels_and_calls(self, first: ColumnSet, second: ColumnSet) -> bool:
        calls = self._is_worded(second) or columns.holds_digits(self.table, second.results[0])
        return first.results[0].is_level and calls

    def _are_two_methods(self, left: ColumnSet, right: ColumnSet) -> bool:
        """Whether two columns could be the two methods.

        One heading twice, `Na` and `K`, `Old Na` and `Old K`, or IDs and `Result` could not.
        """
        lone = right.results[0].says_result or self.config.knows_analyte(right.label)
        return not (
            left.label.casefold() == right.label.casefold()
            or (
                lone
                and not (left.cue or left.results[0].says_result)
                and columns.could_be_ids(self.table, left.results[0])
            )
            or (left.cue == right.cue and left.cue.is_firm)
            or all(
                self.config.knows_analyte(each.label) and not each.label[-1].isdigit()
                for each in (left, right)
            )
        )

    def _pair(self, x: ColumnSet, y: ColumnSet, notes: tuple[str, ...] = ()) -> TableLayout:
        return self._layout([replace(x, axis=X), replace(y, axis=Y)], (x.label, y.label), notes)

    def _panel(self) -> TableLayout | None:
        """The layout where a column names the methods, or each analyte has a pair of columns; or None."""
        if method := self.method_column():
            return self.stacked(method)
        if self._analyte_column([]):
            return None
        sets, notes = analyte_series(self.table, self.free, self.config)
        if pairs := pairs_by_cue(self.table, sets):
            found, tags = pairs, (_tag(pairs, X), _tag(pairs, Y))
        elif tagged := pairs_by_tag(self.table, sets):
            found, tags = tagged
        else:
            return None
        labels, guess = order_methods(tags, self.config, self.table.place)
        if labels != tags:
            found = [replace(series, axis=Y if series.axis == X else X) for series in found]
        used = {series.results for series in found}
        if left := [repr(series.label) for series in sets if series.results not in used]:
            notes.append(f"Not read, as their headings name neither method: {listed(left)}.")
        return replace(self._layout(found, labels, (*guess, *notes)), guessed=bool(guess))

    def method_column(self) -> Heading | None:
        """The column that names each row's method, if any.

        It is headed so or holds old and new, and the same samples come under its different entries.
        """
        sample = (
            self.sample or columns.sample_column(self.table, self.free) or columns.patient_column(self.table)
        )
        for heading in self.free if sample else ():
            first = {text.casefold() for text in self.table.preview(heading, 20)}
            if heading.is_method or (
                0 < len(first) < 3 and all(map(name_cue, first)) and not heading.is_analyte
            ):
                ids, methods = (self.table.labels(each) for each in (sample or heading, heading))
                both = (ids.codes.astype(np.int64) * len(methods.texts) + methods.codes)[methods.where(bool)]
                counts = np.unique(np.unique(both) // len(methods.texts), return_counts=True)[1]
                if 4 * np.sum(counts > 1) > len(counts):
                    return heading
        return None

    def stacked(self, method: Heading | None) -> TableLayout:
        """The layout where the column `method` names each row's method."""
        if method is None:
            raise InputError(
                f"{self.table.place} must hold both methods. Give the role method to the column that "
                f"names them, or give the columns of results the roles "
                + hint("x and y", "current method and new method")
                + "."
            )
        self.free = [heading for heading in self.free if heading != method]
        names: dict[str, str] = {}
        for text in self.table.labels(method).distinct():
            if text and text != method.text:
                names.setdefault(text.casefold(), text)
        cells = Cells(self.table.place, columns=[method.column])
        labels, guess = order_methods(list(names.values()), self.config, self.table.place, cells)
        stated = self.table.with_role("result")
        layout = self.as_stated(None, lambda: self.one_method(None)) if stated else self.one_method(None)
        axes = {label.casefold(): axis for axis, label in enumerate(labels)}
        return replace(
            layout, labels=labels, method=method, axes=axes, notes=guess + layout.notes, guessed=bool(guess)
        )


def _names_methods(named: tuple[str | None, str | None], layout: TableLayout) -> bool:
    return all(
        not name or name.casefold() == label.casefold()
        for name, label in zip(named, layout.labels, strict=True)
    )


def _tag(sets: list[ColumnSet], axis: int) -> str:
    """The word that names a method in its headings: `old` from `Na_old`."""
    label = next(series.label for series in sets if series.axis == axis)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)
    sign = 1 if axis == Y else -1
    return max(words, key=lambda word: sign * Heading.parse(0, word).cue, default=AXES[axis])


def _with_cue(candidates: list[ColumnSet], axis: int) -> ColumnSet | None:
    """The only candidate whose heading points to this method. Plain x or y outranks words."""
    found = [series for series in candidates if series.cue.axis == axis]
    found = [series for series in found if series.cue.is_plain] or found
    return found[0] if len(found) == 1 else None
