"""Job categories: a document's confidence in each, and the linear model that gives them."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hrmatch.arrays import Arrays
from hrmatch.encoding.words import fold
from hrmatch.profiles import Profile
from hrmatch.scoring.features import BAGS, Features, Vocabulary, as_person, features_of
from hrmatch.scoring.pool import Pool, pack_with_profiles
from hrmatch.taxonomy.taxonomy import Taxonomy

_DIGITS = 6  # confidences are rounded, so that they do not depend on how exp() is vectorised
_BATCH = 2048


def category_key(name: str) -> str:
    """Equal for two spellings that differ in case, accents or spaces."""
    return " ".join(fold(name).split())


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


class Classifier(ABC):
    """Equal versions give equal confidences, which depend on one profile alone."""

    kind: str
    names: tuple[str, ...]
    version: str
    arrays: Arrays
    reads_text = False  # rather than a pool's arrays

    @abstractmethod
    def logits(self, pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        """Row by category, on the calibrated scale."""

    def confidences(self, pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        """Row by category. A pool remembers them, since every job asks about the same people."""
        known, found = pool.remember(
            ("categories", self.version), lambda: (np.zeros(len(pool), bool), np.zeros((len(pool), len(self.names))))
        )
        new = rows[~known[rows]]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            found[batch] = np.round(softmax(self.logits(pool, batch, taxonomy)), _DIGITS)
            known[batch] = True
        return found[rows]

    def confidences_of(self, profiles: Sequence[Profile], taxonomy: Taxonomy) -> np.ndarray:
        """For CVs or offers."""
        pool = pack_with_profiles(list(map(as_person, profiles)), taxonomy.dimensions)
        return self.confidences(pool, pool.rows, taxonomy)

    def stated(self, job: Profile) -> int | None:
        """The category that an offer names, if it is one that this model has learned."""
        keys = [] if self.kind == "isco" else list(map(category_key, self.names))
        return keys.index(category_key(job.category)) if category_key(job.category) in keys else None

    def category_of(self, job: Profile, taxonomy: Taxonomy) -> int:
        stated = self.stated(job)
        return int(self.confidences_of([job], taxonomy)[0].argmax()) if stated is None else stated


class LinearClassifier(Classifier):
    """logits = features @ weights + bias. `mean` is the features' mean, against which SHAP values are taken."""

    def __init__(self, kind: str, names: Sequence[str], arrays: Arrays) -> None:
        self.kind, self.names, self.arrays = kind, tuple(names), arrays
        self.vocabularies = [Vocabulary(arrays[f"{bag}_keys"], arrays[f"{bag}_scales"]) for bag in BAGS]
        self.weights, self.bias, self.mean = (arrays[name].astype(float) for name in ("weights", "bias", "mean"))

    @classmethod
    def of(
        cls, kind: str, names: Sequence[str], vocabularies: Sequence[Vocabulary], **figures: np.ndarray
    ) -> "LinearClassifier":
        arrays = {name: np.ascontiguousarray(values, np.float32) for name, values in figures.items()}
        for bag, own in zip(BAGS, vocabularies, strict=True):
            arrays |= {f"{bag}_keys": own.keys, f"{bag}_scales": own.scales}
        return cls(kind, names, arrays)

    @cached_property
    def version(self) -> str:  # type: ignore[override]
        content = hashlib.sha256()
        for name in sorted(self.arrays):
            content.update(self.arrays[name].tobytes())
        if self.kind != "isco":  # whose names are in the user's language
            content.update("\n".join(self.names).encode())
        return content.hexdigest()[:12]

    def logits(self, pool: Pool, rows: np.ndarray, taxonomy: Taxonomy) -> np.ndarray:
        return self.logits_of(features_of(pool, rows, taxonomy))

    def logits_of(self, features: Features) -> np.ndarray:
        return features.matrix(self.vocabularies) @ self.weights + self.bias
