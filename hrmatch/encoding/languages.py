"""The word lists and patterns of each language, from `kb/language`."""

import tomllib
from functools import cache
from typing import Any

from hrmatch.resources import shipped

ENGLISH = "en"
UNRECOGNISED = "und"

Tables = dict[str, Any]


@cache
def own_tables() -> dict[str, Tables]:
    """What each language states itself, by ISO 639 code: in a file of its own, or in a few lines of `others.toml`."""
    files = sorted(shipped("kb", "language").glob("??.toml"))
    return _loaded("others") | {file.stem: _loaded(file.stem) for file in files}


@cache
def _loaded(name: str) -> Tables:
    return tomllib.loads(shipped("kb", "language", f"{name}.toml").read_text(encoding="utf-8"))


def has_patterns(code: str) -> bool:
    """Whether a language has a file of its own, with degrees, level words and cues."""
    return "levels" in own_tables().get(code, {})


def full_languages() -> list[str]:
    """Those that have a file, English first."""
    return sorted(filter(has_patterns, own_tables()), key=lambda code: code != ENGLISH)


def is_right_to_left(code: str) -> bool:
    return own_tables().get(code, {}).get("script") in ("ARABIC", "HEBREW")


@cache
def language(code: str = ENGLISH) -> Tables:
    """A language's tables laid over the English ones, since documents in every language borrow English words."""
    if code == ENGLISH:
        return _loaded(ENGLISH)
    own = own_tables().get(code, own_tables()[UNRECOGNISED])
    english = _loaded(ENGLISH)
    lists = {name: f"{own['words'].get(name, '')} {english['words'][name]}" for name in ("stop", "fillers")}
    return _joined(own, english, own.get("replaces", ())) | {
        "name": own["name"],
        "stemmer": own.get("stemmer", ""),
        "words": {"spellings": [], "credentials": "", "signs": "", "singulars": "", **own["words"], **lists},
    }


def _joined(own: Any, english: Any, replaced: list[str], path: str = "") -> Any:
    """Patterns become alternatives, and lists of patterns do so place by place."""
    if own is None or english is None or path in replaced:
        return english if own is None else own
    if isinstance(own, dict):
        names = [name for name in english | own if path or name != "words"]
        return {
            name: _joined(own.get(name), english.get(name), replaced, f"{path}.{name}".lstrip(".")) for name in names
        }
    if isinstance(own, list):
        return [_joined(*pair, replaced) for pair in zip(own, english, strict=True)]
    return f"(?:{own}|{english})"
