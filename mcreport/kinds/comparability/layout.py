"""How a comparability study is laid out: a row for each sample, and a column for each instrument or lot."""

from mcreport.ingest.experiments.layout import Factor, Layout

_NUMBER = r"( ?(id|no|nr|number|nummer|numero|name|code))?"

LAYOUT = Layout(
    factors=(
        Factor(
            "method",
            "instrument or lot",
            r"(instrument|analy[sz]er|device|system|platform|module|meter|method|site|lab|laboratory"
            r"|(reagent |kit |calibrator )?(lot|batch)|gerat|geraet|analysator|methode|(reagenz ?)?charge"
            rf"|automate|appareil|analyseur|lot de reactifs?){_NUMBER}",
            required=True,
        ),
        Factor(
            "sample",
            "sample",
            r"id|sid|(sample|specimen|patient|patient sample|accession|barcode|tube|material|pool|level"
            rf"|control|qc|qc level|proben?|echantillon|prelevement){_NUMBER}",
        ),
    ),
    across=("method", "sample"),
    blank=(("Sample", "Current lot", "New lot"), *((f"S{number}", "", "") for number in range(1, 11))),
    hint=(
        "Give a row for each of three or more samples, and a column of results for each instrument or lot. "
        "For replicates, repeat the sample's name on further rows."
    ),
)
