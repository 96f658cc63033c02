"""The whole market: demand against supply, and the near misses that each skill would convert."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from hrmatch.arrays import find_sorted
from hrmatch.encoding.words import concept_key
from hrmatch.planning.additions import Menu, name_of, teachable, wants_of
from hrmatch.planning.matching import Pairs, largest_matching
from hrmatch.planning.qualifying import MET, Agency, Gate, Standing
from hrmatch.planning.results import Branch, MarketGaps, Sector, SkillGap
from hrmatch.profiles import FACETS, Item
from hrmatch.scoring.pool import text_key
from hrmatch.taxonomy.concepts import ANY_FIELD
from hrmatch.taxonomy.taxonomy import Taxonomy


class Demand:
    """The distinct wants of the vacancies, each the teachable alternatives of a requirement.

    `by_job` has a row for each of a vacancy's wants: its requirement's place, and its number.
    """

    def __init__(self, agency: Agency) -> None:
        numbers: dict[tuple[Item, ...], int] = {}
        self.by_job = [
            np.array(
                [(place, numbers.setdefault(want, len(numbers))) for place, want in wants_of(job, agency.judge)],
                np.int64,
            ).reshape(-1, 2)
            for job in agency.jobs
        ]
        self.wants = list(numbers)
        self.items = list(dict.fromkeys(item for want in self.wants for item in want))

    def lacking(self, job: int, gate: Gate, standing: Standing) -> np.ndarray:
        """Two rows: near misses, and a want that each lacks."""
        near = ~standing.qualifies & (standing.met >= gate.share(gate.judge.near))
        places, wants = self.by_job[job].T
        person, want = np.nonzero((standing.by_need[near] < MET * gate.prices)[:, places])
        return np.array([standing.rows[near][person], wants[want]])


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
    skills = sorted(_skills(agency, demand, survey, concepts, unfilled), key=partial(_urgency, agency))
    groups, places = (
        tuple(
            sorted(_sectors(agency, demand, survey, unfilled, *own), key=lambda s: (-s.unfilled, -s.openings, s.name))
        )
        for own in (_isco_groups(agency, digits), _places(agency))
    )
    branches = sorted(
        _branches(agency, concepts, unfilled),
        key=lambda b: (-b.unfilled, b.people - b.openings, agency.english(b.concept)),
    )
    sizes = (len(agency.pool), len(agency.jobs), int(agency.openings.sum()), len(filled))
    tables = (tuple(skills), tuple(branches), groups, places)
    return MarketGaps(*sizes, agency.judge.near, survey.pairs, *tables, agency.warnings)


def _survey(agency: Agency, demand: Demand) -> Survey:
    menu = Menu(agency.judge, [want[:1] for want in demand.wants])
    found = list(agency.each_job("Vacancies", partial(_survey_job, agency, demand, menu)))
    qualified, pairs, lacking, converting = ([own[column] for own in found] for column in range(4))
    return Survey(Pairs.by_job(qualified), sum(pairs), lacking, converting)


def _survey_job(agency: Agency, demand: Demand, menu: Menu, job: int) -> tuple[Any, ...]:
    """One vacancy's part of each field of a `Survey`."""
    gate, converting = agency.judge.gate(agency.jobs[job]), np.zeros((2, 0), np.int64)
    standing = gate.standing(agency.pool, gate.share(agency.judge.near))
    if not standing.qualifies.all():
        options = menu.useful(gate, np.unique(demand.by_job[job][:, 1]))
        rows, bundles = menu.bundles(gate, agency.pool, standing, options, 1)
        converting = np.array([rows, bundles[:, 0]])
    return standing.rows[standing.qualifies], len(standing.rows), demand.lacking(job, gate, standing), converting


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """True where a row and a column occur together, however often."""
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def people_by_want(found: Sequence[np.ndarray], people: int, wants: int) -> csr_array:
    rows, columns = np.concatenate([np.zeros((2, 0), np.int64), *found], axis=1)
    return incidence(rows, columns, (people, wants))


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
        self._holders: dict[int | None, csr_array] = {}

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

    def holders(self, level: int | None = None) -> csr_array:
        """Concept x person, without those known to be below `level`."""
        if level not in self._holders:
            kept = (self._levels < 0) | (self._levels >= (level or 0))
            held = incidence(self._held[kept], self._owners[kept], (self.size, self._people))
            self._holders[level] = self.above.T.tocsr() @ held
        return self._holders[level]

    def supply(self, want: Sequence[Item]) -> int:
        holders = self.holders(want[0].level)
        numbers = [self.numbers[item.concept] for item in want]
        own = [holders.indices[holders.indptr[number] : holders.indptr[number + 1]] for number in numbers]
        return len(own[0]) if len(own) == 1 else len(np.unique(np.concatenate(own)))


