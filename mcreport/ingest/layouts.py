"""Working out a table's layout, whether it holds one method's results or both."""

import re
from collections import Counter
from dataclasses import replace

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import columns
from mcreport.ingest.counts import CountedTable
from mcreport.ingest.headings import Heading, analyte_in, name_role
from mcreport.ingest.layout import AXES, Hints, Layout, Series, X, Y
from mcreport.ingest.methods import order_methods, order_note
from mcreport.ingest.needs import SettingNeeded
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import tidied
from mcreport.ingest.values.words import are_answers
from mcreport.ingest.wide import analyte_series, may_be_several, pairs_by_role, pairs_by_tag, with_names


def one_method_layout(table: Table, hints: Hints, axis: int) -> Layout:
    if isinstance(table, CountedTable):
        raise InputError(f"{table.place} holds counts at each level, which pair with nothing. Give it alone.")
    return _Survey(table, hints).one_method(axis)


def both_methods_layout(table: Table, hints: Hints) -> Layout:
    return table.layout if isinstance(table, CountedTable) else _Survey(table, hints).both_methods()


class _Survey:
    def __init__(self, table: Table, hints: Hints) -> None:
        self.table, self.hints = table, hints
        self.sample = columns.one_named(table, hints.sample, "sample")
        self.analyte = columns.one_named(table, hints.analyte, "analyte")
        self.time = columns.one_named(table, hints.time, "time")
        groups = columns.group_columns(table, hints.study.data.subgroups)
        taken = {self.sample, self.analyte, self.time, *groups}
        self.free = [heading for heading in table.headings if heading not in taken]

    def _analyte_column(self, used: list[Heading]) -> Heading | None:
        if self.hints.analyte is not None:
            return self.analyte
        return columns.analyte_column(
            self.table, [each for each in self.free if each not in used], self.hints
        )

    def _layout(self, sets: list[Series], labels: tuple[str, str], notes: tuple[str, ...] = ()) -> Layout:
        results = [heading for series in sets for heading in series.results]
        named = [*results, *filter(None, (self.sample, self.analyte))]
        if len(set(named)) < len(named):
            raise InputError(
                f"{self.table.place}: one column is named twice among x, y, sample and analyte. Correct one."
            )
        analyte = None if any(series.analyte for series in sets) else self._analyte_column(results)
        rest = [heading for heading in self.free if heading not in results and heading != analyte]
        sample = self.sample or columns.sample_column(self.table, rest)
        times = columns.time_columns(self.table, self.hints.time, results)
        averaged = [
            repr(heading.name)
            for series in sets
            if len(series.results) > 1 and abs(series.role) < 3 and series.label not in self.hints.named
            if not self._is_worded(series)
            for heading in series.results
        ]
        replicates = (f"{listed(averaged)} were taken as replicates and averaged.",) if averaged else ()
        return Layout(tuple(sets), labels, sample, analyte, times, notes=notes + replicates)

    def _cannot_tell(self, what: str, axis: int, sets: list[Series]) -> SettingNeeded:
        return SettingNeeded(
            f"{self.table.place}: cannot tell which {what} the results. Its columns are "
            f"{self.table.heading_list()}. Name the comparative method's with --x and the candidate's with "
            "--y (x and y under [data] in the study file).",
            AXES[axis],
            [series.label for series in sets] or [each.text for each in self.free if each.text],
        )

    def one_method(self, axis: int | None) -> Layout:
        """Long, wide or of one analyte. `axis` is None where a column gives each row's method."""
        table, notes = self.table, list[str]()
        analyte = self._analyte_column([])
        name = None if axis is None else self.hints.named[axis]
        if axis is not None and name:
            sets = [columns.named_method(table, name, AXES[axis])]
        elif analyte:
            sets = self._result_column([each for each in self.free if each != analyte])
        else:
            sample = self.sample or columns.sample_column(table, self.free)
            sets, notes = analyte_series(table, [each for each in self.free if each != sample], self.hints)
            # Beside a plain "Result", other numbers are not analytes.
            if plain := [series for series in sets if not analyte_in(series.label)]:
                sets, notes = plain, []
        names = ["" if analyte else analyte_in(series.label) for series in sets]
        if not sets or (len(sets) > 1 and not all(names)):
            raise self._cannot_tell("column holds", axis or X, sets)
        sets = with_names(table, [replace(series, axis=axis) for series in sets], names)
        return self._layout(sets, AXES, tuple(notes))

    def _result_column(self, free: list[Heading]) -> list[Series]:
        sets = columns.replicate_sets(self._candidates(free)) or self._worded(free)
        headed = [series for series in sets if series.results[0].says_result or not analyte_in(series.label)]
        plain = [series for series in headed if not analyte_in(series.label) and not series.role]
        # The first rows of a long export may all be of a test that gives words.
        worded = [
            each for each in free if each.says_result and each.may_hold_results and len(each.words) == 1
        ]
        return plain or [Series(each.name, (each,)) for each in worded] or headed or sets

    def _candidates(self, free: list[Heading]) -> list[Heading]:
        def is_candidate(heading: Heading) -> bool:
            if abs(heading.role) == 3:
                return True
            cells = self.table.preview(heading)
            if heading.role and not heading.is_analyte:
                return bool(re.search("[0-9]", "".join(cells))) or any(map(self.hints.is_entry, cells))
            if heading.role and columns.holds_calls(self.table, heading, self.hints):
                return True
            return columns.holds_results(self.table, heading) and bool(
                heading.role or heading.says_result or not columns.counts_samples(cells)
            )

        usable = [
            heading
            for heading in free
            if heading.may_hold_results or (heading.role and self._holds_calls(heading))
            if is_candidate(heading)
        ]
        measured = [heading for heading in usable if not heading.is_average]
        return measured if len(measured) > 1 else usable

    def _holds_calls(self, heading: Heading) -> bool:
        return heading.may_hold_calls and columns.holds_calls(self.table, heading, self.hints)

    def _is_worded(self, series: Series) -> bool:
        return any(columns.holds_calls(self.table, heading, self.hints) for heading in series.results)

    def _worded(self, free: list[Heading]) -> list[Series]:
        """The columns of words, with their replicates, though one of those may hold only dashes."""
        sets: list[Series] = []
        for series in columns.replicate_sets([heading for heading in free if heading.may_hold_calls]):
            apart = [Series(heading.name, (heading,)) for heading in series.results]
            sets += filter(self._is_worded, apart if may_be_several(series) else [series])
        return [each for each in sets if not self._is_remark(each)] or sets

    def _is_remark(self, series: Series) -> bool:
        heading = series.results[0]
        named = heading.role or heading.says_result or heading.says_call or len(series.results) > 1
        return not named and are_answers(self.table.preview(heading))

    def _with_words(self, sets: list[Series], free: list[Heading], given: Series | None) -> list[Series]:
        """Words are a method's results only where two columns of numbers are not, and so are levels."""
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
        if any(each.role < 0 for each in numeric + worded) or (given and self.hints.named[X]):
            levels = []
        # Beside "Concentration", "Level" only numbers the levels.
        levels = [each for each in levels if each.unit or each.says_result] or levels
        if levels:
            numeric = [Series(each.name, (each,)) for each in levels]
        elif numeric and not given:
            worded = [each for each in worded if not self._is_remark(each)]
            if not worded:
                return sets
        return numeric + worded

    def both_methods(self) -> Layout:
        if self.hints.method:
            return self._stacked(columns.one_named(self.table, self.hints.method, "method"))
        try:
            x, y = (
                columns.named_method(self.table, name, key) if name else None
                for name, key in zip(self.hints.named, AXES, strict=True)
            )
        except InputError:
            # x and y may name the methods and not columns.
            layout = self._panel()
            if layout is None or layout.guessed or not _names_methods(self.hints, layout):
                raise
            return layout
        given = x or y
        sets = self._pair_candidates(given)
        x, y = x or _with_role(sets, -1), y or _with_role(sets, 1)
        if x and y:
            return self._pair(x, y)
        if not given and (layout := self._panel()):
            return layout
        if not given and len(sets) == 2 and self._are_levels_and_calls(*sets):
            return self._pair(sets[X], sets[Y])
        if given and len(sets) == 1:
            x, y = (given, sets[0]) if self.hints.named[X] else (sets[0], given)
        elif not given and len(sets) == 2 and self._are_two_methods(*sets):
            x, y = sorted(sets, key=lambda series: (series.role, self._is_worded(series)))
        else:
            raise self._cannot_tell("two columns hold", Y if self.hints.named[X] else X, sets)
        return replace(self._pair(x, y, (order_note(x.label, y.label),)), guessed=True)

    def _pair_candidates(self, given: Series | None) -> list[Series]:
        free = [heading for heading in self.free if not given or heading not in given.results]
        sets = self._with_words(columns.replicate_sets(self._candidates(free)), free, given)
        # "Method 1" and "Method 2" with nothing else are the two methods.
        if len(sets) == 1 and len(sets[0].results) == 2 and sets[0].role in (0, 1) and not given:
            return [Series(heading.name, (heading,)) for heading in sets[0].results]
        return sets

    def _are_levels_and_calls(self, first: Series, second: Series) -> bool:
        calls = self._is_worded(second) or columns.holds_digits(self.table, second.results[0])
        return first.results[0].is_level and calls

    def _are_two_methods(self, left: Series, right: Series) -> bool:
        """Not so for one heading twice, `Na` and `K`, `Old Na` and `Old K`, or IDs and `Result`."""
        lone = right.results[0].says_result or self.hints.knows_analyte(right.label)
        return not (
            left.label.casefold() == right.label.casefold()
            or (
                lone
                and not (left.role or left.results[0].says_result)
                and columns.could_be_ids(self.table, left.results[0])
            )
            or (left.role == right.role and abs(left.role) > 1)
            or all(
                self.hints.knows_analyte(each.label) and not each.label[-1].isdigit()
                for each in (left, right)
            )
        )

    def _pair(self, x: Series, y: Series, notes: tuple[str, ...] = ()) -> Layout:
        return self._layout([replace(x, axis=X), replace(y, axis=Y)], (x.label, y.label), notes)

    def _panel(self) -> Layout | None:
        """Methods named in a column, or in the headings of a pair of columns for each analyte."""
        if method := self._method_column():
            return self._stacked(method)
        if self._analyte_column([]):
            return None
        sets, notes = analyte_series(self.table, self.free, self.hints)
        if pairs := pairs_by_role(self.table, sets):
            found, tags = pairs, (_tag(pairs, X), _tag(pairs, Y))
        elif tagged := pairs_by_tag(self.table, sets):
            found, tags = tagged
        else:
            return None
        labels, guess = order_methods(tags, self.hints, self.table.place)
        if labels != tags:
            found = [replace(series, axis=Y if series.axis == X else X) for series in found]
        used = {series.results for series in found}
        if left := [repr(series.label) for series in sets if series.results not in used]:
            notes.append(f"Not read, as their headings name neither method: {listed(left)}.")
        return replace(self._layout(found, labels, (*guess, *notes)), guessed=bool(guess))

    def _method_column(self) -> Heading | None:
        """One that is headed so or holds old and new, if the same samples come under different entries."""
        sample = (
            self.sample or columns.sample_column(self.table, self.free) or columns.patient_column(self.table)
        )
        for heading in self.free if sample else ():
            first = {text.casefold() for text in self.table.preview(heading, 20)}
            if heading.is_method or (
                0 < len(first) < 3 and all(map(name_role, first)) and not heading.is_analyte
            ):
                ids, methods = (tidied(self.table.column(each)) for each in (sample or heading, heading))
                counts = Counter(text for text, method in set(zip(ids, methods, strict=True)) if method)
                if 4 * sum(count > 1 for count in counts.values()) > len(counts):
                    return heading
        return None

    def _stacked(self, method: Heading | None) -> Layout:
        assert method is not None
        self.free = [heading for heading in self.free if heading != method]
        names: dict[str, str] = {}
        for text in dict.fromkeys(tidied(self.table.column(method))):
            if text and text != method.text:
                names.setdefault(text.casefold(), text)
        labels, guess = order_methods(list(names.values()), self.hints, self.table.place)
        layout = self.one_method(None)
        axes = {label.casefold(): axis for axis, label in enumerate(labels)}
        return replace(
            layout, labels=labels, method=method, axes=axes, notes=guess + layout.notes, guessed=bool(guess)
        )


def _names_methods(hints: Hints, layout: Layout) -> bool:
    return all(
        not name or name.casefold() == label.casefold()
        for name, label in zip(hints.named, layout.labels, strict=True)
    )


def _tag(sets: list[Series], axis: int) -> str:
    """`old` from `Na_old`."""
    label = next(series.label for series in sets if series.axis == axis)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)
    sign = 1 if axis == Y else -1
    return max(words, key=lambda word: sign * Heading.parse(0, word).role, default=AXES[axis])


def _with_role(candidates: list[Series], sign: int) -> Series | None:
    plain = [series for series in candidates if series.role == 3 * sign]
    found = plain or [series for series in candidates if series.role * sign > 0]
    return found[0] if len(found) == 1 else None
