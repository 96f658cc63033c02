"""The two-sided score of rows of a pool for one offer. Every interface gets its scores from here."""

import datetime
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from hrmatch.arrays import find_sorted
from hrmatch.encoding.words import concept_key
from hrmatch.profiles import FACETS, SHARED_FACETS, Profile, Requirement
from hrmatch.scoring.assignment import UNIT, Haves, Needs, distances, scratch_for
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.pool import Pool, month_number, pack_needs, pack_with_profiles
from hrmatch.scoring.prices import PriceList
from hrmatch.scoring.terms import Check, OfferTerms, Side, Status, best_per_row, status
from hrmatch.scoring.text import OfferText
from hrmatch.taxonomy.paths import Reach, reach
from hrmatch.taxonomy.taxonomy import Taxonomy

if TYPE_CHECKING:
    from hrmatch.scoring.categories import Classifier

CONCEPT_CRITERIA = (*FACETS, "surplus")
TEXT_CRITERIA = ("evidence", "role", "lexical")
APPLICANT_CRITERIA = ("wishes", "pay", "distance", "hours", "contract")
CRITERIA = (*CONCEPT_CRITERIA, "seniority", "vagueness", *TEXT_CRITERIA, "category", *APPLICANT_CRITERIA)

_DIGITS = 12  # scores are rounded, so that they do not depend on how exp() is vectorised
_SMALL, _SMALL_DIGITS = 1e-3, 10  # a smaller score keeps this many significant digits


def side_of(criterion: str) -> Side:
    return "applicant" if criterion in APPLICANT_CRITERIA else "employer"


class Scores(NamedTuple):
    """For some rows: `mismatches` by criterion, and `penalty`, which is -ln(score) unless `excluded`."""

    mismatches: dict[str, np.ndarray]
    assumed: dict[str, np.ndarray]
    penalty: np.ndarray
    excluded: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        exact = np.exp(-self.penalty)
        mantissas, exponents = np.frexp(exact)
        rounded = np.where(exact < _SMALL, np.ldexp(mantissas.round(_SMALL_DIGITS), exponents), exact.round(_DIGITS))
        return np.where(self.excluded, 0.0, rounded)


class Scorer:
    """A knowledge base, a cost model, a date and a classifier: all that a score depends on besides the two profiles.

    `trained` gives the classifier when `category` is first needed. Without one, the categories are ISCO groups.
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        costs: Costs,
        as_of: datetime.date,
        trained: Callable[[], "Classifier | None"] | None = None,
    ) -> None:
        self.taxonomy, self.costs, self.as_of, self._trained = taxonomy, costs, as_of, trained
        self.price_list = PriceList(costs, taxonomy)
        self.reach = lru_cache(maxsize=20_000)(self._reach)
        self.weights = {name: self._weight(name) for name in CRITERIA}
        self.concepts_only = not any(self.weights[n] for n in CRITERIA if n not in (*CONCEPT_CRITERIA, "vagueness"))

    def with_costs(self, costs: Costs) -> "Scorer":
        """A scorer that differs in its costs alone. It shares the paths found so far, where they cost the same."""
        other = Scorer(self.taxonomy, costs, self.as_of, lambda: self.classifier)
        if costs.paths == self.costs.paths:
            other.reach = self.reach
        return other

    @cached_property
    def classifier(self) -> "Classifier":
        from hrmatch.scoring.isco import isco_classifier

        return (self._trained and self._trained()) or isco_classifier(self.taxonomy)

    @property
    def classifier_version(self) -> str:
        """Empty where no score depends on the classifier."""
        return self.classifier.version if self.weights["category"] else ""

    def __reduce__(self) -> tuple:
        """For another process, which gets the classifier itself if scores depend on it."""
        state = {"classifier": self.classifier} if self.weights["category"] else None
        return Scorer, (self.taxonomy, self.costs, self.as_of), state

    def _weight(self, criterion: str) -> float:
        if criterion in ("evidence", "role") and not self.taxonomy.dimensions:
            return 0.0
        side = getattr(self.costs, side_of(criterion))
        return side.beta * getattr(side, "concepts" if criterion in CONCEPT_CRITERIA else criterion)

    def _reach(self, concept: int, needed: bool = True) -> Reach:
        return reach(self.taxonomy, concept, self.costs.paths, needed=needed)

    def near(self, uri: str, needed: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the concepts near `uri`, and their similarities. An unlinked phrase is near itself."""
        number = self.taxonomy.numbers.get(uri)
        if number is None:
            return np.array([concept_key(uri)]), np.ones(1)
        found = self.reach(number, needed)
        return self.taxonomy.keys[found.concepts], found.similarities

    def pack(self, *profiles: Profile) -> Pool:
        return pack_with_profiles(profiles, self.taxonomy.dimensions)

    def offer(self, job: Profile) -> "Offer":
        return Offer(self, job)

    def deletions(self, pool: Pool) -> np.ndarray:
        return pool.remember(("deletions", self.price_list), lambda: self.price_list.deletions(pool))


