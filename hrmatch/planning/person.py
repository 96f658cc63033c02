"""One person: the additions that open the most vacancies, and the occupations within reach."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hrmatch.planning.additions import Menu, acquire, addition, teachable, wants_of
from hrmatch.planning.kernels import MOST_OPTIONS
from hrmatch.planning.qualifying import MET, Agency, Gate
from hrmatch.planning.results import NearbyOccupation, Opening, PersonGaps
from hrmatch.profiles import Item, Profile, Requirement, Step
from hrmatch.scoring.pool import Pool

_WITHIN_REACH = 0.25  # the share of an occupation's requirements that is met
_NEIGHBOURS = 60

Bundle = tuple[int, ...]


def person_gaps(agency: Agency, cv: Profile, k: int) -> PersonGaps:
    """`agency.pool` holds this person alone. An addition counts towards the vacancies that ask for it."""
    judge, own = agency.judge, agency.pool
    items = list(dict.fromkeys(item for job in agency.jobs for _, want in wants_of(job, judge) for item in want))
    menu = Menu(judge, [[item] for item in items])
    qualified: list[str] = []
    opened: dict[Bundle, set[str]] = defaultdict(set)
    gates: dict[str, Gate] = {}
    for gate in agency.counted("Vacancies", map(judge.gate, agency.jobs)):
        standing = gate.standing(own, 0)
        if standing.qualifies.any():
            qualified.append(gate.job.id)
        elif len(standing.rows):
            for bundle in menu.bundles(gate, own, standing, menu.useful(gate, direct=True), MOST_OPTIONS)[1].tolist():
                opened[tuple(sorted(n for n in bundle if n >= 0))].add(gate.job.id)
                gates[gate.job.id] = gate
    additions = {n: addition(items[n], own, judge) for n in {n for bundle in opened for n in bundle}}
    skyline = []
    for bundle, effort, jobs in _skyline(opened, {n: added.effort for n, added in additions.items()}):
        changed = judge.scorer.pack(acquire(cv, [items[n] for n in bundle], judge))
        verified = tuple(job for job in sorted(jobs) if len(gates[job].qualified(changed, (own, own.rows))))
        skyline.append(Opening(tuple(additions[n] for n in bundle), effort, len(verified), verified))
    nearby = sorted(_nearby(agency, cv, own), key=lambda near: (-near.coverage, agency.english(near.concept)))[:k]
    return PersonGaps(cv.id, tuple(qualified), tuple(skyline), tuple(nearby), (*cv.warnings, *agency.warnings))


def _skyline(opened: dict[Bundle, set[str]], efforts: dict[int, float]) -> Iterator[tuple[Bundle, float, set[str]]]:
    """A set worth having is a union of bundles that each open something."""
    singles = [bundle[0] for bundle in opened if len(bundle) == 1]
    pairs = [bundle for bundle in opened if len(bundle) == 2]
    partners = defaultdict(list)
    for first, second in pairs:
        partners[first].append(second)
        partners[second].append(first)
    unions = {
        *opened,
        *(bundle for size in (2, 3) for bundle in combinations(sorted(singles), size)),
        *(tuple(sorted({*pair, single})) for pair in pairs for single in singles),
        *(tuple(sorted((hub, *ends))) for hub, others in partners.items() for ends in combinations(others, 2)),
    }
    cheapest: dict[int, tuple[float, int, Bundle, set[str]]] = {}
    for bundle in unions:
        parts = (part for size in range(1, len(bundle) + 1) for part in combinations(bundle, size))
        jobs: set[str] = set().union(*(opened[part] for part in parts if part in opened))
        entry = (round(sum(efforts[n] for n in bundle), 6), len(bundle), bundle, jobs)
        cheapest[len(jobs)] = min(cheapest.get(len(jobs), entry), entry)
    most = 0
    for effort, _, bundle, jobs in sorted(cheapest.values(), key=lambda entry: (entry[0], -len(entry[3]))):
        if len(jobs) > most:
            most = len(jobs)
            yield bundle, effort, jobs


def _nearby(agency: Agency, cv: Profile, own: Pool) -> Iterator[NearbyOccupation]:
    """Occupations that have vacancies, are wished for, or lie near one that the person has had."""
    taxonomy, can_teach = agency.scorer.taxonomy, teachable(agency.scorer.taxonomy)
    held = {item.concept for item in cv.items if item.facet == "occupations"}
    vacancies = defaultdict(list)
    for job in agency.jobs:
        vacancies[job.occupation].append(job)
    near = [
        taxonomy.uris[number]
        for uri in held & taxonomy.numbers.keys()
        for number in agency.scorer.reach(taxonomy.numbers[uri], False).concepts[:_NEIGHBOURS]
    ]
    for uri in sorted(({*vacancies, *cv.wishes, *near} - held) & taxonomy.numbers.keys()):
        concept = taxonomy.concepts[taxonomy.numbers[uri]]
        essential = [taxonomy.concepts[taxonomy.numbers[skill]] for skill in concept.uses]
        needs = _usual_needs(vacancies[uri], agency) or tuple(
            Requirement(skill.facet, (skill.uri,), (skill.label,)) for skill in essential
        )
        if not any(need.facet == "skills" for need in needs):
            continue
        gate = agency.judge.gate(Profile(uri, requirements=needs))
        met = gate.met(own, own.rows)[0]
        of_trade = np.array([need.facet in ("skills", "licences") for need in needs])
        coverage = float(met[of_trade].sum() / gate.prices[of_trade].sum())
        if coverage >= _WITHIN_REACH:
            lacking = [n for n in np.argsort(met - gate.prices, kind="stable") if met[n] < MET * gate.prices[n]]
            missing = [needs[n] for n in lacking if Item(needs[n].facet, needs[n].concepts[0], "") in can_teach]
            openings = sum(job.terms.openings for job in vacancies[uri])
            label = taxonomy.labels[taxonomy.numbers[uri]]
            yield NearbyOccupation(uri, label, coverage, tuple(n.short_label for n in missing[:4]), openings)


def _usual_needs(jobs: Sequence[Profile], agency: Agency) -> tuple[Requirement, ...]:
    """What an occupation's vacancies require besides the occupation, weighted by how often."""
    asked = [job.requirements[place] for job in jobs for place in agency.judge.counted(job)]
    counts = Counter(need.concepts for need in asked)
    mildest = {need.concepts: need for need in sorted(asked, key=lambda need: -(need.steps[0].level or 0))}
    return tuple(
        Requirement(need.facet, concepts, need.labels, (Step(weight=counts[concepts], level=need.steps[0].level),))
        for concepts, need in mildest.items()
        if need.facet != "occupations"
    )
