"""The CLIA acceptance limits for proficiency testing: 42 CFR 493.927 to 493.941, as amended in 2022.

They grade single results, in US units. Where there is a percentage and an amount, the greater applies.
The figures were not checked against the official site.
"""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from mcreport.display import listed


@dataclass(frozen=True)
class CliaLimit:
    """One analyte's limit. `units` are those in which `absolute` holds, the regulation's own first."""

    name: str
    section: str
    percent: float
    absolute: float = 0.0
    units: tuple[str, ...] = ()


# The likeness, by difflib's ratio, from which an entry is suggested: a judgement.
_LIKE_A_NAME = 0.7
# One charge to the ion, so the two are the same.
_MONOVALENT = ("mmol/L", "mEq/L")

# Each key is a name, then its other names. Left out on purpose, because they could be another test:
# urea (not its nitrogen), plain CRP, high-sensitivity troponin, TG (thyroglobulin) and PB (phenobarbital).
_BY_SECTION: dict[str, dict[str, tuple[float] | tuple[float, float, *tuple[str, ...]]]] = {
    "493.927": {
        "Alpha-1 antitrypsin|AAT|A1AT": (20,),
        "Alpha-fetoprotein|AFP": (20,),
        "Complement C3|C3": (15,),
        "Complement C4|C4": (20, 5, "mg/dL"),
        "High-sensitivity C-reactive protein|hs-CRP": (30, 1, "mg/L"),
        "IgA|Immunoglobulin A": (20,),
        "IgE|Immunoglobulin E": (20,),
        "IgG|Immunoglobulin G": (20,),
        "IgM|Immunoglobulin M": (20,),
    },
    "493.931": {
        "Sodium|Na": (0, 4, *_MONOVALENT),
        "Potassium|K": (0, 0.3, *_MONOVALENT),
        "Chloride|Cl": (5,),
        "Carbon dioxide|CO2|TCO2|Total CO2|Bicarbonate|HCO3": (20,),
        "Calcium|Total calcium|Ca": (0, 1, "mg/dL"),
        "Magnesium|Mg": (15,),
        "Phosphorus|Phosphate|PHOS|PO4": (10, 0.3, "mg/dL"),
        "pH|Blood gas pH": (0, 0.04, "pH", ""),
        "pCO2|Blood gas pCO2": (8, 5, "mmHg"),
        "pO2|Blood gas pO2": (15, 15, "mmHg"),
        "Glucose|GLU|GLUC": (8, 6, "mg/dL"),
        "HbA1c|Haemoglobin A1c|A1c": (8,),
        "Creatinine|CREA|CREAT|CRE": (10, 0.2, "mg/dL"),
        "Urea nitrogen|Blood urea nitrogen|BUN": (9, 2, "mg/dL"),
        "Uric acid|Urate|URIC|UA": (10,),
        "Total protein|TP|TPROT": (8,),
        "Albumin|ALB": (8,),
        "Total bilirubin|Bilirubin|TBIL|T-Bil|TBILI|BILT": (20, 0.4, "mg/dL"),
        "Alanine aminotransferase|ALT|ALAT|SGPT": (15, 6, "U/L"),
        "Aspartate aminotransferase|AST|ASAT|SGOT": (15, 6, "U/L"),
        "Gamma-glutamyl transferase|GGT": (15, 5, "U/L"),
        "Alkaline phosphatase|ALP|ALKP|Alk phos": (20,),
        "Amylase|AMY|AMYL": (20,),
        "Lactate dehydrogenase|LDH|LD": (15,),
        "Creatine kinase|CK|CPK": (20,),
        "CK-MB": (25, 3, "ng/mL"),
        "Troponin I|TnI|cTnI": (30, 0.9, "ng/mL"),
        "Troponin T|TnT|cTnT": (30, 0.2, "ng/mL"),
        "BNP|B-natriuretic peptide": (30,),
        "proBNP|Pro B-natriuretic peptide|NT-proBNP": (30,),
        "Total cholesterol|Cholesterol|CHOL": (10,),
        "HDL cholesterol|HDL|HDL-C": (20, 6, "mg/dL"),
        "LDL cholesterol|Direct LDL cholesterol|LDL|LDL-C": (20,),
        "Triglycerides|Triglyceride|TRIG": (15,),
        "Iron|Total iron|Fe": (15,),
        "Total iron-binding capacity|TIBC": (20,),
        "Ferritin|FERR": (20,),
        "Total prostate-specific antigen|Prostate-specific antigen|PSA|Total PSA|tPSA": (20, 0.2, "ng/mL"),
    },
    "493.933": {
        "Thyroid-stimulating hormone|Thyrotropin|TSH": (20, 0.2, "mIU/L"),
        "Free thyroxine|Free T4|FT4": (15, 0.3, "ng/dL"),
        "Thyroxine|T4|Total T4|TT4": (20, 1, "µg/dL"),
        "Triiodothyronine|T3|Total T3|TT3": (30,),
        "T3 uptake|T3U": (18,),
        "Follicle-stimulating hormone|FSH": (18, 2, "IU/L"),
        "Luteinising hormone|Luteinizing hormone|LH": (20,),
        "Human chorionic gonadotropin|hCG": (18, 3, "mIU/mL"),
        "Oestradiol|Estradiol|E2": (30,),
        "Progesterone|PROG": (25,),
        "Prolactin|PRL": (20,),
        "Testosterone|TESTO": (30, 20, "ng/dL"),
        "Cortisol|CORT": (20,),
        "Parathyroid hormone|PTH": (30,),
        "Folate|Serum folate|FOL": (30, 1, "ng/mL"),
        "Vitamin B12|B12|Cobalamin": (25, 30, "pg/mL"),
        "Cancer antigen 125|CA 125": (20,),
        "Carcinoembryonic antigen|CEA": (15, 1, "ng/mL"),
    },
    "493.937": {
        "Paracetamol|Acetaminophen|APAP": (15, 3, "µg/mL"),
        "Salicylate": (15, 2, "µg/mL"),
        "Ethanol|Alcohol|Blood alcohol|EtOH": (20,),
        "Lead|Blood lead": (10, 2, "µg/dL"),
        "Lithium|Li": (15, 0.3, *_MONOVALENT),
        "Carbamazepine|Total carbamazepine|CBZ": (20, 1, "µg/mL"),
        "Phenobarbital": (15, 2, "µg/mL"),
        "Phenytoin|Total phenytoin": (15, 2, "µg/mL"),
        "Digoxin|Total digoxin": (15, 0.2, "ng/mL"),
        "Gentamicin|GENT": (25,),
        "Theophylline|THEO": (20,),
        "Tobramycin|TOBRA": (20,),
        "Valproic acid|Total valproic acid|Valproate|VPA": (20,),
        "Vancomycin|VANC|VANCO": (15, 2, "µg/mL"),
    },
    "493.941": {
        "Haemoglobin|Hb|HGB": (4,),
        "Haematocrit|HCT": (4,),
        "Erythrocyte count|Red cell count|RBC": (4,),
        "Leukocyte count|White cell count|WBC": (10,),
        "Platelet count|Platelets|PLT": (25,),
        "Prothrombin time|PT|INR": (15,),
        "Partial thromboplastin time|PTT|APTT": (15,),
        "Fibrinogen|FIB": (20,),
    },
}