class Offer:
    """A vacancy made ready to score any number of CVs."""

    def __init__(self, scorer: Scorer, job: Profile) -> None:
        self.scorer, self.job = scorer, job
        self.terms = OfferTerms(job, scorer.costs.calibration, scorer.as_of)
        requirements, packed = job.requirements, pack_needs(job.requirements)
        options = [(place, uri) for place, need in enumerate(requirements) for uri in need.concepts]
        facets = np.array([FACETS.index(need.facet) for need in requirements], np.int64)
        numbers = np.array([scorer.taxonomy.numbers.get(uri, -1) for _, uri in options], np.int64)
        self.near_keys, *near = _near_table([(place, *scorer.near(uri)) for place, uri in options])
        self.needs = Needs(
            scorer.price_list.prices(packed, numbers, np.repeat(facets, packed["options"])),
            packed["level"].astype(np.int64),
            packed["months"].astype(np.int64),
            facets,
            np.array([need.facet in SHARED_FACETS for need in requirements], bool),
            near[0],
            near[1],
            near[2],
            scorer.price_list.reward_cap(packed),
            np.array(msgspec.structs.astuple(scorer.costs.fit), float),
            scorer.as_of.toordinal(),
            month_number(scorer.as_of.year, scorer.as_of.month),
        )
        self.price = int(self.needs.prices.sum())
        self.denominator = self.price + self.needs.reward_cap or UNIT
        self.vagueness = float(vagueness(packed["weight"].sum(), scorer.costs))

    @cached_property
    def text(self) -> OfferText:
        return OfferText(self.job, self.scorer.taxonomy, self.scorer.costs)

    @cached_property
    def category(self) -> int:
        """The place of the job's category among the classifier's names."""
        return self.scorer.classifier.category_of(self.job, self.scorer.taxonomy)

    def category_mismatch(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        return 1 - self.scorer.classifier.confidences(pool, rows, self.scorer.taxonomy)[:, self.category]

    def haves(self, pool: Pool) -> Haves:
        keys, near = pool.last_near
        if keys is not self.near_keys:
            near = np.full(len(pool.keys), -1, np.int32)
            slots = find_sorted(pool.keys, self.near_keys)
            near[slots[slots >= 0]] = np.flatnonzero(slots >= 0)
            pool.last_near = self.near_keys, near
        return Haves(pool.item_starts, pool.items, near, self.scorer.deletions(pool))

    def distances(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        """For each row, the integer costs of the five facets and the surplus."""
        return distances(self.needs, self.haves(pool), rows, scratch_for(self.needs, pool.most_items))

    def checks(self, pool: Pool, rows: np.ndarray) -> list[Check]:
        """Only structured fields exclude: a CV fails a mandatory item only if it lists that facet in full."""
        checks = self.terms.checks(pool, rows)
        for need in (need for need in self.job.requirements if need.mandatory):
            best = np.nan_to_num(best_per_row(pool, "item", rows, partial(self._grades, need, pool)))
            listed = pool.terms["complete"][rows] & 1 << FACETS.index(need.facet) > 0
            checks.append(Check(need.label, "employer", status((best == 2) | (listed & (best == 0)), best == 2)))
        return checks

    def _grades(self, need: Requirement, pool: Pool, places: np.ndarray) -> np.ndarray:
        """2 for an item that meets `need`, 1 for one whose level is unknown, and 0 for any other."""
        near = [self.scorer.near(uri) for uri in need.concepts]
        meets = np.isin(pool.keys, np.concatenate([keys[similarity == 1] for keys, similarity in near]))
        slots, expires, levels = (pool.items[name][places] for name in ("slot", "expires", "level"))
        held = meets[slots] & ((expires == 0) | (expires >= self.needs.day))
        return np.where(levels >= (need.steps[0].level or -1), 2, levels < 0) * held

    def can_exclude(self, pool: Pool) -> bool:
        return self.terms.can_exclude(pool) or any(need.mandatory for need in self.job.requirements)

    def excluded(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        if not self.can_exclude(pool):
            return np.zeros(len(rows), bool)
        return np.any([check.statuses == Status.FAIL for check in self.checks(pool, rows)], axis=0)

    def score(self, pool: Pool, rows: np.ndarray, criteria: tuple[str, ...] | None = None) -> Scores:
        """Score on `criteria`, by default all that have a weight."""
        weights, calibration = self.scorer.weights, self.scorer.costs.calibration
        wanted = [name for name in CRITERIA if weights[name]] if criteria is None else criteria
        found: dict[str, np.ndarray] = {"vagueness": np.full(len(rows), self.vagueness)}
        penalty = np.zeros(len(rows))
        if any(name in CONCEPT_CRITERIA for name in wanted):
            costs = self.distances(pool, rows)
            found |= dict(zip(CONCEPT_CRITERIA, costs.T / self.denominator, strict=True))
            counted = costs[:, [name in wanted for name in CONCEPT_CRITERIA]].sum(axis=1)
            penalty += weights["skills"] * (counted / self.denominator)
        if any(name in ("seniority", *APPLICANT_CRITERIA) for name in wanted):
            found |= self.terms.mismatches(pool, rows) | {"wishes": self._wishes(pool, rows)}
        found |= {name: self.text.mismatch(name, pool, rows) for name in TEXT_CRITERIA if name in wanted}
        if "category" in wanted:
            found["category"] = self.category_mismatch(pool, rows)
        assumed = {name: np.isnan(found[name]) for name in wanted}
        for name in (name for name in CRITERIA if name in wanted and name not in CONCEPT_CRITERIA):
            prior = calibration.unknown_seniority if name == "seniority" else calibration.unknown_term
            found[name] = np.where(assumed[name], prior, found[name])
            penalty += weights[name] * found[name]
        return Scores({name: found[name] for name in wanted}, assumed, penalty, self.excluded(pool, rows))

    def _wishes(self, pool: Pool, rows: np.ndarray) -> np.ndarray:
        """How far this job is from being one of the occupations that a person wants."""
        wishes = pool.arrays["wishes"]
        if not self.job.occupation or not len(wishes):
            return np.full(len(rows), np.nan)
        keys, similarities = self.scorer.near(self.job.occupation, False)
        order = np.argsort(keys)
        keys, similarities = keys[order], np.append(similarities[order], 0)
        return 1 - best_per_row(pool, "wish", rows, lambda at: similarities[find_sorted(keys, wishes[at])])


def vagueness(weight: np.ndarray | float, costs: Costs) -> np.ndarray:
    """It follows from the requirements' weights and not their prices, so costs cannot move it."""
    return np.maximum(1 - weight / costs.calibration.full_advert, 0) ** 2


def _near_table(options: list[tuple[int, np.ndarray, np.ndarray]]) -> tuple[np.ndarray, ...]:
    """Sorted keys, and ragged by key the requirements near it with their best option's similarity."""
    keys = np.concatenate([np.empty(0, np.int64), *(keys for _, keys, _ in options)])
    similarities = np.concatenate([np.empty(0), *(own for _, _, own in options)])
    needs = np.repeat(np.array([need for need, _, _ in options], np.int64), [len(own) for _, own, _ in options])
    order = np.argsort(keys, kind="stable")
    keys, needs, similarities = keys[order], needs[order], similarities[order]
    new_key = np.diff(keys, prepend=-1) != 0
    firsts = np.flatnonzero(new_key | (np.diff(needs, prepend=-1) != 0))
    starts = np.append(np.flatnonzero(new_key[firsts]), len(firsts))
    return keys[new_key], starts, needs[firsts], np.maximum.reduceat(similarities, firsts)
