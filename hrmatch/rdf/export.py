"""The workspace's graph as a stream of statements, in a file, or in rdflib."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize

from hrmatch.errors import InputError
from hrmatch.profiles import KINDS, Kind, Profile
from hrmatch.progress import Progress
from hrmatch.rdf.concepts import taxonomy_quads
from hrmatch.rdf.matches import match_quads
from hrmatch.rdf.profiles import exported, profile_quads
from hrmatch.rdf.vocabulary import PREFIXES, XSD
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot

if TYPE_CHECKING:
    import rdflib

PARTS = ("taxonomy", *(f"{kind}s" for kind in KINDS))
FORMATS = {"turtle": RdfFormat.TURTLE, "ntriples": RdfFormat.N_TRIPLES, "jsonld": RdfFormat.JSON_LD}


def stored_quads(snapshot: Snapshot, kind: Kind, profiles: Iterable[Profile], personal: bool) -> Iterator[Quad]:
    for profile in profiles:
        yield from profile_quads(kind, exported(kind, profile, snapshot.stored(kind, profile.id), personal))


def workspace_quads(
    snapshot: Snapshot, scorer: Scorer, only: Sequence[str], personal: bool, best: int, progress: Progress | None
) -> Iterator[Quad]:
    if "taxonomy" in only:
        yield from taxonomy_quads(snapshot.taxonomy)
    for kind in (kind for kind in KINDS if f"{kind}s" in only):
        yield from stored_quads(snapshot, kind, snapshot.profiles(kind), personal)
    if best:
        yield from match_quads(snapshot, scorer, best, progress)


def parts_of(only: str | Sequence[str] | None) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for name in (only.split(",") if isinstance(only, str) else only or PARTS))
    if unknown := [name for name in names if name not in PARTS]:
        raise InputError(f"{unknown[0]!r} is no part of the graph. Choose from {', '.join(PARTS)}.")
    return names


def write_quads(quads: Iterable[Quad], output: IO[bytes], format: str) -> None:
    serialize(quads, output, FORMATS[format], prefixes=PREFIXES)


def rdflib_graph(quads: Iterable[Quad]) -> "rdflib.Graph":
    import rdflib

    def convert(term: object) -> rdflib.term.Identifier:
        if isinstance(term, Literal):
            return rdflib.Literal(term.value, datatype=None if term.datatype == XSD.string else term.datatype.value)
        assert isinstance(term, NamedNode)
        return iris.get(term) or iris.setdefault(term, rdflib.URIRef(term.value))

    graph = rdflib.Graph()
    iris: dict[NamedNode, rdflib.URIRef] = {}
    for prefix, start in PREFIXES.items():
        graph.bind(prefix, start)
    for quad in quads:
        graph.add((convert(quad.subject), convert(quad.predicate), convert(quad.object)))
    return graph
