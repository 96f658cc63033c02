"""Find an item's passage in the text that it came from, though it was unwrapped and redacted on the way."""

import re
from collections import defaultdict
from difflib import SequenceMatcher

_WORD = re.compile(r"\w[\w+#]*")
_SLACK = 12  # words of the text that may be missing from a passage
_LEAST_SHARE = 0.6
_MOST_STARTS = 50


class Passages:
    def __init__(self, text: str) -> None:
        self._text = text
        self._found = list(_WORD.finditer(text))
        self._words = [word[0].casefold() for word in self._found]
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self._words):
            self._positions[word].append(position)

    def places(self, passage: str) -> tuple[tuple[int, int], ...]:
        """The start and end of each stretch of the passage, at its first and closest occurrence.

        >>> Passages("Cook. Ran a bakery with Ada Holt in Leeds").places("Ran a bakery with in Leeds")
        ((6, 23), (33, 41))
        """
        if passage and (exact := re.search(rf"(?<!\w){re.escape(passage)}(?![\w+#])", self._text)):
            return (exact.span(),)
        words = [word.casefold() for word in _WORD.findall(passage)]
        known = [(len(self._positions[word]), at) for at, word in enumerate(words) if word in self._positions]
        if not known:
            return ()
        rarest = min(known)[1]
        starts = (max(position - rarest - _SLACK, 0) for position in self._positions[words[rarest]][:_MOST_STARTS])
        runs = max((self._runs(words, start) for start in starts), key=lambda runs: (_length(runs), -len(runs)))
        if _length(runs) < _LEAST_SHARE * len(words):
            return ()
        return tuple((self._found[first].start(), self._found[first + count - 1].end()) for first, count in runs)

    def _runs(self, words: list[str], start: int) -> list[tuple[int, int]]:
        window = self._words[start : start + len(words) + 2 * _SLACK]
        blocks = SequenceMatcher(None, window, words, autojunk=False).get_matching_blocks()
        return [(start + block.a, block.size) for block in blocks if block.size]


def _length(runs: list[tuple[int, int]]) -> int:
    return sum(count for _, count in runs)
