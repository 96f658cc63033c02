"""Whether a fitted model orders the pairs of held-out deciders better than the starting one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from hrmatch.learning.feedback import Choice, Grade, Pair, Verdict, pairs_of
from hrmatch.learning.fitting import Learner
from hrmatch.learning.mismatch import Sample
from hrmatch.progress import Progress
from hrmatch.scoring.terms import Side

_FOLDS = 5


class Validation(Struct, frozen=True):
    """`start` and `learned` are the shares of held-out comparisons that each model orders as the labels do."""

    side: Side
    labels: int
    held_out: int  # jobs, or on the applicant's side people, with something to compare
    start: float | None
    learned: float | None
    standard_error: float | None  # of the difference
    better: bool


def decider_of(verdict: Verdict) -> str:
    return verdict.pairs[0].decider(verdict.side)


def validate(
    learner: Learner, sample: Sample, verdicts: Sequence[Verdict], start: np.ndarray, progress: Progress | None
) -> Validation:
    """Cross-validation by decider, scored by the real scorer. A gain counts if it exceeds its standard error."""
    side, deciders = verdicts[0].side, sorted(set(map(decider_of, verdicts)))
    shuffled = np.random.RandomState(0).permutation(len(deciders)).tolist()
    folds = {decider: place % _FOLDS for decider, place in zip(deciders, shuffled, strict=True)}
    found: list[tuple[float, float]] = []
    for fold in range(min(_FOLDS, len(deciders)) if len(deciders) > 1 else 0):
        held = [verdict for verdict in verdicts if folds[decider_of(verdict)] == fold]
        costs = learner.fit([verdict for verdict in verdicts if folds[decider_of(verdict)] != fold]).costs
        among = np.zeros(len(sample.pairs), bool)
        among[[sample.places[pair] for pair in pairs_of(held)]] = True
        both = (agreement(held, sample.places, own) for own in (start, sample.mismatches(costs, side, among)))
        found += zip(*(own.values() for own in both), strict=True)
        if progress:
            progress(f"Validating the {side}'s side", fold + 1, _FOLDS)
    labels = len(pairs_of(verdicts))
    if len(found) < 2:
        return Validation(side, labels, len(found), None, None, None, False)
    before, after = np.transpose(found)
    error = float((after - before).std(ddof=1) / np.sqrt(len(found)))
    better = bool(after.mean() - before.mean() > error + 1e-9)
    return Validation(side, labels, len(found), float(before.mean()), float(after.mean()), error, better)


def agreement(verdicts: Sequence[Verdict], places: Mapping[Pair, int], mismatches: np.ndarray) -> dict[str, float]:
    """For each decider, the share of their comparisons in which the better pair has the lower mismatch.

    A tie counts half. Whoever gave all their pairs one grade is compared with the others' grades.
    """
    scales: dict[str, list[Grade]] = defaultdict(list)
    tallies: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for verdict in verdicts:
        if isinstance(verdict, Choice):
            lead = mismatches[places[verdict.worse]] - mismatches[places[verdict.better]]
            tallies[decider_of(verdict)] += (np.sign(lead) + 1) / 2, 1
        else:
            scales[verdict.scale].append(verdict)
    for grades in scales.values():
        table = np.array([(grade.grade, mismatches[places[grade.pair]]) for grade in grades])
        owners = np.array([decider_of(grade) for grade in grades])
        for decider in dict.fromkeys(owners.tolist()):
            own = table[owners == decider]
            for tally in _comparisons(own, own if np.ptp(own[:, 0]) else table):
                tallies[decider] += tally
    return {decider: float(right / count) for decider, (right, count) in tallies.items() if count}


def _comparisons(own: np.ndarray, others: np.ndarray) -> Iterator[tuple[float, int]]:
    """Rows are of grade and mismatch. For each grade of `others`: the comparisons ordered right, and all."""
    for level in np.unique(others[:, 0]):
        theirs, ours = np.sort(others[others[:, 0] == level, 1]), own[own[:, 0] != level]
        below = (np.searchsorted(theirs, ours[:, 1]) + np.searchsorted(theirs, ours[:, 1], "right")) / 2
        yield np.where(ours[:, 0] < level, below, len(theirs) - below).sum(), len(ours) * len(theirs)
