"""Text to words, stems and stable integer keys, in the language that is being read."""

import hashlib
import re
import threading
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache

import numpy as np
import Stemmer

from hrmatch.encoding.languages import ENGLISH, language

# "C++", "C#", ".NET" and "Security+" are single words.
WORD = re.compile(r"(?:(?<![\w.])\.(?=net\b))?[^\W_]+(?:(?<!\d)(?:\+\+?|#)(?![^\W\d]|\+))?", re.IGNORECASE)

_stemmers = threading.local()
_reading = ContextVar("language", default=ENGLISH)

_PRESENTATION_FORMS = re.compile("[\ufb50-\ufdff\ufe70-\ufefc]+")
_SCRIPT_CHANGE = re.compile("(?<=[\u0621-\u064a])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[\u0621-\u064a])")
_UNSPOKEN = [0x0640, *range(0x064B, 0x0660), 0x0670]  # tatweel and vowel signs
_DIRECTION_MARKS = [0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SIGNS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹،؛؟٪٫٬۔", "01234567890123456789,;?%.,.") | dict.fromkeys(
    _UNSPOKEN + _DIRECTION_MARKS
)
_LETTERS = str.maketrans("ٱةىیکھ", "اهييكه", "ـ")


@contextmanager
def reading_in(code: str) -> Iterator[None]:
    """Within the block, stop words, stems and patterns are those of this language."""
    token = _reading.set(code)
    try:
        yield
    finally:
        _reading.reset(token)


def current_language() -> str:
    return _reading.get()


def stop_words(code: str = "") -> frozenset[str]:
    return word_list("stop", code or _reading.get())


@cache
def word_list(name: str, code: str) -> frozenset[str]:
    return frozenset(map(fold, language(code)["words"][name].split()))


def normalised(text: str) -> str:
    """Accents composed; Arabic in plain letters without vowel signs, with Western digits and punctuation."""
    if text.isascii():
        return text
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return _SCRIPT_CHANGE.sub(" ", unicodedata.normalize("NFC", text).translate(_SIGNS))


@lru_cache(maxsize=200_000)
def fold(word: str) -> str:
    """Lower case without accents, and one form of each Arabic letter that is written in several ways."""
    letters = (c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return "".join(letters).translate(_LETTERS)


def respelt(word: str, code: str) -> str:
    """One spelling of a folded word: American for British, Arabic without its article, German "ae" as "a"."""
    for pattern, replacement in language(code)["words"]["spellings"]:
        word = re.sub(pattern, replacement, word)
    return word


@lru_cache(maxsize=200_000)
def stem(word: str, code: str = ENGLISH) -> str:
    """The Snowball stem of a folded word, the same for each of its spellings."""
    word, algorithm = respelt(word, code), language(code)["stemmer"]
    if algorithm and not hasattr(_stemmers, algorithm):
        setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm))
    return getattr(_stemmers, algorithm).stemWord(word) if algorithm else word


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(normalised(text))]


def stems(text: str, code: str = "") -> list[str]:
    """The stems of the words that carry meaning."""
    stop, code = stop_words(code), code or _reading.get()
    return [stem(word, code) for word in words(text) if word not in stop]


def word_key(stem: str) -> int:
    return zlib.crc32(stem.encode())


def word_keys(stems: Iterable[str]) -> np.ndarray:
    """The sorted, distinct uint32 keys of `stems`, numbers left out."""
    return np.unique(np.array([word_key(s) for s in stems if not s.isdigit()], np.uint32))


@lru_cache(maxsize=200_000)
def concept_key(uri: str) -> int:
    """The 63-bit number that stands for a concept, linked or not, in an index."""
    return int.from_bytes(hashlib.blake2b(uri.encode(), digest_size=8).digest()) >> 1
