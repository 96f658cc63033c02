"""What a query returns."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from hrmatch.rdf.vocabulary import PREFIXES, XSD

_READERS: dict[NamedNode, Callable[[str], Any]] = {
    XSD.integer: int,
    XSD.boolean: lambda text: text in ("true", "1"),
    XSD.date: datetime.date.fromisoformat,
    **dict.fromkeys((XSD.double, XSD.float, XSD.decimal), float),
}


class Answer(Struct, frozen=True):
    """`form` is "select", "ask" or "graph"; a graph's rows are its triples. Iterating gives dicts of plain values."""

    form: str
    variables: tuple[str, ...] = ()
    terms: tuple[tuple[Any, ...], ...] = ()  # pyoxigraph's terms by row, None where unbound
    boolean: bool | None = None
    truncated: bool = False  # there were more rows than the limit
    warnings: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.variables, map(plain_value, row), strict=True)) for row in self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __bool__(self) -> bool:
        return bool(self.boolean or self.terms)

    def abbreviated(self) -> list[list[Any]]:
        """The rows as plain values, with IRIs shortened by the usual prefixes."""
        return [
            [_short(own.value) if isinstance(own, NamedNode) else plain_value(own) for own in row] for row in self.terms
        ]

    def as_json(self) -> dict[str, Any]:
        """W3C SPARQL results JSON, with the keys `truncated` and `warnings` besides."""
        notes = {"truncated": self.truncated, "warnings": list(self.warnings)}
        if self.form == "ask":
            return {"head": {}, "boolean": self.boolean} | notes
        bindings = [
            {name: _binding(term) for name, term in zip(self.variables, row, strict=True) if term is not None}
            for row in self.terms
        ]
        return {"head": {"vars": list(self.variables)}, "results": {"bindings": bindings}} | notes

    def as_turtle(self) -> str:
        """The graph of a CONSTRUCT or DESCRIBE query."""
        triples = sorted((Triple(*row) for row in self.terms), key=str)
        return (serialize(triples, format=RdfFormat.TURTLE, prefixes=PREFIXES) or b"").decode()


def plain_value(term: Any) -> Any:
    """A number, truth or date as such; any other literal's text; an IRI in full."""
    if isinstance(term, Literal):
        with suppress(ValueError):
            return _READERS.get(term.datatype, str)(term.value)
    return term.value if isinstance(term, NamedNode | Literal) else None if term is None else str(term)


def _short(iri: str) -> str:
    names = (f"{prefix}:{iri.removeprefix(start)}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return min(names, key=len, default=iri)


def _binding(term: Any) -> dict[str, Any]:
    if isinstance(term, Triple):
        parts = dict(zip(("subject", "predicate", "object"), map(_binding, term), strict=True))
        return {"type": "triple", "value": parts}
    if not isinstance(term, Literal):
        return {"type": "bnode" if isinstance(term, BlankNode) else "uri", "value": term.value}
    kind = {"xml:lang": term.language} if term.language else {"datatype": term.datatype.value}
    return {"type": "literal", "value": term.value} | ({} if term.datatype == XSD.string else kind)
