"""The classifier that needs no training: ISCO-08 sub-major groups, from the occupations filed below each."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hrmatch.arrays import starts_of
from hrmatch.encoding.vectors import unit
from hrmatch.scoring.categories import LinearClassifier
from hrmatch.scoring.features import Bag, Vocabulary, label_words
from hrmatch.taxonomy.taxonomy import Taxonomy

# The logits that each of BAGS and DIRECTIONS is worth; benchmarks/categories.py fits them.
WORTH = (2.1, 0.7, 1.8, 4.9, 1.0)


@lru_cache(maxsize=2)
def isco_classifier(taxonomy: Taxonomy, worth: Sequence[float] = WORTH) -> LinearClassifier:
    """An occupation speaks for its own group, a word for the groups whose labels use it, a vector for the nearest."""
    groups = sorted(
        (concept.code, number)
        for number, concept in enumerate(taxonomy.concepts)
        if concept.facet == "occupations" and len(concept.code) == 2 and concept.code.isdecimal()
    )
    members = [taxonomy.subtree(number) for _, number in groups]
    together = np.concatenate(members)
    occupations = Bag(starts_of([len(own) for own in members]), taxonomy.keys[together], np.ones(len(together)))
    (words, of_words), (concepts, of_concepts) = _shares(label_words(occupations, taxonomy)), _shares(occupations)
    centres = unit(np.array([taxonomy.vectors[own].mean(axis=0) for own in members])).T
    blocks = (of_words, of_words, of_concepts, centres, centres)
    weights = np.vstack([scale * block for scale, block in zip(worth, blocks, strict=True)])
    return LinearClassifier.of(
        "isco",
        [f"{code} {taxonomy.labels[number]}" for code, number in groups],
        (words, words, concepts),
        weights=weights,
        bias=np.zeros(len(groups)),
        mean=np.zeros(len(weights)),
    )


def _shares(by_group: Bag) -> tuple[Vocabulary, np.ndarray]:
    """Key by group, the share of the key's uses. A key that many groups use tells little."""
    keys, slots = np.unique(by_group.keys, return_inverse=True)
    uses = np.zeros((len(keys), len(by_group.starts) - 1))
    uses[slots, by_group.owners] = by_group.values
    shares = uses / uses.sum(axis=1, keepdims=True)
    return Vocabulary(keys, shares.max(axis=1)), shares
