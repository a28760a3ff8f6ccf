"""The columns of a file of blanks and low samples."""

from mcreport.ingest.experiments.layout import Factor, Layout

LAYOUT = Layout(
    factors=(
        Factor(
            "level",
            "sample",
            r"(sample|specimen|material|level|pool|panel|panel member|probe|echantillon|niveau)"
            r"( ?(id|name|no|nr|number|code))?|name|id",
        ),
        Factor(
            "set",
            "type of sample (blank or low)",
            r"((sample|specimen|material) )?(type|kind|role|group)|blank or low|probentyp|probenart|typ",
        ),
        Factor(
            "assigned",
            "assigned value",
            r"(assigned|target|expected|nominal|theoretical|known|true|spiked)( (value|conc|concentration))?"
            r"|sollwert|zielwert|(valeur )?(cible|attendue|theorique)",
            numeric=True,
        ),
        Factor("day", "day", r"(day|date|tag|datum|jour)( (no|nr|number))?|(run|test|analysis) date"),
        Factor(
            "method",
            "reagent lot or instrument",
            r"(reagent )?lot( (no|nr|number|id))?|(reagenz)?charge|instrument|analy[sz]er|gerat|automate",
        ),
    ),
    across=("replicate", "level", "day"),
    blank=(
        ("Sample", "Assigned value", "Day", "Replicate 1", "Replicate 2", "Replicate 3", "Replicate 4"),
        *(
            (name, 0 if name.startswith("Blank") else "", day)
            for name in ("Blank 1", "Blank 2", "Low 1", "Low 2")
            for day in (1, 2, 3)
        ),
    ),
    hint=(
        "Measure two blanks, and two low samples at the claimed limit, over three days, "
        "for at least 20 results of each kind. Enter the numbers as measured, even if negative."
    ),
)
