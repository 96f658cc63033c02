"""Learning job categories: a linear SVM on words and vectors, calibrated on CVs that it has not seen."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, rel_entr
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from hrmatch.errors import InputError
from hrmatch.profiles import Profile
from hrmatch.progress import Progress
from hrmatch.scoring.categories import LinearClassifier
from hrmatch.scoring.features import DIRECTIONS, Bag, Features, Vocabulary, features_of
from hrmatch.scoring.pool import pack
from hrmatch.taxonomy.taxonomy import Taxonomy

FOLDS = 5

_SHARES = (1.0, 0.7, 0.1, 0.3, 0.2)  # of the kernel, for each of BAGS and DIRECTIONS
_PENALTY = 0.5
_PRIOR_CVS = 5  # how many CVs' worth of doubt a word's categories start with
_MANY_CVS = 100  # from so many, a word must stand in two CVs
_NAMED = 5

Folds = list[tuple[np.ndarray, np.ndarray]]


class Examples(NamedTuple):
    """CVs in id order. `truth` is each one's place in `names`."""

    profiles: Sequence[Profile]
    truth: np.ndarray
    names: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def ids(self) -> list[str]:
        return [profile.id for profile in self.profiles]

    def folds(self) -> Folds:
        """Each category is spread evenly, so every training part holds all of them."""
        count = min(FOLDS, int(np.bincount(self.truth).max()))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            return list(StratifiedKFold(count, shuffle=True, random_state=0).split(self.truth, self.truth))


class Validation(NamedTuple):
    """Some examples' logits, each from a model and a calibration that have not seen it."""

    rows: np.ndarray
    logits: np.ndarray
    folds: Folds


def examples_of(profiles: Iterable[Profile], labels: Mapping[str, str]) -> Examples:
    """Without empty CVs, second copies of a text, which would flatter the test, and categories of one CV."""
    kept: dict[object, Profile] = {}
    empty, copies = [], []
    for profile in profiles:
        if not (profile.chunks or profile.items):
            empty.append(profile.id)
        elif (
            kept.setdefault((profile.words, profile.emphasis) if profile.words else profile.id, profile) is not profile
        ):
            copies.append(profile.id)
    counts = Counter(labels[profile.id] for profile in kept.values())
    names = tuple(sorted(name for name, count in counts.items() if count > 1))
    if len(names) < 2:
        raise InputError(
            f"Training needs two categories with two distinct CVs each, and the labels give {len(names)}. "
            "Label more CVs, then run `hrmatch classify train LABELS`."
        )
    notes = [
        *listing("Left out, as nothing about work was found in them", empty),
        *listing("Left out, as copies of another CV", copies),
        *listing("Categories left out, as they have a single CV", sorted(counts.keys() - names)),
        *listing("Categories with under ten CVs, whose figures say little", [n for n in names if counts[n] < 10]),
    ]
    places = {name: place for place, name in enumerate(names)}
    chosen = [profile for profile in kept.values() if labels[profile.id] in places]
    return Examples(chosen, np.array([places[labels[profile.id]] for profile in chosen]), names, tuple(notes))


def listing(what: str, names: Sequence[str]) -> list[str]:
    """A warning about `names`, if there are any."""
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return [f"{what}: {', '.join(names[:_NAMED])}{more}."] if names else []


def train(
    examples: Examples, taxonomy: Taxonomy, progress: Progress | None = None
) -> tuple[LinearClassifier, Validation]:
    """The same examples give the same model."""
    pool = pack(examples.profiles, taxonomy.dimensions)
    features, truth, folds = features_of(pool, pool.rows, taxonomy), examples.truth, examples.folds()
    margins = np.zeros((len(truth), len(examples.names)))
    for done, (seen, unseen) in enumerate(folds, 1):
        margins[unseen] = _fit(features.take(seen), truth[seen], examples.names).logits_of(features.take(unseen))
        if progress:
            progress("Learning the categories", done, len(folds) + 1)
    model = _fit(features, truth, examples.names, sharpness(margins, truth))
    return model, Validation(pool.rows, cross_calibrated(margins, truth, folds), folds)


def _fit(features: Features, truth: np.ndarray, names: Sequence[str], sharpness: float = 1.0) -> LinearClassifier:
    """One against the rest, each category weighing the same however few its CVs."""
    vocabularies = [_vocabulary(bag, truth, len(names)) for bag in features.bags]
    matrix = features.matrix(vocabularies)
    widths = [*(len(own.keys) for own in vocabularies), *[features.directions.shape[1] // len(DIRECTIONS)] * 2]
    scales = np.repeat(np.sqrt(_SHARES), widths)
    if not len(scales):
        raise InputError("The labelled CVs have no words to learn from. Label CVs with text or with linked skills.")
    svm = fitted_svm(sparse.csr_matrix(matrix * scales), truth, _PENALTY)
    signs = np.array([-1, 1]) if len(names) == 2 else 1
    return LinearClassifier.of(
        "linear",
        names,
        vocabularies,
        weights=sharpness * signs * svm.coef_.T * scales[:, None],
        bias=sharpness * signs * svm.intercept_,
        mean=matrix.mean(axis=0),
    )


def fitted_svm(matrix: sparse.csr_matrix, truth: np.ndarray, penalty: float) -> LinearSVC:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return LinearSVC(C=penalty, class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(matrix, truth)


def _vocabulary(bag: Bag, truth: np.ndarray, categories: int) -> Vocabulary:
    """A key's scale is its rarity, times the root of how far it shifts the categories' shares (Kullback-Leibler)."""
    keys, slots = np.unique(bag.keys, return_inverse=True)
    uses = np.bincount(slots * categories + truth[bag.owners], minlength=len(keys) * categories)
    uses, shares = uses.reshape(len(keys), categories), np.bincount(truth) / len(truth)
    totals = uses.sum(axis=1)
    shift = rel_entr((uses + _PRIOR_CVS * shares) / (totals[:, None] + _PRIOR_CVS), shares).sum(axis=1)
    scales = (1 + np.log(len(truth) / totals)) * np.sqrt(shift + 0.01)
    common = totals >= (2 if len(truth) >= _MANY_CVS else 1)
    return Vocabulary(keys[common], scales[common].astype(np.float32))


def sharpness(margins: np.ndarray, truth: np.ndarray) -> float:
    """Temperature scaling (Guo et al. 2017). Platt's softened targets keep a few easy CVs from giving certainty."""
    count, categories = margins.shape
    targets = np.full(margins.shape, 1 / (count + 2) / (categories - 1))
    targets[np.arange(count), truth] = (count + 1) / (count + 2)
    found = minimize_scalar(
        lambda power: -(targets * log_softmax(np.exp(power) * margins, axis=1)).sum(), bounds=(-4, 4), method="bounded"
    )
    return round(float(np.exp(found.x)), 3)


def cross_calibrated(margins: np.ndarray, truth: np.ndarray, folds: Folds) -> np.ndarray:
    """Each fold's margins at the temperature that suits the other folds."""
    logits = np.zeros(margins.shape)
    for seen, unseen in folds:
        logits[unseen] = margins[unseen] * sharpness(margins[seen], truth[seen])
    return logits
