"""The whole market: demand against supply, and the near misses that each skill would convert."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from hrmatch.arrays import find_sorted
from hrmatch.encoding.words import concept_key
from hrmatch.planning.additions import Menu, asked_items, name_of, teachable
from hrmatch.planning.matching import Pairs, largest_matching
from hrmatch.planning.qualifying import MET, Agency, Gate, Standing
from hrmatch.planning.results import Branch, MarketGaps, Sector, SkillGap
from hrmatch.profiles import FACETS, Item
from hrmatch.scoring.pool import Pool, text_key
from hrmatch.taxonomy.taxonomy import Taxonomy


class Demand:
    """The distinct teachable items that the vacancies require, and by vacancy their places and numbers."""

    def __init__(self, agency: Agency) -> None:
        numbers: dict[Item, int] = {}
        self.by_job = [
            np.array(
                [(place, numbers.setdefault(item, len(numbers))) for place, item in asked_items(job, agency.judge)],
                np.int64,
            ).reshape(-1, 2)
            for job in agency.jobs
        ]
        self.items = list(numbers)

    def lacking(self, job: int, gate: Gate, pool: Pool, standing: Standing) -> np.ndarray:
        """Two rows: near misses, and an item that each lacks."""
        rows = standing.rows[~standing.qualifies & (standing.met >= gate.share(gate.judge.near))]
        if not len(rows):
            return np.zeros((2, 0), np.int64)
        places, items = self.by_job[job].T
        person, item = np.nonzero((gate.met(pool, rows) < MET * gate.prices)[:, places])
        return np.array([rows[person], items[item]])


class Survey(NamedTuple):
    qualified: Pairs
    pairs: int
    lacking: list[np.ndarray]  # by vacancy, as `Demand.lacking` gives it
    converting: list[np.ndarray]


def market_gaps(agency: Agency, digits: int) -> MarketGaps:
    demand = Demand(agency)
    survey = _survey(agency, demand)
    filled = survey.qualified.jobs[largest_matching(survey.qualified, agency.openings)]
    unfilled = agency.openings - np.bincount(filled, minlength=len(agency.jobs))
    concepts = _Concepts(agency, demand)
    skills = sorted(
        _skills(agency, demand, survey, concepts, unfilled),
        key=lambda s: (-min(s.converted, s.unfilled), -min(s.near_misses, s.unfilled), s.people - s.openings, s.label),
    )
    groups, places = (
        tuple(
            sorted(_sectors(agency, demand, survey, unfilled, *own), key=lambda s: (-s.unfilled, -s.openings, s.name))
        )
        for own in (_isco_groups(agency, digits), _places(agency))
    )
    branches = sorted(
        _branches(agency, concepts, unfilled), key=lambda b: (-b.unfilled, b.people - b.openings, b.label)
    )
    sizes = (len(agency.pool), len(agency.jobs), int(agency.openings.sum()), len(filled))
    tables = (tuple(skills), tuple(branches), groups, places)
    return MarketGaps(*sizes, agency.judge.near, survey.pairs, *tables, agency.warnings)


def _survey(agency: Agency, demand: Demand) -> Survey:
    menu, pool = Menu(agency.judge, [[item] for item in demand.items]), agency.pool
    qualified, lacking, converting, pairs = [], [], [], 0
    for job, gate in enumerate(agency.gates("Vacancies")):
        standing = gate.standing(pool, gate.share(agency.judge.near))
        pairs += len(standing.rows)
        qualified.append(standing.rows[standing.qualifies])
        lacking.append(demand.lacking(job, gate, pool, standing))
        converting.append(np.zeros((2, 0), np.int64))
        if not standing.qualifies.all():
            options = menu.useful(gate, np.unique(demand.by_job[job][:, 1]))
            rows, bundles = menu.bundles(gate, pool, standing, options, 1)
            converting[-1] = np.array([rows, bundles[:, 0]])
    return Survey(Pairs.by_job(qualified), pairs, lacking, converting)


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """True where a row and a column occur together, however often."""
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def people_by_item(found: Sequence[np.ndarray], people: int, items: int) -> csr_array:
    rows, columns = np.concatenate([np.zeros((2, 0), np.int64), *found], axis=1)
    return incidence(rows, columns, (people, items))


class _Concepts:
    """The taxonomy's concepts and then the unlinked ones in demand, with who holds each or one below it."""

    def __init__(self, agency: Agency, demand: Demand) -> None:
        taxonomy, pool = agency.scorer.taxonomy, agency.pool
        unlinked = sorted({item.concept for item in demand.items} - taxonomy.numbers.keys())
        self.numbers = taxonomy.numbers | {uri: len(taxonomy) + place for place, uri in enumerate(unlinked)}
        self.size = len(taxonomy) + len(unlinked)
        by_slot = taxonomy.numbers_of_keys(pool.keys)
        slots = find_sorted(pool.keys, np.array([concept_key(uri) for uri in unlinked], np.int64))
        by_slot[slots[slots >= 0]] = len(taxonomy) + np.flatnonzero(slots >= 0)
        held, expires = by_slot[pool.items["slot"]], pool.items["expires"]
        valid = (held >= 0) & ((expires == 0) | (expires >= agency.scorer.as_of.toordinal()))
        self._owners = np.repeat(pool.rows, np.diff(pool.item_starts))[valid]
        self._held, self._levels, self._people = held[valid], pool.items["level"][valid], len(pool)
        self.above = self._closure(agency, demand)
        self._supply: dict[int | None, np.ndarray] = {}

    def _closure(self, agency: Agency, demand: Demand) -> csr_array:
        """Concept x concept: itself, all that lie above it, and the licences that it includes."""
        taxonomy = agency.scorer.taxonomy
        below = [taxonomy.arrays["children"]]
        above = [np.repeat(np.arange(len(taxonomy)), np.diff(taxonomy.arrays["child_starts"]))]
        for uri in {item.concept for item in demand.items if item.facet == "licences"} & taxonomy.numbers.keys():
            reach = agency.scorer.reach(taxonomy.numbers[uri], True)
            below.append(reach.concepts[reach.lengths == 0])
            above.append(np.full(len(below[-1]), taxonomy.numbers[uri]))
        closure = incidence(np.concatenate(below), np.concatenate(above), (self.size, self.size))
        closure = closure + eye_array(self.size, dtype=bool, format="csr")
        while (further := closure @ closure).nnz > closure.nnz:
            closure = further
        return closure

    def supply(self, level: int | None = None) -> np.ndarray:
        """The number of people by concept, without those known to be below `level`."""
        if level not in self._supply:
            kept = (self._levels < 0) | (self._levels >= (level or 0))
            held = incidence(self._owners[kept], self._held[kept], (self._people, self.size)) @ self.above
            self._supply[level] = np.bincount(held.indices, minlength=self.size)
        return self._supply[level]


