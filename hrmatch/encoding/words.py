"""Text to words, stems and stable integer keys."""

import hashlib
import re
import threading
import tomllib
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import Stemmer

from hrmatch.resources import shipped

# "C++", "C#", ".NET" and "Security+" are single words.
WORD = re.compile(r"(?:(?<![\w.])\.(?=net\b))?[^\W_]+(?:(?<!\d)(?:\+\+?|#)(?![^\W\d]|\+))?", re.IGNORECASE)

_stemmers = threading.local()


@cache
def language() -> dict[str, Any]:
    """The word lists and patterns in `kb/language/en.toml`."""
    return tomllib.loads(shipped("kb", "language", "en.toml").read_text(encoding="utf-8"))


@cache
def stop_words() -> frozenset[str]:
    return frozenset(language()["words"]["stop"].split())


@lru_cache(maxsize=200_000)
def fold(word: str) -> str:
    """Lower case without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def american(word: str) -> str:
    for pattern, replacement in language()["words"]["spellings"]:
        word = re.sub(pattern, replacement, word)
    return word


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The Snowball stem of a folded word, the same for British and American spellings."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return _stemmers.english.stemWord(american(word))


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    stop = stop_words()
    return [stem(word) for word in words(text) if word not in stop]


def word_key(stem: str) -> int:
    return zlib.crc32(stem.encode())


def word_keys(stems: Iterable[str]) -> np.ndarray:
    """The sorted, distinct uint32 keys of `stems`, numbers left out."""
    return np.unique(np.array([word_key(s) for s in stems if not s.isdigit()], np.uint32))


@lru_cache(maxsize=200_000)
def concept_key(uri: str) -> int:
    """The 63-bit number that stands for a concept, linked or not, in an index."""
    return int.from_bytes(hashlib.blake2b(uri.encode(), digest_size=8).digest()) >> 1
