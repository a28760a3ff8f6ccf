"""A linearity file: a level in each row with its replicates across, or one result in each row."""

from mcreport.ingest.experiments.layout import Factor, Layout

_AMOUNT = r"(?: (?:value|values|result|conc|concentration|level|activity|mean))?"

LAYOUT = Layout(
    factors=(
        Factor(
            "assigned",
            "assigned value",
            rf"(?:assigned|expected|target|nominal|theoretical|known|true|calculated|reference|spiked){_AMOUNT}"
            r"|x|load|soll(?:wert|konzentration)?|zielwert|erwartet(?:er wert)?"
            r"|(?:valeur |concentration )?(?:attendue|theorique|cible|assignee)",
            numeric=True,
        ),
        Factor(
            "fraction",
            "share of the high pool",
            r"(?:mixing |mix |dilution )?(?:fraction|proportion|share)(?: of)?(?: high)?(?: pool| sample)?"
            r"|(?:(?:percent|pct|parts?)(?: of)? )?high (?:pool|sample)(?: fraction| share| percent)?"
            r"|(?:percent|pct|parts?)(?: of)? high|high (?:fraction|share|proportion|percent)"
            r"|dilution|mix|mixture|relative (?:conc|concentration)"
            r"|anteil(?: hoch| high)?(?: pool)?|verdunnung|mischung|melange",
            numeric=True,
        ),
        Factor(
            "level",
            "level",
            r"(?:linearity )?(?:level|lvl|pool|sample|specimen|material|standard|calibrator|solution"
            r"|tube|point)"
            r"(?: (?:no|nr|number|id|name))?|stufe|probe|niveau|echantillon",
        ),
    ),
    across=("replicate", "level"),
    blank=(
        ("Level", "Assigned value", "Result 1", "Result 2", "Result 3"),
        *((level, "", "", "", "") for level in range(1, 6)),
    ),
    hint=(
        "Give five or more levels, each measured at least twice, with each level's assigned value "
        "or its fraction of the high pool (0.25, 25% or 1/4)."
    ),
)
