"""Rows that hold a control, a calibrator or a blank, and not a patient's sample."""

import re

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest.layout import Layout
from mcreport.ingest.table import Table
from mcreport.ingest.values.cells import tidied

_CONTROL = re.compile(
    r"(?:(?:low|high|mid|normal|abnormal|pos\w*|neg\w*|level ?\d|l\d|bio-?rad|quality|reagent|water)[-_ ]*)?"
    r"(?:i?qc[lmhn]?|ctrl|ctl|(?:preci)?controls?|kontrolle|contr[oô]le|cal|calib\w*|std|standard|blank"
    r"|liquichek|lyphochek|multiqual|precinorm|precipath|pccc|bio-?rad)(?:low|high)?(?![a-z])(?![-_ ]?\d{5})",
    re.IGNORECASE,
)
_ALSO_A_NAME = re.compile(r"(?:blank|cal|standard)\b(?![-_ ]*(?:low|high|level))(\D*)", re.IGNORECASE)


def is_control(label: str) -> bool:
    return _CONTROL.match(label) is not None


def control_rows(table: Table, layout: Layout, labels: list[str]) -> NDArray[np.bool_]:
    """By the ID, the sample type, or the name, where an analyser puts "QC level 1" for want of a patient."""
    control = np.zeros(len(labels), bool)
    naming = [each for each in table.headings if each.names_patient]
    labelled_by_name = bool(naming) and layout.sample in (None, *naming)
    for heading in (None, *naming, *(each for each in table.headings if each.is_sample_type)):
        texts = tidied(table.column(heading)) if heading else labels
        found = set(filter(_CONTROL.match, set(texts)))
        if heading in naming or (heading is None and labelled_by_name):
            # "Blank" alone is a control where it is all that identifies the row.
            names = filter(None, map(_ALSO_A_NAME.fullmatch, found))
            found = found - {name[0] for name in names if name[1] or heading}
        if found:
            control |= np.fromiter(map(found.__contains__, texts), bool, len(texts))
    return control
