"""The taxonomy as SKOS statements and as a networkx graph."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode, Quad

from hrmatch.profiles import SHARED_FACETS
from hrmatch.rdf.vocabulary import DCTERMS, HR, RDF, SKOS, concept_node, describe
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.taxonomy import Taxonomy

if TYPE_CHECKING:
    import networkx as nx

_TAXONOMY = NamedNode("urn:hrmatch:taxonomy")
_LINKS = {"broader": SKOS.broader, "implies": HR.implies, "uses": HR.essentialSkill, "may_use": HR.optionalSkill}


def taxonomy_quads(taxonomy: Taxonomy) -> Iterator[Quad]:
    notices = [source.notice for source in taxonomy.summary.sources]
    yield from describe(_TAXONOMY, [(RDF.type, SKOS.ConceptScheme), (DCTERMS.rights, notices)])
    for concept in taxonomy.concepts:
        links = [*((_LINKS[link], getattr(concept, link)) for link in _LINKS), (SKOS.exactMatch, concept.same_as)]
        facts = [
            (RDF.type, [SKOS.Concept, *[HR.Group] * concept.group]),
            (HR.facet, HR[concept.facet]),
            (SKOS.prefLabel, concept.label),
            (SKOS.altLabel, concept.synonyms),
            (SKOS.hiddenLabel, concept.hints),
            (HR.ambiguousLabel, concept.ambiguous),
            (SKOS.definition, concept.description),
            (SKOS.notation, concept.code),
            *((link, [concept_node(uri) for uri in uris]) for link, uris in links),
            (HR.within, [concept_node(uri) for uri in _within(concept, taxonomy)]),
        ]
        yield from describe(concept_node(concept.uri), facts)  # type: ignore[arg-type]


def _within(concept: Concept, taxonomy: Taxonomy) -> list[str]:
    found = [concept.uri]
    for uri in found:
        own = taxonomy.concepts[taxonomy.numbers[uri]]
        above = (*own.broader, *(own.implies if own.facet in SHARED_FACETS else ()))
        found += [other for other in dict.fromkeys(above) if other not in found]
    return found


def taxonomy_network(taxonomy: Taxonomy) -> "nx.MultiDiGraph":
    """A node for each concept's URI, and an edge for each link, with its `relation`."""
    import networkx as nx

    graph = nx.MultiDiGraph(notice=" ".join(source.notice for source in taxonomy.summary.sources if source.notice))
    for concept in taxonomy.concepts:
        label = "".join(filter(str.isprintable, concept.label))
        graph.add_node(concept.uri, label=label, facet=concept.facet, code=concept.code, group=concept.group)
    links = ((c.uri, other, link) for c in taxonomy.concepts for link in _LINKS for other in getattr(c, link))
    for key, (uri, other, link) in enumerate(links):  # GraphML needs an id that no other edge has
        graph.add_edge(uri, other, key, relation=_LINKS[link].value.rpartition("#")[2])
    return graph
