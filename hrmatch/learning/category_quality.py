"""How good a classifier is on CVs that it has not seen, beside TF-IDF with a linear SVM."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from hrmatch.learning.categories import Examples, Folds, Validation, fitted_svm
from hrmatch.learning.category_results import CategoryQuality, Quality, Training
from hrmatch.scoring.categories import Classifier, softmax

_BINS = 10


def assess(model: Classifier, examples: Examples, validation: Validation, texts: Sequence[str]) -> Training:
    """`texts` are the examples as they were given, for the baseline."""
    truth, places = examples.truth[validation.rows], range(len(examples.names))
    ours, theirs = validation.logits.argmax(axis=1), _baseline(texts, examples.truth, validation.folds)[validation.rows]
    by_category, baseline = (
        np.array(precision_recall_fscore_support(truth, own, labels=places, average=None, zero_division=0)[:3])
        for own in (ours, theirs)
    )
    tested = np.unique(truth)
    rows = zip(
        examples.names, np.bincount(examples.truth).tolist(), *by_category.tolist(), baseline[2].tolist(), strict=True
    )
    confusion, baseline_confusion = (
        tuple(map(tuple, confusion_matrix(truth, own, labels=places).tolist())) for own in (ours, theirs)
    )
    return Training(
        model=model.kind,
        version=model.version,
        cvs=len(examples.truth),
        tested=len(truth),
        folds=len(validation.folds),
        quality=Quality(float(np.mean(ours == truth)), *by_category[:, tested].mean(axis=1).tolist()),
        baseline=Quality(float(np.mean(theirs == truth)), *baseline[:, tested].mean(axis=1).tolist()),
        calibration_error=calibration_error(softmax(validation.logits), truth),
        categories=tuple(CategoryQuality(*row) for row in rows),
        confusion=confusion,
        baseline_confusion=baseline_confusion,
        warnings=examples.warnings,
    )


def calibration_error(confidences: np.ndarray, truth: np.ndarray) -> float:
    """The mean gap between the top confidence and how often it is right, in ten bins (Naeini et al. 2015)."""
    top, right = confidences.max(axis=1), confidences.argmax(axis=1) == truth
    bins = np.minimum(top * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, top - right)).sum() / len(truth))


def _baseline(texts: Sequence[str], truth: np.ndarray, folds: Folds) -> np.ndarray:
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(texts)
    predicted = np.zeros(len(truth), int)
    for seen, unseen in folds:
        known = counts[:, np.unique(counts[seen].indices)]
        weights = TfidfTransformer(sublinear_tf=True).fit(known[seen]).transform(known)
        predicted[unseen] = fitted_svm(weights[seen], truth[seen], 1.0).predict(weights[unseen])
    return predicted
