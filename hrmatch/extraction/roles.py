"""Finding the jobs that a CV lists: a period, a title beside it, and the lines below."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from hrmatch.encoding.languages import ENGLISH, has_patterns
from hrmatch.encoding.words import WORD, fold, stems, stop_words, word_list
from hrmatch.extraction.dates import Period, find_period, without_dates
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.passages import Line
from hrmatch.extraction.patterns import pattern

WORKING = ("", "experience", "summary")
_LONGEST_HEADER = 14
_LONGEST_TITLE = 5
_SURE_TITLE = 0.6
_LIKELY_TITLE = 0.3
_PLACED_TITLE = 0.03  # enough where a title is expected, in a language that has no list of titles


class Role(NamedTuple):
    title: str
    period: Period | None
    line: int  # where it starts
    evidence: str
    header: tuple[int, ...] = ()  # lines that say nothing but title, employer and dates


def find_roles(lines: Sequence[Line], linker: Linker, today: datetime.date) -> list[Role]:
    """Dated roles, and undated ones where a short line is a job title, such as the headline."""
    roles: list[Role] = []
    for number, line in enumerate(lines):
        found = find_period(line.text, today) if line.heading != "education" else None
        if found:
            period, (start, end) = found
            own = f"{line.text[:start]} | {line.text[end:]}"
            taken = roles[-1].header if roles else ()
            beside = [n for n in (number - 1, number + 1, number - 2, number + 2) if n not in taken]
            beside = beside if len(own.split()) <= _LONGEST_HEADER or start < 3 else []
            nearby = [(n, lines[n].text) for n in beside if 0 <= n < len(lines) and _is_header(lines[n], line, today)]
            at, title = title_among([(number, own), *nearby], linker, line.heading in WORKING, placed=True) or (
                number,
                "",
            )
            if title or (line.heading in WORKING and len(own.split()) <= _LONGEST_HEADER):
                header = tuple(n for n in (at, number) if len(without_dates(lines[n].text).split()) <= _LONGEST_HEADER)
                evidence = " ".join(lines[n].text for n in sorted({at, number}))[:200]
                roles.append(Role(title, period, min(at, number), evidence, header))
    dated = {number for role in roles for number in (role.line, *role.header)}
    for number, line in enumerate(lines):
        is_headline = number < 2 and not line.heading
        if number not in dated and (is_headline or (not dated and line.heading in WORKING)):
            lead = pattern("titles", "with").split(pattern("titles", "part_break").split(line.text)[0])[0]
            _, title = title_among([(number, lead)], linker, is_headline) or (number, "")
            if title and len(lead.split()) <= len(title.split()) + 2 and not pattern("titles", "wish").search(lead):
                header = (number,) if len(line.text.split()) <= len(title.split()) + 1 else ()
                roles.append(Role(title, None, number, line.text[:200], header))
    return sorted(roles, key=lambda role: role.line)


def _is_header(line: Line, dated: Line, today: datetime.date) -> bool:
    is_short = len(line.text.split()) <= 10 and not re.search(r"[a-z]{4}\.$", line.text)
    return is_short and line.heading == dated.heading and not find_period(line.text, today)


def title_among(
    lines: Sequence[tuple[int, str]], linker: Linker, guess: bool = True, placed: bool = False
) -> tuple[int, str] | None:
    """The first of some numbered lines that holds a job title, and the title.

    Other languages' titles are listed in part or not at all, so there a `guess` is the part likeliest to mean one.
    The lines are `placed` if they stand beside a period or at the top of an advert.
    """
    for number, text in lines:
        if title := title_in(text, linker):
            return number, title
    if linker.language == ENGLISH or not guess:
        return None
    parts = [
        (number, part.strip(" .-–"))
        for number, text in lines
        for part in pattern("titles", "part_break").split(text)[:4]
        if _may_be_title(part, linker)
    ]
    least = _PLACED_TITLE if placed and not has_patterns(linker.language) else _LIKELY_TITLE
    chances = linker.title_chances([part for _, part in parts])
    return parts[chances.index(max(chances))] if max(chances, default=0) >= least else None


def title_meant_in(sentence: str, linker: Linker) -> str:
    """The few words near the start of a sentence that surely mean an occupation, in a language without patterns."""
    said = WORD.findall(sentence)[:_LONGEST_HEADER]
    ends = [place for place, word in enumerate(said) if stems(word)]
    runs = [" ".join(said[first : last + 1]) for first in ends for last in ends if 0 <= last - first < 3]
    chance, title = max(zip(linker.title_chances(runs), runs, strict=True), default=(0, ""))
    return title if chance >= _SURE_TITLE else ""


def _may_be_title(part: str, linker: Linker) -> bool:
    said = set(stems(part)) - set(stems(" ".join(word_list("signs", linker.language))))
    return 0 < len(said) <= _LONGEST_TITLE and not re.search(r"\d", part) and not _is_employer(part)


def _is_employer(part: str) -> bool:
    return bool(pattern("titles", "employer").search(part))


def title_in(text: str, linker: Linker) -> str:
    """The job title among a line's employer and place: the words around one such as "manager" or "baker"."""
    for part in pattern("titles", "part_break").split(text)[:6]:
        words = re.findall(r"[\w&+#.'’-]+|/", part)[:12]
        heads = [place for place, word in enumerate(words) if linker.headlines.is_title_head(word.strip("."))]
        if not heads:
            continue
        first, last = heads[0], heads[0]
        for head in heads:
            last = head if head - last <= 4 else last
        while first and heads[0] - first < 3 and _extends(words[first - 1], linker):
            first -= 1
        if first > 2 and len(part.split()) > 10:
            continue
        if linker.language != ENGLISH:
            if _is_employer(" ".join(words[: heads[0] + 1])) or (
                part.istitle() and _is_employer(part) and len(words) < 4
            ):
                continue
            last = _end_of_title(words, last, linker)
        elif last + 2 < len(words) and words[last + 1].lower() == "of":
            last += 2 + (
                last + 3 < len(words)
                and linker.taxonomy.find(" ".join(words[last + 2 : last + 4]), "skills") is not None
            )
        return " ".join(words[first : last + 1]).rstrip(" /&-.").lstrip(" /&-")
    return ""


def _end_of_title(words: Sequence[str], head: int, linker: Linker) -> int:
    """Other languages go on after the head ("chef de rayon", "Fachkraft für Lagerlogistik"), until a name begins."""
    last = head
    for place in range(head + 1, min(head + _LONGEST_TITLE, len(words))):
        word = words[place]
        is_name = (
            word.istitle() and not linker.headlines.is_ordinary(word) and fold(words[place - 1]) not in stop_words()
        )
        if is_name or word[0].isdigit() or _is_employer(word):
            break
        last = last if fold(word) in stop_words() else place
    return last


def _extends(word: str, linker: Linker) -> bool:
    is_known = word.isupper() or not word.isalpha() or linker.headlines.is_ordinary(word)
    return is_known and not word.isdigit() and (word.isupper() or fold(word) not in stop_words() - {"and"})
