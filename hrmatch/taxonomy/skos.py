"""SKOS and SKOS-XL graphs to concepts."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph
from rdflib import DCTERMS, RDF, SKOS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS, Facet
from hrmatch.taxonomy.concepts import Concept, Source, Translation

HR = Namespace("urn:hrmatch:ontology#")
XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
ESCO = Namespace("http://data.europa.eu/esco/model#")

Properties = dict[Node, list[Node]]

_ESCO_OCCUPATION = re.compile("/esco/(isco|occupation)/")
_FORMATS = {
    **dict.fromkeys((".ttl", ".n3"), pyoxigraph.RdfFormat.TURTLE),
    **dict.fromkeys((".rdf", ".xml", ".skos", ".owl"), pyoxigraph.RdfFormat.RDF_XML),
    ".nt": pyoxigraph.RdfFormat.N_TRIPLES,
    ".nq": pyoxigraph.RdfFormat.N_QUADS,
    ".trig": pyoxigraph.RdfFormat.TRIG,
    ".jsonld": pyoxigraph.RdfFormat.JSON_LD,
}


def rdf_format(path: Path) -> pyoxigraph.RdfFormat | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_bytes(path: Path) -> bytes:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            return file.read().removeprefix(b"\xef\xbb\xbf")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}. Check its permissions, or get a fresh copy.") from error


def read_quads(path: Path) -> Iterator[pyoxigraph.Quad]:
    """Parse with pyoxigraph, which unlike rdflib never fetches a remote JSON-LD context."""
    base = f"urn:hrmatch:import:{path.name.encode().hex()}/"
    try:
        yield from pyoxigraph.parse(
            read_bytes(path), rdf_format(path) or _FORMATS[".jsonld"], base_iri=base, lenient=True
        )
    except (SyntaxError, ValueError, OSError) as error:
        raise InputError(f"{path} is not valid RDF: {error}. Mend it, or export it again as Turtle.") from error


def parse_rdf(path: Path) -> Graph:
    graph = Graph(store="SimpleMemory")
    for quad in read_quads(path):
        graph.add((_node(quad.subject), _node(quad.predicate), _node(quad.object)))
    return graph


def _node(term: object) -> Node:
    if isinstance(term, pyoxigraph.Literal):
        return Literal(term.value, lang=term.language)
    return URIRef(term.value) if isinstance(term, pyoxigraph.NamedNode) else BNode(str(term))


def read_skos(graph: Graph, name: str, *, core: bool = False) -> Source:
    """Every resource that has a preferred label and is not a scheme or a collection."""
    resources: dict[Node, Properties] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in graph:
        if predicate == SKOS.narrower:
            subject, predicate, value = value, SKOS.broader, subject
        resources[subject][predicate].append(value)
    concepts = []
    translations: list[Translation] = []
    for subject in sorted((s for s in resources if isinstance(s, URIRef)), key=str):
        about = resources[subject]
        labels = _labels(resources, about, "prefLabel")
        if not labels or {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection} & set(about[RDF.type]):
            continue
        others = (
            *labels[1:],
            *_labels(resources, about, "altLabel"),
            *_labels(resources, about, "hiddenLabel"),
        )
        loose = str(subject).startswith("http://data.europa.eu/esco/")
        translations += _translations(resources, subject, loose)
        concepts.append(
            Concept(
                str(subject),
                _facet(resources, subject),
                labels[0],
                synonyms=() if loose else others,
                hints=others if loose else (),
                ambiguous=_texts(about[HR.ambiguousLabel]),
                description=" ".join(_texts(about[SKOS.definition] + about[DCTERMS.description])),
                code=next(iter(_texts(about[SKOS.notation])), ""),
                broader=_uris(about[SKOS.broader]),
                implies=_uris(about[HR.implies]),
                same_as=_uris(about[SKOS.exactMatch]),
                group=any("/esco/isco/" in uri for uri in (str(subject), *_uris(about[SKOS.exactMatch]))),
                core=core,
            )
        )
    if not concepts:
        raise InputError(f"{name} holds no concept with a skos:prefLabel or skosxl:prefLabel.")
    return Source(name, tuple(concepts), translations=tuple(translations))


def _forms(resources: dict[Node, Properties], about: Properties, kind: str) -> list[Node]:
    reified = [form for label in about[XL[kind]] if label in resources for form in resources[label][XL.literalForm]]
    return about[SKOS[kind]] + reified


def _labels(resources: dict[Node, Properties], about: Properties, kind: str) -> tuple[str, ...]:
    """Names other than the preferred one are taken from another language only where that is too."""
    found = _by_language(_forms(resources, about, kind))
    has_english = "en" in _by_language(_forms(resources, about, "prefLabel"))
    return found.get("en", ()) if has_english else _texts(_forms(resources, about, kind))


def _translations(resources: dict[Node, Properties], subject: Node, loose: bool) -> Iterator[Translation]:
    preferred, *others = (
        _by_language(_forms(resources, resources[subject], kind)) for kind in ("prefLabel", "altLabel", "hiddenLabel")
    )
    for language in sorted(set(preferred).union(*others) - {"en"}):
        label, *names = (*preferred.get(language, ("",)), *(name for own in others for name in own.get(language, ())))
        yield Translation(str(subject), language, label, () if loose else tuple(names), tuple(names) if loose else ())


def _by_language(values: list[Node]) -> dict[str, tuple[str, ...]]:
    """Untagged literals count as English."""
    texts = defaultdict(set)
    for value in values:
        if isinstance(value, Literal) and value.strip():
            texts[(value.language or "en").lower().split("-")[0]].add(" ".join(value.split()))
    return {language: tuple(sorted(own)) for language, own in texts.items()}


def _texts(values: list[Node]) -> tuple[str, ...]:
    """The English literals, or where there are none, all of them."""
    texts = _by_language(values)
    return texts.get("en") or tuple(sorted(set().union(*texts.values())))


def _uris(values: list[Node]) -> tuple[str, ...]:
    return tuple(sorted({str(value) for value in values if isinstance(value, URIRef)}))


def _facet(resources: dict[Node, Properties], subject: Node) -> Facet:
    """`hr:facet` on the concept, else on the nearest broader concept or scheme; else skills."""
    queue = [subject]
    for node in queue:
        about = resources.get(node, defaultdict(list))
        for facet in FACETS:
            if HR[facet] in about[HR.facet] or Literal(facet) in about[HR.facet]:
                return facet
        if ESCO.Occupation in about[RDF.type] or any(
            map(_ESCO_OCCUPATION.search, map(str, [node, *about[SKOS.exactMatch]]))
        ):
            return "occupations"
        above = sorted(about[SKOS.broader] + about[SKOS.inScheme] + about[SKOS.topConceptOf], key=str)
        queue.extend(parent for parent in above if parent not in queue)
    return "skills"
