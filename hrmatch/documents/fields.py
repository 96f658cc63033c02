"""Recognise keys, column names and fixed words, from `kb/language/fields.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from hrmatch.resources import shipped

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TOKEN = re.compile(r"[^\W_]+|[€$£]")
_ACCENT = re.compile("[\u0300-\u036f]")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LONGEST_NAME = 100


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(shipped("kb", "language", "fields.toml").read_text(encoding="utf-8"))


def folded(name: str) -> str:
    return " ".join(name.lower().split())


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def _key(name: str) -> str:
    """A name without case, accents, punctuation or filler words."""
    words = _tokens(_CAMEL_HUMP.sub(" ", name))
    return " ".join([word for word in words if word not in _data()["filler"]] or words)


@cache
def _names(group: str) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """A group's whole names, without spaces, and its endings, each with its field."""
    whole: dict[str, str] = {}
    endings = []
    for table in _data()["groups"].get(group, [group]):
        for field, names in _data()["names"][table].items():
            for name in (field, *names):
                if name.startswith("* "):
                    endings.append((f" {_key(name)}", field))
                else:
                    whole.setdefault(_key(name).replace(" ", ""), field)
    return whole, endings


@lru_cache(maxsize=4096)
def field_match(group: str, name: str) -> tuple[str, int] | None:
    """The field that a key or column stands for, and how loosely: 0 is the field's own name."""
    if len(name) > _LONGEST_NAME:
        return None
    whole, endings = _names(group)
    for key in (_key(name), _key(_BRACKETED.sub(" ", name)), *map(_key, name.split("|"))):
        if field := whole.get(key.replace(" ", "")):
            return field, int(key != _key(field))
    key = _key(_BRACKETED.sub(" ", name))
    if field := whole.get(key.rstrip("0123456789").replace(" ", "")):
        return field, 2
    return next(((field, 2) for ending, field in endings if key.endswith(ending)), None)


def field_of(group: str, name: object) -> str | None:
    match = field_match(group, str(name))
    return match and match[0]


def fields_of(group: str) -> list[str]:
    return sorted(set(_names(group)[0].values()) - {"private", "ignored"})


@lru_cache(maxsize=4096)
def near_field(group: str, name: str) -> str | None:
    """The field of which an unknown name looks like a misspelling."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    whole = _names(group)[0]
    key = _key(name[:_LONGEST_NAME]).replace(" ", "")
    near = extractOne(key, list(whole), scorer=OSA.distance, score_cutoff=(len(key) > 2) + (len(key) > 7))
    return whole[near[0]] if near and whole[near[0]] not in ("private", "ignored") else None


def key_text(key: object) -> str:
    """JSON may hold half of a surrogate pair, which cannot be stored."""
    return str(key).encode(errors="replace").decode()


def by_field(group: str, mapping: Mapping[Any, Any]) -> Iterator[tuple[str | None, str, Any]]:
    """Each item as (field or None, key, value)."""
    return ((field_of(group, key), key_text(key), value) for key, value in mapping.items())


@cache
def _words(group: str) -> dict[str, str]:
    meanings = _data()["words"][group].items()
    return {" ".join(_tokens(word)): meaning for meaning, words in meanings for word in (meaning, *words)}


def word_meaning(group: str, text: str) -> str | None:
    """What a whole value means: "Vollzeit" is `full-time` among the `hours`."""
    return _words(group).get(" ".join(_tokens(text))) if len(text) <= _LONGEST_NAME else None


def meanings_within(group: str, text: str) -> list[str]:
    """The meanings of the words in a phrase, longest first. A single letter counts only on its own."""
    if meaning := word_meaning(group, text):
        return [meaning]
    phrase = " ".join(["", *_tokens(re.sub(r"\d", " ", text)), ""])
    found = []
    for word, meaning in sorted(_words(group).items(), key=lambda item: -len(item[0])):
        if f" {word} " in phrase and (len(word) > 1 or not word.isalnum()):
            phrase = phrase.replace(f" {word} ", " ")
            found.append(meaning)
    return list(dict.fromkeys(found))


def meanings(group: str) -> list[str]:
    return list(_data()["words"][group])
