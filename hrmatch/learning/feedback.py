"""What there is to learn from: grades and choices, by employers or by applicants."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from hrmatch.scoring.terms import Side

SIDES: tuple[Side, ...] = get_args(Side)


class Pair(NamedTuple):
    job: str
    cv: str

    def decider(self, side: Side) -> str:
        """Who judged the pair: the vacancy, or the applicant."""
        return self.job if side == "employer" else self.cv


class Grade(NamedTuple):
    """Higher is better. Only grades of one `scale` compare; accept and reject are 1 and 0."""

    side: Side
    pair: Pair
    grade: int
    scale: str = "outcome"

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return (self.pair,)


class Choice(NamedTuple):
    side: Side
    better: Pair
    worse: Pair
    weight: float = 1.0

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self.better, self.worse


Verdict = Grade | Choice


def pairs_of(verdicts: Iterable[Verdict]) -> set[Pair]:
    return {pair for verdict in verdicts for pair in verdict.pairs}


def choices_of(side: Side, ranking: Iterable[tuple[int, Pair]]) -> Iterator[Choice]:
    """Each place against those 1, 2, 4... below it, weighted so that a ranked pair counts about once."""
    ordered = sorted(ranking)
    gaps = [1 << power for power in range((len(ordered) - 1).bit_length())]
    for gap in gaps:
        for (high, better), (low, worse) in zip(ordered, ordered[gap:], strict=False):
            if high < low:
                yield Choice(side, better, worse, 2 / (len(gaps) + 1))