def _skills(
    agency: Agency, demand: Demand, survey: Survey, concepts: _Concepts, unfilled: np.ndarray
) -> Iterator[SkillGap]:
    asked = Pairs.by_job([own[:, 1] for own in demand.by_job])
    wanted = incidence(asked.people, asked.jobs, (len(demand.items), len(agency.jobs)))
    near, converted = (
        people_by_item(found, len(agency.pool), len(demand.items)).sum(axis=0).tolist()
        for found in (survey.lacking + survey.converting, survey.converting)
    )
    figures = zip((wanted @ agency.openings).tolist(), (wanted @ unfilled).tolist(), near, converted, strict=True)
    for item, (openings, empty, misses, converts) in zip(demand.items, figures, strict=True):
        people = int(concepts.supply(item.level)[concepts.numbers[item.concept]])
        yield SkillGap(item.concept, name_of(item), item.facet, openings, empty, people, misses, converts)


def _branches(agency: Agency, concepts: _Concepts, unfilled: np.ndarray) -> Iterator[Branch]:
    """The skills and fields of study that have something in demand below them."""
    taxonomy, can_teach = agency.scorer.taxonomy, teachable(agency.scorer.taxonomy)
    asked = [
        [
            taxonomy.numbers[uri]
            for need in (job.requirements[place] for place in agency.judge.decisive(job))
            for uri in need.concepts
            if need.facet != "occupations" and uri in taxonomy.numbers and not can_teach.is_personal(uri)
        ]
        for job in agency.jobs
    ]
    numbers, jobs = Pairs.by_job([np.array(own, np.int64) for own in asked])
    wanted = (incidence(jobs, numbers, (len(agency.jobs), concepts.size)) @ concepts.above).T
    openings, empty = wanted @ agency.openings, wanted @ unfilled
    for number in np.flatnonzero(concepts.above[np.unique(numbers)].sum(axis=0) > 1).tolist():
        figures = (int(own[number]) for own in (openings, empty, concepts.supply()))
        yield Branch(taxonomy.uris[number], taxonomy.labels[number], taxonomy.facet(number), *figures)


