"""What a kind of experiment asks of the reader."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Factor:
    """Something that is known of each result, such as its day. `key` is its role in the study file.

    `headings` is a regular expression for a whole heading, casefolded, without accents, unit or punctuation.
    A `numeric` factor holds numbers, such as assigned values or shares. One that is `required` is asked for.
    """

    key: str
    label: str
    headings: str
    numeric: bool = False
    required: bool = False


@dataclass(frozen=True)
class Layout:
    """The factors of one kind of experiment, and how its tables may be arranged.

    Several columns of results are replicates, or else the levels of one of the factors `across`.

    The first of `across` is taken where their headings do not say which; `replicate` needs no `Factor`.
    `blank` is the workbook to fill in, headings first, and `hint` a sentence on what the file should hold.
    With `people`, each sample must be from another person.
    """

    factors: tuple[Factor, ...]
    across: tuple[str, ...]
    blank: tuple[tuple[str | float, ...], ...]
    hint: str
    people: bool = False
