"""What training and predicting categories give."""

from collections.abc import Iterator

from msgspec import Struct

from hrmatch.profiles import Kind
from hrmatch.profiles.sources import Failure


class Quality(Struct, frozen=True):
    """Precision, recall and F1 are means over the categories, so a small one counts as much as a large one."""

    accuracy: float
    precision: float
    recall: float
    macro_f1: float


class CategoryQuality(Struct, frozen=True):
    category: str
    cvs: int
    precision: float
    recall: float
    f1: float
    baseline_f1: float


class Training(Struct, frozen=True):
    """All figures are from `tested` CVs that the model had not seen. `baseline` is TF-IDF with a linear SVM.

    In `confusion`, a row is a true category and a column a predicted one, in the order of `categories`.
    """

    model: str
    version: str
    cvs: int
    tested: int
    folds: int
    quality: Quality
    baseline: Quality
    calibration_error: float
    categories: tuple[CategoryQuality, ...]
    confusion: tuple[tuple[int, ...], ...]
    baseline_confusion: tuple[tuple[int, ...], ...]
    warnings: tuple[str, ...]


class WordValue(Struct, frozen=True):
    word: str
    shap: float


class Reasons(Struct, frozen=True):
    """SHAP values of the predicted category's logit: `base`, `words` and `rest` sum to `logit`."""

    base: float
    logit: float
    words: tuple[WordValue, ...]  # the weightiest first, for or against
    rest: dict[str, float]

    @property
    def rows(self) -> list[tuple[str, float]]:
        return [*((own.word, own.shap) for own in self.words), *((f"({name})", v) for name, v in self.rest.items())]


class Prediction(Struct, frozen=True):
    id: str
    kind: Kind
    category: str
    confidence: float
    confidences: dict[str, float]  # of every category, the likeliest first
    reasons: Reasons | None = None
    stated: str | None = None  # a job's own category, which scoring uses in place of the predicted one
    warnings: tuple[str, ...] = ()


class Predictions(Struct, frozen=True):
    """`model` is "isco", "linear" or "fine-tuned"."""

    results: tuple[Prediction, ...]
    model: str
    version: str
    failed: tuple[Failure, ...] = ()
    warnings: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)
