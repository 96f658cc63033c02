"""A side's mismatch for a fixed list of pairs, as a quick function of the cost model's values.

The scorer aligns each pair once, under the starting model. With those alignments held, the mismatch is a
formula in the costs, exact at the start and close to the scorer's wherever the alignments stay optimal.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hrmatch.learning.dials import CAP, Panel
from hrmatch.learning.feedback import Pair
from hrmatch.profiles import FACETS, SECTIONS
from hrmatch.scoring.assignment import align, scratch_for
from hrmatch.scoring.costs import Costs, Sections
from hrmatch.scoring.pool import Pool, pack_needs
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, CRITERIA, Offer, Scorer, side_of
from hrmatch.scoring.terms import Side
from hrmatch.store.snapshot import Corpus

Formula = Callable[[np.ndarray], np.ndarray]

_CV_SECTIONS = Sections.__struct_fields__


class Sample:
    """Pairs, with their profiles loaded once."""

    def __init__(self, scorer: Scorer, corpus: Corpus, pairs: Sequence[Pair]) -> None:
        self.scorer, self.pairs = scorer, list(pairs)
        self.places = {pair: place for place, pair in enumerate(self.pairs)}
        rows = {cv: row for row, cv in enumerate(sorted({pair.cv for pair in pairs}))}
        self.pool: Pool = scorer.pack(*(corpus.profile("cv", cv) for cv in rows))
        self.rows = np.array([rows[pair.cv] for pair in pairs], np.int64)
        by_job: dict[str, list[int]] = {}
        for place, pair in enumerate(pairs):
            by_job.setdefault(pair.job, []).append(place)
        self.jobs = [(corpus.profile("job", job), np.array(places)) for job, places in by_job.items()]

    def offers(self, costs: Costs, among: np.ndarray | None = None) -> Iterator[tuple[Offer, np.ndarray]]:
        """Each job's offer with both β at 1, and the places of its pairs, of those that `among` marks."""
        scorer = self.scorer.with_costs(costs.changed(employer={"beta": 1}, applicant={"beta": 1}))
        for job, places in self.jobs:
            if len(own := places if among is None else places[among[places]]):
                yield scorer.offer(job), own

    def mismatches(self, costs: Costs, side: Side, among: np.ndarray | None = None) -> np.ndarray:
        """The scorer's own d_E or d_A."""
        found = np.full(len(self.pairs), np.nan)
        for offer, places in self.offers(costs, among):
            found[places] = offer.score(self.pool, self.rows[places], _weighted(offer.scorer, side)).penalty
        return found

    def excluded(self) -> np.ndarray:
        found = np.zeros(len(self.pairs), bool)
        for offer, places in self.first_offers:
            found[places] = offer.excluded(self.pool, self.rows[places])
        return found

    @cached_property
    def first_offers(self) -> list[tuple[Offer, np.ndarray]]:
        return list(self.offers(self.scorer.costs))


def _weighted(scorer: Scorer, side: Side) -> tuple[str, ...]:
    return tuple(name for name in CRITERIA if scorer.weights[name] and side_of(name) == side)


class Edits(NamedTuple):
    """The sample's alignments, as flat tables."""

    jobs: np.ndarray  # by pair
    lightest: np.ndarray  # by job: what the reward cap is scaled by
    need_jobs: np.ndarray  # by requirement
    need_facets: np.ndarray
    required: np.ndarray  # the weights of its required steps,
    preferred: np.ndarray  # and of its preferred ones
    options: np.ndarray  # its cheapest concept, or -1
    hit_pairs: np.ndarray  # by match or substitution
    hit_needs: np.ndarray
    shares: np.ndarray  # of the price that it saves
    lengths: np.ndarray  # of its path
    unused: sparse.csr_array  # pair x concept: the items that are deleted,
    far: sparse.csr_array  # and of those the ones near no requirement


def edits_of(sample: Sample) -> Edits:
    pool, scorer = sample.pool, sample.scorer
    concepts = scorer.taxonomy.numbers_of_keys(pool.keys)
    jobs = np.zeros(len(sample.pairs), np.int64)
    lightest: list[float] = []
    needs: list[tuple] = []
    hits: list[tuple] = []
    deleted: list[np.ndarray] = [np.zeros((3, 0), np.int64)]
    for number, (offer, places) in enumerate(sample.first_offers):
        haves, scratch = offer.haves(pool), scratch_for(offer.needs, pool.most_items)
        prices, lengths = offer.needs.prices.sum(axis=1), _path_lengths(offer)
        jobs[places] = number
        for place, row in zip(places.tolist(), sample.rows[places].tolist(), strict=True):
            align(offer.needs, haves, row, scratch)
            met = np.flatnonzero(scratch.met)
            near = haves.near[pool.items["slot"][scratch.chosen[met]]]
            shares = scratch.met[met] / prices[met]
            hits += zip([place] * len(met), met + len(needs), shares, lengths[near, met], strict=True)
            items = pool.items[pool.item_starts[row] : pool.item_starts[row + 1]]
            counts = ~items["deletes_free"] & ((items["expires"] == 0) | (items["expires"] >= offer.needs.day))
            counts[scratch.chosen[scratch.chosen >= 0] - pool.item_starts[row]] = False
            slots = items["slot"][counts & (concepts[items["slot"]] >= 0)]
            deleted.append(np.array([np.full(len(slots), place), concepts[slots], haves.near[slots] < 0]))
        packed = pack_needs(offer.job.requirements)
        lightest.append(scorer.price_list.lightest(packed))
        for need, weights, preferred in zip(offer.job.requirements, packed["weight"], packed["preferred"], strict=True):
            option = scorer.price_list.cheapest(need)
            needs.append(
                (number, FACETS.index(need.facet), weights[~preferred].sum(), weights[preferred].sum(), option)
            )
    pairs, held, far = np.concatenate(deleted, axis=1)
    shape = (len(sample.pairs), len(scorer.taxonomy))
    return Edits._make(
        (
            jobs,
            np.array(lightest),
            *_columns(needs, (int, int, float, float, int)),
            *_columns(hits, (int, int, float, float)),
            *(sparse.csr_array((counts, (pairs, held)), shape) for counts in (np.ones(len(far)), far.astype(float))),
        )
    )


