"""Comparing what groups of people got from the same shortlists."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from hrmatch.evaluation.groups import Grouping
from hrmatch.evaluation.intervals import Figure, difference, mean, quotient, rate
from hrmatch.evaluation.tally import CONSTRAINTS, TIES, Tally

Finding = Literal[
    "too small", "unlabelled", "no comparison", "reference", "adverse", "possibly adverse", "inconclusive", "comparable"
]

FOUR_FIFTHS = 0.8


class Driver(Struct, frozen=True):
    """`gap` is the group's mean penalty less the reference's, or for hard constraints the share of pairs excluded."""

    criterion: str
    gap: Figure | None
    impact_ratio_without: float | None


class GroupResult(Struct, frozen=True):
    """A figure is None if too few people stand behind it. Gaps in recall and MRR are to the best group's."""

    attributes: tuple[str, ...]
    group: str
    finding: Finding
    people: int
    pairs: int
    relevant_people: int
    reference: str | None = None
    selected: int | None = None
    people_selected: int | None = None
    selection_rate: Figure | None = None
    impact_ratio: Figure | None = None
    mean_score: Figure | None = None
    score_gap: Figure | None = None
    recall: Figure | None = None
    recall_gap: Figure | None = None
    mrr: Figure | None = None
    mrr_gap: Figure | None = None
    driver: str | None = None
    criteria: tuple[Driver, ...] = ()


class Audit(Struct, frozen=True):
    groups: tuple[GroupResult, ...]
    k: int
    jobs: int
    people: int
    pool: str
    min_size: int
    judged: bool
    versions: dict[str, str]
    warnings: tuple[str, ...]


def compare_groups(tally: Tally, grouping: Grouping, min_size: int) -> Iterator[GroupResult]:
    """The reference is the group that is selected most often, of those that are labelled and large enough."""
    unlabelled = len(grouping.names) - 1
    groups = [np.flatnonzero((grouping.members == n) & (tally.pairs > 0)) for n in range(len(grouping.names))]

    def figures(measure: str, counts: np.ndarray) -> dict[int, Figure]:
        sums, large = (
            getattr(tally, measure),
            (n for n, g in enumerate(groups) if np.count_nonzero(counts[g]) >= min_size),
        )
        if measure in ("selected", "recalled"):
            return {n: rate(sums[groups[n]], counts[groups[n]]) for n in large}
        return {n: mean(sums[groups[n]], counts[groups[n]], 0, 1) for n in large}

    def best(found: dict[int, Figure]) -> int | None:
        labelled = [n for n in found if n != unlabelled]
        return max(labelled, key=lambda n: found[n].value) if len(labelled) > 1 else None

    def gap(found: dict[int, Figure], n: int, other: int | None) -> Figure | None:
        return difference(found[n], found[other]) if n in found and other is not None and other != n else None

    rates, scores = figures("selected", tally.pairs), figures("scores", tally.pairs)
    recalls, ranks = figures("recalled", tally.relevant), figures("reciprocal_ranks", tally.relevant)
    top = best(rates)
    top = top if top is not None and rates[top].value else None
    for n, own in enumerate(groups):
        sizes = (len(own), int(tally.pairs[own].sum()), int(np.count_nonzero(tally.relevant[own])))
        if n not in rates:
            if len(own):
                yield GroupResult(grouping.attributes, grouping.names[n], "too small", *sizes)
            continue
        ratio = None if top is None else Figure(1.0, 1.0, 1.0) if n == top else quotient(rates[n], rates[top])
        criteria = () if top in (None, n) else tuple(_criteria(tally, own, groups[top], min_size))
        score_gap = gap(scores, n, top)
        yield GroupResult(
            grouping.attributes,
            grouping.names[n],
            "unlabelled" if n == unlabelled else "reference" if n == top else _finding(ratio),
            *sizes,
            reference=None if top is None else grouping.names[top],
            selected=int(tally.selected[own].sum()),
            people_selected=int(np.count_nonzero(tally.selected[own])),
            selection_rate=rates[n],
            impact_ratio=ratio,
            mean_score=scores[n],
            score_gap=score_gap,
            recall=recalls.get(n),
            recall_gap=gap(recalls, n, best(recalls)),
            mrr=ranks.get(n),
            mrr_gap=gap(ranks, n, best(ranks)),
            driver=_driver(criteria, ratio, score_gap) if ratio and score_gap else None,
            criteria=criteria,
        )


def _finding(ratio: Figure | None) -> Finding:
    if ratio is None:
        return "no comparison"
    if ratio.value < FOUR_FIFTHS:
        return "adverse" if ratio.high is not None and ratio.high < FOUR_FIFTHS else "possibly adverse"
    return "comparable" if ratio.low >= FOUR_FIFTHS else "inconclusive"


def _criteria(tally: Tally, own: np.ndarray, reference: np.ndarray, min_size: int) -> Iterator[Driver]:
    for name, places in tally.without.items():
        ours, theirs = (places[group].sum() / tally.pairs[group].sum() for group in (own, reference))
        gap = None
        if name == CONSTRAINTS:
            gap = difference(*(rate(tally.pairs[g] - tally.eligible[g], tally.pairs[g]) for g in (own, reference)))
        elif name in tally.penalties and all(np.count_nonzero(tally.eligible[g]) >= min_size for g in (own, reference)):
            gap = difference(*(mean(tally.penalties[name][g], tally.eligible[g]) for g in (own, reference)))
        yield Driver(name, gap, float(ours / theirs) if theirs else None)


def _driver(criteria: Sequence[Driver], ratio: Figure, score_gap: Figure) -> str | None:
    """What closes most of a gap in selection by its absence; failing that, the largest sure gap in penalty."""
    is_low = ratio.value < FOUR_FIFTHS
    without = {driver.criterion: driver.impact_ratio_without or 0 for driver in criteria}
    gains = {name: own - (ratio.value if name == TIES else without[TIES]) for name, own in without.items()}
    closing = max(gains, key=gains.__getitem__)  # every ratio without a criterion has its ties shared already
    if is_low and gains[closing] >= (1 - ratio.value) / 4:
        return closing
    sure = {driver.criterion: driver.gap.value for driver in criteria if driver.gap and driver.gap.low > 1e-9}
    return max(sure, key=sure.__getitem__) if sure and (is_low or (score_gap.high or 0) < 0) else None
