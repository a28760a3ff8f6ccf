"""What a column's heading says about it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from mcreport.ingest.dataset import TimeScale
from mcreport.ingest.mapping import X, Y
from mcreport.ingest.values.names import name_key, without_accents
from mcreport.ingest.values.units import is_unit, split_unit


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class MethodCue(IntEnum):
    """Which method a heading's words point to, and how firmly. Cues sort from x to y, and NONE is false.

    A weak word yields to a firm one, as in "Reference test" and "Previous, Current".
    """

    PLAIN_X = -3
    COMPARATIVE = -2
    WEAK_COMPARATIVE = -1
    NONE = 0
    WEAK_CANDIDATE = 1
    CANDIDATE = 2
    PLAIN_Y = 3

    @property
    def axis(self) -> int | None:
        """X for the comparative method, Y for the candidate, and None for neither."""
        return None if self is MethodCue.NONE else X if self < MethodCue.NONE else Y

    @property
    def is_plain(self) -> bool:
        """Whether the heading is just x or y, perhaps with a replicate's number."""
        return self in (MethodCue.PLAIN_X, MethodCue.PLAIN_Y)

    @property
    def is_firm(self) -> bool:
        """Whether the words can only name a method, as old and new do."""
        return self <= MethodCue.COMPARATIVE or self >= MethodCue.CANDIDATE


_CUES = {
    word: cue
    for cue, words in {
        MethodCue.COMPARATIVE: "old reference ref comparative comparator comparison predicate previous "
        "existing established incumbent gold ancien ancienne referenz bisher antiguo anterior referencia",
        MethodCue.WEAK_COMPARATIVE: "current comp x",
        MethodCue.WEAK_CANDIDATE: "test y",
        MethodCue.CANDIDATE: "new candidate cand evaluation proposed trial nouveau nouvelle nuevo nueva "
        "candidat candidato",
    }.items()
    for word in words.split()
}


class IdRank(IntEnum):
    """How surely a heading names the sample IDs. NONE is false."""

    NONE = 0
    NUMBER = 1  # "No", "Seq" or "Request": perhaps only a count of the rows
    ID = 2  # "ID"
    SPECIMEN = 3  # "Sample" or "Lab no"
    SPECIMEN_ID = 4  # "Sample ID" or "Barcode"


