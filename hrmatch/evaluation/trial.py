"""Ranking one set of jobs with several systems, and comparing them."""

import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hrmatch.evaluation.baselines import Search
from hrmatch.evaluation.collection import Advert, Candidates, Collection
from hrmatch.evaluation.judgements import Qrels
from hrmatch.evaluation.report import METRICS, Comparison, QueryResult, SystemResult
from hrmatch.evaluation.statistics import compare, estimate, ranking_metrics
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, CRITERIA, Scorer

# An advert and the places of its candidates, to their scores.
Ranker = Callable[[Advert, np.ndarray], np.ndarray]


class System(NamedTuple):
    name: str
    kind: str
    rank: Ranker
    setup_seconds: float = 0.0


def model_ranker(scorer: Scorer, candidates: Candidates, criteria: tuple[str, ...] | None = None) -> Ranker:
    return lambda advert, places: candidates.scores(scorer.offer(advert.profile), places, criteria)


def random_ranker(seed: int) -> Ranker:
    """A job's order depends on the seed and its id, and not on which other jobs are ranked."""

    def rank(advert: Advert, places: np.ndarray) -> np.ndarray:
        return np.random.RandomState([seed, zlib.crc32(advert.profile.id.encode())]).random_sample(len(places))

    return rank


def text_systems(name: str, index: Callable[[], Search], wordings: Sequence[str]) -> Iterator[System]:
    """One index, searched with the adverts as "published", as "cut", or both."""
    started = time.perf_counter()
    search = index()
    seconds = time.perf_counter() - started

    def rank(wording: str, advert: Advert, places: np.ndarray) -> np.ndarray:
        return search(getattr(advert, wording))[places]

    for wording in wordings:
        yield System(name if wording == "published" else f"{name}-cut", "baseline", partial(rank, wording), seconds)


def criterion_ablations(scorer: Scorer, candidates: Candidates) -> Iterator[System]:
    """The model without the edit distance, and without each criterion that can order one job's candidates."""
    weighted = [name for name in CRITERIA if scorer.weights[name]]
    groups = {"concepts": CONCEPT_CRITERIA} | {name: (name,) for name in CRITERIA if name != "vagueness"}
    for name, left_out in groups.items():
        if left_out[0] in weighted:
            kept = tuple(criterion for criterion in weighted if criterion not in left_out)
            yield System(f"{scorer.costs.name} without {name}", "ablation", model_ranker(scorer, candidates, kept))


class Trial:
    def __init__(self, collection: Collection, qrels: Qrels, whole_pool: bool, relevant: int) -> None:
        self.collection, self._qrels, self._whole_pool, self._relevant = collection, qrels, whole_pool, relevant
        self.systems: list[SystemResult] = []
        self.queries: list[QueryResult] = []

    @property
    def ranked_ids(self) -> Sequence[str]:
        """The CVs that some job ranks."""
        if self._whole_pool:
            return self.collection.candidates.ids
        return sorted({cv for grades in self._qrels.values() for cv in grades})

    def run(self, system: System, on_progress: Callable[[int, int], None]) -> None:
        rows, seconds = [], 0.0
        for done, job in enumerate(self._qrels, 1):
            places, grades = self._candidates(job)
            started = time.perf_counter()
            scores = system.rank(self.collection.adverts[job], places)
            seconds += time.perf_counter() - started
            metrics = ranking_metrics(scores, grades, self._relevant)
            rows.append(QueryResult(system.name, job, len(places), int((grades >= self._relevant).sum()), metrics))
            on_progress(done, len(self._qrels))
        means = {name: estimate([row.metrics[name] for row in rows]) for name in METRICS}
        self.queries += rows
        self.systems.append(SystemResult(system.name, system.kind, means, system.setup_seconds, seconds))

    def _candidates(self, job: str) -> tuple[np.ndarray, np.ndarray]:
        """Places and grades in id order. In the whole pool, whoever is not judged has grade 0."""
        candidates, judged = self.collection.candidates, self._qrels[job]
        places, grades = np.array([candidates.places[cv] for cv in judged]), np.array(list(judged.values()))
        if not self._whole_pool:
            return places, grades
        everyone = np.zeros(len(candidates.ids), np.int64)
        everyone[places] = grades
        return np.arange(len(everyone)), everyone

    def comparisons(self, metrics: Sequence[str]) -> Iterator[Comparison]:
        """The first system against each other one, as one family of tests."""
        first, *others = (system.name for system in self.systems)
        for metric in metrics:
            for other in others:
                ours, theirs = ([q.metrics[metric] for q in self.queries if q.system == s] for s in (first, other))
                yield compare(first, other, metric, ours, theirs, len(others) * len(metrics))
