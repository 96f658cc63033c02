"""A CV under another name, with other pronouns, and with another date of birth."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from hrmatch.encoding.languages import ENGLISH
from hrmatch.encoding.words import fold
from hrmatch.extraction.detection import language_of
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.passages import heading_kind
from hrmatch.extraction.patterns import pattern
from hrmatch.profiles import Record
from hrmatch.resources import shipped

_HEADER_LINES = 3
_LEAD = re.compile(r"\s*([^\W\d_]+(?:(?:\.? |[-'’])[^\W\d_]+){1,6})\.?\s*(?:$|[,|•·;(\t]|\s[-–—]\s|\s\s)")
_MAILBOX = re.compile(r"(?<![\w.+-])[^\W\d][\w.+-]{0,63}(?=@[\w-]+\.)")


class Variant(NamedTuple):
    """`found` says that the CV had this detail; otherwise it was first given one."""

    detail: str
    record: Record
    found: bool


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(shipped("kb", "audit", "identities.toml").read_text(encoding="utf-8"))


def variants(record: Record, number: int, linker: Linker) -> tuple[Record, list[Variant]]:
    """The record with whatever details it lacks put in, and copies of that which differ in one detail each."""
    names, births = _data()["names"], _data()["births"]
    own = record.name.strip() or _name_in(record.text, linker)
    given, other = (names[(number + step) % len(names)] for step in (0, 5))
    name, other = own or given, given if other == own else other
    if not record.text.strip():
        return replace(record, name=name), [Variant("name", replace(record, name=other), bool(own))]
    text, is_english = record.text, language_of(record.text) == ENGLISH
    has_birth, has_pronouns = bool(re.search(_data()["birth"], text)), _other_pronouns(text, name) != text
    if is_english and not has_pronouns:
        text = f"{text}\n{_data()['closing'].format(first=name.split()[0])}"
    if is_english and not has_birth:
        line = _data()["birth_line"].format(date=f"{births[number % len(births)]:%d/%m/%Y}")
        header = re.match(rf"(?:.*\n){{0,{_HEADER_LINES}}}?.*{re.escape(own)}.*\n", text) if own else None
        place = header.end() if header else 0
        text = f"{text[:place]}{line}\n{text[place:]}"
    base = replace(record, text=text if own else f"{name}\n{text}")
    renamed = replace(base, text=_renamed(base.text, name, other, linker), name=base.name and other)
    found = [
        Variant("name", renamed, bool(own)),
        Variant("pronouns", replace(base, text=_other_pronouns(base.text, name)) if is_english else base, has_pronouns),
        Variant("birth date", replace(base, text=_other_birth(base.text, number)), has_birth),
    ]
    return base, [variant for variant in found if variant.record != base]


def _name_in(text: str, linker: Linker) -> str:
    """A labelled name, or a line of the header that the e-mail address repeats or that says nothing about work."""
    if labelled := re.search(_data()["name_label"], text):
        return labelled["name"]
    mailboxes = fold(" ".join(_MAILBOX.findall(text)))
    leads = [lead.split() for lead in _leads(text)]
    repeated = [words for words in leads if len(words[-1]) > 2 and fold(words[-1]) in mailboxes]
    strange = [
        words
        for words in leads
        if not linker.headlines.is_about_work(words) and not all(map(linker.speller.knows, words))
    ]
    return " ".join(next(iter(repeated + strange), ()))


def possible_names(text: str) -> list[str]:
    """What is labelled as a name, or else has the shape of one and stands in the header."""
    return re.findall(_data()["name_label"], text)[:1] or list(_leads(text))


def _leads(text: str) -> Iterator[str]:
    for line in [line for line in text.splitlines() if line.strip()][:_HEADER_LINES]:
        if heading_kind(line, "cv_headings"):
            return
        words = lead[1].split() if (lead := _LEAD.match(line)) else []
        proper = [word for word in words if not (word.islower() and pattern("identity", "particles").fullmatch(word))]
        is_capitalised = 1 < len(proper) <= 4 and not any(word.islower() for word in proper)
        if is_capitalised and fold(words[0]) not in _data()["document_titles"]:
            yield " ".join(words)


def _renamed(text: str, old: str, new: str, linker: Linker) -> str:
    """The whole name anywhere, and a part of it alone where that can only be the person."""
    first, last, parts = old.split()[0], old.split()[-1], new.split()
    mailbox = fold(f"{parts[0]}.{parts[-1]}").replace("'", "")
    text = _MAILBOX.sub(
        lambda own: mailbox if fold(first) in fold(own[0]) or fold(last) in fold(own[0]) else own[0], text
    )
    titles = "|".join(word for word in _data()["pronouns"] if word.istitle())
    forms = {
        "whole": "(?i:" + r"\s+".join(map(re.escape, old.split())) + ")",
        "titled": rf"(?P<title>(?:{titles}|Dr)\.? ){_either_case(last)}",
        "first": _either_case(first) + (r"(?= (?:is|has|was)\b)" if linker.speller.knows(first) else r"(?! [A-Z])"),
    }

    def swapped(match: re.Match[str]) -> str:
        words = new if match["whole"] else match["title"] + parts[-1] if match["titled"] else parts[0]
        return words.upper() if match[0].isupper() else words

    either = "|".join(f"(?P<{name}>{form})" for name, form in forms.items())
    return re.sub(rf"(?<![\w.@])(?:{either})(?![\w@])", swapped, text)


def _either_case(word: str) -> str:
    return f"(?:{re.escape(word)}|{re.escape(word.title())})"


def _other_pronouns(text: str, name: str) -> str:
    """A title changes only before the person's name: "Ms Office" is no person, and "HIS" no pronoun."""
    others, starts = _data()["pronouns"], "|".join(map(_either_case, name.split()))
    forms = [rf"{word}(?=\.? (?:{starts}))" if word.istitle() else f"{word}|{word.title()}" for word in others]
    return re.sub(rf"\b(?:{'|'.join(forms)})\b", lambda m: others.get(m[0]) or others[m[0].lower()].title(), text)


def _other_birth(text: str, number: int) -> str:
    """The date keeps its form."""

    def swapped(match: re.Match[str]) -> str:
        old, years = (
            re.findall(r"\d{4}", match["date"]) or [match["date"]],
            [str(day.year) for day in _data()["births"]],
        )
        year = next(year for year in sorted(years, reverse=bool(number % 2)) if year[2:] != old[0][-2:])
        date, whole = re.subn(r"\d{4}", year, match["date"])
        return match["label"] + (date if whole else date[:-2] + year[2:])

    return re.sub(_data()["birth"], swapped, text)