def _sectors(
    agency: Agency, demand: Demand, survey: Survey, unfilled: np.ndarray, of_jobs: np.ndarray, of_people: np.ndarray
) -> Iterator[Sector]:
    """`of_jobs` and `of_people` name the sector of each."""
    people = dict(zip(*np.unique(of_people, return_counts=True), strict=True))
    for name in {*of_jobs.tolist(), *map(str, people)}:
        inside = of_jobs == name
        short = [survey.lacking[job] for job in np.flatnonzero(inside & (unfilled > 0))]
        counts = people_by_item(short, len(agency.pool), len(demand.items)).sum(axis=0)
        lacking = tuple(name_of(demand.items[n]) for n in np.argsort(-counts, kind="stable")[:3] if counts[n])
        qualified = len(np.unique(survey.qualified.people[inside[survey.qualified.jobs]]))
        openings, empty = int(agency.openings[inside].sum()), int(unfilled[inside].sum())
        yield Sector(name, openings, empty, int(people.get(name, 0)), qualified, lacking)


def _isco_groups(agency: Agency, digits: int) -> tuple[np.ndarray, np.ndarray]:
    """A person belongs to the group of their latest occupation, and of several to that of the longest."""
    taxonomy, pool = agency.scorer.taxonomy, agency.pool
    names = _group_names(taxonomy, digits)
    places = np.flatnonzero(pool.items["facet"] == FACETS.index("occupations"))
    items = pool.items[places]
    owners = np.searchsorted(pool.item_starts, places, side="right") - 1
    order = np.lexsort((-items["months"], -np.where(items["last_used"] < 0, 32767, items["last_used"]), owners))
    rows, firsts = np.unique(owners[order], return_index=True)
    latest = np.full(len(pool), -1)
    latest[rows] = taxonomy.numbers_of_keys(pool.keys)[items["slot"][order[firsts]]]
    return names[[taxonomy.numbers.get(job.occupation, -1) for job in agency.jobs]], names[latest]


def _group_names(taxonomy: Taxonomy, digits: int) -> np.ndarray:
    """By concept, and last for none."""
    codes = [concept.code if concept.facet == "occupations" else "" for concept in taxonomy.concepts]
    coded = sorted(zip(codes, taxonomy.concepts, strict=True), key=lambda entry: entry[1].group)
    headings = {code: concept.label for code, concept in coded if len(code) == digits and (concept.group or digits < 4)}
    groups = [code[:digits] if len(code) >= digits else "" for code in (*codes, "")]
    return np.array([f"{group} {headings.get(group, '')}".strip() or "(no group)" for group in groups], object)


def _places(agency: Agency) -> tuple[np.ndarray, np.ndarray]:
    named = [job.terms.place.name if job.terms.place else "" for job in agency.jobs]
    names = {text_key(name): name for name in reversed(named)} | {text_key(""): "(not stated)"}
    of_people = [names.get(key, "(elsewhere)") for key in agency.pool.terms["place"].tolist()]
    return np.array([names[text_key(name)] for name in named], object), np.array(of_people, object)
