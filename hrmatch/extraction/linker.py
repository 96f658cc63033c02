"""Linking passages, phrases and job titles to concepts: by name first, then by meaning."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.frequencies import rarity
from hrmatch.encoding.languages import ENGLISH
from hrmatch.encoding.space import project
from hrmatch.encoding.words import (
    WORD,
    current_language,
    fold,
    normalised,
    reading_in,
    stems,
    stop_words,
    word_keys,
    words,
)
from hrmatch.extraction.dates import without_dates
from hrmatch.extraction.headlines import SURE_TITLE, Headlines, unranked
from hrmatch.extraction.mentions import Mention, MentionFinder, tokens_of
from hrmatch.extraction.passages import is_list
from hrmatch.extraction.patterns import cue, pattern, patterns
from hrmatch.extraction.spelling import Speller, Vocabulary
from hrmatch.profiles import UNLINKED, Facet
from hrmatch.taxonomy.concepts import CORE
from hrmatch.taxonomy.names import is_filler
from hrmatch.taxonomy.semantic import SemanticRanker
from hrmatch.taxonomy.taxonomy import Taxonomy

_CANDIDATES = 4
_LIKELY = 0.4  # the least probability at which a link by meaning is kept
_LIKELY_TITLE, _POSSIBLE_TITLE = 0.3, 0.12
_NAMED = 0.35  # what finding a name adds to the chance that it is the best link
_STANDS_ALONE = {"skills": _LIKELY, "occupations": 0.6}
_OVERLAID = 0.1
_SPARE = 12
_SPECIFIC = 0.45  # the rarity below which one word alone names no skill


class Link(NamedTuple):
    """A concept, or an unlinked phrase, and where a passage says it. A link by meaning spans the passage."""

    facet: Facet
    concept: str
    label: str
    confidence: float
    start: int = 0
    end: int = 0
    named: bool = True


class Meanings(NamedTuple):
    vectors: np.ndarray  # the encoder's own
    links: list[list[Link]]


def unlinked(facet: Facet, phrase: str, start: int = 0, end: int = 0) -> Link:
    """A phrase that no concept covers. It matches another with the same stems."""
    key = "-".join(stems(phrase) or words(phrase)).replace("#", "%23") or phrase.encode().hex()
    return Link(facet, f"{UNLINKED}{facet}:{key}", phrase, 1.0, start, end)


class Linker:
    """For text in one language."""

    def __init__(self, taxonomy: Taxonomy, encoder: Encoder, language: str = "en") -> None:
        self.taxonomy, self.encoder, self.language = taxonomy, encoder, language
        self.finder = MentionFinder(taxonomy, language)
        self.ranker = SemanticRanker(taxonomy.semantics, encoder, taxonomy)
        self.headlines = Headlines(self)

    @cached_property
    def speller(self) -> Speller | Vocabulary:
        concepts = self.taxonomy.concepts_in(self.language)
        known = {word for concept in concepts for word in WORD.findall(" ".join(concept.names).lower())}
        return Speller(known) if self.language == ENGLISH else Vocabulary(known, self.language)

    def link(self, number: int, confidence: float = 1.0, start: int = 0, end: int = 0, named: bool = True) -> Link:
        taxonomy = self.taxonomy
        return Link(
            taxonomy.facet(number),
            taxonomy.uris[number],
            taxonomy.labels[number],
            confidence,
            start,
            end,
            named,
        )

    def _of(self, mentions: Sequence[Mention]) -> list[Link]:
        return [self.link(m.concept, m.confidence, m.start, m.end) for m in mentions]

    def named_in(self, text: str, heading: str = "") -> list[Link]:
        """The skills, job titles, languages and licences that a passage names."""
        tokens = tokens_of(text)
        listed = heading == "skills" or bool(pattern("layout", "list_lead").match(text))
        licences = [m for m in self.finder.licences_in(tokens) if _licence_is_meant(text, m, heading)]
        titles = self.finder.names_in(tokens, "occupations")
        skills = self.finder.skills_in(text, tokens, [*licences, *titles], listed)
        languages: list[Mention] = []
        for mention in reversed(self.finder.names_in(tokens, "languages")):
            in_row = self.language != ENGLISH and languages and not text[mention.end : languages[0].start].strip()
            if (in_row or _language_is_meant(text, mention, heading)) and self.taxonomy.concepts[mention.concept].core:
                languages.insert(0, mention)
        skills = [m for m in skills if not any(o.start <= m.start and m.end <= o.end for o in languages)]
        skills = [m for m in skills if self.language == ENGLISH or not self._is_false_friend(text, m)]
        return self._of([*skills, *titles, *languages, *licences])

    def _is_false_friend(self, text: str, mention: Mention) -> bool:
        """A product whose name is a word of this language: "Informática" is computing, not Informatica."""
        said, label = text[mention.start : mention.end], self.taxonomy.concepts[mention.concept].label
        if label.islower() or fold(said) != fold(label):
            return False
        return said.lower() != label.lower() or self.finder.named(said, "education") is not None

    def fields_in(self, text: str) -> list[Link]:
        """Fields of study, but not the "Science" of a Bachelor of Science, nor a college's name."""
        bare = cue("degree_name").sub(lambda match: ",".ljust(len(match[0])), text)
        return self._of(self.finder.names_in(tokens_of(bare), "education"))

    def _candidates(
        self, facet: Facet, texts: Sequence[str], k: int, named: Sequence[Iterable[int]] = ()
    ) -> tuple[np.ndarray, list[dict[int, float]]]:
        """The texts' vectors, and for each at least k concepts with the probability that it means them.

        Beside a larger taxonomy the core only supplies what that lacks, so a concept of its own that
        is neither `named` nor likely gives way to the taxonomy's.
        """
        ranking = self.ranker.rank(facet, texts, k + _SPARE)
        overlaid, found = self._overlaid[facet], []
        for row, (numbers, scores) in enumerate(zip(ranking.concepts.tolist(), ranking.scores.tolist(), strict=True)):
            found.append(dict(zip(numbers, scores, strict=True)))
            for number in overlaid.intersection(numbers).difference(named[row] if named else ()):
                found[-1][number] *= 1 if found[-1][number] >= _STANDS_ALONE[facet] else _OVERLAID
        return ranking.vectors, found

    @cached_property
    def _overlaid(self) -> dict[Facet, set[int]]:
        """By facet, the concepts that only the core has, where ESCO or the like has many more."""
        overlaid: dict[Facet, set[int]] = {}
        for facet in ("skills", "occupations"):
            own = [(n, c) for n, c in enumerate(self.taxonomy.concepts) if c.facet == facet]
            is_outnumbered = sum(not concept.core for _, concept in own) > len(own) / 2
            overlaid[facet] = {n for n, c in own if is_outnumbered and c.core and c.uri.startswith(CORE)}
        return overlaid

    def meanings(self, texts: Sequence[str]) -> Meanings:
        """Each text's vector, and the skills that it probably means."""
        vectors, found = self._candidates("skills", [without_dates(text) for text in texts], _CANDIDATES)
        links = [
            [
                self.link(number, round(score, 2), 0, len(text), named=False)
                for number, score in _likeliest(scores, _CANDIDATES)
                if score >= _LIKELY and self._may_be_inferred(number) and not is_list(text)
            ]
            for text, scores in zip(texts, found, strict=True)
        ]
        return Meanings(vectors, links)

    def beyond(self, text: str, named: Sequence[Link], meant: Sequence[Link]) -> list[Link]:
        """The links by meaning that add to those by name: none if the names say all that the text does."""
        rest = text
        for link in named:
            rest = rest[: link.start].ljust(link.end) + rest[link.end :]
        for filler in ("padding", "knowing", "required", "preferred", "language"):
            rest = cue(filler).sub("", rest) if named else rest
        is_spent = named and not any(word.isalpha() for word in stems(rest))
        return [] if is_spent else [link for link in meant if all(link.concept != n.concept for n in named)]

    def ranked(self, facet: Facet, texts: Sequence[str], k: int) -> list[list[tuple[int, float]]]:
        """The k likeliest concepts for each text, by name and by meaning together."""
        with reading_in(self.language):
            return self._ranked(facet, [self.speller.for_document(t)(normalised(t)) for t in texts], k)

    def _ranked(self, facet: Facet, texts: Sequence[str], k: int) -> list[list[tuple[int, float]]]:
        if facet == "skills":
            said = [[link for link in self.named_in(text) if link.facet in ("skills", "languages")] for text in texts]
        else:
            said = [[link] if (link := self.named_title(unranked(t))) and link.confidence == 1 else [] for t in texts]
        named = [{self.taxonomy.numbers[link.concept]: link.confidence for link in links} for links in said]
        _, found = self._candidates(facet, texts, k, named)
        for scores, own in zip(found, named if facet == "skills" else (), strict=False):
            scores |= {number: 1 - (1 - scores.get(number, 0)) * (1 - _NAMED * sure) for number, sure in own.items()}
        return [_likeliest(scores, k) if words(text) else [] for text, scores in zip(texts, found, strict=True)]

    def _may_be_inferred(self, number: int) -> bool:
        """A product is named or it is not there: nothing "means" Java, and JavaScript is not it."""
        concept = self.taxonomy.concepts[number]
        return concept.facet == "skills" and concept.label[0].islower() and not concept.ambiguous

    def stored(self, vectors: np.ndarray) -> np.ndarray:
        return project(vectors, self.taxonomy.arrays["space"])

    def leftover(self, text: str, span: tuple[int, int], named: Sequence[Link]) -> Link | None:
        """A list member as an unlinked phrase, unless the names found in it say all that it does."""
        start, end = span
        phrase = " ".join(cue("padding").sub("", text[start:end]).split()).strip(" .-")
        phrase = " ".join(dropwhile(lambda word: is_filler(word, self.language), phrase.split()))
        inside = [link for link in named if link.start < end and start < link.end]
        said = {word for link in inside for word in words(text[link.start : link.end])}
        rest = [w for w in words(phrase) if w not in said and w not in stop_words() and not w.isdigit()]
        is_covered = inside and (self.language != ENGLISH or all(map(self.speller.knows, rest)))
        if not rest or len(phrase.split()) > 4 or len(phrase) < 3 or is_covered:
            return None
        is_fragment = any(word in stop_words() for word in (words(phrase)[0], words(phrase)[-1]))
        is_vague = len(rest) == 1 and not inside and rarity(word_keys(stems(phrase))).max(initial=0) < _SPECIFIC
        return None if is_fragment or is_vague else unlinked("skills", phrase, start, end)

    def phrases(self, leftovers: Sequence[Link]) -> list[Link]:
        """Unlinked phrases, each replaced by the skill that it means, unless it holds an unknown name."""
        labels = sorted({link.label for link in leftovers})
        plain = [own for own in labels if self.language != ENGLISH or all(map(self.speller.knows, words(own)))]
        meant = dict(zip(plain, self.meanings(plain).links, strict=True))
        return [
            meant[link.label][0]._replace(start=link.start, end=link.end) if meant.get(link.label) else link
            for link in leftovers
        ]

    def titles(self, titles: Sequence[str]) -> Meanings:
        """Each job title's vector and, if one fits, its occupation."""
        bare = [unranked(title) for title in titles]
        vectors, found = self._candidates("occupations", [title.lower() for title in bare], 1)
        return Meanings(vectors, [self._occupations(*pair) for pair in zip(bare, found, strict=True)])

    def title_chances(self, texts: Sequence[str]) -> list[float]:
        """For each text, the probability of the occupation that it most likely means."""
        return [
            max(own.values(), default=0) for own in self._candidates("occupations", [t.lower() for t in texts], 1)[1]
        ]

    def _occupations(self, title: str, scores: dict[int, float]) -> list[Link]:
        """A whole name, else a name for each side of "Cook / Driver", else a long name within it, else its meaning."""
        whole = self.named_title(title)
        if whole and whole.confidence == 1:
            return [whole]
        parts = [self.named_title(part) for part in re.split(r"\s?/\s?|\s(?:and|&)\s", title)]
        if all(part and part.confidence == 1 for part in parts):
            return list(filter(None, parts))
        number, score = next(iter(_likeliest(scores, 1)), (0, 0.0))
        if whole and (len(words(title[whole.start : whole.end])) > 1 or score < _LIKELY_TITLE):
            return [whole]
        alone = SURE_TITLE if self.language == ENGLISH else _LIKELY_TITLE  # "Officer" alone names no occupation
        enough = _POSSIBLE_TITLE if len(title.split()) > 1 else alone
        return [self.link(number, round(0.6 + 0.4 * score, 2), named=False)] if score >= enough else []

    def named_title(self, title: str) -> Link | None:
        mentions = self.finder.names_in(tokens_of(title), "occupations")
        if not mentions:
            return None
        best = max(mentions, key=lambda m: (len(title[m.start : m.end].split()), m.end))
        is_whole = not re.search(r"\w", title[: best.start] + title[best.end :])
        return self.link(best.concept, 1.0 if is_whole else 0.9, best.start, best.end)

    def implied(self, uri: str) -> list[Link]:
        """The skills that follow from a skill or an occupation, directly or not."""
        queue = [self.taxonomy.numbers[uri]] if uri in self.taxonomy.numbers else []
        for number in queue:
            further = (self.taxonomy.numbers[other] for other in self.taxonomy.concepts[number].implies)
            queue.extend(other for other in further if other not in queue)
        return [self.link(number) for number in queue[1:] if self.taxonomy.facet(number) == "skills"]


