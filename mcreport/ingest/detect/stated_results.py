"""The columns of results that the study file lists under `columns`."""

from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, analyte_in
from mcreport.ingest.detect.layout import ColumnSet, TableLayout
from mcreport.ingest.mapping import AXES, X, Y


def _name(heading: Heading) -> str:
    """The analyte in a heading: nothing for `Result 2`, but `IgG2` stays itself."""
    return analyte_in(heading.name) if analyte_in(heading.replicate[0]) else ""


def with_stated_results(
    table: HeadedTable, axis: int | None, found: TableLayout | None, *, has_analytes: bool
) -> tuple[list[ColumnSet], tuple[str, str]]:
    """The stated columns, and those `found` for other analytes or the other method; and the methods' names.

    A bare role leaves the analyte to the heading. Columns for one analyte and method are replicates.
    """
    roles = {heading: table.stated[heading].role for heading in table.with_role("x", "y", "result")}
    axes = {
        heading: axis if role == "result" or axis is not None else AXES.index(role)
        for heading, role in roles.items()
    }
    explicit = {heading for heading in roles if "analyte" in table.stated[heading].model_fields_set}
    detected = {heading: series for series in found.series for heading in series.results} if found else {}
    names = {
        each: table.stated[each].analyte if each in explicit else "" if has_analytes else _name(each)
        for each in roles
    }
    by_axis = [{names[each].casefold() for each in roles if axes[each] == own} for own in (X, Y)]
    if (
        axis is None
        and "result" not in roles.values()
        and not (found and found.is_wide)
        and not set.intersection(*by_axis)
    ):
        # The headings name the methods.
        names = {each: names[each] if each in explicit else "" for each in roles}
    groups: dict[tuple[int | None, str], list[Heading]] = {}
    for heading in roles:
        groups.setdefault((axes[heading], names[heading].casefold()), []).append(heading)
    sets = []
    for (own, _), headings in groups.items():
        same = detected.get(headings[0])
        label = (
            same.label
            if same and list(same.results) == headings
            else ", ".join(each.name for each in headings)
        )
        sets.append(
            ColumnSet(
                label, tuple(headings), own, names[headings[0]], len(headings) == 1 or headings[0] in explicit
            )
        )
    for series in found.series if found else ():
        unlisted = table.stated.keys().isdisjoint(series.results)
        other = all(each.analyte for each in (series, *sets)) or all(
            each.axis != series.axis for each in sets
        )
        if unlisted and other and (series.axis, series.analyte.casefold()) not in groups:
            sets.append(series)
    sets.sort(key=lambda series: series.results[0].column)
    if axis is not None or "result" in roles.values():
        return sets, AXES
    first = {series.axis: series for series in reversed(sets)}
    if len(first) < 2:
        raise InputError(
            f"{table.place} must hold both methods. "
            + hint(
                "Under columns, give one the role x and one y",
                "Say which column holds the current method's results, and which the new method's",
            )
            + "."
        )
    if found and [(each.results, each.axis) for each in sets] == [
        (each.results, each.axis)
        for each in sorted(found.series, key=lambda series: series.results[0].column)
    ]:
        return sets, found.labels
    return sets, AXES if len(sets) > 2 else (first[X].label, first[Y].label)
