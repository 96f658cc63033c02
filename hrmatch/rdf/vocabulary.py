"""The names of `ontologies/hrmatch.ttl`, and Python values as RDF terms."""

import datetime
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, Quad, parse

from hrmatch.profiles import KINDS, Kind
from hrmatch.resources import shipped

PREFIXES: dict[str, str] = {
    "hr": "urn:hrmatch:ontology#",
    **{str(kind): f"urn:hrmatch:{kind}:" for kind in KINDS},
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "dcterms": "http://purl.org/dc/terms/",
    "esco": "http://data.europa.eu/esco/",
    "isco": "http://data.europa.eu/esco/isco/",
}
CLASSES: dict[Kind, str] = {"cv": "CV", "job": "Offer", "course": "Course"}
_ESCAPED = "urn:hrmatch:escaped:"

Term = NamedNode | Literal
Value = Term | str | bool | int | float | datetime.date


class Namespace:
    def __init__(self, prefix: str) -> None:
        self._start = PREFIXES[prefix]

    def __getattr__(self, name: str) -> NamedNode:
        node = self.__dict__[name] = NamedNode(self._start + name)
        return node

    def __getitem__(self, name: str) -> NamedNode:
        return getattr(self, name)


HR, RDF, RDFS, SKOS, XSD, DCTERMS = map(Namespace, ("hr", "rdf", "rdfs", "skos", "xsd", "dcterms"))


def profile_node(kind: Kind, id: str) -> NamedNode:
    """The id is percent-encoded, so a slash in a profile's IRI always starts the name of one of its parts."""
    return NamedNode(PREFIXES[kind] + quote(id, safe=""))


def part_node(whole: NamedNode, name: str, key: object) -> NamedNode:
    return NamedNode(f"{whole.value}/{name}/{key}")


def id_in(iri: str, kind: Kind) -> str | None:
    """The id of the profile of this kind that `iri` names, if it names one."""
    rest = iri.removeprefix(PREFIXES[kind])
    return unquote(rest) if rest != iri and "/" not in rest else None


@lru_cache(maxsize=100_000)
def concept_node(uri: str) -> NamedNode:
    """A user's taxonomy may name a concept by what is no valid IRI, such as an address with a space."""
    try:
        return NamedNode(uri)
    except ValueError:
        return NamedNode(_ESCAPED + quote(uri, safe=""))


def concept_uri(iri: str) -> str:
    return unquote(iri.removeprefix(_ESCAPED)) if iri.startswith(_ESCAPED) else iri


def term_of(value: Value) -> Term:
    if isinstance(value, datetime.date):
        return Literal(value.isoformat()[:10], datatype=XSD.date)
    return value if isinstance(value, NamedNode | Literal) else Literal(value)


def describe(subject: NamedNode, facts: Iterable[tuple[NamedNode, Value | Iterable[Value] | None]]) -> Iterator[Quad]:
    """A statement for each value, and for each member of a list. None and empty text say nothing."""
    for predicate, given in facts:
        for value in given if isinstance(given, tuple | list) else (given,):
            if value is not None and value != "":
                yield Quad(subject, predicate, term_of(value))


@cache
def ontology_names() -> frozenset[str]:
    """The local names that the ontology defines."""
    subjects = (quad.subject for quad in parse(path=shipped("ontologies", "hrmatch.ttl")))
    iris = (subject.value for subject in subjects if isinstance(subject, NamedNode))
    return frozenset(iri.removeprefix(PREFIXES["hr"]) for iri in iris if iri.startswith(PREFIXES["hr"]))
