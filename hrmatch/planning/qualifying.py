"""Who qualifies: no failed constraint, `role` above a floor, and enough of the required price met."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from hrmatch.arrays import starts_of
from hrmatch.planning.kernels import met_prices
from hrmatch.planning.pruning import hopeful_rows
from hrmatch.planning.results import Verdict
from hrmatch.profiles import UNLINKED, Profile, Requirement
from hrmatch.progress import Progress
from hrmatch.scoring.assignment import Haves, Needs, scratch_for
from hrmatch.scoring.costs import Deletion
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.prices import PriceList
from hrmatch.scoring.scorer import Offer, Scorer
from hrmatch.scoring.terms import Status

R = TypeVar("R")
Mapper = Callable[[Sequence[Any]], Iterator[Any]]  # applies one function to items, in their order

MET = 0.75  # the share of its price from which a requirement is no gap
OTHER_KIND_OF_WORK = "the CV describes another kind of work"


class Judge:
    """A scorer, and its twin that sees only insertion costs: surplus has no say in who qualifies."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.thresholds = scorer, scorer.costs.qualifying
        plain = replace(
            scorer.costs,
            deletion=Deletion(0, 0, 0, 0, 0, {}, {}),
            prices=replace(scorer.costs.prices, weighting="multiplicative"),
        )
        self.plain = copy.copy(scorer)
        self.plain.price_list = PriceList(plain, scorer.taxonomy)
        self.haves = lru_cache(maxsize=4)(Offer.haves)
        self.near = max(min(0.5, self.thresholds.coverage - 0.1), 0.0)  # the coverage of a near miss

    def __reduce__(self) -> tuple[Any, ...]:
        return Judge, (self.scorer,)

    def is_confident(self, need: Requirement) -> bool:
        """A phrase that links to no concept is trusted only if a structured field gives it."""
        is_loose = bool(need.evidence) and all(uri.startswith(UNLINKED) for uri in need.concepts)
        return need.mandatory or (need.confidence >= self.thresholds.confident and not is_loose)

    def counted(self, job: Profile) -> list[int]:
        """The places of the confident required requirements; failing those, of the confident preferred ones."""
        confident = [place for place, need in enumerate(job.requirements) if self.is_confident(need)]
        return [place for place in confident if job.requirements[place].priority == "required"] or confident

    def decisive(self, job: Profile) -> list[int]:
        """The places of the requirements that count or are mandatory."""
        return sorted({*self.counted(job), *(place for place, need in enumerate(job.requirements) if need.mandatory)})

    def gate(self, job: Profile) -> "Gate":
        return Gate(self, self.scorer.offer(job))


class Standing(NamedTuple):
    """Rows that no term and no `role` bars, the price that each meets, and the mandatory items not confirmed."""

    rows: np.ndarray
    by_need: np.ndarray
    met: np.ndarray
    unconfirmed: np.ndarray
    qualifies: np.ndarray


