"""The patterns of the language that is being read, compiled."""

import re
import unicodedata
from functools import cache

from hrmatch.encoding.languages import language
from hrmatch.encoding.words import current_language

_FLAGS = re.IGNORECASE | re.VERBOSE
_LETTER = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|([^\W\x00-\x7f])")
_VARIANTS = {"ß": "(?:ß|ss)", "ä": "(?:ä|ae?)", "ö": "(?:ö|oe?)", "ü": "(?:ü|ue?)"}
_VARIANTS |= {letter: f"[{same}]" for same in ("اأإآ", "ةه", "يىیئ", "وؤ", "كک") for letter in same}


def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """Outside square brackets, a letter also matches as people type it: without its accent, or in another form."""
    return re.compile(_LETTER.sub(lambda match: _as_typed(match[1]) if match[1] else match[0], source), _FLAGS | flags)


def _as_typed(letter: str) -> str:
    return _VARIANTS.get(letter) or f"[{letter}{unicodedata.normalize('NFD', letter)[0]}]"


def pattern(table: str, name: str) -> re.Pattern[str]:
    return _pattern(current_language(), table, name)


def patterns(*path: str) -> dict[str, re.Pattern[str]]:
    return _patterns(current_language(), *path)


def cue(name: str) -> re.Pattern[str]:
    return _pattern(current_language(), "cues", name)


@cache
def _pattern(code: str, table: str, name: str) -> re.Pattern[str]:
    return compiled(language(code)[table][name], re.MULTILINE)


@cache
def _patterns(code: str, *path: str) -> dict[str, re.Pattern[str]]:
    table = language(code)
    for name in path:
        table = table[name]
    return {name: compiled(source) for name, source in table.items()}
