"""Cosines with a text's phrases, pooled from the encoder's one pass over the whole text."""

import numpy as np
from numba import njit

from hrmatch.encoding.vectors import SCALE

TEXT, WORD, PHRASE, CLAUSE, PHRASE_TAKEN = range(5)

_WIDTHS = (2, 4, 8)  # of a word, a phrase and a clause, in tokens


class Spans:
    """Every run of a few tokens. `tokens` are whole numbers, so that their sums are exact."""

    def __init__(self, tokens: np.ndarray) -> None:
        self.tokens = tokens
        self._bounds, self._scales = _measure(tokens)

    def cosines(self, vectors: np.ndarray, rivals: int = 0) -> np.ndarray:
        """For each of the quantized `vectors`, a column of its cosine with the best span of each kind.

        Row `PHRASE_TAKEN` is by how much one of the first `rivals` vectors fits that phrase better.
        """
        return _best_spans(self.tokens @ vectors.astype(np.float32).T, self._bounds, self._scales, rivals)


@njit(cache=True, nogil=True)
def _running_sums(rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[row + 1, column] = sums[row, column] + rows[row, column]
    return sums


@njit(cache=True, nogil=True)
def _measure(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each span's kind, start and end, and what turns its dot product into a cosine.

    Only the whole text includes the marks with which the tokenizer opens and closes it.
    """
    first, last = (1, len(tokens) - 1) if len(tokens) > 2 else (0, len(tokens))
    spans = [(TEXT, 0, len(tokens))]
    for kind, most in enumerate(_WIDTHS):
        width = min(most, last - first)
        for start in range(first, last - width + 1):
            spans.append((WORD + kind, start, start + width))
    sums = _running_sums(tokens).astype(np.int32)
    scales = np.empty(len(spans), np.float32)
    for span, (_, start, end) in enumerate(spans):
        squares = np.int64(1)
        for column in range(tokens.shape[1]):
            difference = np.int32(sums[end, column] - sums[start, column])
            squares += difference * difference
        scales[span] = 1 / (SCALE * np.sqrt(squares))
    return np.array(spans), scales


@njit(cache=True, nogil=True)
def _best_spans(dots: np.ndarray, bounds: np.ndarray, scales: np.ndarray, rivals: int) -> np.ndarray:
    count = dots.shape[1]
    sums = _running_sums(dots)
    best = np.full((5, count), -2, np.float32)
    for span in range(len(bounds)):
        kind, scale = bounds[span, 0], scales[span]
        before, after, own = sums[bounds[span, 1]], sums[bounds[span, 2]], best[kind]
        if rivals > 0 and kind == PHRASE:
            winner = np.float32(-2)
            for column in range(min(count, rivals)):
                winner = max(winner, (after[column] - before[column]) * scale)
            for column in range(count):
                cosine = (after[column] - before[column]) * scale
                if cosine > own[column]:
                    best[PHRASE_TAKEN, column] = winner - cosine
        for column in range(count):
            own[column] = max(own[column], (after[column] - before[column]) * scale)
    return best
