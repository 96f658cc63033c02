"""For each vacancy, the best people found so far, and a ceiling on the score of all the others."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hrmatch.planning.pruning import nearest_rows
from hrmatch.planning.qualifying import Agency, Gate
from hrmatch.scoring.scorer import CRITERIA, Offer, side_of
from hrmatch.search.bounds import NO_LIMIT, nearest
from hrmatch.search.top_cvs import SMALL_POOL, eligible, top_cvs
from hrmatch.store.snapshot import Segment


class Listing(NamedTuple):
    """Nobody unlisted scores above `ceiling`, nor probably above `guess`. Both are zero if all are listed."""

    rows: np.ndarray
    scores: np.ndarray
    employer: np.ndarray  # the two sides' penalties
    applicant: np.ndarray
    guess: float = 0.0
    ceiling: float = 0.0


class Candidates:
    """`taken` are the rows that no vacancy may have; `forbidden` gives by vacancy those that it may not."""

    def __init__(
        self, agency: Agency, taken: Collection[int], forbidden: dict[int, list[int]], min_score: float, exact: bool
    ) -> None:
        self._pool, self._forbidden, self._min_score = agency.pool, forbidden, min_score
        self._free = np.ones(len(agency.pool), bool)
        self._free[list(taken)] = False
        self._by_distance = agency.scorer.concepts_only and agency.scorer.weights["skills"] > 0
        self._in_full = len(agency.pool) <= SMALL_POOL or (exact and not self._by_distance)

    def _allowed(self, job: int) -> np.ndarray:
        allowed = self._free.copy()
        allowed[self._forbidden.get(job, [])] = False
        return allowed

    def scored(self, offer: Offer, rows: np.ndarray) -> Listing:
        found, weights = offer.score(self._pool, rows), offer.scorer.weights
        theirs = [name for name in CRITERIA if weights[name] and side_of(name) == "applicant"]
        applicant = sum((weights[name] * found.mismatches[name] for name in theirs), np.zeros(len(rows)))
        return Listing(rows, found.scores, np.round(found.penalty - applicant, 9), np.round(applicant, 9))

    def _listing(self, offer: Offer, rows: np.ndarray) -> Listing:
        scored = self.scored(offer, rows)
        kept = (scored.scores >= self._min_score) & (scored.scores > 0)
        return Listing(rows[kept], scored.scores[kept], scored.employer[kept], scored.applicant[kept])

    def qualified(self, job: int, gate: Gate) -> Listing:
        rows = gate.qualified(self._pool)
        return self._listing(gate.offer, rows[self._allowed(job)[rows]])

    def best(self, job: int, offer: Offer, k: int) -> Listing:
        """At least the best k of those who fail no hard constraint."""
        segment = eligible(offer, Segment("", self._pool, self._allowed(job)))
        if self._in_full or k >= np.count_nonzero(segment.live):
            return self._listing(offer, np.flatnonzero(segment.live))
        if self._by_distance:
            listing = self._listing(offer, nearest_rows(offer, self._pool, segment.live, k, self._limit(offer)))
            last = float(listing.scores.min()) if len(listing.rows) == k else 0.0
            return listing._replace(guess=last, ceiling=last)
        found = top_cvs(offer, [segment], k)
        listing = self._listing(offer, np.array([segment.row_of(hit.id) for hit in found.hits], np.int64))
        last = float(listing.scores.min()) if len(listing.rows) == k else 0.0
        if found.exact:
            return listing._replace(guess=last, ceiling=last)
        segment.live[listing.rows] = False
        least = nearest(offer, self._pool, segment.live, 1)[1].min()
        return listing._replace(
            guess=last, ceiling=math.exp(-offer.scorer.weights["skills"] * least / offer.denominator)
        )

    def _limit(self, offer: Offer) -> int:
        """The distance beyond which a score is below the least."""
        if not self._min_score:
            return NO_LIMIT
        limit = math.ceil(-math.log(self._min_score) / offer.scorer.weights["skills"] * offer.denominator) + 1
        return min(limit, NO_LIMIT)
