"""Dominance, compiled by numba. Less is better: a point dominates another if it is nowhere more and somewhere less."""

from typing import NamedTuple

import numpy as np
from numba import njit

from hrmatch.scoring.assignment import Haves, Needs, Scratch, align
from hrmatch.search.bounds import FULL

_BLOCK = 2048
_SIEVES = 3


class Floors(NamedTuple):
    """In cost column `columns[c]`, no row is below `bases[c] - scales[c] * sums[c][row]`, or below zero."""

    columns: np.ndarray
    bases: np.ndarray
    scales: np.ndarray
    sums: tuple[np.ndarray, ...]  # always six, so that the kernels compile once


@njit(cache=True, nogil=True, inline="always")
def _dominates(points: np.ndarray, place: int, point: np.ndarray) -> bool:
    less = False
    for axis in range(len(point)):
        if points[place, axis] > point[axis]:
            return False
        less |= points[place, axis] < point[axis]
    return less


@njit(cache=True, nogil=True, inline="always")
def _dominator(front: np.ndarray, size: int, point: np.ndarray) -> int:
    for place in range(size):
        if _dominates(front, place, point):
            return place
    return -1


@njit(cache=True, nogil=True)
def _admit(front: np.ndarray, size: int, point: np.ndarray) -> tuple[np.ndarray, int]:
    """Add an undominated point to the first `size` of `front`, in place of those that it equals or dominates."""
    kept = 0
    for place in range(size):
        stays = False
        for axis in range(len(point)):
            stays |= front[place, axis] < point[axis]
        if stays:
            for axis in range(len(point)):
                front[kept, axis] = front[place, axis]
            kept += 1
    if kept == len(front):
        front = np.concatenate((front, np.empty((kept + 8, len(point)), front.dtype)))
    for axis in range(len(point)):
        front[kept, axis] = point[axis]
    return front, kept + 1


@njit(cache=True, nogil=True)
def undominated(points: np.ndarray) -> np.ndarray:
    """A mask of the points that no other dominates. Equal points stand or fall together."""
    front, size = points[:0].copy(), 0
    mask = np.zeros(len(points), np.bool_)
    for place in range(len(points)):
        if _dominator(front, size, points[place]) < 0:
            front, size = _admit(front, size, points[place])
            mask[place] = True
    for place in range(len(points)):
        mask[place] = mask[place] and _dominator(front, size, points[place]) < 0
    return mask


@njit(cache=True, nogil=True)
def promising(floors: Floors, allowed: np.ndarray) -> np.ndarray:
    """From each stretch of the pool, the allowed row whose floors are best on all criteria together."""
    columns, bases, scales, sums = floors
    rows = [0 for _ in range(0)]
    promise = np.empty(8 * _BLOCK, np.int32)
    for start in range(0, len(allowed), len(promise)):
        own = allowed[start : start + len(promise)]
        for row in range(len(own)):
            promise[row] = 0 if own[row] else -(1 << 30)
        for axis in range(len(columns)):
            saved, most = sums[axis][start : start + len(own)], np.int32(min(bases[axis] // scales[axis], FULL))
            for row in range(len(own)):
                promise[row] += min(np.int32(saved[row]), most)
        peak = np.int32(-1)
        for row in range(len(own)):
            peak = max(peak, promise[row])
        for row in range(len(own) if peak >= 0 else 0):
            if promise[row] == peak:
                rows.append(start + row)
                break
    return np.array(rows)


@njit(cache=True, nogil=True)
def _sieve(floors: Floors, point: np.ndarray, start: int, alive: np.ndarray, work: np.ndarray) -> None:
    """Strike out the rows of a block whose floors `point` dominates. The loops compare sums, and vectorise."""
    _, bases, scales, sums = floors
    reaches, exceeds = work[0, : len(alive)], work[1, : len(alive)]
    reaches[:], exceeds[:] = 1, 0
    for axis in range(len(point)):
        own, room = sums[axis][start : start + len(alive)], bases[axis] - point[axis]
        if room < 0:
            return
        above = np.uint16(min((room + scales[axis] - 1) // scales[axis], FULL))
        level = np.uint16(min(room // scales[axis], FULL - 1) if point[axis] else FULL)
        for row in range(len(own)):
            reaches[row] &= np.uint8(own[row] <= level)
            exceeds[row] |= np.uint8(own[row] < above)
    for row in range(len(alive)):
        alive[row] &= ~(reaches[row] & exceeds[row])


@njit(cache=True, nogil=True)
def _survivors(alive: np.ndarray, size: int, start: int, rows: np.ndarray) -> int:
    """Put the rows that are alive into `rows` and count them, passing over the dead eight at a time."""
    eights, count = alive.view(np.uint64), 0
    for eight in range((size + 7) // 8):
        if eights[eight]:
            for place in range(8 * eight, min(8 * eight + 8, size)):
                rows[count] = start + place
                count += alive[place]
    return count


@njit(cache=True, nogil=True)
def scan(
    needs: Needs, haves: Haves, scratch: Scratch, floors: Floors, allowed: np.ndarray, front: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve each allowed row whose floors no exact point dominates, starting from the points of `front`.

    Returns the rows that were undominated in their turn, and the front that they leave. A point that
    drops a row moves forward, so the first few come to sieve out most of each block.
    """
    columns, bases, scales, sums = floors
    size, rows = len(front), [0 for _ in range(0)]
    point, work = np.empty(len(columns), np.int64), np.empty((3, _BLOCK), np.uint8)
    front, survivors = front.copy(), np.empty(_BLOCK, np.int64)
    for start in range(0, len(allowed), _BLOCK):
        own = allowed[start : start + _BLOCK]
        alive = work[2, : len(own)]
        for row in range(len(own)):
            alive[row] = own[row]
        for place in range(min(size, _SIEVES)):
            _sieve(floors, front[place], start, alive, work)
        for row in survivors[: _survivors(work[2], len(own), start, survivors)]:
            for axis in range(len(point)):
                saved = sums[axis][row]
                point[axis] = 0 if saved == FULL else max(bases[axis] - scales[axis] * saved, 0)
            place = _dominator(front, size, point)
            if place > 0:
                for axis in range(len(point)):
                    front[place - 1, axis], front[place, axis] = front[place, axis], front[place - 1, axis]
            if place >= 0:
                continue
            align(needs, haves, row, scratch)
            for axis in range(len(point)):
                point[axis] = scratch.costs[columns[axis]]
            if _dominator(front, size, point) < 0:
                front, size = _admit(front, size, point)
                rows.append(row)
    return np.array(rows), front[:size]
