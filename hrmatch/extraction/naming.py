"""Finding whose CV it is, where no field says."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hrmatch.encoding.words import fold, words
from hrmatch.extraction.passages import heading_kind
from hrmatch.extraction.patterns import pattern

_HEADER_LINES = 4
_MOST_WORDS = 5
_MOST_CONTACTS = 8
_NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*\.?")
_JOINED_PARTICLE = re.compile(r"[a-z]{1,4}[-'’](?=\w)")
_HANDLE = re.compile(r"(?<![\w.+-])([\w.+-]{3,64})@\w|linkedin\.com/in/([\w-]{3,64})", re.IGNORECASE)


class Lexicon(NamedTuple):
    about_work: Callable[[list[str]], bool]  # tells a headline from a name
    ordinary: Callable[[str], bool]  # whether a word of a name means something else too


def names_in(lines: Sequence[str], bare: Sequence[str], is_named: bool, lexicon: Lexicon) -> list[str]:
    """The names that a CV's `lines` show. `bare` are the same lines without contact details and labelled facts."""
    leads = [_lead(line) for line in bare]
    names = list(_as_in_addresses("\n".join(lines), "\n".join(bare), lexicon))
    names += _in_header(bare, leads, is_named or bool(names), lexicon)
    if is_named or names:
        return names
    likely = (leads[number] for number in _likely_places(lines, bare, leads, lexicon) if 0 <= number < len(lines))
    return next(([lead] for lead in likely if len(lead.split()) > 1 and _is_name(lead, lexicon)), [])


def _lead(line: str) -> str:
    line = pattern("identity", "personal").sub("", line[:200]).strip(" .,|•·\t")
    return pattern("identity", "header_break").split(line)[0]


def _in_header(bare: Sequence[str], leads: Sequence[str], is_named: bool, lexicon: Lexicon) -> list[str]:
    """The first of the opening lines that is a name. It may go on in the next line, or be repeated in another script."""
    filled = [number for number, line in enumerate(bare) if words(line) and not _opens_details(line)][:_HEADER_LINES]
    for place, number in enumerate(filled):
        if heading_kind(bare[number], "cv_headings"):
            break
        lead, parts = leads[number], leads[number].split()
        doubtful = (
            place == 0 and len(parts) > 1 and not is_named and not any(part[0].islower() for part in _proper(parts))
        )
        if (
            _could_be_name(parts)
            and not lexicon.about_work(parts)
            and (doubtful or not all(map(lexicon.ordinary, parts)))
        ):
            below = leads[filled[place + 1]] if filled[place + 1 :] else ""
            goes_on = len(parts) == len(below.split()) == 1 and not lexicon.ordinary(below)
            is_repeated = (below[:1] > "\u036f") != (lead[:1] > "\u036f")
            return [lead, below] if (goes_on or is_repeated) and _is_name(below, lexicon) else [lead]
    return []


def _opens_details(line: str) -> bool:
    return bool(pattern("identity", "block").fullmatch(line.strip(" :#*")))


def _as_in_addresses(text: str, bare: str, lexicon: Lexicon) -> Iterator[str]:
    """Two words, wherever they stand, of which an e-mail or profile address is made: m.baker@ for Mason Baker."""
    handles = {"".join(filter(str.isalpha, fold(found[1] or found[2]))) for found in _HANDLE.finditer(text)}
    said = list(_NAME_WORD.finditer(bare)) if handles else []
    keys = [re.sub(r"\W", "", fold(word[0])) for word in said]
    for handle in sorted(handles)[:_MOST_CONTACTS]:
        pairs = (
            (first, last)
            for first, given in enumerate(keys)
            if given[:1] in handle
            for last in range(first + 1, min(first + 3, len(keys)))
            if _makes(handle, given, keys[last])
        )
        for first, last in pairs:
            name = bare[said[first].start() : said[last].end()].rstrip(".")
            parts = name.split()
            is_surname = pattern("identity", "surnames").fullmatch(parts[-1]) and not pattern("titles", "rank").search(
                name
            )
            if _could_be_name(parts) and not name[0].islower() and (is_surname or not lexicon.about_work(parts)):
                yield name
                break


def _makes(handle: str, first: str, last: str) -> bool:
    shortened = (first[:1] + last, last + first[:1], first + last[:1], last[:1] + first)
    return min(len(first), len(last)) > 1 and (handle in shortened or first + last in handle or last + first in handle)


def _likely_places(lines: Sequence[str], bare: Sequence[str], leads: Sequence[str], lexicon: Lexicon) -> Iterator[int]:
    """Beside the contact details, under "Personal details" or a closing, or a line of strange words above a profile."""
    contacts = [n for n, line in enumerate(lines) if line != bare[n] and re.search(r"@|\d{3}", line)]
    for number in contacts[:_MOST_CONTACTS]:
        yield from (number, number - 1, number - 2, number + 1, number - 3)
    for number, line in enumerate(bare):
        if _opens_details(line) or pattern("identity", "closing").match(line):
            yield number + 1
        elif heading_kind(line, "cv_headings") in ("summary", "experience"):
            above = (n for n in (number - 1, number - 2) if n >= 0 and leads[n] == bare[n].strip())
            has_headline = number and lexicon.about_work(leads[number - 1].split() or ["?"])
            yield from (
                n
                for n in above
                if (n == number - 1 or has_headline) and not any(map(_means_more(lexicon), leads[n].split()))
            )


def _means_more(lexicon: Lexicon) -> Callable[[str], bool]:
    names = pattern("identity", "given_names"), pattern("identity", "surnames")
    return lambda word: lexicon.ordinary(word) and not any(own.fullmatch(word) for own in names)


def _is_name(lead: str, lexicon: Lexicon) -> bool:
    parts = lead.split()
    if not _could_be_name(parts) or _proper(parts)[0][0].islower() or heading_kind(lead, "cv_headings"):
        return False
    is_employer = pattern("titles", "employer").search(lead)
    return not is_employer and not all(map(_means_more(lexicon), parts)) and not lexicon.about_work(parts)


def _proper(parts: Sequence[str]) -> list[str]:
    """The words of a name without its particles, whether they stand alone or are joined on: al-Hassan, d'Angelo."""
    words = (part for part in parts if not pattern("identity", "particles").fullmatch(part))
    return [part[joined.end() :] if (joined := _JOINED_PARTICLE.match(part)) else part for part in words]


def _could_be_name(parts: Sequence[str]) -> bool:
    proper = _proper(parts)
    one_case = len({part[0].islower() for part in proper}) == 1
    return 0 < len(proper) <= _MOST_WORDS and one_case and all(_NAME_WORD.fullmatch(part) for part in parts)