def _columns(rows: list[tuple], types: tuple[type, ...]) -> list[np.ndarray]:
    return [column.astype(kind) for column, kind in zip(np.reshape(rows, (-1, len(types))).T, types, strict=True)]


def _path_lengths(offer: Offer) -> np.ndarray:
    """Near concept x requirement: the length that the decay multiplies."""
    needs = offer.needs
    lengths = np.zeros((len(offer.near_keys), len(needs.prices)))
    near = np.repeat(np.arange(len(lengths)), np.diff(needs.near_starts))
    lengths[near, needs.near_needs] = -np.log(np.maximum(needs.near_similarities, 1e-300))
    return lengths / offer.scorer.costs.paths.decay


class Mismatch:
    """What the scorer found for a sample under the starting model, for one side."""

    def __init__(self, sample: Sample, side: Side) -> None:
        self.sample, self.side = sample, side
        weighted = _weighted(sample.first_offers[0][0].scorer, side)
        names = tuple(name for name in weighted if name not in CONCEPT_CRITERIA)
        self.criteria = {name: np.zeros(len(sample.pairs)) for name in names}
        self.edits = edits_of(sample) if len(names) < len(weighted) else None
        self.sections = np.zeros((len(sample.pairs), len(_CV_SECTIONS), 2))
        for offer, places in sample.first_offers:
            for name, values in offer.score(sample.pool, sample.rows[places], names).mismatches.items():
                self.criteria[name][places] = values
            if "evidence" in names:
                self.sections[places] = _section_curves(offer, sample.pool, sample.rows[places])

    def formula(self, panel: Panel, additive: bool, rewarding: bool) -> Formula:
        """The mismatch of every pair at a setting of the dials.

        Unless `rewarding`, a negative deletion cost counts without a cap. That is smooth, so a fit can find its sign.
        """
        at, side = panel.places, self.side
        sections = [at["sections", name] for name in _CV_SECTIONS]
        first = panel.values(np.zeros(len(panel.dials)))[sections]
        curves = self.sections.reshape(len(self.sections), -1)
        distance = self.edits and _distance(self.edits, panel, additive, rewarding)

        def mismatch(setting: np.ndarray) -> np.ndarray:
            values = panel.values(setting)
            total = values[at[side, "concepts"]] * distance(values) if distance else np.zeros(len(curves))
            for name, own in self.criteria.items():
                total += values[at[side, name]] * own
            if "evidence" in self.criteria:
                moved = np.column_stack([values[sections] - first, values[sections] ** 2 - first**2])
                total += values[at[side, "evidence"]] * (curves @ moved.ravel())
            return total

        return mismatch


def _section_curves(offer: Offer, pool: Pool, rows: np.ndarray) -> np.ndarray:
    """Row x section: a and b of the parabola a·w + b·w² that the `evidence` mismatch follows in its weight w."""
    curves, text = np.zeros((len(rows), len(_CV_SECTIONS), 2)), copy.copy(offer.text)
    usual = text.mismatch("evidence", pool, rows)
    for column, name in enumerate(_CV_SECTIONS):
        found = []
        for weight in (0, 0.5, 1):
            text.sections = offer.text.sections.copy()
            text.sections[SECTIONS.index(name)] = weight
            is_usual = np.array_equal(text.sections, offer.text.sections)
            found.append(usual if is_usual else text.mismatch("evidence", pool, rows))
        curves[:, column] = np.transpose(found) @ [[-3, 2], [4, -4], [-1, 2]]
    return curves


def by_line(counts: sparse.csr_array, panel: Panel) -> sparse.csr_array:
    """Pair x concept summed to pair x line of the deletion table."""
    owners = panel.owners["deletion"]
    shape = (len(owners), len(panel.lines["deletion"]))
    return counts @ sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)), shape)


def need_lines(edits: Edits, panel: Panel) -> np.ndarray:
    """The line of the insertion table that prices each requirement."""
    return np.where(edits.options >= 0, panel.owners["insertion"][edits.options], edits.need_facets)


def _distance(edits: Edits, panel: Panel, additive: bool, rewarding: bool) -> Formula:
    at, priced = panel.places, panel.lines["insertion"][need_lines(edits, panel)]
    unused, far = by_line(edits.unused, panel), by_line(edits.far, panel)

    def distance(values: np.ndarray) -> np.ndarray:
        weights = edits.required + values[at["prices", "preferred"]] * edits.preferred
        prices = values[priced] + weights if additive else values[priced] * weights
        total = np.bincount(edits.need_jobs, prices, len(edits.lightest))[edits.jobs]
        shares = edits.shares * np.exp((panel.start.paths.decay - values[at["paths", "decay"]]) * edits.lengths)
        saved = np.bincount(edits.hit_pairs, prices[edits.hit_needs] * shares, len(total))
        deletions, cap = values[panel.lines["deletion"]], rewarding * values[at[CAP]] * edits.lightest[edits.jobs]
        if rewarding:
            surplus = unused @ np.maximum(deletions, 0) + np.maximum(cap - far @ np.maximum(-deletions, 0), 0)
        else:
            surplus = unused @ deletions
        return (total - saved + surplus) / np.where(total + cap > 0, total + cap, 1)

    return distance
