"""Concepts as a source states them."""

from msgspec import Struct

from hrmatch.profiles import Facet

CORE = "urn:hrmatch:core:"
ANY_FIELD = f"{CORE}education:any_field"
UNSTATED_FIELD = f"{CORE}education:unstated_field"


class Concept(Struct, frozen=True, omit_defaults=True):
    uri: str
    facet: Facet
    label: str
    synonyms: tuple[str, ...] = ()  # names that mean this concept wherever they stand
    hints: tuple[str, ...] = ()  # looser names, such as ESCO's alternative labels
    ambiguous: tuple[str, ...] = ()  # names that are also ordinary words
    description: str = ""
    code: str = ""
    broader: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()  # whoever has this concept has these too
    uses: tuple[str, ...] = ()  # an occupation's essential skills
    may_use: tuple[str, ...] = ()  # its optional ones
    same_as: tuple[str, ...] = ()
    group: bool = False  # a heading of a classification, which no document names
    core: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (self.label, *self.synonyms, *self.hints)


class Translation(Struct, frozen=True, array_like=True):
    """A concept's names in a language other than English."""

    uri: str
    language: str  # an ISO 639 code
    label: str
    synonyms: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()


class Source(Struct, frozen=True):
    """One taxonomy. Its links may point into other sources."""

    name: str
    concepts: tuple[Concept, ...]
    notice: str = ""
    warnings: tuple[str, ...] = ()
    translations: tuple[Translation, ...] = ()
    language: str = "en"  # of a table of ESCO
