"""The index from a concept's names to the concept."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from hrmatch.encoding.words import WORD, fold, normalised, respelt, stem, word_list
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import Concept

_QUALIFIER = re.compile(r"\s*\(.*?\)")


class Standing(IntEnum):
    """How surely a name denotes its concept; lower is surer."""

    NAME = 0
    AMBIGUOUS = 1  # also an ordinary word: counts only in a list or beside related concepts
    INVERTED = 2  # "managed projects" for "project management"
    HINT = 3
    HEADING = 4  # a group's title, found only when looked up whole


class Name(NamedTuple):
    concept: int
    standing: Standing
    spelling: str  # kept for an ambiguous name, whose capitals matter


NameIndex = dict[Facet, dict[str, list[Name]]]


@lru_cache(maxsize=200_000)
def is_filler(word: str, language: str = "en") -> bool:
    """Whether names skip `word`. A capital A is a category, not an article."""
    return (len(word) > 1 or not word.isupper()) and fold(word) in word_list("fillers", language)


@lru_cache(maxsize=200_000)
def forms(word: str, credential: bool = False, language: str = "en") -> tuple[str, str]:
    """A word's stem, by which it matches inside a name, and its singular, by which it ends one."""
    folded, word = fold(word), respelt(fold(word), language)
    if credential and not word_list("credentials", language).isdisjoint((folded, word)):
        return "license", "license"
    if language != "en":  # its spellings take off the plural
        return stem(folded, language), word
    return stem(word), re.sub(r"(?<=\w{3})ies$", "y", word).removesuffix("s") if _is_plural(word) else word


def _is_plural(word: str) -> bool:
    return len(word) > 3 and not word.endswith(("ss", "us", "is", "ics")) and word not in word_list("singulars", "en")


def key_of(words: Sequence[str], facet: Facet, language: str = "en") -> str:
    """Only the last word keeps its form, so "account management" is not "account manager"."""
    pairs = [forms(word, facet == "licences", language) for word in words]
    return " ".join([*(pair[0] for pair in pairs[:-1]), *(pair[1] for pair in pairs[-1:])])


def name_words(name: str, language: str = "en") -> list[str]:
    words = WORD.findall(re.sub(r"['’]s\b", "", normalised(name)).replace("&", " and "))
    is_class = language != "en" and len(words) > 1 and words[-1].isupper()  # the DE of a driving licence
    return [word for word in words if not is_filler(word, language) or (is_class and word is words[-1])] or words


def index_names(concepts: Sequence[Concept], language: str = "en") -> NameIndex:
    """Each key's concepts, the surest first; the core's come before others of the same standing."""
    index: NameIndex = defaultdict(lambda: defaultdict(list))
    for number, concept in enumerate(concepts):
        for words, standing, spelling in _names(concept, language):
            if words:
                index[concept.facet][key_of(words, concept.facet, language)].append(Name(number, standing, spelling))
    for names in (names for keys in index.values() for names in keys.values() if len(names) > 1):
        ordered = sorted(names, key=lambda name: (name.standing, not concepts[name.concept].core))
        names[:] = {name.concept: name for name in reversed(ordered)}.values()
        names.sort(key=ordered.index)
    return index


def _names(concept: Concept, language: str) -> Iterator[tuple[list[str], Standing, str]]:
    ambiguous = {name.casefold(): name for name in concept.ambiguous}
    from_esco = not concept.core and bool(concept.hints or "/esco/" in concept.uri)
    for name in (concept.label, *concept.synonyms):
        words = name_words(name, language)
        if concept.group:
            yield words, Standing.HEADING, ""
        elif name.casefold() in ambiguous:
            yield words, Standing.AMBIGUOUS, ambiguous[name.casefold()]
        elif from_esco and len(words) == 1 and concept.facet == "skills":
            yield words, Standing.AMBIGUOUS, name
        else:
            yield words, Standing.NAME, ""
            if concept.facet == "skills" and 2 <= len(words) <= 3 and words[-1].islower():
                yield [words[-1], *words[:-1]], Standing.INVERTED, ""
        if from_esco and (bare := _QUALIFIER.sub("", name)) != name:
            yield name_words(bare, language), Standing.AMBIGUOUS, bare
    for name in concept.hints:
        yield name_words(name, language), Standing.HINT, ""
