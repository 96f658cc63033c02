"""The directed graph on which shortest paths run, from what a person has to what is needed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from hrmatch.arrays import Arrays, starts_of
from hrmatch.taxonomy.concepts import UNSTATED_FIELD, Concept
from hrmatch.taxonomy.taxonomy import STEP


def edge_arrays(concepts: Sequence[Concept]) -> Arrays:
    """The graph in compressed rows, both by where an edge leaves (`out`) and where it arrives (`in`)."""
    edges = np.array([(a, b, round(length * STEP)) for a, b, length in _edges(concepts)], np.int32).reshape(-1, 3)
    arrays = {}
    for name, near, far in (("out", 0, 1), ("in", 1, 0)):
        ordered = edges[np.lexsort((edges[:, far], edges[:, near]))]
        arrays[f"{name}_starts"] = starts_of(np.bincount(ordered[:, near], minlength=len(concepts)))
        arrays[f"{name}_edges"] = np.ascontiguousarray(ordered[:, [far, 2]])
    return arrays


def _edges(concepts: Sequence[Concept]) -> Iterator[tuple[int, int, float]]:
    """Going up is short, since the specific nearly meets the general; going down grows with the group."""
    number = {concept.uri: place for place, concept in enumerate(concepts)}
    links = [
        (place, number[uri], concept.facet)
        for place, concept in enumerate(concepts)
        for uri in dict.fromkeys((*concept.broader, *concept.implies))
        if concepts[number[uri]].facet == concept.facet
    ]
    fan_out = Counter(parent for _, parent, _ in links)
    for child, parent, facet in links:
        size = math.log(1 + fan_out[parent])
        if facet in ("skills", "occupations"):
            yield child, parent, 0.1 + 0.08 * size
        else:
            yield child, parent, 0.0
        if facet not in ("languages", "licences") and concepts[child].uri != UNSTATED_FIELD:
            yield parent, child, 0.3 + 0.3 * size
    for place, concept in enumerate(concepts):
        if concept.facet == "education" and concept.broader and concept.uri != UNSTATED_FIELD:
            yield number[UNSTATED_FIELD], place, 1.0
