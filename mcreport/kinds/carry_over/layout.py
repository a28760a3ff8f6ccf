"""The columns of a carry-over file: high and low samples, in the order of measurement."""

from mcreport.ingest.experiments.layout import Factor, Layout

# The usual 21 aliquots: five lows follow a high, and five follow a low.
SEQUENCE = "LLLHHLHHLLLLHHLHHLHHL"

LAYOUT = Layout(
    factors=(
        Factor(
            "level",
            "High or low",
            r"(sample )?(level|type|pool|material)|h ?l|l ?h|high (or )?low|low (or )?high"
            r"|niveau|typ|probenart|hoch niedrig|haut bas",
        ),
        Factor(
            "order",
            "Order",
            r"((run|test|measurement) )?(order|sequence|seq|position|pos|injection)( (no|number))?"
            r"|no|nr|number|reihenfolge|lfd nr|ordre|rang",
        ),
        Factor("run", "Run", r"(run|series|cycle|day)( (no|number))?|lauf|serie|tag|jour"),
        Factor("sample", "Sample", r"(sample|specimen|aliquot|cup|probe|echantillon)( (id|name))?|id"),
    ),
    across=("level",),
    blank=(("Order", "Level", "Result"), *((i, level, "") for i, level in enumerate(SEQUENCE, 1))),
    hint=(
        "A carry-over study has the results of a high and a low sample in the order of measurement, "
        "each marked H or L, with at least three lows that follow a high and three that follow a low."
    ),
)
