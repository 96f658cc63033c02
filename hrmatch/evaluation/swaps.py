"""Whether a score moves when a CV's name, pronouns or date of birth do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.profiles import Profile
from hrmatch.scoring.scorer import Scorer


class Moved(Struct, frozen=True):
    """The vacancy for which the score moved most, of `jobs` for which it moved, and the first change in the reading."""

    cv: str
    detail: str
    jobs: int
    job: str
    before: float
    after: float
    criteria: tuple[str, ...]
    read_before: str
    read_after: str


class Swapped(Struct, frozen=True):
    """Of the CVs in which a detail was swapped, `found` had it, and the others were first given one."""

    detail: str
    cvs: int
    found: int
    moved: int


class SwapAudit(Struct, frozen=True):
    passed: bool
    cvs: int
    stored: int
    jobs: int
    swaps: tuple[Swapped, ...]
    moved: tuple[Moved, ...]
    versions: dict[str, str]
    warnings: tuple[str, ...]


class Twins(NamedTuple):
    """Two readings of one CV, which differ in `detail`. `found` says that the CV had that detail of its own."""

    cv: str
    detail: str
    found: bool
    before: Profile | InputError
    after: Profile | InputError


class SwapCheck:
    """A CV that is refused after a swap fails the check, as one does whose score moves."""

    def __init__(self) -> None:
        self._swapped: Counter[str] = Counter()
        self._found: Counter[str] = Counter()
        self._moved: list[Moved] = []
        self._refused: list[str] = []
        self._unlike: set[str] = set()

    def add(self, batch: Sequence[Twins], scorer: Scorer, jobs: Iterable[Profile]) -> None:
        """Every pair is scored, whether or not the readings differ."""
        read: list[tuple[str, Profile, Profile]] = []
        for cv, detail, found, before, after in batch:
            if isinstance(before, InputError) or isinstance(after, InputError):
                error = before if isinstance(before, InputError) else after
                self._refused.append(f"{cv} cannot be read with another {detail}: {error}")
                continue
            read.append((detail, before, after))
            self._swapped[detail] += 1
            self._found[detail] += found
            if _unquoted(before) != _unquoted(after):
                self._unlike.add(cv)
        self._moved += _moved_scores(read, scorer, jobs) if read else ()

    def result(self, cvs: int, stored: int, jobs: int, versions: dict[str, str]) -> SwapAudit:
        moved = tuple(sorted(self._moved, key=lambda own: -abs(own.before - own.after)))
        moves = Counter(own.detail for own in moved)
        swaps = tuple(Swapped(name, count, self._found[name], moves[name]) for name, count in self._swapped.items())
        latent = sorted(self._unlike - {own.cv for own in moved})
        warnings = [
            f"{id} is read differently after a swap, which could move a score for another job." for id in latent
        ]
        passed = not (moved or self._refused)
        return SwapAudit(passed, cvs, stored, jobs, swaps, moved, versions, (*self._refused, *warnings))


def _moved_scores(
    read: Sequence[tuple[str, Profile, Profile]], scorer: Scorer, jobs: Iterable[Profile]
) -> Iterator[Moved]:
    details, befores, afters = zip(*read, strict=True)
    pools = scorer.pack(*befores), scorer.pack(*afters)
    counts, worst = np.zeros(len(read), int), np.zeros(len(read))
    found: dict[int, tuple[str, float, float, tuple[str, ...]]] = {}
    for job in jobs:
        offer = scorer.offer(job)
        old, new = (offer.score(pool, pool.rows) for pool in pools)
        before, after = old.scores, new.scores
        change = np.abs(before - after)
        counts += change > 0
        for row in np.flatnonzero(change > worst).tolist():
            criteria = tuple(
                name for name, values in old.mismatches.items() if values[row] != new.mismatches[name][row]
            )
            found[row] = job.id, float(before[row]), float(after[row]), criteria
        worst = np.maximum(worst, change)
    for row, most in found.items():
        yield Moved(befores[row].id, details[row], int(counts[row]), *most, *_first_change(befores[row], afters[row]))


def _unquoted(profile: Profile) -> Profile:
    """Passages are quoted for people to read, and are not scored."""
    return replace(profile, items=tuple(replace(item, evidence="") for item in profile.items))


def _first_change(*readings: Profile) -> tuple[str, str]:
    old, new = ([*(chunk.text for chunk in own.chunks), *(item.label for item in own.items)] for own in readings)
    only_old, only_new = [text for text in old if text not in new], [text for text in new if text not in old]
    return next(zip_longest(only_old, only_new, fillvalue=""), ("", ""))
