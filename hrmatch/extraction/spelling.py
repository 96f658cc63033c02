"""Mending typos and OCR noise, by the nearest known word."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrmatch.encoding.frequencies import common_words
from hrmatch.encoding.words import fold, respelt, stem, stop_words, word_list

_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[|!][a-z]+)*")
_NOISY = 0.06  # the share of unknown lower-case words above which a text was probably scanned
_LOOKALIKES = (("rn", "m"), ("m", "rn"), ("cl", "d"), ("vv", "w"), ("ii", "u"), ("li", "h"))
_DIGITS = str.maketrans("01568|!", "olsbbll")


class Speller:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._shares = dict.fromkeys((word for word in vocabulary if word.isascii()), 1e-4) | common_words()
        self._stems = {stem(word) for word in self._shares}
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for word in sorted(self._shares):
            self._by_length[len(word)].append(word)
        self._nearest = lru_cache(maxsize=50_000)(self._find_nearest)

    def knows(self, word: str) -> bool:
        word = word.lower()
        return word in self._shares or stem(word) in self._stems

    def for_document(self, text: str) -> Callable[[str], str]:
        """A function that mends passages of `text`: boldly if it is noisy, else sparing short words and names."""
        plain = [word for word in _TOKEN.findall(text) if word.islower() and len(word) > 3]
        noisy = len(plain) >= 30 and sum(not self.knows(word) for word in plain) > _NOISY * len(plain)

        def mend(match: re.Match[str]) -> str:
            word = match[0]
            lower = word.lower()
            if lower in self._shares or sum(map(str.isalpha, word)) < max(2, len(word) - 3):
                return word
            if not noisy and (self.knows(lower) or len(word) < (6 if word.islower() else 8)):
                return word
            mended = self._nearest(lower, noisy) if len(word) < 30 else None
            if mended is None or (len(word) < 5 and word.isupper()):
                return word
            return mended.upper() if word.isupper() else mended.capitalize() if word[0].isupper() else mended

        return lambda passage: _TOKEN.sub(mend, passage)

    def _find_nearest(self, word: str, noisy: bool) -> str | None:
        if noisy:
            guesses = [word.translate(_DIGITS), *(word.replace(seen, meant) for seen, meant in _LOOKALIKES)]
            if known := [guess for guess in guesses if guess in self._shares]:
                return max(known, key=self._shares.__getitem__)
            word = guesses[0]
        edits = 2 if noisy and len(word) >= 7 else 1
        near = [
            (distance, noisy and length != len(word), -self._shares[other], other)
            for length in range(len(word) - edits, len(word) + edits + 1)
            for other, distance, _ in process.extract(
                word, self._by_length.get(length, ()), scorer=OSA.distance, score_cutoff=edits, limit=None
            )
            if noisy or other[0] == word[0]
        ]
        return min(near)[-1] if near else None


class Vocabulary:
    """The words of a language for which there are no frequencies, and so no mending."""

    def __init__(self, vocabulary: Iterable[str], language: str) -> None:
        self._language = language
        listed = stop_words(language) | word_list("signs", language)
        self._words = {respelt(word, language) for word in (*map(fold, vocabulary), *listed)}

    def knows(self, word: str) -> bool:
        return respelt(fold(word), self._language) in self._words

    def for_document(self, text: str) -> Callable[[str], str]:
        return str
