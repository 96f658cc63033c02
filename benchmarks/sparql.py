"""The saved queries that need no custom function: hrmatch against rdflib over the exported graph.

python benchmarks/sparql.py [--size 10000] [--cap 8]

The first run also builds the workspace, its graph and its export, and keeps them.
"""

import argparse
import datetime
import gc
import random
import signal
import statistics
import time
from collections import Counter

import pyoxigraph
from msgspec.structs import replace
from pools import Market, bulk_load, esco_workspace

from hrmatch.profiles import UNLINKED, CourseTerms, Item, Profile, Step
from hrmatch.rdf.export import rdflib_graph
from hrmatch.rdf.parameters import parameter_terms
from hrmatch.rdf.query_text import Query
from hrmatch.rdf.vocabulary import PREFIXES, RDF

DAY = datetime.date(2025, 6, 1)
SCORING = {"costs": "concepts", "as_of": DAY}
JOBS = 50


def people(market, count):
    """The market's people, with the levels, months, wishes, licences and unlinked words that the queries ask about."""
    draw = random.Random(0)
    licences = [concept for concept in market.taxonomy.concepts if concept.facet == "licences"][:20]
    for person in market.people(count):
        details = {"languages": {"level": draw.randint(1, 6)}, "occupations": {"months": draw.randint(1, 240)}}
        items = [replace(item, **details.get(item.facet, {})) for item in person.items]
        if draw.random() < 0.3:
            licence, expires = draw.choice(licences), DAY + datetime.timedelta(draw.randint(-200, 1500))
            items.append(Item("licences", licence.uri, licence.label, expires=expires))
        if draw.random() < 0.3:
            number = draw.randrange(100)
            items.append(Item("skills", f"{UNLINKED}skills:tool-{number}", f"tool {number}"))
        yield replace(person, items=tuple(items), wishes=(person.occupation,))


def fill(workspace, size):
    with workspace.store.reading() as snapshot:
        market = Market(snapshot.taxonomy)
    jobs = [
        replace(
            job,
            requirements=tuple(
                replace(n, steps=(Step(level=4),)) if n.facet == "languages" else n for n in job.requirements
            ),
        )
        for job in market.jobs(JOBS, requirements=7, all_facets=True)
    ]
    taught = {need.concepts[0]: need.label for job in jobs for need in job.requirements[:2]}
    courses = [
        Profile(f"t{number:03}", label, items=(Item("skills", uri, label),), course=CourseTerms(100.0 + number))
        for number, (uri, label) in enumerate(taught.items())
    ]
    for kind, profiles in (("job", jobs), ("course", courses), ("cv", people(market, size))):
        bulk_load(workspace, kind, profiles)


def cases(workspace):
    """Each query with our parameters, and as rdflib is given it."""
    with workspace.store.reading() as snapshot:
        job = snapshot.profile("job", "j00000")
        language = next(need.concepts[0] for need in job.requirements if need.facet == "languages")
        values = {"job": job.id, "concept": job.requirements[0].concepts[0], "language": language}
        for query in workspace.saved_queries():
            given = {own.name: values[own.name] for own in query.parameters if own.default is None}
            terms = parameter_terms(query, given, snapshot, DAY)
            iris = list(Query(query.text, query.name, terms).iris())
            if not any(is_called for _, is_called in iris):
                text = query.text
                for name, term in terms.items():
                    text = text.replace(f"${name}", str(term))
                yield query.name, given, text, {iri for iri, _ in iris}


def timed(run, *arguments):
    start = time.perf_counter()
    rows = run(*arguments)
    return time.perf_counter() - start, rows


def best_of_three(run, *arguments):
    """For both engines alike. A run of over a second is not repeated."""
    runs = [timed(run, *arguments)]
    while len(runs) < 3 and runs[-1][0] < 1:
        runs.append(timed(run, *arguments))
    return min(runs, key=lambda one: one[0])


def rdflib_rows(graph, text, cap):
    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, cap, 0.1)
    try:
        found = graph.query(text, initNs=PREFIXES)
        return Counter(tuple(term if term is None else term.toPython() for term in row) for row in found)
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--cap", type=float, default=8, help="seconds after which rdflib is stopped")
    options = parser.parse_args()
    workspace = esco_workspace(f"sparql-{options.size}")
    export = workspace.path.with_suffix(".nt")
    if not export.exists():
        fill(workspace, options.size)
        workspace.export(export, best=1, **SCORING)
    print(f"Graph ready in {timed(lambda: workspace.sparql('ASK {}', best=1, **SCORING))[0]:.1f} s", flush=True)
    workspace.sparql("ASK {}")
    queries = list(cases(workspace))

    def our_rows(name, given):
        return Counter(
            tuple(row.values()) for row in workspace.sparql(name, given, limit=10**6, timeout=120, **SCORING)
        )

    ours = {name: best_of_three(our_rows, name, given) for name, given, _, _ in queries}
    used = {RDF.type, *(pyoxigraph.NamedNode(iri) for *_, iris in queries for iri in iris)}
    gc.disable()
    seconds, graph = timed(rdflib_graph, (quad for quad in pyoxigraph.parse(path=export) if quad.predicate in used))
    print(f"{options.size:,} CVs, {JOBS} jobs, ESCO. rdflib holds the {len(graph):,} triples of the predicates used.")
    print(f"Its loading ({seconds:.0f} s) is not counted. Stopping it after {options.cap:g} s understates the ratio.")
    print(f"{'query':36}{'rows':>7}{'rdflib, ms':>12}{'hrmatch, ms':>13}{'times':>8}  same rows")
    ratios = []
    for name, _, text, _ in queries:
        (own, expected), (theirs, rows) = ours[name], best_of_three(rdflib_rows, graph, text, options.cap)
        ratios.append(theirs / own)
        same = "(stopped)" if rows is None else "yes" if rows == expected else "NO"
        print(
            f"{name:36}{expected.total():7}{1000 * theirs:12.0f}{1000 * own:13.1f}{ratios[-1]:8.1f}  {same}", flush=True
        )
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f} times faster")


if __name__ == "__main__":
    main()