_NUMBERING = _words(
    "id ids no nr num number # code barcode accession acc sid identifier seq sequence index nummer numero "
    "codigo identifiant ident"
)
_SPECIMEN = _words(
    "sample samples specimen spec tube lab probe proben echantillon muestra campione amostra auftrag "
    "auftrags prelevement dossier peticion"
)
_SAMPLE = (
    _NUMBERING
    | _SPECIMEN
    | _words(
        "sampleid sampleno specimenid labno probennummer probennr probenid auftragsnummer auftragsnr "
        "labornummer n s obs pair label de d la ctrl ctr"
    )
)
_PERSONAL = _words(
    "name names surname forename firstname lastname initials patient patients pat pid mrn nhs chi ssn dob "
    "birth born hospital medical record subject donor participant person nom prenom nombre vorname "
    "nachname paciente apellido apellidos nhc ipp nip fallnummer fallnr chart hosp client case"
)
_ANALYTE = _words(
    "analyte analytes analyt measurand test tests assay parameter component analysis analyse testname "
    "testcode compound target detector analito prueba parametre parametro examen untersuchung dosage "
    "determinacion"
)
_CONTEXT = _words(
    "date time timestamp datum age sex gender year operator tech technician rack position pos cup "
    "dilution comment comments note notes remark remarks range limit limits interval weight row unnamed "
    "type alter edad years yrs jahre ans anos geschlecht sexe sexo uhrzeit zeit heure hora fecha "
    "kommentar bemerkung commentaire comentario posicion portoir gradilla tray carousel slot well lane "
    "module cuvette room bed zip postcode postal phone telephone height bmi gewicht poids peso encounter "
    "judgment judgement info information interpretation temp temperature qflag dil rt resp area accuracy "
    "istd absorbance rlu "
    "episode account visit doctor physician serial status location wt yr gest gestation gestational bsa"
)
_OF_THE_BODY = re.compile(r"(?:[(\[]|[ _])(?:kg|lbs?|cm|wks?|weeks|months)[)\]]?$", re.I)
_REQUEST = re.compile(
    r"(?:request|requisition)(?: (?:id|no|nr|number|#))?|(?:order|ref|reference) (?:id|no|nr|number|#)"
)
_CONTEXT_ALONE = _words(
    "day run lot batch site period level group order week month ward dose reagent charge lote station "
    "request requisition line page volume priority"
)
_TIMED_TESTS = _words("prothrombin thromboplastin thrombin clotting bleeding")
_DERIVED = _words("dev diff difference delta bias ratio residual cv recovery deviation error tea allowable")
_AVERAGE = _words("mean average avg median")
_FLAG = _words(
    "flag flags qualifier qual sign modifier censored censor cens censoring alarm alarms kennzeichen "
    "alarme alarma indicateur mark marks exception"
)
_SD = _words("sd se stdev sem")
_UNIT = _words("unit units uom einheit einheiten unite unites unidad unidades")
_REPLICATE = _words("rep replicate repl repeat duplicate dup")
_RESULT = _words(
    "result results value values conc concentration quantity ergebnis wert messwert resultat valeur "
    "resultado valor"
)
_METHOD = _words(
    "method analyser analyzer instrument system platform device methode gerat automate appareil analyseur "
    "metodo equipo analizador instrumento machine"
)
_GENERIC = _RESULT | _METHOD | _words("assay lot of")
_SUBGROUP = _words("site lot matrix standort charge material matrice lote matriz centre center centro")
_LEVEL = _words(
    "level levels concentration concentrations conc dose dilution copies konzentration konz dosis verdunnung "
    "niveau concentracion nivel dilucion"
)
_OF_LEVELS = _words("mean nominal target spiked spike input expected assigned analyte final per ml reaction")
_CALL = _words("detected detection positive reactive hit call positiv positif positivo")
_OF_CALLS = re.compile(r"(?<![a-z])(?:qual|pos ?/ ?neg|yes ?/ ?no)(?![a-z])", re.I)
_BLOOD_CELLS = re.compile(r"(?:ne|ly|mo|eo|ba|ig|ret|nrbc|gran|luc|mxd)[a-z]* #|[rp]dw (?:sd|cv)")
_DATE = _words("date datetime timestamp time datum fecha rundate testdate messdatum")
_RUN = _words("run runs order batch series runorder lauf serie")
_MEASURING = _words("measured analysed analyzed tested assayed")
_OF_MEASURING = _MEASURING | _words(
    "measurement analysis analytical analyse test testing assay result run of on at and de d mesure dd mm "
    "yy yyyy hh ss"
)
_BIRTH = re.compile(
    r"birth|\bborn|\bd ?o ?b\b|\bgeb|geburt|naiss|nacim|nasc|\bddn\b|\bage\b|\balter\b|\bedad\b"
)
_NUMBERED = re.compile(
    r"(.*?[^\W\d_].*?)[ _.#(-]*(?:(?:rep(?:licate)?|run|dup)[ _.#-]*)?(?<!\d)(\d\d?)\)?", re.I
)
_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")


