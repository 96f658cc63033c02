"""An OWL ontology's named classes as concepts, by way of SKOS."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import networkx as nx
import pyoxigraph
from msgspec.structs import replace
from rdflib import OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from hrmatch.errors import InputError
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.skos import HR, read_bytes, read_quads, read_skos

_OWL_XML = re.compile(
    rb"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>\s*)*+<(?:\w+:)?Ontology\b", re.S
)
_BUILT_IN = (OWL.Thing, OWL.Nothing, RDFS.Resource)
_KEPT = (SKOS.altLabel, SKOS.hiddenLabel, SKOS.definition, SKOS.notation, SKOS.exactMatch, HR.facet, HR.ambiguousLabel)
_FACET_NAMES = {
    "occupation": "occupations",
    "education": "education",
    "language": "languages",
    **dict.fromkeys(("licence", "license", "certificate", "certification"), "licences"),
}


def is_owl_xml(path: Path) -> bool:
    """OWL's own XML syntax, which is not RDF."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix == ".owx" or (suffix in (".owl", ".xml") and _OWL_XML.match(read_bytes(path)) is not None)


def is_ontology(graph: Graph) -> bool:
    """Whether the concepts are classes. A SKOS file may well declare a few classes beside its concepts."""
    signs = ((RDF.type, SKOS.Concept), (SKOS.broader, None), (SKOS.narrower, None), (SKOS.inScheme, None))
    has_classes = (None, RDF.type, OWL.Class) in graph or (None, RDFS.subClassOf, None) in graph
    return has_classes and not any((None, predicate, value) in graph for predicate, value in signs)


def read_owl(path: Path) -> Source:
    """Subclasses become narrower concepts, and equivalent classes one concept."""
    owl = _load(path)
    classes = _own_classes(owl)
    if not classes:
        raise InputError(f"{path} defines no class. Give an ontology with owl:Class declarations, or a SKOS file.")
    same = nx.Graph((a, b) for a, b in owl.subject_objects(OWL.equivalentClass) if _is_named(a) and _is_named(b))
    leads = {
        member: min(members, key=lambda own: (own not in classes, not _labels(owl, own), str(own)))
        for members in nx.connected_components(same)
        for member in members
    }
    skos = Graph(store="SimpleMemory")
    for own in classes | leads.keys():
        for predicate, value in _facts(owl, own, leads.get(own, own), own in classes, leads):
            skos.add((leads.get(own, own), predicate, value))
    for child, parent in _subclasses(owl):
        if leads.get(child, child) != leads.get(parent, parent):
            skos.add((leads.get(child, child), SKOS.broader, leads.get(parent, parent)))
    for own in classes:
        label = str(skos.value(own, SKOS.prefLabel) or "").lower().removesuffix("s")
        if label in _FACET_NAMES and not skos.value(own, SKOS.broader) and not skos.value(own, HR.facet):
            skos.add((own, HR.facet, HR[_FACET_NAMES[label]]))
    imports = ", ".join(sorted(map(str, owl.objects(None, OWL.imports))))
    warnings = (f"{path.name}: imports are not fetched ({imports}). Add their files too.",) if imports else ()
    return replace(read_skos(skos, path.name), warnings=warnings)


def _load(path: Path) -> Graph:
    """Only owlready2's parser runs: its `load` would fetch imports, and import any Python module that is named."""
    try:
        import owlready2
    except ImportError as error:
        raise InputError(f"{path} is an OWL ontology. To read it, run `pip install 'hrmatch[owl]'`.") from error
    if is_owl_xml(path):
        content, format = read_bytes(path), "owlxml"
    else:
        triples = (quad.triple for quad in read_quads(path))
        content, format = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES) or b"", "ntriples"
    world = owlready2.World()
    try:
        world.get_ontology("urn:hrmatch:import#").graph.parse(io.BytesIO(content), format=format)
        graph = Graph(store="SimpleMemory")
        graph += world.as_rdflib_graph()
        return graph
    except owlready2.OwlReadyError as error:
        raise InputError(f"{path} is not valid OWL: {error}. Mend it, or export it again as Turtle.") from error
    finally:
        world.close()


def _is_named(node: Node) -> bool:
    return isinstance(node, URIRef) and node not in _BUILT_IN


def _labels(owl: Graph, own: Node) -> list[Node]:
    return list(owl.objects(own, SKOS.prefLabel)) or list(owl.objects(own, RDFS.label))


def _split(own: Node) -> tuple[str, str]:
    """An IRI's namespace and its local name."""
    name = re.split(r"[#/:]", str(own).rstrip("#/"))[-1]
    return str(own).rpartition(name)[0], name


def _own_classes(owl: Graph) -> set[Node]:
    """Editors also declare the foreign classes that an ontology refers to; those are links, not concepts."""
    described = {
        own for axiom in (RDFS.subClassOf, OWL.equivalentClass) for own in owl.subjects(axiom) if _is_named(own)
    }
    declared = {own for kind in (OWL.Class, RDFS.Class) for own in owl.subjects(RDF.type, kind) if _is_named(own)}
    described |= {own for own in declared if _labels(owl, own)}
    spaces = {_split(own)[0] for own in described or declared}
    classes = described | {own for own in declared if _split(own)[0] in spaces}
    return {own for own in classes if str(owl.value(own, OWL.deprecated)).lower() != "true"}


def _facts(owl: Graph, own: Node, lead: Node, is_defined: bool, leads: dict[Node, Node]) -> Iterator[tuple[Node, Node]]:
    if own != lead:
        yield SKOS.exactMatch, own
    if is_defined:
        spelt = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", unquote(_split(own)[1]))
        for label in _labels(owl, own) or [Literal(spelt)]:
            yield SKOS.prefLabel if own == lead else SKOS.altLabel, label
        yield from ((SKOS.altLabel, label) for label in owl.objects(own, RDFS.label) if label not in _labels(owl, own))
        yield from ((SKOS.definition, comment) for comment in owl.objects(own, RDFS.comment))
        yield from ((HR.implies, leads.get(other, other)) for other in owl.objects(own, HR.implies))
        yield from ((predicate, value) for predicate in _KEPT for value in owl.objects(own, predicate))


def _subclasses(owl: Graph) -> Iterator[tuple[Node, Node]]:
    """The links between named classes that need no reasoner: stated, into an intersection, or out of a union."""
    equivalent = [pair for a, b in owl.subject_objects(OWL.equivalentClass) for pair in ((a, b), (b, a))]
    for below, above in (*owl.subject_objects(RDFS.subClassOf), *equivalent):
        for child in _members(owl, below, OWL.unionOf):
            yield from ((child, parent) for parent in _members(owl, above, OWL.intersectionOf))


def _members(owl: Graph, expression: Node, operator: URIRef) -> list[Node]:
    found = [expression]
    for own in found:
        if isinstance(own, BNode):
            found += [m for members in owl.objects(own, operator) for m in owl.items(members) if m not in found]
    return [own for own in found if _is_named(own)]
