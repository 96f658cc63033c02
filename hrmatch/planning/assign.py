"""Who goes where: a global matching of people to openings, with the reasons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hrmatch.errors import InputError
from hrmatch.planning.candidates import Candidates, Listing
from hrmatch.planning.matching import Pairs, heaviest_matching, stable_matching
from hrmatch.planning.qualifying import Agency
from hrmatch.planning.results import Assignment, FrontPoint, Objective, Placement, Unplaced

_FIRST = 10  # candidates a vacancy, beyond twice its openings
_WIDER = 4
_CLOSE = 2e-3  # without `exact`, the search stops this near its bound
_FRONT = (0.2, 0.4, 0.6, 0.8)  # quantiles of the placed scores


class Rules(NamedTuple):
    """Pairs are a CV's id and a job's."""

    objective: Objective = "score"
    qualified: bool = False
    min_score: float = 0.0
    pinned: Sequence[tuple[str, str]] = ()
    forbidden: Sequence[tuple[str, str]] = ()
    exact: bool = False


class Graph(NamedTuple):
    pairs: Pairs
    scores: np.ndarray

    @classmethod
    def of(cls, listings: Sequence[Listing]) -> "Graph":
        return cls(Pairs.by_job([own.rows for own in listings]), _joined(listings, "scores"))


def _joined(listings: Sequence[Listing], field: str) -> np.ndarray:
    return np.concatenate([np.zeros(0), *(getattr(own, field) for own in listings)])


def _listing(agency: Agency, candidates: Candidates, qualified: bool, asked: tuple[int, int]) -> Listing:
    """`asked` is a vacancy, and how many of its best to list unless all who qualify are."""
    job, k = asked
    return candidates.qualified(job, agency.gate(job)) if qualified else candidates.best(job, agency.gate(job).offer, k)


class Assigner:
    def __init__(self, agency: Agency, rules: Rules) -> None:
        self.agency, self.rules = agency, rules
        self.pins, forbidden = _numbered(agency, rules)
        self.openings = agency.openings - np.bincount(list(self.pins.values()), minlength=len(agency.jobs))
        self.candidates = Candidates(agency, self.pins, forbidden, rules.min_score, rules.exact)
        self._list = agency.mapper(partial(_listing, agency, self.candidates, rules.qualified))
        firsts = list(enumerate((_FIRST + 2 * self.openings).tolist()))
        self.listings: list[Listing] = list(agency.counted("Vacancies", self._list(firsts)))

    def assignment(self) -> Assignment:
        bound = None
        if self.rules.objective == "score":
            graph, chosen, bound = self._greatest_score()
        else:
            graph = Graph.of(self.listings)
            chosen = self._most_placed(graph) if self.rules.objective == "placements" else self._stable(graph)
        pinned = [
            (row, job, float(self.candidates.scored(self.agency.gate(job).offer, np.array([row])).scores[0]))
            for row, job in self.pins.items()
        ]
        fixed, total = sum(score for *_, score in pinned), float(graph.scores[chosen].sum())
        exact = bound is None or bound - total < 1e-6
        story = _Story(self, graph, chosen)
        warnings = [
            f"{self.agency.pool.id(row)} is pinned to {self.agency.jobs[job].id} but fails a hard constraint of it."
            for row, job, score in pinned
            if not score
        ]
        return Assignment(
            results=tuple(sorted(story.placements(pinned), key=lambda own: (own.job, -own.score, own.cv))),
            objective=self.rules.objective,
            openings=int(self.agency.openings.sum()),
            total_score=total + fixed,
            bound=None if bound is None else (total if exact else bound) + fixed,
            exact=exact,
            front=self._front(graph, chosen, fixed),
            unplaced=tuple(story.unplaced()),
            warnings=(*warnings, *(self.agency.warnings if self.rules.qualified else ())),
        )

    def _greatest_score(self) -> tuple[Graph, np.ndarray, float]:
        """An opening may go to a stand-in for all the unlisted. Widen where one does; if none does, it is optimal."""
        while True:
            graph, guesses = Graph.of(self.listings), np.array([own.guess for own in self.listings])
            hopeful, hoped, stand_ins = self._with_stand_ins(graph, guesses)
            chosen = heaviest_matching(graph.pairs, graph.scores, self.openings) if len(stand_ins) else hopeful
            if not len(stand_ins) or (not self.rules.exact and graph.scores[chosen].sum() >= (1 - _CLOSE) * hoped):
                ceilings = np.array([own.ceiling for own in self.listings])
                return graph, chosen, hoped if (ceilings == guesses).all() else self._with_stand_ins(graph, ceilings)[1]
            wider = [(job, _WIDER * len(self.listings[job].rows)) for job in stand_ins.tolist()]
            for (job, _), listing in zip(wider, self._list(wider), strict=True):
                self.listings[job] = listing

    def _with_stand_ins(self, graph: Graph, worth: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """The matching, its total with the stand-ins, and the vacancies that take one."""
        chosen = heaviest_matching(graph.pairs, graph.scores, self.openings, worth)
        empty = self.openings - np.bincount(graph.pairs.jobs[chosen], minlength=len(worth))
        return chosen, float(graph.scores[chosen].sum() + empty @ worth), np.flatnonzero(empty * worth)

    def _most_placed(self, graph: Graph) -> np.ndarray:
        """Of the largest matchings, the one of greatest score: a placement outweighs all scores together."""
        outweighing = min(self.openings.sum(), len(self.agency.pool))
        return heaviest_matching(graph.pairs, graph.scores + outweighing, self.openings)

    def _stable(self, graph: Graph) -> np.ndarray:
        """Each side ranks by its own mismatch; ties go to the higher score and then to the lower id."""
        wishes, merits = (
            np.argsort(np.lexsort((other, -graph.scores, _joined(self.listings, side))))
            for side, other in (("applicant", graph.pairs.jobs), ("employer", graph.pairs.people))
        )
        return stable_matching(graph.pairs, wishes, merits, self.openings)

    def _front(self, graph: Graph, chosen: np.ndarray, fixed: float) -> tuple[FrontPoint, ...]:
        """Charging each placement a price gives the best total for the number of placements that remain."""
        if not len(chosen):
            return ()
        prices = {0.0, *np.quantile(graph.scores[chosen], _FRONT).tolist()}
        matchings = [
            chosen if self.rules.objective == "placements" else self._most_placed(graph),
            *(heaviest_matching(graph.pairs, graph.scores - price, self.openings) for price in sorted(prices)),
        ]
        means = {len(own) + len(self.pins): float(graph.scores[own].sum() + fixed) for own in matchings if len(own)}
        return tuple(FrontPoint(count, total / count) for count, total in sorted(means.items()))


def _numbered(agency: Agency, rules: Rules) -> tuple[dict[int, int], dict[int, list[int]]]:
    """By row, the vacancy that it is pinned to; by vacancy, the rows that are forbidden."""
    rows = {id: row for row, id in enumerate(agency.pool.ids)} if rules.pinned or rules.forbidden else {}
    jobs = {job.id: number for number, job in enumerate(agency.jobs)}
    pins: dict[int, int] = {}
    for cv, job in dict.fromkeys(rules.pinned):
        if job not in jobs:
            raise InputError(f"{cv} is pinned to {job}, which is closed or has no openings. Drop the pin.")
        if rows[cv] in pins or (cv, job) in rules.forbidden:
            raise InputError(f"{cv} is pinned to {job}, but also forbidden there or pinned elsewhere. Drop one.")
        pins[rows[cv]] = jobs[job]
    for number, count in Counter(pins.values()).items():
        if count > agency.openings[number]:
            job = agency.jobs[number].id
            raise InputError(
                f"{count} people are pinned to {job}, more than its openings. Use --openings {job} {count}."
            )
    forbidden: dict[int, list[int]] = {}
    for cv, job in rules.forbidden:
        forbidden.setdefault(jobs.get(job, -1), []).append(rows[cv])
    return pins, forbidden


class _Story:
    """Why each person is where they are, told from their best pair in the graph."""

    def __init__(self, assigner: Assigner, graph: Graph, chosen: np.ndarray) -> None:
        self._assigner, self._ids = assigner, assigner.agency.pool.ids
        self._jobs = [job.id for job in assigner.agency.jobs]
        self._placed = _triples(graph, chosen)
        order = np.argsort(-graph.scores, kind="stable")
        firsts = order[np.unique(graph.pairs.people[order], return_index=True)[1]]
        self._best = {row: (job, score) for row, job, score in _triples(graph, firsts)}
        self._weakest = {job: (row, score) for row, job, score in sorted(self._placed, key=lambda own: -own[2])}
        self._empty = assigner.openings - np.bincount(graph.pairs.jobs[chosen], minlength=len(self._jobs))

    def _why_not(self, job: int, score: float) -> str:
        name, objective = self._jobs[job], self._assigner.rules.objective
        if self._empty[job]:
            return "they prefer the terms of this vacancy" if objective == "stable" else "they are needed more here"
        if job not in self._weakest:
            return f"{name} is filled by pinned people"
        row, theirs = self._weakest[job]
        if theirs >= score:
            return f"{name} is filled by people who score at least {theirs:.3f}"
        if objective == "stable":
            return f"{name} prefers those it has, or they prefer the terms of another vacancy"
        gain = "more people are placed or fit better" if objective == "placements" else "the total is greater"
        return f"{self._ids[row]} ({theirs:.3f}) can fill {name}, and so {gain}"

    def placements(self, pinned: Sequence[tuple[int, int, float]]) -> Iterator[Placement]:
        by_job: dict[int, list[tuple[int, float]]] = {}
        for row, job, score in (*pinned, *self._placed):
            by_job.setdefault(job, []).append((row, score))
        for job, own in by_job.items():
            agency = self._assigner.agency
            passes = agency.gate(job).passes(agency.pool, np.array([row for row, _ in own]))
            for (row, score), qualifies in zip(own, passes.tolist(), strict=True):
                best, higher = self._best.get(row, (job, score))
                pair = (self._ids[row], self._jobs[job], score, qualifies, row in self._assigner.pins)
                if higher > score:
                    yield Placement(*pair, self._jobs[best], higher, self._why_not(best, higher))
                else:
                    yield Placement(*pair)

    def unplaced(self) -> Iterator[Unplaced]:
        rules, placed = self._assigner.rules, {row for row, *_ in self._placed} | self._assigner.pins.keys()
        least = f" with a score of {rules.min_score:g} or more" if rules.min_score else ""
        allowed = " that is not forbidden" if rules.forbidden else ""
        unlisted = (
            f"{'qualifies' if rules.qualified else 'meets the hard constraints'} for no open vacancy{allowed}{least}"
        )
        if any(listing.ceiling for listing in self._assigner.listings):
            unlisted = "is not among the best candidates of any open vacancy"
        for row, id in enumerate(self._ids):
            if row in self._best and row not in placed:
                job, score = self._best[row]
                yield Unplaced(id, self._jobs[job], score, self._why_not(job, score))
            elif row not in placed:
                yield Unplaced(id, None, None, unlisted)


def _triples(graph: Graph, places: np.ndarray) -> list[tuple[int, int, float]]:
    return list(zip(*(column[places].tolist() for column in (*graph.pairs, graph.scores)), strict=True))
