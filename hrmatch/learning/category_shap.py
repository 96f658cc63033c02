"""The SHAP values (Lundberg and Lee 2017) of the words behind a predicted category."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from hrmatch.encoding.words import WORD, stems, word_key
from hrmatch.learning.category_results import Reasons, WordValue
from hrmatch.profiles import Profile
from hrmatch.scoring.categories import LinearClassifier
from hrmatch.scoring.features import as_person, features_of
from hrmatch.scoring.pool import pack
from hrmatch.taxonomy.taxonomy import Taxonomy

_EXACT_WORDS = 9
_ORDERS = 3


def _linear_values(model: LinearClassifier, profile: Profile, category: int, taxonomy: Taxonomy) -> np.ndarray:
    """Two rows: each feature's weight × (value − mean), which is exact for a linear model, and its value."""
    pool = pack([as_person(profile)], taxonomy.dimensions)
    values = features_of(pool, pool.rows, taxonomy).matrix(model.vocabularies).toarray()[0]
    return np.vstack([model.weights[:, category] * (values - model.mean), values])


def linear_reasons(
    model: LinearClassifier, profile: Profile, text: str, category: int, taxonomy: Taxonomy, count: int
) -> Reasons:
    """A word's value is the sum of its values in the text and in job titles. `text` only supplies spellings."""
    found = _linear_values(model, profile, category, taxonomy)
    ends = np.cumsum([*(len(own.keys) for own in model.vocabularies), taxonomy.dimensions])
    *bags, of_text, of_roles = np.split(found, ends, axis=1)
    spellings = _spellings(profile, text, taxonomy)
    by_word: dict[str, float] = defaultdict(float)
    for (values, held), vocabulary in zip(bags[:2], model.vocabularies, strict=False):
        for key, value in zip(vocabulary.keys[held > 0].tolist(), values[held > 0].tolist(), strict=True):
            by_word[spellings.get(key, "")] += value
    rest = {
        "other words": by_word.pop("", 0.0),
        "words that it lacks": sum(values[held == 0].sum() for values, held in bags[:2]),
        "linked occupations": bags[2][0].sum(),
        "meaning of the text": of_text[0].sum(),
        "meaning of the job titles": of_roles[0].sum(),
    }
    return reasons_of(float(model.mean @ model.weights[:, category] + model.bias[category]), by_word, rest, count)


def _spellings(profile: Profile, text: str, taxonomy: Taxonomy) -> dict[int, str]:
    """By key, the first word that has it."""
    linked = (taxonomy.numbers.get(item.concept) for item in as_person(profile).items)
    labels = [taxonomy.concepts[number].label for number in linked if number is not None]
    said = WORD.findall(" ".join([profile.title, *(chunk.text for chunk in profile.chunks), text, *labels]).lower())
    return {word_key(stem): word for word in reversed(dict.fromkeys(said)) for stem in stems(word, profile.language)}


def reasons_of(base: float, by_word: Mapping[str, float], rest: Mapping[str, float], count: int) -> Reasons:
    """The `count` weightiest words by name, and the others together."""
    ranked = sorted(by_word.items(), key=lambda entry: (-abs(entry[1]), entry[0]))
    others = {**rest, "other words": rest.get("other words", 0) + sum(value for _, value in ranked[count:])}
    return Reasons(
        base,
        float(base + sum(by_word.values()) + sum(rest.values())),
        tuple(WordValue(word, float(value)) for word, value in ranked[:count] if value),
        {name: float(value) for name, value in others.items() if value},
    )


def shapley_values(worth: Callable[[np.ndarray], np.ndarray], players: int) -> np.ndarray:
    """`worth` values coalitions, given as rows of flags. The values always sum to that of all, less that of none.

    They are exact for a few players, and else estimated from seeded orders, each walked both ways.
    """
    if players <= _EXACT_WORDS:
        numbers = np.arange(1 << players)
        coalitions = (numbers[:, None] >> np.arange(players) & 1).astype(bool)
        worths, sizes = worth(coalitions), coalitions.sum(axis=1)
        shares = np.array([*(1 / (players * math.comb(players - 1, size)) for size in range(players)), 0])[sizes]
        return np.array([shares @ (worths[numbers | 1 << player] - worths) for player in range(players)])
    orders = [np.random.default_rng(seed).permutation(players) for seed in range(_ORDERS)]
    turns = [*orders, *(players - 1 - order for order in orders)]
    return np.mean([np.diff(worth(turn < np.arange(players + 1)[:, None]))[turn] for turn in turns], axis=0)