@dataclass(frozen=True)
class Heading:
    """A column's heading, and what its words say about the column.

    `text` is the heading as written, and `name` is that without its `unit`.
    """

    column: int
    text: str
    name: str
    unit: str

    @classmethod
    def parse(cls, column: int, text: str, unit: str = "") -> "Heading":
        """A heading from its text. `unit` is the one in a row of units, which outranks the text's own."""
        name, own_unit = split_unit(text[:200])
        return cls(column, text, name, unit or own_unit)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The name's words, casefolded and without accents."""
        return tuple(_WORD.findall(_CAMEL_CASE.sub(" ", without_accents(self.name)).casefold()))

    def _has(self, vocabulary: frozenset[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)

    def _is_only(self, vocabulary: frozenset[str]) -> bool:
        return bool(self.words) and vocabulary.issuperset(self.words)

    @cached_property
    def cue(self) -> MethodCue:
        """The method that the heading points to. Firm words for both methods cancel."""
        if self.replicate[0].casefold() in ("x", "y"):
            return MethodCue.PLAIN_Y if self.replicate[0].casefold() == "y" else MethodCue.PLAIN_X
        cues = {_CUES[word] for word in self.words if word in _CUES}
        if {MethodCue.COMPARATIVE, MethodCue.CANDIDATE} <= cues:
            return MethodCue.NONE
        return max(sorted(cues), key=abs, default=MethodCue.NONE)

    @cached_property
    def replicate(self) -> tuple[str, int]:
        """The stem and the replicate's number, as `Old` and 2 from `Old rep 2`. The number is 0 for none."""
        if len(self.words) == 2 and self.words[0] in _CUES and self.words[1] in ("a", "b", "c", "d"):
            return self.name[:-1].rstrip(" _.-"), "abcd".index(self.words[1]) + 1
        # "Na analyser 2" is another method, but "Old analyser 2" another result.
        numbers_method = len(self.words) > 1 and self.words[-2] in _METHOD
        match = _NUMBERED.fullmatch(self.name)
        if not match or (numbers_method and _CUES.keys().isdisjoint(self.words)):
            return self.name, 0
        return match[1], int(match[2])

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """The words that tie `Old result`, `Old flag` and `Old SD` together."""
        return tuple(word for word in self.words if word not in _FLAG | _SD | _UNIT | _GENERIC)

    @property
    def sample_rank(self) -> IdRank:
        """How surely this heads the sample IDs."""
        if self.words[1:] == ("ref",) and self.words[0] in _SPECIMEN:
            return IdRank.SPECIMEN
        if _REQUEST.fullmatch(" ".join(self.words)):
            return IdRank.NUMBER
        if not self._is_only(_SAMPLE) or self._is_only(_words("de d la ctrl ctr")):
            return IdRank.NONE
        specific = self._has(_SPECIMEN | {"barcode", "accession", "sid"}) or self.words[0].startswith(
            ("sample", "specimen", "proben", "auftrag", "lab")
        )
        if self._has(_words("id sampleid specimenid barcode accession sid")):
            return IdRank.SPECIMEN_ID if specific else IdRank.ID
        return IdRank.SPECIMEN if specific else IdRank.NUMBER

    @property
    def is_personal(self) -> bool:
        """Whether it heads something about the patient."""
        # "PT" alone is the prothrombin time.
        patient = "patient" in "".join(self.words) or ("pt" in self.words and self._has(_NUMBERING))
        return (patient or self._has(_PERSONAL)) and not (
            self.is_analyte or self.is_method or self.is_subgroup
        )

    @property
    def names_patient(self) -> bool:
        """Whether it heads a name or a patient number, as opposed to a patient's age or ward."""
        return self.is_personal and not (self.is_context or self.is_birth_date or self._has(_RESULT))

    @property
    def is_context(self) -> bool:
        """Whether it heads a circumstance, such as a date, a rack or an operator."""
        return self._has(_CONTEXT) or self._is_only(_CONTEXT_ALONE)

    @property
    def is_method(self) -> bool:
        """Whether it heads the names of methods or instruments."""
        return self._has(_METHOD) and self._is_only(_METHOD | _NUMBERING | {"name"})

    @property
    def is_subgroup(self) -> bool:
        """Whether it heads a site, a lot or a matrix."""
        return self._has(_SUBGROUP) and self._is_only(_SUBGROUP | _NUMBERING | {"reagent", "sample", "name"})

    @property
    def may_be_subgroup(self) -> bool:
        """Whether it heads a subgroup, an instrument or a specimen type, which are never pooled unseen."""
        return self.is_subgroup or self.is_method or (self.is_sample_type and self._has(_SPECIMEN))

    @property
    def says_result(self) -> bool:
        """Whether it has a word such as Result, or is only a unit."""
        return self._has(_RESULT) or self.name == self.unit != ""

    @property
    def is_level(self) -> bool:
        """Whether it heads the levels of a dilution series, as opposed to one method's results."""
        words = set(Heading.parse(0, self.name.partition("(")[0]).words)
        return bool(words & _LEVEL) and words <= _LEVEL | _OF_LEVELS

    @property
    def says_call(self) -> bool:
        """Whether it says that the results are qualitative, as `Detected` does."""
        return self._has(_CALL) and self._is_only(_CALL | _RESULT | frozenset(_CUES) | {"is", "0", "1"})

    @property
    def may_hold_calls(self) -> bool:
        """Whether it could head qualitative results.

        Over words, `hCG qual` is no flag and `Result (pos/neg)` no position in a rack.
        """
        return Heading.parse(0, _OF_CALLS.sub("result", self.name)).may_hold_results

    @property
    def is_analyte(self) -> bool:
        """Whether it heads the analytes' names or codes."""
        # "Target" alone is as often an assigned value.
        return (
            self.words != ("target",)
            and self._has(_ANALYTE)
            and self._is_only(
                _ANALYTE
                | _words(
                    "name code id no nr nom nombre codigo de short long abbreviation description task disp"
                )
            )
        )

    @property
    def is_flag(self) -> bool:
        """Whether it heads flags."""
        return self._has(_FLAG)

    @property
    def is_status(self) -> bool:
        """Whether it heads the state of a row's results, as opposed to that of a patient or an order."""
        states = _words("status state error errors fehler exceptions validity omit omitted")
        return self._has(states) and self._is_only(
            states | _RESULT | _FLAG | _words("test code codes message messages func warnings disp")
        )

    @property
    def says_valid(self) -> bool:
        """Whether it heads a yes or no for a valid result."""
        return "valid" in self.words and self._is_only(_RESULT | _words("valid is test"))

    @property
    def is_censoring(self) -> bool:
        """Whether it heads marks for censored results."""
        return any(word.startswith("cens") for word in self.words)

    @cached_property
    def is_sd(self) -> bool:
        """Whether it heads a standard deviation or a standard error."""
        return self._has(_SD) and (self.words[0] != "sd" or len(self.words) == 1)

    @property
    def is_unit(self) -> bool:
        """Whether it heads units."""
        return (
            self._has(_UNIT)
            and not self._has(_GENERIC - _RESULT)
            and self.words[0] not in _RESULT - {"result"}
        )

    @property
    def is_replicate_number(self) -> bool:
        """Whether it heads the replicates' numbers."""
        return self._has(_words("rep replicate repl")) and self._is_only(_REPLICATE | _NUMBERING)

    @property
    def is_sample_type(self) -> bool:
        """Whether it heads the kind of sample or of row."""
        kinds = _words("type kind category class typ")
        if self.words in (("probenart",), ("probentyp",), ("sampletype",)):
            return True
        return self._has(kinds) and self._is_only(kinds | _SPECIMEN | {"record", "result"})

    @property
    def is_birth_date(self) -> bool:
        """Whether it heads a date of birth or an age."""
        return bool(_BIRTH.search(" ".join(self.words)))

    @property
    def time_scale(self) -> TimeScale | None:
        """Whether this heads dates of measurement or a run order.

        Every word must be a known one, so that no date of birth, collection or expiry can pass.
        """
        if self.unit:
            return None
        dated = self._has(_DATE) or (self._has(_MEASURING) and self.words[-1] in ("on", "at"))
        if dated and self._is_only(_DATE | _OF_MEASURING | frozenset(_CUES)):
            return "days"
        if "day" in self.words and self._is_only(_OF_MEASURING | _NUMBERING | {"day", "study"}):
            return "days"
        # "Order number" is the request's, and "Test run" could hold results.
        if self.words == ("test", "run") or self._is_only(_NUMBERING | {"order"}):
            return "rank" if self.words in (("order",), ("sequence",), ("seq",)) else None
        ordered = self._has(_RUN | {"sequence"}) and self._is_only(_RUN | _OF_MEASURING | _NUMBERING)
        return "rank" if ordered else None

    @property
    def date_order(self) -> str | None:
        """The order in a heading such as `Date (dd/mm/yyyy)`."""
        order = "".join(word[0] for word in self.words if word in ("dd", "mm", "yy", "yyyy"))[:3]
        return order if order in ("dmy", "mdy", "ymd") else None

    @property
    def is_derived(self) -> bool:
        """Whether it heads a figure worked out from results, such as a difference."""
        return self._has(_DERIVED)

    @property
    def is_average(self) -> bool:
        """Whether it heads a mean or a median."""
        return self._has(_AVERAGE)

    @property
    def may_hold_results(self) -> bool:
        """Whether it could head results: not identifiers, context, or figures worked out from results."""
        return not (
            not self.words
            # Beside "POCT", "Lab" is the laboratory's result.
            or (self.sample_rank and self.words != ("lab",))
            or _OF_THE_BODY.search(self.name)
            or self.words[-1] in _NUMBERING
            or (self.is_personal and not self.cue and not self._has(_GENERIC))
            or (self._has(_CONTEXT) and not self.unit and not self._has(_TIMED_TESTS))
            or self._has(_DERIVED)
            or self.is_birth_date
            or self.is_subgroup
            or self._is_only(_CONTEXT_ALONE)
            or {"x", "y"} <= set(self.words)
            or {"old", "new"} <= set(self.words)
            or self.time_scale
            or self.is_flag
            or self.is_sd
            or self.is_unit
            or self.is_replicate_number
        )

    @property
    def may_be_analyte(self) -> bool:
        """As `may_hold_results`, with the tests whose names look like something else, such as RDW-CV."""
        plain = " ".join(word for word in self.words if word not in _CUES)
        ratio = "ratio" in self.words and plain != "ratio" and len(self.words) - len(plain.split()) < 2
        return self.may_hold_results or bool(_BLOOD_CELLS.fullmatch(plain)) or (ratio and not self.is_flag)


def axes_named(headings: Iterable[Heading]) -> set[int]:
    """The methods, X or Y, to which any of these headings point."""
    return {axis for heading in headings if (axis := heading.cue.axis) is not None}


def analyte_in(label: str) -> str:
    """The analyte's name in a heading: `Na` from `Na_old` or `Na result`, and nothing from `Result`."""
    if "/" in label and is_unit(label):
        return ""
    pieces = re.split(r"([\s_.()\[\]:-]+|(?<=[a-z])(?=Old|New|Ref))", label)
    dropped = _GENERIC | _CUES.keys() | _REPLICATE
    words = [at for at in range(0, len(pieces), 2) if pieces[at] and name_key(pieces[at]) not in dropped]
    name = "".join(pieces[words[0] : words[-1] + 1]).replace("_", " ") if words else ""
    return name + ")" * (name.count("(") - name.count(")"))


def name_cue(name: str) -> MethodCue:
    """The cue in the name of a file, a sheet or a method, where Alt and Neu cannot be tests."""
    german = {"alt": MethodCue.COMPARATIVE, "neu": MethodCue.CANDIDATE}
    return german.get(name.casefold()) or Heading.parse(0, name).cue


def shared_name(x: str, y: str) -> str:
    """The analyte's name that two headings share: `Glucose` from `Glucose old` and `Glucose new`."""
    x_words, y_words = (re.findall(r"[^\s_(),.]*[^\W_]", _CAMEL_CASE.sub(" ", label)) for label in (x, y))
    others = (
        {word.casefold() for word in y_words} - _GENERIC - _CUES.keys() - _AVERAGE - _SPECIMEN - _REPLICATE
    )
    return " ".join(word for word in x_words if word.casefold() in others and not word.isdigit())
