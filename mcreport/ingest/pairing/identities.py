"""Which rows are the same sample, and what that sample is called in the outputs."""

import re

import numpy as np

from mcreport.errors import InputError
from mcreport.ingest.labels import Labels, Rows
from mcreport.ingest.mapping import NEITHER, Mapping
from mcreport.ingest.pairing.parts import Part
from mcreport.ingest.values.names import matching_keys, sample_key

_ROUNDED_BARCODE = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")


class Identities:
    """Gives each sample one number across all the tables, in order of first appearance."""

    def __init__(self, parts: list[Part], mapping: Mapping) -> None:
        self.mapping, texts = mapping, parts[0].sample.texts
        keys = [text.casefold() for text in texts]
        # Results on one row are already paired, so there only letter case is forgiven.
        if not all(table.is_side_by_side for table in mapping.tables):
            _refuse_rounded_barcodes(parts)
            used: dict[tuple[int, int], np.ndarray] = {}
            for part in (part for part in parts if part.axis != NEITHER):
                export = part.series.table, 0 if part.table.is_side_by_side else part.axis
                used.setdefault(export, np.zeros(len(texts), bool))[part.sample.codes] = True
            exports = ([texts[at] for at in np.flatnonzero(each).tolist()] for each in used.values())
            keys = list(map(matching_keys(exports, sample_key).get, texts, keys))
        samples = Labels.of(["", *keys])
        self._numbers, self._count = samples.codes[1:].astype(np.intp) - 1, len(samples.texts)

    def of_rows(self, part: Part) -> Rows:
        """A number for each row that no other row of any table has."""
        return self._count + part.line.astype(np.intp)

    def of_samples(self, part: Part) -> Rows:
        """Each row's sample number. Controls, and rows with no ID, are samples of their own."""
        numbers = self._numbers[part.sample.codes]
        separate = part.table.repeats == "separate" and part.table.is_side_by_side
        return np.where((numbers < 0) | part.control | part.identical | separate, self.of_rows(part), numbers)

    def printed(self, part: Part, chosen: Rows) -> list[str]:
        """The IDs of the chosen rows as they may be printed."""
        if part.table.sample is None:
            return list(map(str, (chosen + 1).tolist()))
        ids, unprinted = part.sample[chosen], self.mapping.unprinted
        if self.mapping.sample_ids == "number":
            names = [str(number + 1) if number >= 0 else "" for number in self._numbers[ids.codes].tolist()]
        else:
            names = (
                ["" if name in unprinted else name for name in ids.tolist()] if unprinted else ids.tolist()
            )
        if all(names):
            return names
        return [name or f"Row {row}" for name, row in zip(names, part.row[chosen].tolist(), strict=True)]


def _refuse_rounded_barcodes(parts: list[Part]) -> None:
    for part in parts if "+" in "".join(parts[0].sample.texts) else ():
        for row in part.row[part.sample.where(_ROUNDED_BARCODE.fullmatch)][:1]:
            raise InputError(
                f"{part.series.place}, row {row}: a spreadsheet has rounded the sample ID to a number like "
                "1.23E+11, so it cannot be paired. Use the export as the analyser wrote it, or format the "
                "column as text."
            )