def _skills(
    agency: Agency, demand: Demand, survey: Survey, concepts: _Concepts, unfilled: np.ndarray
) -> Iterator[SkillGap]:
    asked = Pairs.by_job([own[:, 1] for own in demand.by_job])
    wanted = incidence(asked.people, asked.jobs, (len(demand.wants), len(agency.jobs)))
    near, converted = (
        people_by_want(found, len(agency.pool), len(demand.wants)).sum(axis=0).tolist()
        for found in (survey.lacking + survey.converting, survey.converting)
    )
    figures = zip((wanted @ agency.openings).tolist(), (wanted @ unfilled).tolist(), near, converted, strict=True)
    for want, (openings, empty, misses, converts) in zip(demand.wants, figures, strict=True):
        uris, people = tuple(item.concept for item in want), concepts.supply(want)
        yield SkillGap(uris, name_of(*want), want[0].facet, openings, empty, people, misses, converts)


def _urgency(agency: Agency, gap: SkillGap) -> tuple[float, float, float, list[str]]:
    """What many people hold already is seldom what keeps an opening empty."""
    scarcity = gap.openings / (gap.openings + gap.people)
    converts, concerns = min(gap.converted, gap.unfilled), min(gap.near_misses, gap.unfilled)
    return (
        -converts * scarcity,
        -concerns * scarcity,
        gap.people - gap.openings,
        list(map(agency.english, gap.concepts)),
    )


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
    people = np.diff(concepts.holders().indptr)
    for number in np.flatnonzero(concepts.above[np.unique(numbers)].sum(axis=0) > 1).tolist():
        figures = (int(own[number]) for own in (openings, empty, people))
        concept = taxonomy.concepts[number]
        if concept.uri != ANY_FIELD and (concept.broader or not concept.group):  # ESCO's roots hold everything
            yield Branch(taxonomy.uris[number], taxonomy.labels[number], taxonomy.facet(number), *figures)


def _sectors(
    agency: Agency, demand: Demand, survey: Survey, unfilled: np.ndarray, of_jobs: np.ndarray, of_people: np.ndarray
) -> Iterator[Sector]:
    """`of_jobs` and `of_people` name the sector of each."""
    people = dict(zip(*np.unique(of_people, return_counts=True), strict=True))
    for name in {*of_jobs.tolist(), *map(str, people)}:
        inside = of_jobs == name
        short = [survey.lacking[job] for job in np.flatnonzero(inside & (unfilled > 0))]
        counts = people_by_want(short, len(agency.pool), len(demand.wants)).sum(axis=0)
        lacking = tuple(name_of(*demand.wants[n]) for n in np.argsort(-counts, kind="stable")[:3] if counts[n])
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
    coded = sorted(zip(codes, taxonomy.concepts, taxonomy.labels, strict=True), key=lambda entry: entry[1].group)
    headings = {code: label for code, concept, label in coded if len(code) == digits and (concept.group or digits < 4)}
    groups = [code[:digits] if len(code) >= digits else "" for code in (*codes, "")]
    return np.array([f"{group} {headings.get(group, '')}".strip() or "(no group)" for group in groups], object)


def _places(agency: Agency) -> tuple[np.ndarray, np.ndarray]:
    named = [job.terms.place.name if job.terms.place else "" for job in agency.jobs]
    names = {text_key(name): name for name in reversed(named)} | {text_key(""): "(not stated)"}
    of_people = [names.get(key, "(elsewhere)") for key in agency.pool.terms["place"].tolist()]
    return np.array([names[text_key(name)] for name in named], object), np.array(of_people, object)
