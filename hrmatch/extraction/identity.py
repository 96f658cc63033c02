"""Taking a person's name, contact details, sex, age and nationality out of their CV."""

import re
from collections.abc import Callable

from hrmatch.encoding.words import language
from hrmatch.extraction.passages import heading_kind
from hrmatch.extraction.patterns import pattern

_HEADER_LINES = 4
_NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*\.?")


def redact(text: str, name: str, about_work: Callable[[list[str]], bool], ordinary: Callable[[str], bool]) -> str:
    """`about_work` tells a headline from a name; `ordinary` tells which of a name's words mean something else too."""
    names = [name, *(match["name"] for match in pattern("identity", "name_label").finditer(text))]
    for kind in ("name_label", "contact", "detail"):
        text = pattern("identity", kind).sub("", text)
    lines = [line for line in pattern("identity", "document_title").sub("", text, count=1).splitlines() if line.strip()]
    for number, line in enumerate(lines[:_HEADER_LINES]):
        if heading_kind(line, "cv_headings"):
            break
        lead = pattern("identity", "header_break").split(pattern("identity", "personal").sub("", line).strip(" ."))[0]
        words = lead.split()
        doubtful = number == 0 and len(words) > 1 and not any(names) and all(word[0].isupper() for word in words)
        if _could_be_name(words) and not about_work(words) and (doubtful or not all(map(ordinary, words))):
            names.append(lead)
            break
    text = "\n".join(lines)
    for found in filter(None, map(str.strip, names)):
        text = _without_name(text, found, ordinary)
    neutral = language()["identity"]["neutral"]
    text = re.sub(rf"(?i)\b(?:{'|'.join(neutral)})\b", lambda match: neutral.get(match[0].lower(), ""), text)
    text = pattern("identity", "personal").sub("", text)
    return "\n".join(_tidy(line) for line in text.splitlines() if any(map(str.isalnum, line)))


def _could_be_name(words: list[str]) -> bool:
    proper = [word for word in words if not pattern("identity", "particles").fullmatch(word)]
    one_case = len({word[0].islower() for word in proper}) == 1
    return 0 < len(proper) <= 4 and one_case and all(_NAME_WORD.fullmatch(word) for word in words)


def _without_name(text: str, name: str, ordinary: Callable[[str], bool]) -> str:
    """Remove the whole name, and its parts where they cannot be ordinary words: Mr Baker, but not baker."""
    parts = [part.strip(".,") for part in name.split()]
    text = re.sub(r"(?i)(?<!\w)" + r"[\s.,]+".join(map(re.escape, parts)) + r"(?:['’]s)?(?!\w)", "", text)
    for start in range(1, len(parts) - 1):
        text = re.sub(r"(?<!\w)" + r"\s+".join(map(re.escape, parts[start:])) + r"(?:['’]s)?(?!\w)", "", text)
    for part in (part for part in parts if len(part) > 1 and not pattern("identity", "particles").fullmatch(part)):
        word = f"(?:{re.escape(part.title())}|{re.escape(part.upper())}|{re.escape(part)})"
        alone = rf"(?<!\w){word}(?:['’]s)?(?!\w)"
        as_person = (
            rf"\b(?:Mrs?|Ms|Miss|Mx|Dr)\.?\s{alone}|(?:^|(?<=\.\s)){word}(?:['’]s\b|(?=\s(?:is|has|was|\w+ed)\b))"
        )
        text = re.sub(as_person if ordinary(part) else f"{as_person}|{alone}", "", text, flags=re.MULTILINE)
    return text


def _tidy(line: str) -> str:
    return re.sub(r"^(?:[\s,|;:]|\.(?!\w))+|[\s|]+$", "", line)
