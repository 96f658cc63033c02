"""Finding whose CV it is, where no field says."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hrmatch.encoding.words import fold, words
from hrmatch.extraction.passages import heading_kind
from hrmatch.extraction.patterns import pattern

_HEADER_LINES = 4
_MOST_WORDS = 5
_LONGEST_HEADING = 50
_MOST_CONTACTS = 8
_NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*\.?")
_JOINED_PARTICLE = re.compile(r"[a-z]{1,4}[-'’](?=\w)")
_HANDLE = re.compile(r"(?<![\w.+-])([\w.+-]{3,64})@\w|linkedin\.com/in/([\w-]{3,64})", re.IGNORECASE)


class Lexicon(NamedTuple):
    about_work: Callable[[list[str]], bool]  # tells a headline from a name
    ordinary: Callable[[str], bool]  # whether a word of a name means something else too


def names_in(lines: Sequence[str], bare: Sequence[str], known: Sequence[str], lexicon: Lexicon) -> list[str]:
    """The names that a CV's `lines` show besides those `known`. `bare` are the lines without details and contacts."""
    names = list(_as_in_addresses("\n".join(lines), "\n".join(bare), lexicon))
    names += _in_header(bare, {word for name in (*known, *names) for word in words(name)}, lexicon)
    if any(known) or names:
        return names
    likely = (_lead(bare[number]) for number in _likely_places(lines, bare, lexicon) if 0 <= number < len(lines))
    return next(([lead] for lead in likely if len(lead.split()) > 1 and _is_name(lead, lexicon)), [])


def _lead(line: str) -> str:
    line = pattern("identity", "personal").sub("", line[:200]).strip(" .,|•·\t")
    return pattern("identity", "header_break").split(line)[0]


def _in_header(bare: Sequence[str], known: set[str], lexicon: Lexicon) -> list[str]:
    """The first of the opening lines that is a name. It may go on in the next, or be repeated in another script."""
    filled = list(islice((line for line in bare if words(line) and not _opens_details(line)), _HEADER_LINES))
    leads = [*map(_lead, filled), ""]
    for place, line in enumerate(filled):
        if heading_kind(line, "cv_headings"):
            break
        lead, below, parts = leads[place], leads[place + 1], leads[place].split()
        if not _could_be_name(parts):
            continue
        has_capitals = len(parts) > 1 and not _proper(parts)[0][0].islower()
        is_likely = (place == 0 and has_capitals and not known) or not all(map(lexicon.ordinary, parts))
        is_likely = is_likely or (has_capitals and not any(map(_means_more(lexicon), parts)))
        if (has_capitals and known.issuperset(words(lead))) or (is_likely and not lexicon.about_work(parts)):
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


def _likely_places(lines: Sequence[str], bare: Sequence[str], lexicon: Lexicon) -> Iterator[int]:
    """Beside the contact details, under "Personal details" or a closing, or a line of strange words above a profile."""
    contacts = [n for n, line in enumerate(lines) if line != bare[n] and re.search(r"@|\d{3}", line)]
    for number in contacts[:_MOST_CONTACTS]:
        yield from (number, number - 1, number - 2, number + 1, number - 3)
    for number, line in enumerate(bare):
        if len(line) > _LONGEST_HEADING:
            continue
        if _opens_details(line) or pattern("identity", "closing").match(line):
            yield number + 1
        elif number and heading_kind(line, "cv_headings") in ("summary", "experience"):
            for above in range(number - 1, max(number - 3, -1), -1):
                parts = bare[above].split()
                if not _could_be_name(parts):
                    break
                if not any(map(_means_more(lexicon), parts)):
                    yield above
                if not lexicon.about_work(parts):  # only a headline may come between
                    break


def _means_more(lexicon: Lexicon) -> Callable[[str], bool]:
    """Whether a word is an ordinary one that is not known as a name."""
    names = pattern("identity", "given_names"), pattern("identity", "surnames")
    return lambda word: (
        any(len(part) > 2 and lexicon.ordinary(part) for part in (word, *word.split("-")))
        and not any(own.fullmatch(word) for own in names)
    )


def _is_name(lead: str, lexicon: Lexicon) -> bool:
    parts = lead.split()
    if not _could_be_name(parts) or _proper(parts)[0][0].islower() or heading_kind(lead, "cv_headings"):
        return False
    is_employer = pattern("titles", "employer").search(lead)
    ordinary = sum(map(_means_more(lexicon), _proper(parts)))
    return not is_employer and ordinary < min(len(parts), 2) and not lexicon.about_work(parts)


def _proper(parts: Sequence[str]) -> list[str]:
    """The words of a name without its particles, whether they stand alone or are joined on: al-Hassan, d'Angelo."""
    words = (part for part in parts if not pattern("identity", "particles").fullmatch(part))
    return [part[joined.end() :] if (joined := _JOINED_PARTICLE.match(part)) else part for part in words]


def _could_be_name(parts: Sequence[str]) -> bool:
    proper = _proper(parts)
    one_case = len({part[0].islower() for part in proper}) == 1
    return 0 < len(proper) <= _MOST_WORDS and one_case and all(_NAME_WORD.fullmatch(part) for part in parts)