class Gate:
    """One vacancy's test. It aligns a CV with the requirements that count: required and confidently linked.

    A changed profile comes with what it was `before`, whose `role` it keeps. It must hold every mandatory item,
    so that no proposal rests on a licence about which a CV is silent.
    """

    def __init__(self, judge: Judge, offer: Offer) -> None:
        self.judge, self.offer, self.job = judge, offer, offer.job
        self.counted = judge.counted(self.job)
        self.mandatory = [place for place, need in enumerate(self.job.requirements) if need.mandatory]
        prices = np.zeros_like(offer.needs.prices)
        prices[self.counted, 0] = offer.needs.prices[self.counted, 0]
        self.needs = offer.needs._replace(prices=prices, reward_cap=0)
        self.prices, self.price = prices[:, 0], int(prices.sum())
        self.target = self.share(judge.thresholds.coverage) if self.price else 1
        self.role_offer = offer
        self._required = copy.copy(offer)
        self._required.scorer, self._required.needs, self._required.price = judge.plain, self.needs, self.price

    def share(self, coverage: float) -> int:
        return math.ceil(round(coverage * self.price, 3))

    def haves(self, pool: Pool) -> Haves:
        return self.judge.haves(self._required, pool)

    @cached_property
    def _priced(self) -> tuple[Needs, np.ndarray]:
        """The needs without those that do not count, and for each near concept, and -1, whether it still matters."""
        needs, numbers = self.needs, np.full(len(self.prices), -1)
        numbers[self.counted] = np.arange(len(self.counted))
        kept = numbers[needs.near_needs] >= 0
        starts = starts_of(kept)[needs.near_starts]
        by_need = {
            name: getattr(needs, name)[self.counted] for name in ("prices", "levels", "months", "facets", "shared")
        }
        edges = {"near_needs": numbers[needs.near_needs[kept]], "near_similarities": needs.near_similarities[kept]}
        return needs._replace(near_starts=starts, **by_need, **edges), np.append(np.diff(starts) > 0, False)

    def met(self, pool: Pool, rows: np.ndarray, ideal: bool = False) -> np.ndarray:
        """Row x requirement: how much of its price is met; if `ideal`, by its best item at any level and length."""
        (needs, matters), haves = self._priced, self.haves(pool)
        if ideal:
            unasked = np.full_like(needs.levels, -1)
            needs = needs._replace(levels=unasked, months=unasked, shared=np.ones_like(needs.shared))
        haves = haves._replace(near=np.where(matters[haves.near], haves.near, -1))
        met = np.zeros((len(rows), len(self.prices)), np.int64)
        met[:, self.counted] = met_prices(needs, haves, rows, scratch_for(needs, pool.most_items))
        return met

    def fits_role(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        """Always true under a cost model that gives `role` no weight."""
        if not (self.judge.scorer.weights["role"] and len(rows)):
            return np.ones(len(rows), bool)
        return 1 - self.role_offer.text.mismatch("role", pool, rows) >= self.judge.thresholds.role_floor

    def statuses(self, pool: Pool, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which rows fail a term, and row x mandatory requirement, the status of each."""
        checks = self.offer.checks(pool, rows) if self.offer.can_exclude(pool) else []
        statuses = np.array([check.statuses for check in checks], np.int8).reshape(len(checks), len(rows)).T
        terms = len(checks) - len(self.mandatory)
        return (statuses[:, :terms] == Status.FAIL).any(axis=1), statuses[:, terms:]

    def standing(self, pool: Pool, least: int, before: tuple[Pool, np.ndarray] | None = None) -> Standing:
        """Of the rows that meet at least the price `least`."""
        rows = hopeful_rows(self._required, pool, self.haves(pool), self.price - least) if self.price else pool.rows[:0]
        each = self.met(pool, rows)
        enough = each.sum(axis=1) >= least
        rows, each = rows[enough], each[enough]
        barred, statuses = self.statuses(pool, rows)
        kept = np.flatnonzero(~barred)
        kept = kept[self.fits_role(before[0], before[1][rows[kept]]) if before else self.fits_role(pool, rows[kept])]
        met, unconfirmed = each[kept].sum(axis=1), np.ascontiguousarray(statuses[kept] != Status.PASS)
        fails = (unconfirmed if before else statuses[kept] == Status.FAIL).any(axis=1)
        return Standing(rows[kept], each[kept], met, unconfirmed, (met >= self.target) & ~fails)

    def qualified(self, pool: Pool, before: tuple[Pool, np.ndarray] | None = None) -> np.ndarray:
        found = self.standing(pool, self.target, before)
        return found.rows[found.qualifies]

    def passes(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        """Whether each of a few rows qualifies."""
        covers = self.met(pool, rows).sum(axis=1) >= self.target
        return covers & ~self.offer.excluded(pool, rows) & self.fits_role(pool, rows)

    def verdict(self, cv: Profile, before: Profile | None = None) -> Verdict:
        pool = self.judge.scorer.pack(cv)
        met = int(self.met(pool, pool.rows).sum())
        coverage, checks = met / max(self.price, 1), self.offer.checks(pool, pool.rows)
        blockers = [f"fails the constraint: {check.name}" for check in checks if check.statuses[0] == Status.FAIL]
        if before and (self.statuses(pool, pool.rows)[1] == Status.UNKNOWN).any():
            blockers.append("a mandatory item is not confirmed")
        if not self.fits_role(self.judge.scorer.pack(before) if before else pool, pool.rows)[0]:
            blockers.append(OTHER_KIND_OF_WORK)
        if not self.price:
            blockers.append("the vacancy has no confidently linked requirement to judge by")
        elif met < self.target:
            blockers.append(f"covers {math.floor(100 * coverage)}% of what is required")
        unconfirmed = tuple(check.name for check in checks if check.statuses[0] == Status.UNKNOWN)
        score = float(self.offer.score(pool, pool.rows).scores[0])
        return Verdict(not blockers, coverage, score, tuple(blockers), unconfirmed)


class Agency:
    """All the people, in one pool, and the vacancies that are open.

    `spread` makes a function run on other machines. The agency that arrives there has no `person`.
    """

    def __init__(
        self,
        scorer: Scorer,
        pool: Pool,
        jobs: Sequence[Profile],
        person: Callable[[str], Profile],
        progress: Progress | None = None,
        spread: Callable[[Callable[[Any], Any]], Mapper] | None = None,
    ) -> None:
        self.scorer, self.judge, self.pool, self.person = scorer, Judge(scorer), pool, person
        self.jobs = [job for job in jobs if is_open(job, scorer)]
        self.openings = np.array([job.terms.openings for job in self.jobs], np.int64)
        self._progress, self._spread = progress, spread
        self._gates: dict[int, Gate] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"person": None, "_progress": None, "_spread": None, "_gates": {}}

    def gate(self, job: int) -> Gate:
        """Of the vacancy with this number. It is kept."""
        if job not in self._gates:
            self._gates[job] = self.judge.gate(self.jobs[job])
        return self._gates[job]

    def english(self, uri: str) -> str:
        """The label by which ties break, so that the user's language changes no order."""
        taxonomy = self.scorer.taxonomy
        return taxonomy.summary.labels[taxonomy.numbers[uri]] if uri in taxonomy.numbers else uri

    def mapper(self, work: Callable[[Any], Any]) -> Mapper:
        """For work on single vacancies, which may run here or on other machines, and so must change nothing."""
        return self._spread(work) if self._spread else partial(map, work)

    def each_job(self, task: str, work: Callable[[int], R]) -> Iterator[R]:
        return self.counted(task, self.mapper(work)(range(len(self.jobs))))

    def counted(self, task: str, by_job: Iterable[R]) -> Iterator[R]:
        for done, result in enumerate(by_job, 1):
            yield result
            if self._progress and (done % 20 == 0 or done == len(self.jobs)):
                self._progress(task, done, len(self.jobs))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        thin = [job.id for job in self.jobs if not self.judge.counted(job)]
        if not thin:
            return ()
        return (
            f"Nobody can qualify for {', '.join(thin[:5])}{f' and {len(thin) - 5} more' if thin[5:] else ''}: "
            "no requirement is confidently linked. Add some with `hrmatch correct job`.",
        )


def is_open(job: Profile, scorer: Scorer) -> bool:
    return job.terms.openings > 0 and (job.terms.expires is None or job.terms.expires >= scorer.as_of)
