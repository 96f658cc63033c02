"""Taking a person's name, contact details, sex, age and nationality out of their CV."""

import re
from collections.abc import Callable
from functools import cache

from hrmatch.encoding.languages import language, own_tables
from hrmatch.encoding.words import current_language, normalised
from hrmatch.extraction.naming import Lexicon, names_in
from hrmatch.extraction.passages import heading_kind
from hrmatch.extraction.patterns import compiled, pattern

_MOST_NAMES = 20
_MAY_BE_CONTACT = re.compile(r"[\d@/]|www\.", re.IGNORECASE)
_PART = r"[^|•;\n]"
_OPENS_PART = r"(?:^|(?<=[|•;,.]\s)|(?<=\s\s)|(?<=\t)|(?<=^[-–*]\s))"


@cache
def _labelled() -> dict[str, re.Pattern[str]]:
    """Labels count in every language at once: a form in one language is often filled in in another."""
    label, telling, name = (
        "|".join(own["identity"][key] for own in own_tables().values() if key in own.get("identity", ()))
        for key in ("label", "telling_label", "name_label")
    )
    sources = {
        "name": rf"{_OPENS_PART}(?:{name})(?:\ ?[,/]\ ?(?:{name}))?(?:\ {{0,4}}[:\t]|\ [-–]\ |\ {{2}}|$)\s{{0,6}}"
        rf"(?P<name>(?:[^|•;,:\n\t]|,\ (?=[^\W\d]+$)){{1,60}}?)"
        r"(?=\ ?(?:$|[|•;,\t]|\ \ |(?<=\w{4})\.|\ and\s|\ \w+\ ?:))",
        "fact": rf"{_OPENS_PART}(?:{label}|{telling})\.?\ {{0,4}}[:\t]{_PART}*",
        "cell": rf"^(?:{telling})\ ?:?\ *\n(?P<value>.{{1,40}})$",
    }
    return {kind: compiled(source, re.MULTILINE) for kind, source in sources.items()}


def redact(text: str, name: str, about_work: Callable[[list[str]], bool], ordinary: Callable[[str], bool]) -> str:
    """`about_work` tells a headline from a name; `ordinary` tells which of a name's words mean something else too."""
    lexicon = Lexicon(about_work, ordinary)
    text = "\n".join(filter(None, map(str.strip, normalised(text).splitlines())))
    text = _labelled()["cell"].sub(lambda cell: cell["value"] * bool(heading_kind(cell["value"], "cv_headings")), text)
    names = [normalised(name)]
    for label in (_labelled()["name"], pattern("identity", "introduction")):
        for match in [match for match in label.finditer(text) if _gives_name(match, lexicon)][:_MOST_NAMES][::-1]:
            names.append(match["name"])
            text = text[: match.start()] + text[match.end() :]
    lines = pattern("identity", "document_title").sub("", text, count=1).splitlines()
    bare = [_without_details(line, lexicon) for line in lines]
    names += names_in(lines, bare, names, lexicon)
    text = "\n".join(bare)
    for found in sorted(set(names), key=lambda found: (-len(found), found)):
        text = _without_name(text, found, ordinary)
    neutral = language(current_language())["identity"]["neutral"]
    text = re.sub(rf"(?i)\b(?:{'|'.join(neutral)})\b", lambda match: neutral.get(match[0].lower(), ""), text)
    text = pattern("identity", "personal").sub("", text)
    return "\n".join(_tidy(line) for line in text.splitlines() if any(map(str.isalnum, line)))


def _gives_name(label: re.Match[str], lexicon: Lexicon) -> bool:
    """The line below a bare "Name" may be something else: the label can be the end of a broken "Company Name"."""
    parts = label["name"].split()
    is_other = heading_kind(label["name"], "cv_headings") or (len(parts) > 1 and lexicon.about_work(parts))
    return "\n" not in label[0] or not is_other


def _without_details(line: str, lexicon: Lexicon) -> str:
    """In "34 years old, married, Polish", the word that is left is one more detail."""
    line = _labelled()["fact"].sub("", line) if ":" in line or "\t" in line else line
    line = pattern("identity", "contact").sub("", line) if _MAY_BE_CONTACT.search(line) else line
    rest, found = pattern("identity", "detail").subn("", line)
    if not found or len(line.split()) > 12:
        return rest
    parts = re.split(r"([,|•·;]|\s[-–]\s)", rest)
    return "".join(p for p in parts if not p.strip(" .").isalpha() or lexicon.about_work([p.strip(" .")]))


def _without_name(text: str, name: str, ordinary: Callable[[str], bool]) -> str:
    """Remove the whole name, and its parts where they cannot be ordinary words: Mr Baker, but not baker."""
    parts = list(filter(None, (part.strip(".,") for part in name.split()[:12])))
    ending = r"(?:['’]s)?(?!\w)"
    if len(parts) > 1:
        for order in (parts, [parts[-1], *parts[:-1]], [parts[0], parts[-1]]):
            gap = r"[\s.,]+" if order is parts else r",? "
            text = re.sub(r"(?i)(?<!\w)" + gap.join(map(re.escape, order)) + ending, "", text)
    for start in range(1, len(parts) - 1):
        text = re.sub(r"(?<!\w)" + r"\s+".join(map(re.escape, parts[start:])) + ending, "", text)
    for part in (part for part in parts if len(part) > 1 and not pattern("identity", "particles").fullmatch(part)):
        is_ordinary = ordinary(part) or part.lower() == part.upper()  # a script without capitals shows no names
        word = rf"(?<!\w)(?:{re.escape(part.title())}|{re.escape(part.upper())}|{re.escape(part)}){ending}"
        text = re.sub(word, _if_person if is_ordinary else "", text)
        if len(parts) == 1 and not ordinary(part):
            text = re.sub(rf"(?im)^{re.escape(part)}(?!\w)", "", text)
    return text


def _if_person(word: re.Match[str]) -> str:
    """Nothing, after "Mr" or as the subject of a sentence; else the word."""
    before, after = word.string[max(word.start() - 12, 0) : word.start()], word.string[word.end() : word.end() + 30]
    opens = not before or before.endswith(("\n", ". "))
    acts = word[0].endswith(("'s", "’s")) or pattern("identity", "acts").match(after)
    return "" if (opens and acts) or pattern("identity", "honorific").search(before) else word[0]


def _tidy(line: str) -> str:
    return re.sub(r"^(?:[\s,|;:]|\.(?!\w))+", "", line).rstrip(" \t|")
