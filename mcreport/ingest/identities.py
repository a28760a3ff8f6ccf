"""Which rows are the same sample, and what that sample is called in the outputs."""

import re

import numpy as np
from numpy.typing import NDArray

from mcreport.errors import InputError
from mcreport.ingest.layout import NEITHER
from mcreport.ingest.parts import Export, Part, pick
from mcreport.ingest.values.names import matching_keys, sample_key

_ROUNDED_BARCODE = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")
_SURNAME_FIRST = re.compile(r"[^\W\d_][^\d,^]*[,^] ?[^\W\d_]\D*")


class Identities:
    """Gives each sample one number across all the exports, in order of first appearance."""

    def __init__(self, parts: list[Part]) -> None:
        exports = list(dict.fromkeys(part.export for part in parts))
        self.private = any(export.samples.private for export in exports)
        seen: dict[tuple[Export, int], set[str]] = {}
        for part in parts:
            side_by_side = part.export.layout.is_side_by_side
            if not (side_by_side and part.axis) and part.axis != NEITHER:
                seen.setdefault((part.export, part.axis), set()).update(part.ids)
        # Results on one row are already paired, so there only letter case is forgiven.
        paired = all(export.layout.is_side_by_side for export in exports)
        keys = {} if paired else matching_keys(seen.values(), sample_key)
        numbers: dict[str, int] = {}
        self._numbers: dict[Export, NDArray[np.intp]] = {}
        self._alone: dict[Export, NDArray[np.intp]] = {}
        next_alone = sum(len(export.samples.ids) for export in exports)
        for export in exports:
            ids = export.samples.ids
            if not paired:
                _refuse_rounded_barcodes(export)
            own = {
                text: numbers.setdefault(keys.get(text) or text.casefold(), len(numbers))
                for text in dict.fromkeys(ids)
                if text
            }
            self._numbers[export] = np.array([own.get(text, -1) for text in ids], np.intp)
            self._alone[export] = next_alone + np.arange(len(ids))
            next_alone += len(ids)

    def of_rows(self, part: Part) -> NDArray[np.intp]:
        """A number for each row that no other row of any export has."""
        return self._alone[part.export][part.positions]

    def of_samples(self, part: Part) -> NDArray[np.intp]:
        """Controls, and rows with no ID, are samples of their own."""
        numbers = self._numbers[part.export][part.positions]
        separate = part.export.hints.repeats == "separate" and part.export.layout.is_side_by_side
        return np.where((numbers < 0) | part.control | separate, self.of_rows(part), numbers)

    def printed(self, part: Part, chosen: NDArray[np.intp]) -> list[str]:
        export, positions = part.export, part.positions[chosen]
        if not export.layout.sample:
            return list(map(str, (chosen + 1).tolist()))
        if self.private:
            names = [
                str(number + 1) if number >= 0 else "" for number in self._numbers[export][positions].tolist()
            ]
        else:
            names = pick(export.samples.ids, positions)
            if re.search("[,^]", "".join(names)):
                names = ["" if _SURNAME_FIRST.fullmatch(name) else name for name in names]
        if all(names):
            return names
        rows = export.table.numbers[export.samples.rows[positions]].tolist()
        return [name or f"Row {row}" for name, row in zip(names, rows, strict=True)]


def _refuse_rounded_barcodes(export: Export) -> None:
    ids = export.samples.ids
    if "+" in "".join(ids) and (rounded := next(filter(_ROUNDED_BARCODE.fullmatch, ids), None)):
        raise InputError(
            f"{export.table.place}, {export.table.row_list([int(export.samples.rows[ids.index(rounded)])])}: "
            "a spreadsheet has rounded the sample ID to a number like 1.23E+11, so it cannot be paired. "
            "Use the export as the analyser wrote it, or format the column as text."
        )
