"""The columns of a reference-interval file: a result for each person, their partition and set."""

from mcreport.ingest.experiments.layout import Factor, Layout

LAYOUT = Layout(
    factors=(
        Factor(
            "sample",
            "Sample",
            r"(sample|specimen|subject|donor|volunteer|participant|individual|person|accession"
            r"|probe|proband|spender|echantillon|sujet|donneur)( ?(id|no|nr|number|code|nummer|numero))?"
            r"|id|no|nr|number|barcode|lab (no|number)|proben ?(id|nr|nummer)",
        ),
        Factor(
            "partition",
            "Partition",
            r"partition|sex|gender|m ?f|f ?m|(sub ?|reference )?(group|population)|cohort"
            r"|geschlecht|gruppe|sexe|genre|groupe",
        ),
        Factor("set", "Set", r"(sample )?(set|round|stage)( (no|number))?|satz|runde|stufe|etape"),
    ),
    across=("partition", "set"),
    blank=(("Sample", "Partition", "Set", "Result"), *((f"R{i:02}", "", 1, "") for i in range(1, 21))),
    hint=(
        "A reference-interval study has one result from each of at least 20 healthy people, "
        "for each partition (such as sex) that has an interval of its own."
    ),
    people=True,
)
