"""A plain implementation of the set edit distance, and strategies for small cases. The kernels must agree."""

import datetime
import itertools
import math
from functools import cache

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from hrmatch.encoding.vectors import SCALE
from hrmatch.profiles import FACETS, SHARED_FACETS, UNLINKED, Item, Profile, Requirement, Step
from hrmatch.scoring.costs import load_costs

NAMES = {
    "skills": ["Java", "C#", "COBOL", "SQL", "PostgreSQL", "databases", "programming languages", "bookkeeping"],
    "occupations": ["baker", "cook", "chef"],
    "education": ["accounting", "finance", "any field"],
    "languages": ["German", "French"],
    "licences": ["driving licence", "driving licence category C", "forklift certificate"],
}
LEVELS = {"skills": (1, 4), "occupations": (1, 4), "education": (3, 8), "languages": (1, 6)}
PHRASE = f"{UNLINKED}skills:zorvex"


def uris(taxonomy, facet):
    known = [taxonomy.uris[taxonomy.require(name, facet)] for name in NAMES[facet]]
    return [*known, PHRASE] if facet == "skills" else known


def _level(facet):
    return st.none() | st.integers(*LEVELS[facet]) if facet in LEVELS else st.none()


_FACET = st.sampled_from(["skills", "skills", "skills", *FACETS])
_MONTHS = st.sampled_from([None, None, 6, 36])
_DAY = st.sampled_from([None, None, None, datetime.date(2010, 5, 31), datetime.date(2030, 1, 31)])


@st.composite
def people(draw, taxonomy, id="cv", most=5):
    items = {}
    for facet in draw(st.lists(_FACET, max_size=most)):
        concept = draw(st.sampled_from(uris(taxonomy, facet)))
        origin = draw(st.sampled_from(["stated", "stated", "stated", "inferred"]))
        details = draw(_level(facet)), draw(_MONTHS), draw(_DAY), draw(_DAY), origin, draw(st.sampled_from([1, 1, 0.6]))
        items[concept] = Item(facet, concept, concept, *details)
    return Profile(id, items=tuple(items.values()))


@st.composite
def jobs(draw, taxonomy, id="job", most=4):
    needs = []
    for facet in draw(st.lists(_FACET, max_size=most)):
        concepts = tuple(draw(st.lists(st.sampled_from(uris(taxonomy, facet)), min_size=1, max_size=2, unique=True)))
        priorities = draw(st.sampled_from([["required"], ["required"], ["preferred"], ["required", "preferred"]]))
        steps = [
            Step(p, draw(st.sampled_from([1.0, 1.0, 0.5, 2.0])), draw(_level(facet)), draw(_MONTHS)) for p in priorities
        ]
        needs.append(Requirement(facet, concepts, concepts, tuple(steps)))
    return Profile(id, requirements=tuple(needs))


@st.composite
def cost_models(draw):
    deletion = st.sampled_from([0.0, 0.0, 0.1, 1.5, -0.05, -0.4])
    named = {"subtrees": {"databases": draw(deletion)}, "concepts": {"Java": draw(deletion)}}
    return load_costs(draw(st.sampled_from(["concepts", "concepts", "hops", "overlap"]))).changed(
        insertion={"subtrees": {"programming languages": 2.0, "databases": 0.7}, "concepts": {"COBOL": 3.0}},
        deletion={facet: draw(deletion) for facet in FACETS} | named if draw(st.booleans()) else {},
        prices={"weighting": draw(st.sampled_from(["multiplicative", "additive"]))},
    )


@cache
def graph_of(taxonomy):
    starts, edges = taxonomy.arrays["out_starts"], taxonomy.arrays["out_edges"]
    graph = nx.empty_graph(len(taxonomy), nx.DiGraph)
    for node in graph:
        graph.add_weighted_edges_from(
            (node, int(to), int(length)) for to, length in edges[starts[node] : starts[node + 1]]
        )
    return graph


