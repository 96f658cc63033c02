"""Finding the names of concepts in a passage."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from hrmatch.encoding.words import WORD, current_language
from hrmatch.extraction.passages import elements
from hrmatch.extraction.patterns import cue
from hrmatch.profiles import Facet
from hrmatch.taxonomy.names import Name, Standing, forms, is_filler
from hrmatch.taxonomy.taxonomy import Taxonomy

_TOKEN = re.compile(rf"['’]s\b|{WORD.pattern}|[&,;:|()\t]|\.(?=\s)|\s[-–—]\s", re.IGNORECASE)
_CONFIDENCE = {Standing.NAME: 1.0, Standing.AMBIGUOUS: 1.0, Standing.INVERTED: 0.9, Standing.HINT: 0.75}


class Token(NamedTuple):
    word: str
    start: int
    end: int


class Mention(NamedTuple):
    concept: int
    facet: Facet
    start: int
    end: int
    name: Name

    @property
    def confidence(self) -> float:
        return _CONFIDENCE[self.name.standing]

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def tokens_of(text: str) -> list[Token]:
    language = current_language()
    return [
        Token("and" if match[0] == "&" else match[0], *match.span())
        for match in _TOKEN.finditer(text)
        if not is_filler(match[0], language) and match[0][0] not in "'’"
    ]


class MentionFinder:
    def __init__(self, taxonomy: Taxonomy, language: str) -> None:
        self._taxonomy, self._language = taxonomy, language
        self._joins = lru_cache(maxsize=20_000)(_is_joiner)
        self._prefixes = cache(self._find_prefixes)
        self._openings = cache(lambda facet: {key.partition(" ")[0] for key in self._keys(facet)})

    def _keys(self, facet: Facet) -> dict[str, list[Name]]:
        return self._taxonomy.names_in(self._language).get(facet, {})

    def _find_prefixes(self, facet: Facet) -> set[str]:
        keys = self._keys(facet)
        return {key[: space.end()] for key in keys for space in re.finditer(" ", key)}

    def names_in(self, tokens: Sequence[Token], facet: Facet) -> list[Mention]:
        """The longest names of one facet, from left to right, whatever their context."""
        found, place, openings = [], 0, self._openings(facet)
        while place < len(tokens):
            inner, final = forms(tokens[place].word, facet == "licences", self._language)
            if inner not in openings and final not in openings and not final.endswith("ed"):
                place += 1
                continue
            length, mention = self._longest(tokens[place : place + 9], facet)
            if mention:
                found.append(mention)
            place += length if mention and mention.name.standing <= Standing.AMBIGUOUS else 1
        inside = [m for m in found if any(o.start < m.start and m.end <= o.end for o in found)]
        return [m for m in found if m.name.standing == Standing.NAME or m not in inside]

    def named(self, text: str, facet: Facet) -> int | None:
        """The concept of which the whole text is a name."""
        tokens = tokens_of(text)
        length, mention = self._longest(tokens, facet)
        return mention.concept if mention and length == len(tokens) else None

    def _longest(self, tokens: Sequence[Token], facet: Facet) -> tuple[int, Mention | None]:
        keys, prefixes = self._keys(facet), self._prefixes(facet)
        prefix = ""
        best: tuple[int, Mention | None] = (0, None)
        for length, token in enumerate(tokens, 1):
            inner, final = forms(token.word, facet == "licences", self._language)
            names = keys.get(prefix + final) or (
                keys.get(f"{final[:-2]}ing") if length == 1 and final.endswith("ed") else None
            )
            if names and _usable(names, length):
                best = length, Mention(names[0].concept, facet, tokens[0].start, token.end, names[0])
            prefix += f"{inner} "
            if prefix not in prefixes:
                break
        return best

    def licences_in(self, tokens: Sequence[Token]) -> list[Mention]:
        """A class may stand in brackets or after a colon, and "licence B, C and D" is three licences."""
        tokens = [token for token in tokens if token.word not in ("(", ":")]
        found = self.names_in(tokens, "licences")
        for mention in list(found):
            name = [token for token in tokens if mention.start <= token.start < mention.end]
            further = (
                token
                for token in tokens
                if token.start >= mention.end and token.word != "," and not self._joins(token.word)
            )
            for code in takewhile(_is_class, further) if len(name) > 1 and _is_class(name[-1]) else ():
                length, other = self._longest([*name[:-1], code], "licences")
                found += [other._replace(start=code.start)] if other and length == len(name) else []
        return found

    def skills_in(self, text: str, tokens: Sequence[Token], others: Sequence[Mention], listed: bool) -> list[Mention]:
        """Skills, where `others` are the passage's licences and job titles, and `listed` says it is a skills list."""
        found = self.names_in(tokens, "skills")
        found += [m for m in self._coordinated(tokens) if all(m.concept != other.concept for other in found)]
        sure = [m for m in found if m.name.standing != Standing.AMBIGUOUS and not _is_word_for_acronym(text, m)]
        doubtful = [m for m in found if m.name.standing == Standing.AMBIGUOUS]
        members = [m for m in doubtful if _is_member(text, m)]
        in_company = listed or any(_is_member(text, m) for m in sure) or len(members) > 1
        for mention in doubtful:
            rival = [other for other in others if other.overlaps(mention)]
            if mention in members and in_company:
                accepted = _spelt_right(text, mention, strict=not listed) and all(
                    other.facet == "occupations" and other[2:4] == mention[2:4] and self._has_kin(mention, sure)
                    for other in rival
                )
            else:
                accepted = not rival and self._taxonomy.concepts[mention.concept].core and _stands_out(text, mention)
            if accepted:
                sure.append(mention)
        return sorted(sure, key=lambda mention: mention.start)

    def _has_kin(self, mention: Mention, others: Sequence[Mention]) -> bool:
        def ancestors(number: int) -> set[str]:
            above = self._taxonomy.concepts[number].broader
            return {*above, *(top for uri in above for top in ancestors(self._taxonomy.numbers[uri]))}

        return any(ancestors(mention.concept) & ancestors(other.concept) for other in others)

    def _coordinated(self, tokens: Sequence[Token]) -> Iterator[Mention]:
        """ "Install and repair boilers" also says "install boilers"; "accounts payable and receivable" two things."""
        for place in (place for place in range(1, len(tokens) - 1) if self._joins(tokens[place].word)):
            before = tokens[place - 1 - (tokens[place - 1].word == ",")]
            shared_tail = [before, *tokens[place + 2 : place + 6]]
            shared_head = [*tokens[max(place - 2, 0) : place - 1], *tokens[place + 1 : place + 3]]
            for variant in (shared_tail, shared_head if place > 1 else []):
                length, mention = self._longest(variant, "skills")
                if mention and length > 1 and mention.name.standing != Standing.HINT:
                    yield mention


