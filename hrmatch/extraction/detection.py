"""Which language a document is in."""

import re
import unicodedata
from collections import Counter
from functools import cache

from hrmatch.encoding.frequencies import common_words
from hrmatch.encoding.languages import ENGLISH, UNRECOGNISED, language, own_tables
from hrmatch.encoding.words import WORD, fold, normalised, stop_words

_SAMPLE = 20_000
_LONGEST_NAME = 6
_WORD_LENGTH = 4.5  # letters are counted, as some scripts have no spaces
_ADDRESS = re.compile(r"(?<!\S)\S*(?:@|://|www\.)\S*")


def language_of(text: str) -> str:
    """An ISO 639 code: English unless the text shows otherwise, and "und" for a language that has no word list."""
    first, _, rest = normalised(text[:_SAMPLE]).strip().partition("\n")
    may_be_name = rest and len(first.split()) <= _LONGEST_NAME
    written = Counter(WORD.findall(_ADDRESS.sub("", rest if may_be_name else f"{first} {rest}")))
    said: Counter[str] = Counter()
    for word, count in written.items():
        if word.isalpha() and (len(word) > 2 or not word.isupper()):  # "LA" and "DE" are states
            said[fold(word)] += count
    known = sum(count for word, count in said.items() if word in common_words() or word in stop_words(ENGLISH))
    if known >= 0.8 * said.total():
        return ENGLISH
    if script := _other_script(said, known):
        codes = [code for code, own in own_tables().items() if own.get("script") == script]
        return max(codes, key=lambda code: _evidence(said, code), default=UNRECOGNISED)
    likeliest = max(
        (code for code, own in own_tables().items() if "script" not in own), key=lambda c: _evidence(said, c)
    )
    particles = re.compile(language()["identity"]["particles"])
    evidence = _evidence(
        Counter({w: n for w, n in said.items() if len(w) > 1 and not particles.fullmatch(w)}), likeliest
    )
    if evidence >= 2 and evidence > 2 * _english(said, likeliest):
        return likeliest
    plain = [fold(word) for word in written if word.islower() and word.isalpha() and len(word) > 3]  # no names
    is_strange = len(plain) >= 15 and sum(word in common_words() for word in plain) < 0.25 * len(plain)
    return UNRECOGNISED if is_strange and _english(said, UNRECOGNISED) < 0.05 * said.total() else ENGLISH


def _other_script(said: Counter[str], english: int) -> str | None:
    """The script of most words, if that is not Latin. Products keep their Latin names in any language."""
    scripts: Counter[str] = Counter()
    for word, count in said.items():
        if word[:1] > "\u036f" and (script := unicodedata.name(word[0], "?").split()[0]) != "LATIN":
            scripts[script] += count * len(word)
    script, letters = (scripts.most_common(1) or [("", 0)])[0]
    is_main = letters / _WORD_LENGTH > max(0.7, english / 2, 6 * _english(said, UNRECOGNISED))
    return ("HIRAGANA" if scripts["HIRAGANA"] else script) if is_main else None


def _english(said: Counter[str], rival: str) -> int:
    return sum(said[word] for word in stop_words(ENGLISH) - _lists(rival)[0] if len(word) > 1)


def _evidence(said: Counter[str], code: str) -> int:
    common, signs = _lists(code)
    return sum(said[word] for word in common - stop_words(ENGLISH)) + 2 * sum(said[word] for word in signs)


@cache
def _lists(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """A language's commonest words, and the words of its CVs and adverts that English ones do not have."""
    common, signs = (frozenset(map(fold, own_tables()[code]["words"].get(n, "").split())) for n in ("stop", "signs"))
    return common, frozenset() if code == ENGLISH else signs - common_words().keys()
