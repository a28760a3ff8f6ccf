"""The columns of a precision file."""

from mcreport.ingest.experiments.layout import Factor, Layout

_NUMBER = r"( ?(no|nr|number|id|name))?"

LAYOUT = Layout(
    factors=(
        Factor(
            "level",
            "Level",
            r"((qc|control|sample|pool) )?(level|material|pool|control|qc|sample|specimen|niveau|kontrolle"
            rf"|probe|controle|echantillon|materiau){_NUMBER}",
        ),
        Factor(
            "day",
            "Day",
            r"((run|test|study|analysis|assay|result) )?(day|date)( ?time)?( of (run|test|analysis))?"
            rf"{_NUMBER}|(mess)?(tag|datum)|jour",
        ),
        Factor("run", "Run", rf"(run|series|batch|lauf|serie){_NUMBER}"),
        Factor(
            "method",
            "Method",
            rf"(method|instrument|analy[sz]er|system|device|methode|gerat|automate|analyseur){_NUMBER}",
        ),
        Factor(
            "assigned",
            "Target",
            r"(target|assigned|certified|expected)( (value|mean|concentration))?"
            r"|sollwert|zielwert|(valeur )?cible",
            numeric=True,
        ),
    ),
    across=("replicate", "day", "run", "level"),
    blank=(
        ("Level", "Day", *(f"Replicate {number}" for number in range(1, 6))),
        *((level, day) for level in ("Low", "High") for day in range(1, 6)),
    ),
    hint="A precision study has replicate results of each material on several days: usually five on each of "
    "five days, for at least two levels.",
)