@cache
def similarity(taxonomy, paths, have, need):
    if have == need or PHRASE in (have, need):
        return float(have == need)
    start, end = taxonomy.numbers[have], taxonomy.numbers[need]
    weight = (lambda a, b, edge: 1000 * bool(edge["weight"])) if paths.metric == "hops" else "weight"
    radius = 0 if paths.metric == "none" else round(paths.radius * 1000)
    lengths = nx.single_source_dijkstra_path_length(graph_of(taxonomy), start, cutoff=radius, weight=weight)
    if end not in lengths:
        return 0.0
    cosine = np.dot(taxonomy.vectors[start].astype(int), taxonomy.vectors[end].astype(int)) / SCALE**2
    return math.exp(-paths.decay * lengths[end] / 1000 * math.exp(paths.closeness * (0.5 - cosine)))


def cost_of(taxonomy, table, facet, uri):
    if uri == PHRASE:
        return getattr(table, facet)
    number = taxonomy.numbers[uri]
    own = [cost for name, cost in table.concepts.items() if taxonomy.require(name) == number]
    subtrees = [(taxonomy.subtree(taxonomy.require(name)), cost) for name, cost in table.subtrees.items()]
    above = sorted((len(members), cost) for members, cost in subtrees if number in members)
    return own[0] if own else above[0][1] if above else getattr(table, facet)


def step_prices(taxonomy, costs, need):
    insertion = min(cost_of(taxonomy, costs.insertion, need.facet, uri) for uri in need.concepts)
    weights = [step.weight * (costs.prices.preferred if step.priority == "preferred" else 1) for step in need.steps]
    if costs.prices.weighting == "additive":
        return [weight + insertion * weight / sum(weights) for weight in weights]
    return [weight * insertion for weight in weights]


def fit_of(fit, item, step, day):
    factor = 1 - fit.doubt * (1 - item.confidence)
    if step.level is not None:
        factor *= fit.unknown_level if item.level is None else fit.level_step ** max(step.level - item.level, 0)
    if step.months and item.months is None:
        factor *= fit.unknown_months
    elif step.months:
        factor *= fit.months_floor + (1 - fit.months_floor) * min(item.months / step.months, 1)
    if item.last_used:
        age = (day.year - item.last_used.year) * 12 + day.month - item.last_used.month
        factor *= max(fit.stale_floor, 0.5 ** (max(age - fit.fresh_months, 0) / fit.half_life_months))
    return factor


def distance(scorer, job, cv):
    """The least cost over every way of giving each requirement an item or none."""
    taxonomy, costs, needs = scorer.taxonomy, scorer.costs, job.requirements
    items = [item for item in cv.items if not (item.expires and item.expires < scorer.as_of)]
    near = [
        [max(similarity(taxonomy, costs.paths, i.concept, c) for c in need.concepts) for i in items] for need in needs
    ]
    prices = [step_prices(taxonomy, costs, need) for need in needs]
    deletions = [
        cost_of(taxonomy, costs.deletion, i.facet, i.concept) * (i.linked and i.origin != "inferred") for i in items
    ]
    best = math.inf
    for chosen in itertools.product(*([None, *(i for i, s in enumerate(row) if s)] for row in near)):
        single = [i for i in chosen if i is not None and items[i].facet not in SHARED_FACETS]
        if len(single) == len(set(single)):
            total = sum(max(cost, 0) for i, cost in enumerate(deletions) if i not in chosen)
            for r, i in enumerate(chosen):
                for step, price in zip(needs[r].steps, prices[r], strict=True):
                    total += price * (
                        1 if i is None else 1 - near[r][i] * fit_of(costs.fit, items[i], step, scorer.as_of)
                    )
            best = min(best, total)
    rewards = sum(-cost for i, cost in enumerate(deletions) if cost < 0 and not any(row[i] for row in near))
    lightest = min([1, *(need.steps[0].weight for need in needs if need.priority == "required")])
    return best - min(rewards, costs.prices.reward_cap * lightest)
