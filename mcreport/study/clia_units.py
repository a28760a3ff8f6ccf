"""The units in which each CLIA analyte whose limit is a percentage alone is ever measured."""

# A tuple is the ends of a run of decimal multiples, such as g/L, g/dL and mg/mL. They are generous, since the
# purpose is to catch another test's limit. Analytes whose limit has an amount must be in that amount's unit.
Span = tuple[str, str]

_ENZYME = (("U/L", "U/mL"), ("nkat/L", "µkat/L"))
_PROTEIN = (("mg/L", "g/dL"), "µmol/L")
_COUNT = (("/µL", "10^12/L"), "T/L", "G/L", "Gpt/L", "Tpt/L")
_ION = ("mmol/L", "mEq/L", "mval/L")

_MEASURED_IN: dict[str, tuple[str | Span, ...]] = {
    "Alkaline phosphatase|Amylase|Lactate dehydrogenase|Creatine kinase": _ENZYME,
    "Alpha-1 antitrypsin|Complement C3|Albumin|Total protein|Fibrinogen": _PROTEIN,
    "IgA|IgG|IgM": (*_PROTEIN, "IU/mL"),
    "IgE|Alpha-fetoprotein": (("IU/L", "IU/mL"), "ng/mL"),
    "Cancer antigen 125": ("U/mL",),
    "Chloride": (*_ION, "mg/dL"),
    "Carbon dioxide": (*_ION, "vol%"),
    "Magnesium": (*_ION, ("mg/L", "mg/dL")),
    "HbA1c": ("%", "mmol/mol", "%NGSP", "%DCCT", "%Hb", "mmol/molHb"),
    "Uric acid": (("mg/L", "mg/dL"), ("µmol/L", "mmol/L")),
    "Total cholesterol|LDL cholesterol|Triglycerides": (("mg/dL", "g/L"), "mmol/L"),
    "Iron|Total iron-binding capacity": (("µg/L", "mg/L"), "µmol/L"),
    "Ferritin": (("µg/L", "µg/dL"), "pmol/L"),
    "BNP|proBNP|Parathyroid hormone": (("ng/L", "µg/L"), "pmol/L"),
    "Triiodothyronine|Oestradiol|Progesterone": (("ng/L", "µg/L"), ("pmol/L", "nmol/L")),
    "T3 uptake": ("%", "ratio", "index", "TBI", "TU"),
    "Luteinising hormone": ("IU/L",),
    "Prolactin": ("µg/L", ("mIU/L", "IU/L"), ("pmol/L", "nmol/L")),
    "Cortisol": (("µg/L", "µg/dL"), ("nmol/L", "µmol/L")),
    "Ethanol": (("mg/L", "g/dL"), "mmol/L", "%", "‰", "g/kg", "mg/g"),
    "Gentamicin|Theophylline|Tobramycin|Valproic acid": (("mg/L", "mg/dL"), "µmol/L"),
    "Haemoglobin": (("g/L", "g/dL"), "mmol/L"),
    "Haematocrit": ("%", "L/L", "vol%", "%PCV", "ratio", "fraction"),
    "Erythrocyte count|Leukocyte count|Platelet count": _COUNT,
    "Prothrombin time": ("s", "INR", "%", "ratio"),
    "Partial thromboplastin time": ("s", "ratio"),
}
MEASURED_IN = {name: units for names, units in _MEASURED_IN.items() for name in names.split("|")}
