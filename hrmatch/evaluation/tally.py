"""What each person got from a set of shortlists. It is counted before anyone's group is known."""

from collections.abc import Sequence

import numpy as np

from hrmatch.scoring.scorer import CRITERIA, Offer, Scorer, Scores
from hrmatch.store.snapshot import Segment

CONSTRAINTS = "hard constraints"
TIES = "ties"


class Tally:
    """Sums over each person's pairs, the people in id order.

    `penalties` cover the pairs that fail no hard constraint. `without` counts the places that a person would
    have had without one criterion, without the hard constraints, or if ties were shared and not broken by id.
    """

    def __init__(self, scorer: Scorer, segments: Sequence[Segment], k: int) -> None:
        self._segments, self._k, self._weights = segments, k, scorer.weights
        self._rows = [np.flatnonzero(segment.live) for segment in segments]
        held = [
            [segment.pool.id(row) for row in rows.tolist()] for segment, rows in zip(segments, self._rows, strict=True)
        ]
        self.ids = sorted(id for ids in held for id in ids)
        self._places = {id: place for place, id in enumerate(self.ids)}
        self._people = [np.array([self._places[id] for id in ids], np.int64) for ids in held]
        size = len(self.ids)
        self.pairs, self.selected, self.scores, self.eligible = np.zeros((4, size))
        self.relevant, self.recalled, self.reciprocal_ranks = np.zeros((3, size))
        self.penalties = {name: np.zeros(size) for name in CRITERIA if scorer.weights[name]}
        self.without = {name: np.zeros(size) for name in (*self.penalties, CONSTRAINTS, TIES)}

    def add(self, offer: Offer, among: Sequence[str] | None, relevant: Sequence[str]) -> None:
        """Count one vacancy's shortlist, drawn from everyone or from those `among`."""
        people, found = self._scored(offer, among)
        eligible, scores = ~found.excluded, found.scores
        ranks = np.full(len(people), np.inf)
        order = np.lexsort((people, -scores, found.excluded))[: np.count_nonzero(eligible)]
        ranks[order] = np.arange(1, len(order) + 1)
        fits = np.isin(people, [self._places[id] for id in relevant])
        self.pairs[people] += 1
        self.selected[people] += ranks <= self._k
        self.scores[people] += scores
        self.eligible[people] += eligible
        self.relevant[people] += fits
        self.recalled[people] += fits & (ranks <= self._k)
        self.reciprocal_ranks[people] += fits / ranks
        self.without[CONSTRAINTS][people] += _shares(found.penalty, self._k)
        people, total = people[eligible], found.penalty[eligible]
        self.without[TIES][people] += _shares(total, self._k)
        for name, sums in self.penalties.items():
            penalty = self._weights[name] * found.mismatches[name][eligible]
            sums[people] += penalty
            self.without[name][people] += _shares(total - penalty, self._k)

    def _scored(self, offer: Offer, among: Sequence[str] | None) -> tuple[np.ndarray, Scores]:
        wanted = None if among is None else [self._places[id] for id in among]
        people, parts = [], []
        for segment, rows, own in zip(self._segments, self._rows, self._people, strict=True):
            chosen = np.ones(len(own), bool) if wanted is None else np.isin(own, wanted)
            if chosen.any():
                people.append(own[chosen])
                parts.append(offer.score(segment.pool, rows[chosen]))
        mismatches = {name: np.concatenate([part.mismatches[name] for part in parts]) for name in self.penalties}
        penalty, excluded = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("penalty", "excluded")
        )
        return np.concatenate(people), Scores(mismatches, {}, penalty, excluded)


def _shares(penalties: np.ndarray, k: int) -> np.ndarray:
    """Each one's share of the k best places. Those who tie for the last places share them."""
    if len(penalties) <= k:
        return np.ones(len(penalties))
    last = np.partition(penalties, k - 1)[k - 1]
    ahead, tied = penalties < last - 1e-11, np.abs(penalties - last) <= 1e-11
    return ahead + tied * (k - np.count_nonzero(ahead)) / np.count_nonzero(tied)
