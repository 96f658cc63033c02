"""Keyword and embedding search on the records' own texts. Term statistics come from all the CVs."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import bm25s
import numpy as np
from joblib import cpu_count
from sklearn.feature_extraction.text import TfidfVectorizer

from hrmatch.encoding.encoder import OnnxEncoder
from hrmatch.encoding.vectors import unit
from hrmatch.encoding.words import stems

# A query's text to a score for every CV.
Search = Callable[[str], np.ndarray]

_WINDOW = 128  # words; the encoder reads 256 tokens


def tfidf(texts: Iterable[str]) -> Search:
    """Cosine of stemmed words, with logarithmic term frequency."""
    vectorizer = TfidfVectorizer(analyzer=_terms, sublinear_tf=True)
    documents = vectorizer.fit_transform(texts)
    return lambda query: documents @ vectorizer.transform([query]).toarray()[0]


def bm25(texts: Iterable[str]) -> Search:
    """Lucene's BM25 on stemmed words, with k1 = 1.5 and b = 0.75."""
    index = bm25s.BM25(k1=1.5, b=0.75, method="lucene")
    index.index([_terms(text) for text in texts], show_progress=False)
    return lambda query: index.get_scores(_terms(query))


def _terms(text: str) -> list[str]:
    """A text without words has a blank term, since neither library takes an empty list."""
    return stems(text) or [" "]


def embedding(
    texts: Sequence[str], encoder: OnnxEncoder, pooling: str, on_progress: Callable[[int, int], None]
) -> Search:
    """Cosine of one vector a document. Empty texts are not encoded."""
    documents = np.zeros((len(texts), encoder.dimensions), np.float32)
    wanted = [place for place, text in enumerate(texts) if text]
    with ThreadPoolExecutor(cpu_count()) as threads:
        vectors = threads.map(lambda place: document_vector(texts[place], encoder, pooling), wanted)
        for done, (place, vector) in enumerate(zip(wanted, vectors, strict=True), 1):
            documents[place] = vector
            on_progress(done, len(wanted))
    return lambda query: np.einsum("ij,j->i", documents, document_vector(query, encoder, pooling))


def document_vector(text: str, encoder: OnnxEncoder, pooling: str) -> np.ndarray:
    """The mean of all windows' mean or CLS vectors, weighted by length, so that no text is cut short."""
    words = text.split()
    total = np.zeros(encoder.dimensions, np.float32)
    for window in (words[start : start + _WINDOW] for start in range(0, len(words), _WINDOW)):
        tokens = encoder.token_vectors(" ".join(window))
        total += len(window) * unit(tokens[0] if pooling == "cls" else tokens.mean(axis=0))
    return unit(total)
