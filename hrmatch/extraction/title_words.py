"""The words of a document's job titles, which say more of its category than all the rest."""

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.words import stems, word_key
from hrmatch.profiles import Profile

_FULL = 100


def with_title_words(profile: Profile, headline: str) -> Profile:
    """A word of the headline weighs 1. In the n-th title it weighs 1/n, and in all titles together at most 1."""
    if not profile.chunks:
        return profile
    weights: dict[int, float] = {}
    for rank, title in enumerate((chunk.text for chunk in profile.chunks if chunk.section == "title"), 1):
        weights |= {key: min(weights.get(key, 0) + 1 / rank, 1) for key in _keys(title)}
    weights |= {key: weights.get(key, 0) + 1 for key in _keys(profile.title or headline)}
    keys = sorted(weights)
    return replace(
        profile,
        title_words=np.array(keys, np.uint32).tobytes(),
        title_emphasis=bytes(max(round(_FULL * weights[key]), 1) for key in keys),
    )


def _keys(text: str) -> set[int]:
    return {word_key(stem) for stem in stems(text) if not stem.isdigit()}