def _spellings(name: str) -> tuple[str, ...]:
    """A name's keys for matching, which ignore case, punctuation, haem- or hem-, and the order of words."""
    words = re.findall(r"[^\W_]+", name.casefold().replace("haem", "hem"))
    reordered = [" ".join(sorted(words))] if any(len(word) > 2 for word in words) else []
    return " ".join(words), "".join(words), *reordered


_LIMITS = {
    key: CliaLimit(names.partition("|")[0], section, figures[0], sum(figures[1:2]), figures[2:])
    for section, entries in _BY_SECTION.items()
    for names, figures in entries.items()
    for name in names.split("|")
    for key in _spellings(name)
}
CLIA_LIMITS = tuple(dict.fromkeys(_LIMITS.values()))


def find_clia(name: str) -> CliaLimit | None:
    """The limit for an analyte's name or abbreviation, or None if none surely matches."""
    spaced, joined, *reordered = _spellings(name)
    # Exports add a letter for the specimen or the analyser: C-K is no CK, and F-T4 may be no free T4.
    loose = len(joined) <= 4 and joined != spaced and not re.fullmatch(r"[a-z]+ \d+", spaced)
    return next(filter(None, map(_LIMITS.get, [spaced, *([] if loose else [joined]), *reordered])), None)


def nearest_clia(name: str) -> str:
    """A sentence that suggests entries with similar names, or an empty string."""
    keys = [
        key
        for spelling in _spellings(name[:100])
        for key in get_close_matches(spelling, _LIMITS, 2, _LIKE_A_NAME)
    ]
    near = list(dict.fromkeys(repr(_LIMITS[key].name) for key in keys))
    return f"The nearest: {listed(near)}. " if near else ""
