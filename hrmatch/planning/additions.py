"""What a person may acquire, and the profile that results. A what-if changes items only."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from hrmatch.planning.kernels import MOST_OPTIONS, Options, Trial, ideal_gains, minimal_bundles
from hrmatch.planning.qualifying import Gate, Judge, Standing
from hrmatch.planning.results import Addition
from hrmatch.profiles import FACETS, Item, Profile, Requirement, Step, level_name
from hrmatch.resources import shipped
from hrmatch.scoring.assignment import UNIT, Haves, scratch_for
from hrmatch.scoring.pool import ITEM, Pool, pack_needs
from hrmatch.scoring.terms import Status
from hrmatch.taxonomy.taxonomy import Taxonomy

_LEAST_EFFORT = 0.1  # as a share of the insertion cost


def acquire(cv: Profile, new: Iterable[Item], judge: Judge) -> Profile:
    """An item that is held already keeps the greater level and months, and becomes fresh and certain."""
    items = {item.concept: item for item in cv.items}
    for item in new:
        held = items.get(item.concept)
        both = [item, held] if held and not (held.expires and held.expires < judge.scorer.as_of) else [item]
        level, months = (
            max((v for own in both if (v := getattr(own, name)) is not None), default=None)
            for name in ("level", "months")
        )
        items[item.concept] = Item(item.facet, item.concept, item.label, level, months)
    return replace(cv, items=tuple(items.values()))


def items_meeting(need: Requirement, with_months: bool = False) -> list[Item]:
    """An item for each alternative, at the level asked. Teaching gives no months of experience."""
    step = need.steps[0]
    return [
        Item(need.facet, concept, label, step.level, step.months if with_months else None)
        for concept, label in zip(need.concepts, need.labels, strict=True)
    ]


def need_for(*items: Item) -> Requirement:
    """A requirement for any one of the items, at the level and months of the first."""
    step = Step(level=items[0].level, months=items[0].months)
    return Requirement(items[0].facet, tuple(i.concept for i in items), tuple(i.label for i in items), (step,))


def name_of(*items: Item) -> str:
    """With the level and months: "French or German B2", "Java (24 months)"."""
    return need_for(*items).short_label + (f" ({items[0].months} months)" if items[0].months else "")


def insertion_costs(items: Sequence[Item], judge: Judge) -> np.ndarray:
    numbers = np.array([judge.scorer.taxonomy.numbers.get(item.concept, -1) for item in items], np.int64)
    facets = np.array([FACETS.index(item.facet) for item in items], np.int64)
    return judge.plain.price_list.prices(pack_needs([need_for(item) for item in items]), numbers, facets)[:, 0] / UNIT


def addition(item: Item, own: Pool, judge: Judge) -> Addition:
    """What acquiring `item` takes for the one person in `own`."""
    offer = judge.plain.offer(Profile("", requirements=(need_for(item),)))
    effort = max(offer.distances(own, own.rows).sum(), _LEAST_EFFORT * offer.price) / UNIT
    level = level_name(item.facet, item.level)
    return Addition(item.concept, name_of(item), item.facet, level, item.months, round(float(effort), 6))


class Teachable:
    """Tells what a course could teach from occupations, personal qualities and whole fields of work."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        rules = tomllib.loads(shipped("kb", "language", "teachable.toml").read_text(encoding="utf-8"))
        named = {
            kind: [number for name in rules[kind] if (number := taxonomy.find(name)) is not None]
            for kind in ("personal", "generic", "specific")
        }
        self._personal = {member for root in named["personal"] for member in taxonomy.subtree(root).tolist()}
        starts, children = taxonomy.arrays["child_starts"].tolist(), taxonomy.arrays["children"].tolist()
        self._generic = set(named["generic"])
        for number in np.flatnonzero(taxonomy.arrays["facets"] == FACETS.index("skills")).tolist():
            below = [number]
            for member in below:
                if len(below) > rules["field"]:
                    self._generic.add(number)
                    break
                below += [child for child in children[starts[member] : starts[member + 1]] if child not in below]
        self._generic -= set(named["specific"])

    def is_personal(self, uri: str) -> bool:
        return self._taxonomy.numbers.get(uri) in self._personal

    def __contains__(self, item: Item) -> bool:
        is_generic = self._taxonomy.numbers.get(item.concept) in self._generic
        return not (item.facet == "occupations" or is_generic or self.is_personal(item.concept))


teachable = lru_cache(maxsize=2)(Teachable)


def wants_of(job: Profile, judge: Judge) -> list[tuple[int, tuple[Item, ...]]]:
    """For each requirement that decides, its place and its teachable alternatives, if it has any."""
    can_teach = teachable(judge.scorer.taxonomy)
    return [
        (place, want)
        for place in judge.decisive(job)
        if (want := tuple(item for item in items_meeting(job.requirements[place]) if item in can_teach))
    ]


class Menu:
    """Options, each a set of items with a price: courses, or single additions."""

    def __init__(self, judge: Judge, options: Sequence[Sequence[Item]], prices: np.ndarray | None = None) -> None:
        self.pool = judge.scorer.pack(*(acquire(Profile(""), items, judge) for items in options))
        self.prices = np.zeros(len(options)) if prices is None else prices.astype(float)

    def useful(self, gate: Gate, among: np.ndarray | None = None, direct: bool = False) -> Options:
        """The options that can help with a vacancy; with `direct`, only those that give a very thing asked for."""
        rows, haves = self.pool.rows if among is None else among, gate.haves(self.pool)
        ideal, is_direct = ideal_gains(gate.needs, haves, rows)
        cures = gate.statuses(self.pool, rows)[1] == Status.PASS if gate.mandatory else np.zeros((len(rows), 0), bool)
        kept = ((ideal > 0) & (is_direct | (not direct))) | cures.any(axis=1)
        return Options(haves, rows[kept], ideal[kept], np.ascontiguousarray(cures[kept]), self.prices[rows[kept]])

    def bundles(
        self, gate: Gate, pool: Pool, standing: Standing, options: Options, most: int, cheapest: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """For those who do not qualify yet, rows of `pool` and the minimal bundles that qualify them, padded by -1."""
        kept = ~standing.qualifies & (standing.met >= least_to_reach(gate, options, most))
        if not (kept.any() and len(options.rows)):
            return np.zeros(0, np.int64), np.zeros((0, MOST_OPTIONS), np.int64)
        room, near = pool.most_items + MOST_OPTIONS * self.pool.most_items, len(gate.offer.near_keys)
        changed = Haves(
            np.zeros(2, np.int64), np.zeros(room, ITEM), np.arange(near, dtype=np.int32), np.zeros(near, np.int64)
        )
        trial = Trial(np.zeros(room, ITEM), changed, scratch_for(gate.needs, room))
        people = (standing.rows[kept], standing.met[kept], standing.unconfirmed[kept])
        found = minimal_bundles(gate.needs, gate.haves(pool), people, options, trial, gate.target, most, cheapest)
        return found[:, 0], np.append(options.rows, -1)[found[:, 1:]]


def least_to_reach(gate: Gate, options: Options, most: int) -> int:
    """Whoever meets less of the price than this cannot qualify by `most` options."""
    return max(gate.target - int(np.sort(options.ideal)[-most:].sum()), 0)
