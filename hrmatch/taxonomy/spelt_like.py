"""Telling the language of a few words, such as a job title, by how the taxonomy's labels are spelt in each."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from hrmatch.taxonomy.taxonomy import Taxonomy

_LABELS = 4000
_CLEAR = 10.0  # the log odds against English from which another language is believed


def spelt_like(texts: Sequence[str], languages: Sequence[str], taxonomy: Taxonomy) -> list[str]:
    """For each text, English or one of `languages`, in which the taxonomy has labels."""
    labels = {"en": [concept.label for concept in taxonomy.concepts if concept.core]} | {
        code: [own.label for own in taxonomy.translations(code).values()] for code in languages
    }
    samples = [own[:: len(own) // _LABELS + 1] for own in labels.values()]
    letters = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3))
    counts = letters.fit_transform([label for own in samples for label in own])
    model = MultinomialNB(alpha=0.1, fit_prior=False).fit(
        counts, np.repeat(range(len(labels)), list(map(len, samples)))
    )
    odds = model.predict_joint_log_proba(letters.transform(texts))
    odds[:, 0] += _CLEAR
    return [list(labels)[place] for place in odds.argmax(axis=1)]
