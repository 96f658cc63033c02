"""Shortest paths between concepts, and the similarity that follows from them."""

import heapq
import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numba import njit

from hrmatch.encoding.vectors import SCALE
from hrmatch.taxonomy.taxonomy import STEP, Taxonomy


class PathSettings(Struct, frozen=True):
    metric: Literal["weighted", "hops", "none"]
    decay: Annotated[float, Meta(gt=0, le=100)]
    radius: Annotated[float, Meta(ge=0, le=20)]
    closeness: Annotated[float, Meta(ge=0, le=10)]


class Reach(NamedTuple):
    """The concepts within the radius of one, nearest first."""

    concepts: np.ndarray
    lengths: np.ndarray
    similarities: np.ndarray
    previous: np.ndarray  # the concept before each on its path from the origin

    def path_from(self, concept: int) -> list[int]:
        """The concepts from `concept` to the origin."""
        previous = dict(zip(self.concepts.tolist(), self.previous.tolist(), strict=True))
        path = [concept]
        while previous[path[-1]] >= 0:
            path.append(previous[path[-1]])
        return path


def reach(taxonomy: Taxonomy, origin: int, settings: PathSettings, *, needed: bool = True) -> Reach:
    """What can stand in for `origin` if it is `needed`, else what it can stand in for.

    similarity = exp(-decay * length * exp(closeness * (0.5 - cosine))), where the cosine is that of
    the two concepts' vectors, and zero if the path is longer than the radius. A path of no length
    (a licence that includes another) gives 1 under every metric.
    """
    side = "in" if needed else "out"
    return Reach(
        *_dijkstra(
            taxonomy.arrays[f"{side}_starts"],
            taxonomy.arrays[f"{side}_edges"],
            taxonomy.vectors,
            origin,
            0 if settings.metric == "none" else round(settings.radius * STEP),
            settings.metric == "hops",
            float(settings.decay),
            float(settings.closeness) if taxonomy.vectors.shape[1] else 0.0,
        )
    )


@njit(cache=True, nogil=True)
def _dijkstra(
    starts: np.ndarray,
    edges: np.ndarray,
    vectors: np.ndarray,
    origin: int,
    radius: int,
    hops: bool,
    decay: float,
    closeness: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    size = len(starts) - 1
    best = np.full(size, radius + 1, np.int32)
    came_from = np.empty(size, np.int32)
    concepts, previous = np.empty(size, np.int32), np.empty(size, np.int32)
    lengths, similarities = np.empty(size), np.empty(size)
    best[origin], came_from[origin] = 0, -1
    heap = [np.int64(origin)]  # length << 32 | concept
    found = 0
    while heap:
        entry = heapq.heappop(heap)
        length, concept = entry >> 32, entry & 0xFFFFFFFF
        if length > best[concept]:
            continue
        dot = np.int32(0)
        for axis in range(vectors.shape[1]):
            dot = np.int32(dot + np.int32(vectors[origin, axis]) * np.int32(vectors[concept, axis]))
        concepts[found], previous[found], lengths[found] = concept, came_from[concept], length / STEP
        similarities[found] = math.exp(-decay * length / STEP * math.exp(closeness * (0.5 - dot / SCALE**2)))
        found += 1
        for edge in range(starts[concept], starts[concept + 1]):
            further, step = edges[edge, 0], edges[edge, 1]
            total = length + (STEP if hops and step else step)
            if total < best[further]:
                best[further], came_from[further] = total, concept
                heapq.heappush(heap, total << 32 | further)
    return (
        concepts[:found].copy(),
        lengths[:found].copy(),
        similarities[:found].copy(),
        previous[:found].copy(),
    )
