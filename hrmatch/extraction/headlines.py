"""Telling the words of a job title from those of a person's name."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from hrmatch.encoding.frequencies import common_words
from hrmatch.encoding.languages import ENGLISH, has_patterns
from hrmatch.encoding.words import stop_words, word_list, words
from hrmatch.extraction.dates import is_month
from hrmatch.extraction.gender import ungendered
from hrmatch.extraction.levels import find_levels, title_seniority
from hrmatch.extraction.mentions import tokens_of
from hrmatch.extraction.patterns import cue, pattern, patterns
from hrmatch.taxonomy.names import Standing

if TYPE_CHECKING:
    from hrmatch.extraction.linker import Linker

SURE_TITLE = 0.6  # the probability from which a text is taken for a job title by its meaning alone


def unranked(title: str) -> str:
    return " ".join(pattern("titles", "rank").sub("", title).split()) or title


class Headlines:
    def __init__(self, linker: "Linker") -> None:
        self._linker = linker
        self.taxonomy, self.finder, self.language = linker.taxonomy, linker.finder, linker.language

    @cached_property
    def _title_words(self) -> tuple[set[str], set[str]]:
        """The words that end the core's job titles, and those that go before them."""
        titles = [
            words(name.partition(" of ")[0])
            for concept in self.taxonomy.concepts
            if concept.facet == "occupations" and concept.core and not concept.group
            for name in (concept.label, *concept.synonyms)
        ]
        heads, others = (
            Counter(title[-1] for title in titles),
            Counter(w for title in titles for w in title[:-1]),
        )
        products = {
            c.label.lower() for c in self.taxonomy.concepts if c.core and c.facet == "skills" and not c.ambiguous
        }
        usual = {word for word in heads if heads[word] >= others[word] / 3 and word not in stop_words(ENGLISH)}
        return {word for word in usual - products if len(word) > 1 and not word.isdigit()}, set(others)

    def is_title_head(self, word: str) -> bool:
        if self.language == ENGLISH:
            return word.lower() in self._title_words[0]
        is_borrowed = len(word) > 5 and word.lower() in self._title_words[0]
        is_listed = any(pattern("titles", "head").fullmatch(part) for part in (word, word.rpartition("-")[2]))
        return is_borrowed or is_listed or self.finder.named(word, "occupations") is not None

    def is_ordinary(self, word: str) -> bool:
        """Whether a word means something other than a person."""
        if self.language == ENGLISH:
            return self._linker.speller.knows(word)
        word = ungendered(word)
        is_describing = pattern("titles", "describing").fullmatch(word) or find_levels(word, "languages")
        return bool(self._linker.speller.knows(word) or self.is_title_head(word) or is_month(word) or is_describing)

    def is_about_work(self, headline: list[str]) -> bool:
        """Whether a CV's first words are a job title or a skill ("Head Baker") and not a name ("Mason Baker")."""
        given, family = (
            [pattern("identity", own).fullmatch(w) for w in headline] for own in ("given_names", "surnames")
        )
        if len(headline) > 1 and given[0] and all(map(any, zip(given, family, strict=True))):
            return False
        text = " ".join(headline)
        if len(headline) == 1 and self.finder.named(text, "languages") is not None:  # it may be a nationality
            return False
        if self.language == ENGLISH:
            return self._is_english_headline(text)
        text = ungendered(text)
        opens_title = self.is_title_head(text.partition(" ")[0]) and not any(family[:1] + given[:1])
        is_heading = not word_list("signs", self.language).isdisjoint(words(text))
        if opens_title or is_heading or all(map(self.is_ordinary, headline)):
            return True
        return not has_patterns(self.language) and self._linker.title_chances([text])[0] >= SURE_TITLE

    def _is_english_headline(self, text: str) -> bool:
        if any(self.taxonomy.find(text, facet) is not None for facet in ("occupations", "skills", "licences")):
            return " " in text or self._linker.speller.knows(text)
        trades = [word for word in words(text) if self.is_title_head(word) or title_seniority(word) is not None]
        strange = [word for word in words(unranked(text)) if word not in trades and not self._goes_in_titles(word)]
        if len(strange) <= 1 and not all(map(pattern("identity", "surnames").fullmatch, trades)):
            return True
        if not all(map(self._linker.speller.knows, words(text))):
            return False
        if cue("language").search(text) or find_levels(text, "languages", "education"):
            return True
        has_skill = any(m.name.standing == Standing.NAME for m in self.finder.names_in(tokens_of(text), "skills"))
        return has_skill or all(map(self._goes_in_titles, words(text)[:-1]))

    def _goes_in_titles(self, word: str) -> bool:
        return (
            word in self._title_words[1]
            or (common_words().get(word, 0) > 0.03 and word not in stop_words() - {"of", "and"})
            or any(rank.search(word) for rank in (pattern("titles", "rank"), *patterns("seniority").values()))
        )