def _is_joiner(word: str) -> bool:
    return bool(cue("conjunction").fullmatch(word) or cue("alternative").fullmatch(word))


def _is_class(token: Token) -> bool:
    return len(token.word) <= 3 and token.word.isupper()


def _usable(names: list[Name], length: int) -> bool:
    if names[0].standing == Standing.HINT:
        return length > 1 and (len(names) == 1 or names[1].standing == Standing.HEADING)
    return names[0].standing != Standing.HEADING


def _is_word_for_acronym(text: str, mention: Mention) -> bool:
    said = text[mention.start : mention.end]
    return len(said) <= 2 and said.isalpha() and said.islower()


def _is_member(text: str, mention: Mention) -> bool:
    """Whether the mention is all that one member of a list says."""
    for start, end in elements(text):
        if start <= mention.start and mention.end <= end:
            before = cue("knowing").split(text[start : mention.start])[-1].rpartition("/")[2]
            after = text[mention.end : end].partition("/")[0]
            return not re.search(r"[^\W\d]|&|(?:19|20)\d\d", cue("padding").sub("", f"{before} {after}"))
    return False


def _spelt_right(text: str, mention: Mention, strict: bool) -> bool:
    said, spelling = text[mention.start : mention.end], mention.name.spelling
    if spelling.islower() or said == spelling:
        return True
    return said.lower() == spelling.lower() and (not strict or len(said) > 3)


def _stands_out(text: str, mention: Mention) -> bool:
    """Whether, outside a list, its capitals or the words before it show that the concept is meant."""
    said, spelling = text[mention.start : mention.end], mention.name.spelling
    before, after = text[: mention.start], text[mention.end :]
    introduced = bool(cue("before_tool").search(before[-12:]))
    if spelling.islower():
        is_activity = spelling.endswith("ing") and said.lower().endswith(("ing", "ed"))
        return is_activity or _is_member(text, mention)
    if said != spelling or re.match(r"\s(?:[A-Z][a-z]|(?:19|20)\d\d)|[&.]\w|\.\s[A-Z]", after):
        return False
    if len(said) <= 2:
        return introduced
    opens = not re.search(r"\w", before) or re.search(r"[A-Z]\w+\s$", before[1:])
    return not opens or _is_member(text, mention) or bool(re.match(r"-|\s(?:developer|expert|user)\b", after))
