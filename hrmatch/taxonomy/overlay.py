"""Several sources as one set of concepts, in which no concept appears twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

import networkx as nx
from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.taxonomy.concepts import CORE, Concept, Source

_LINKS = ("broader", "implies", "uses", "may_use")


def overlay(core: Source, sources: Sequence[Source]) -> tuple[list[Concept], list[str]]:
    """The merged concepts in URI order, and warnings about links that lead nowhere.

    Concepts are one if they share a URI, if one is the other's `skos:exactMatch`, or if they come
    from different sources and share a facet and a label. The merged concept goes by the URI of the
    largest source, so by ESCO's, and by the core's everyday label.
    """
    for source in (core, *sources):
        _refuse_cycles(source)
    alias, parts = _identify(sorted(sources, key=lambda source: -len(source.concepts)), core)
    merged = {uri: _merge(uri, same) for uri, same in parts.items()}
    by_label = {(c.facet, c.label.casefold()): uri for uri, same in parts.items() for c in same}

    def resolve(uri: str) -> str | None:
        if uri in alias or not uri.startswith(CORE):
            return alias.get(uri)
        facet, _, name = uri.removeprefix(CORE).partition(":")
        return by_label.get((facet, unquote(name).replace("_", " ")))  # type: ignore[arg-type]

    for uri, concept in merged.items():
        links = {link: _distinct(map(resolve, getattr(concept, link)), uri) for link in _LINKS}
        links["broader"] = tuple(p for p in links["broader"] if merged[p].facet == concept.facet)
        merged[uri] = replace(concept, **links)
    trusted = {(alias[c.uri], resolve(parent)) for c in core.concepts for parent in c.broader}
    _break_cycles(merged, trusted)
    warnings = []
    for source in (core, *sources):
        loose = [(c, u) for c in source.concepts for u in (*c.broader, *c.implies) if resolve(u) is None]
        if loose:
            named = "; ".join(f"{c.label!r} to {unquote(u.removeprefix(CORE))}" for c, u in loose[:10])
            warnings.append(f"{source.name}: links to undefined concepts are left out ({len(loose)}): {named}.")
    return [merged[uri] for uri in sorted(merged)], warnings


def _identify(sources: Sequence[Source], core: Source) -> tuple[dict[str, str], dict[str, list[Concept]]]:
    alias: dict[str, str] = {}
    parts: dict[str, list[Concept]] = defaultdict(list)
    by_name: dict[tuple[str, str], str] = {}
    is_table = {source.name: source.concepts[0].uri.startswith(CORE) for source in sources}
    ordered = [s for s in sources if not is_table[s.name]] + [core] + [s for s in sources if is_table[s.name]]
    for source in ordered:
        twins = {}
        for concept in source.concepts:
            stated = [alias[u] for u in concept.same_as if u in alias and parts[alias[u]][0].facet == concept.facet]
            if twin := alias.get(concept.uri) or next(iter(stated), None):
                twins[concept.uri] = twin
        taken = set(twins.values())
        for names in (lambda c: (c.label,), lambda c: c.synonyms if c.core else ()):
            for concept in source.concepts:
                found = (by_name.get((concept.facet, name.casefold())) for name in names(concept))
                twin = next((uri for uri in found if uri and uri not in taken), None)
                if twin and concept.uri not in twins:
                    twins[concept.uri] = twin
                    taken.add(twin)
        for concept in source.concepts:
            alias[concept.uri] = twins.get(concept.uri, concept.uri)
            parts[alias[concept.uri]].append(concept)
        for concept in sorted(source.concepts, key=lambda c: c.group):
            if not concept.group or concept.facet == "skills":
                by_name.setdefault((concept.facet, concept.label.casefold()), alias[concept.uri])
    return alias, parts


def _merge(uri: str, parts: list[Concept]) -> Concept:
    if len(parts) == 1:
        return parts[0]
    lead = next((part for part in parts if part.core), parts[0])
    synonyms = _distinct((name for part in parts for name in (part.label, *part.synonyms)), lead.label)
    return Concept(
        uri,
        parts[0].facet,
        lead.label,
        synonyms=synonyms,
        hints=_distinct((name for part in parts for name in part.hints if name not in synonyms), lead.label),
        ambiguous=_distinct((name for part in parts for name in part.ambiguous), ""),
        description=next((part.description for part in parts if part.description), ""),
        code=next((part.code for part in parts if part.code), ""),
        same_as=_distinct((other for part in parts for other in (part.uri, *part.same_as)), uri),
        group=all(part.group for part in parts),
        core=lead.core,
        **{link: tuple(target for part in parts for target in getattr(part, link)) for link in _LINKS},
    )


def _distinct(values: Iterable[str | None], but: str) -> tuple[str, ...]:
    return tuple(value for value in dict.fromkeys(values) if value and value != but)


def _hierarchy(concepts: Iterable[Concept]) -> nx.DiGraph:
    return nx.DiGraph((concept.uri, parent) for concept in concepts for parent in concept.broader)


def _refuse_cycles(source: Source) -> None:
    graph = _hierarchy(source.concepts)
    if not nx.is_directed_acyclic_graph(graph):
        labels = {concept.uri: concept.label for concept in source.concepts}
        cycle = [labels[child] for child, _ in nx.find_cycle(graph)]
        raise InputError(
            f"{source.name}: these concepts are each broader than the last, in a cycle: "
            f"{' > '.join([*cycle, cycle[0]])}. Remove one of the links."
        )


def _break_cycles(concepts: dict[str, Concept], trusted: set[tuple[str, str | None]]) -> None:
    """Where two sources disagree on which concept is the broader, keep the core's link."""
    graph = _hierarchy(concepts.values())
    for knot in sorted(sorted(knot) for knot in nx.strongly_connected_components(graph) if len(knot) > 1):
        links = sorted(graph.subgraph(knot).edges, key=lambda link: (link not in trusted, link))
        kept = nx.empty_graph(knot, nx.DiGraph)
        for child, parent in links:
            if nx.has_path(kept, parent, child):
                concepts[child] = replace(concepts[child], broader=_distinct(concepts[child].broader, parent))
            else:
                kept.add_edge(child, parent)
