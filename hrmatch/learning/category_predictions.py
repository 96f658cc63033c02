"""Documents' categories, with their confidences and reasons."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from hrmatch.learning.category_results import Prediction, Reasons
from hrmatch.learning.category_shap import linear_reasons
from hrmatch.profiles import Kind, Profile
from hrmatch.scoring.categories import Classifier, LinearClassifier
from hrmatch.taxonomy.taxonomy import Taxonomy

_BATCH = 200


class Subject(NamedTuple):
    kind: Kind
    profile: Profile
    text: str  # as given


def predictions(model: Classifier, subjects: Iterable[Subject], taxonomy: Taxonomy, words: int) -> Iterator[Prediction]:
    subjects = iter(subjects)
    while batch := list(islice(subjects, _BATCH)):
        confidences = model.confidences_of([subject.profile for subject in batch], taxonomy)
        for subject, own in zip(batch, confidences, strict=True):
            best, *others = (-own).argsort(kind="stable").tolist()
            stated = model.stated(subject.profile)
            yield Prediction(
                id=subject.profile.id,
                kind=subject.kind,
                category=model.names[best],
                confidence=float(own[best]),
                confidences={model.names[place]: float(own[place]) for place in (best, *others)},
                reasons=_reasons(model, subject, best, taxonomy, words) if words else None,
                stated=None if stated is None else model.names[stated],
                warnings=subject.profile.warnings,
            )


def _reasons(model: Classifier, subject: Subject, category: int, taxonomy: Taxonomy, words: int) -> Reasons:
    if isinstance(model, LinearClassifier):
        return linear_reasons(model, subject.profile, subject.text, category, taxonomy, words)
    return model.reasons(subject.profile, category, taxonomy, words)  # type: ignore[attr-defined]
