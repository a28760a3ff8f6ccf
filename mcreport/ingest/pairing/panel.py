"""Pairing every analyte of the measurements."""

from dataclasses import dataclass, field

from mcreport.display import hint
from mcreport.ingest.mapping import NEITHER, ROLES, Mapping
from mcreport.ingest.measurements import Fault, Measurements
from mcreport.ingest.pairing.identities import Identities
from mcreport.ingest.pairing.pairs import Paired, paired
from mcreport.ingest.pairing.parts import Part
from mcreport.ingest.pairing.units import CommonUnit, common_unit
from mcreport.study.settings import Study


@dataclass(frozen=True, eq=False)
class Panel:
    """Each analyte's parts, the comparative method's first."""

    parts: dict[str, list[Part]]
    identities: Identities
    study: Study
    _units: dict[str, CommonUnit] = field(default_factory=dict)

    @classmethod
    def of(cls, measurements: Measurements, mapping: Mapping, study: Study) -> "Panel":
        """Group the measurements' series by analyte."""
        parts = [Part(measurements, series, mapping) for series in measurements.series]
        grouped: dict[str, list[Part]] = {}
        for part in sorted(parts, key=lambda part: part.axis):
            grouped.setdefault(part.series.analyte, []).append(part)
        return cls(grouped, Identities(parts, mapping), study)

    def compared(self, name: str) -> list[Part]:
        """The analyte's parts by either of the two methods."""
        return [part for part in self.parts[name] if part.axis != NEITHER]

    def unit(self, name: str) -> CommonUnit:
        """The analyte's one unit, or why it has none."""
        if name not in self._units:
            numeric = [part.series for part in self.compared(name) if not part.series.calls]
            stated = self.study.analytes[name].unit if name in self.study.analytes else ""
            self._units[name] = common_unit(name, numeric, stated)
        return self._units[name]

    def fault(self, name: str) -> Fault:
        """Why the analyte cannot be compared. Its problem is empty if it can."""
        compared = self.compared(name)
        if not compared:
            return Fault(f"{name} has results by neither of the two methods.")
        if len(compared) == 1:
            found, other = ROLES[compared[0].axis], ROLES[1 - compared[0].axis]
            return Fault(
                f"{name} has results by the {found} method only."
                + hint(
                    f" If the {other} method calls it something else, give that as code under "
                    f'[analytes."{name}".{other}] in the study file.'
                )
            )
        return next(
            (part.series.fault for part in compared if part.series.fault), Fault(self.unit(name).problem)
        )

    def pairs(self) -> list[Paired]:
        """Every analyte's pairs."""
        return [
            paired(name, self.unit(name).unit, self.fault(name).recorded, parts, self.identities)
            for name, parts in self.parts.items()
        ]
