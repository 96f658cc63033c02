"""What-if alignments in bulk, compiled by numba. An option is a set of items that a person may acquire."""

from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.scoring.assignment import Haves, Needs, Scratch, align

MOST_OPTIONS = 3  # in one bundle


class Options(NamedTuple):
    """Some rows of a pool of options, as one vacancy sees them."""

    haves: Haves
    rows: np.ndarray
    ideal: np.ndarray  # no person gains more from the option
    cures: np.ndarray  # option x mandatory requirement
    prices: np.ndarray


class Trial(NamedTuple):
    """One person's items that are near a requirement, and a copy to change. A slot is the near concept."""

    own: np.ndarray
    changed: Haves
    scratch: Scratch


@njit(cache=True, nogil=True)
def met_prices(needs: Needs, haves: Haves, rows: np.ndarray, scratch: Scratch) -> np.ndarray:
    met = np.empty((len(rows), len(needs.prices)), np.int64)
    for place in range(len(rows)):
        align(needs, haves, rows[place], scratch)
        for need in range(len(needs.prices)):
            met[place, need] = scratch.met[need]
    return met


@njit(cache=True, nogil=True)
def ideal_gains(needs: Needs, haves: Haves, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each option, what its items would save at a perfect level, and whether one is a very thing asked for."""
    gains, direct = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.bool_)
    for place in range(len(rows)):
        for item in haves.items[haves.starts[rows[place]] : haves.starts[rows[place] + 1]]:
            near = haves.near[item["slot"]]
            if near < 0:
                continue
            best = 0
            for edge in range(needs.near_starts[near], needs.near_starts[near + 1]):
                need, similarity = needs.near_needs[edge], needs.near_similarities[edge]
                gain = int(needs.prices[need, 0] * similarity + 0.5)
                direct[place] |= similarity == 1
                if needs.shared[need]:
                    gains[place] += gain
                else:
                    best = max(best, gain)
            gains[place] += best
    return gains, direct


@njit(cache=True, nogil=True)
def _load(haves: Haves, row: int, day: int, own: np.ndarray) -> int:
    count = 0
    for place in range(haves.starts[row], haves.starts[row + 1]):
        item = haves.items[place]
        if haves.near[item["slot"]] >= 0 and not 0 < item["expires"] < day:
            own[count] = item
            own[count]["slot"] = haves.near[item["slot"]]
            count += 1
    return count


@njit(cache=True, nogil=True, inline="always")
def _holds_all(own: np.ndarray, extra: Haves, row: int) -> bool:
    """Whether acquiring an option would change none of the items that matter."""
    for source in range(extra.starts[row], extra.starts[row + 1]):
        new = extra.items[source]
        near = extra.near[new["slot"]]
        is_held = near < 0
        for held in own:
            if held["slot"] == near and held["last_used"] < 0 and held["confidence"] == 100:
                is_held = held["level"] >= new["level"] and held["months"] >= new["months"]
        if not is_held:
            return False
    return True


@njit(cache=True, nogil=True)
def _met_with(needs: Needs, trial: Trial, count: int, options: Options, bundle: tuple) -> tuple[int, bool]:
    """The price met once the bundle is acquired, as by `additions.acquire`, and whether that only adds items."""
    items, extra, size, only_adds = trial.changed.items, options.haves, count, True
    for place in range(count):
        items[place] = trial.own[place]
    for option in bundle:
        if option < 0:
            continue
        for source in range(extra.starts[options.rows[option]], extra.starts[options.rows[option] + 1]):
            new = extra.items[source]
            near, place = extra.near[new["slot"]], 0
            if near < 0:
                continue
            while place < size and items[place]["slot"] != near:
                place += 1
            only_adds &= new["months"] < 0
            if place == size:
                items[place] = new
                items[place]["slot"] = near
                size += 1
                continue
            held = items[place]
            only_adds &= new["level"] <= held["level"] and held["last_used"] < 0 and held["confidence"] == 100
            held["level"], held["months"] = max(held["level"], new["level"]), max(held["months"], new["months"])
            held["last_used"], held["confidence"] = -1, 100
    trial.changed.starts[1] = size
    align(needs, trial.changed, 0, trial.scratch)
    return trial.scratch.met.sum(), only_adds


@njit(cache=True, nogil=True, inline="always")
def _cured(failing: np.ndarray, cures: np.ndarray, bundle: tuple) -> bool:
    for need in range(len(failing)):
        is_open = failing[need]
        for option in bundle:
            is_open &= option < 0 or not cures[option, need]
        if is_open:
            return False
    return True


@njit(cache=True, nogil=True)
def minimal_bundles(
    needs: Needs, haves: Haves, people: tuple, options: Options, trial: Trial, target: int, most: int, cheapest: bool
) -> np.ndarray:
    """Rows of (person's row, option, option or -1, option or -1) that qualify, of which no part does.

    `people` are the rows, the price that each meets and the mandatory items that it must be given. Adding
    items has diminishing returns, so the options' single gains bound a bundle's. `cheapest` keeps one a person.
    """
    rows, met, failing = people
    found = [(0, 0, 0, 0) for _ in range(0)]
    gains, size = np.empty(len(options.rows), np.int64), len(options.rows)
    enough = np.zeros((size, size), np.bool_)
    for person in range(len(rows)):
        count, short = _load(haves, rows[person], needs.day, trial.own), target - met[person]
        first, spare = len(found), [0 for _ in range(0)]
        for a in range(size):
            if most == 1 and options.ideal[a] < short:
                continue
            if _holds_all(trial.own[:count], options.haves, options.rows[a]):
                gains[a] = 0
                spare.append(a)
                continue
            reached, only_adds = _met_with(needs, trial, count, options, (a, -1, -1))
            gains[a] = reached - met[person] if only_adds else options.ideal[a]
            if reached >= target and _cured(failing[person], options.cures, (a, -1, -1)):
                found.append((rows[person], a, -1, -1))
            else:
                spare.append(a)
        if most == 1 and not cheapest:
            continue
        limit = np.inf
        for entry in found[first:] if cheapest else found[:0]:
            limit = min(limit, options.prices[entry[1]])
        order = np.array(spare, np.int64)
        order = order[np.argsort(-gains[order], kind="mergesort")]
        for width in range(2, most + 1):
            for bundle in _promising(order, gains, short, width):
                a, b, c = bundle
                price = options.prices[a] + options.prices[b] + (options.prices[c] if c >= 0 else 0)
                if price >= limit or (c >= 0 and (enough[a, b] or enough[a, c] or enough[b, c])):
                    continue
                if _cured(failing[person], options.cures, bundle) and (
                    _met_with(needs, trial, count, options, bundle)[0] >= target
                ):
                    found.append((rows[person], a, b, c))
                    enough[a, b] |= c < 0
                    limit = price if cheapest else limit
        best, least = (0, 0, 0, 0), np.inf
        for entry in found[first:]:
            enough[entry[1], entry[2]], price = False, 0.0
            for option in (entry[1], entry[2], entry[3]):
                price += options.prices[option] if option >= 0 else 0
            if price < least:
                best, least = entry, price
        if cheapest and len(found) > first:
            del found[first:]
            found.append(best)
    table = np.empty((len(found), 1 + MOST_OPTIONS), np.int64)
    for place, entry in enumerate(found):
        table[place, 0], table[place, 1], table[place, 2], table[place, 3] = entry
    return table


@njit(cache=True, nogil=True)
def _promising(order: np.ndarray, gains: np.ndarray, short: int, width: int) -> list[tuple[int, int, int]]:
    """The pairs or triples of options, which come by falling gain, whose gains add up to `short`."""
    bundles = [(0, 0, 0) for _ in range(0)]
    for i in range(len(order)):
        for j in range(i + 1, len(order)):
            a, b = order[i], order[j]
            if gains[a] + (width - 1) * gains[b] < short:
                break
            if width == 2:
                bundles.append((a, b, -1))
                continue
            for c in order[j + 1 :]:
                if gains[a] + gains[b] + gains[c] < short:
                    break
                bundles.append((a, b, c))
    return bundles