def _likeliest(scores: dict[int, float], k: int) -> list[tuple[int, float]]:
    return sorted(scores.items(), key=lambda pair: -pair[1])[:k]


def _licence_is_meant(text: str, mention: Mention, heading: str) -> bool:
    said, spelling = text[mention.start : mention.end], mention.name.spelling
    if not spelling:
        return not re.search(r"\s[a-z]{1,2}$", said) or not text[mention.end :].strip(" .")
    is_credential = heading == "licences" or bool(cue("credential").search(text))
    return said == spelling and (is_credential or (len(said) > 2 and said.isupper()))


def _language_is_meant(text: str, mention: Mention, heading: str) -> bool:
    """ "Fluent Polish" and "Polish B2" are; "polish floors" and "French cuisine" are not."""
    following = re.match(r"[\s-]*([^\W\d_]\w*)", text[mention.end :])
    word = following[1] if following else ""
    level_or_cue = (
        cue("language"),
        cue("required"),
        cue("preferred"),
        *patterns("levels", "languages").values(),
    )
    if heading == "languages":
        return True
    rest = text[mention.end :].lstrip(" -")
    is_sign = any(sign.fullmatch(word) or (" " in (sign.match(rest) or [""])[0]) for sign in level_or_cue)
    if word and fold(word) not in stop_words() and not is_sign:
        return False
    if any(sign.search(text) for sign in level_or_cue[:1] + level_or_cue[3:]):
        return text[mention.start].isupper() or not mention.name.spelling
    is_asked = any(sign.search(text) for sign in level_or_cue[1:3]) or len(text.split()) <= 3
    stands_out = text[mention.start].isupper() or (current_language() != ENGLISH and is_asked)
    return stands_out and heading not in ("education", "experience")
