"""A compiled taxonomy. Concepts are numbered by their place in `uris`."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

import msgspec
import numpy as np

from hrmatch.arrays import Arrays, find_sorted, load_arrays, ragged_take, require_arrays
from hrmatch.encoding.words import fold, normalised
from hrmatch.errors import NotFoundError
from hrmatch.profiles import FACETS, Facet
from hrmatch.taxonomy.concepts import Concept, Source, Translation
from hrmatch.taxonomy.names import NameIndex, Standing, index_names, key_of, name_words
from hrmatch.taxonomy.translations import concepts_in, language_code, sure_names

STEP = 1000  # edge lengths are integers, so a path is as long in one direction of search as in the other


class SourceNote(msgspec.Struct, frozen=True):
    name: str
    concepts: int
    notice: str


class Summary(msgspec.Struct, frozen=True):
    uris: list[str]
    labels: list[str]
    aliases: dict[str, int]
    sources: list[SourceNote]
    warnings: list[str]
    arrays: tuple[str, ...] = ()
    languages: tuple[str, ...] = ("en",)  # that the encoder understands
    translated: dict[str, int] = {}  # how many concepts have a label in each other language


class Taxonomy:
    """Opening maps the arrays; names and descriptions are decoded on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.version = folder.name
        self.arrays = require_arrays(load_arrays(folder), ["summary"])
        self.summary = msgspec.msgpack.decode(self.arrays["summary"].data, type=Summary)
        require_arrays(self.arrays, self.summary.arrays)
        self.uris = self.summary.uris
        self.language, self.labels = "en", self.summary.labels
        self.keys = self.arrays["keys"]
        self.vectors = self.arrays["vectors"]
        self.dimensions = self.vectors.shape[1]
        self.languages = frozenset(self.summary.languages)
        self.translations = cache(self._translations)
        self.concepts_in = cache(self._concepts_in)
        self.names_in = cache(self._names_in)
        self._own_names = cache(self._index_own_names)
        self.in_language = cache(self._in_language)

    def __len__(self) -> int:
        return len(self.uris)

    @cached_property
    def concepts(self) -> list[Concept]:
        return msgspec.msgpack.decode(self.arrays["concepts"].data, type=list[Concept])

    @cached_property
    def names(self) -> NameIndex:
        return msgspec.msgpack.decode(self.arrays["names"].data, type=NameIndex)

    def _translations(self, language: str) -> dict[int, Translation]:
        if language not in self.summary.translated:
            return {}
        return msgspec.msgpack.decode(self.arrays[f"translations_{language}"].data, type=dict[int, Translation])

    def _concepts_in(self, language: str) -> list[Concept]:
        return self.concepts if language == "en" else concepts_in(language, self.concepts, self.translations(language))

    def _names_in(self, language: str) -> NameIndex:
        return self.names if language == "en" else index_names(self.concepts_in(language), language)

    def _index_own_names(self, language: str) -> tuple[list[int], NameIndex]:
        """As `names_in`, but only of the concepts that the language has a name for, which is far quicker."""
        own = self.translations(language)
        numbers = sorted({*own, *np.flatnonzero(self.arrays["facets"] == FACETS.index("languages")).tolist()})
        translations = {place: own[number] for place, number in enumerate(numbers) if number in own}
        return numbers, index_names(concepts_in(language, [self.concepts[n] for n in numbers], translations), language)

    def find_in(self, language: str, name: str, facet: Facet) -> int | None:
        """The concept that has this very name in `language`, whatever its inflection."""
        numbers, index = self._own_names(language)
        found = index.get(facet, {}).get(key_of(name_words(name, language), facet, language))
        return numbers[found[0].concept] if found and found[0].standing == Standing.NAME else None

    def _in_language(self, language: str | None) -> "Taxonomy":
        """A view whose `labels` are in `language` where it has one. Nothing else differs, so no score can."""
        code = language_code(language or "en")
        if code not in self.summary.translated:
            return self
        view, own = copy.copy(self), self.translations(code)
        view.language = code
        view.labels = [own[n].label or label if n in own else label for n, label in enumerate(self.summary.labels)]
        return view

    @cached_property
    def _translated_names(self) -> dict[str, list[int]]:
        """The concepts of each name in another language; headings come last."""
        found = defaultdict(list)
        for language in self.summary.translated:
            for number, own in self.translations(language).items():
                for name in {own.label, *sure_names(own, self.facet(number))} - {""}:
                    found[_plain(name)].append(number)
        return {name: sorted(numbers, key=lambda n: self.concepts[n].group) for name, numbers in found.items()}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each URI, including those of concepts that were merged into another."""
        return self.summary.aliases | dict(zip(self.uris, range(len(self)), strict=True))

    @cached_property
    def _matches(self) -> dict[tuple[str, Facet | None], int]:
        """Exact matches by facet. An ISCED field's URI is a field of study here, and a heading of skills in ESCO."""
        return {(uri, concept.facet): number for number, concept in enumerate(self.concepts) for uri in concept.same_as}

    @cached_property
    def _sorted_keys(self) -> np.ndarray:
        return self.keys[self.arrays["key_order"]]

    @property
    def sources(self) -> list[Source]:
        """What was added to the core."""
        return msgspec.msgpack.decode(self.arrays["sources"].data, type=list[Source])

    @property
    def semantics(self) -> Arrays:
        return {n.removeprefix("semantic_"): a for n, a in self.arrays.items() if n.startswith("semantic_")}

    def facet(self, number: int) -> Facet:
        return FACETS[self.arrays["facets"][number]]

    def numbers_of_keys(self, keys: np.ndarray) -> np.ndarray:
        """The concept that each index key stands for, or -1 for an unlinked phrase."""
        places = find_sorted(self._sorted_keys, keys)
        return np.where(places >= 0, self.arrays["key_order"][places], -1)

    def subtree(self, number: int) -> np.ndarray:
        """A concept and all that lie below it, sorted."""
        found = frontier = np.array([number])
        while len(frontier):
            children = self.arrays["children"][ragged_take(self.arrays["child_starts"], frontier)[0]]
            frontier = np.setdiff1d(children, found)
            found = np.union1d(found, frontier)
        return found

    def find(self, name: str, facet: Facet | None = None) -> int | None:
        """The concept with this URI or name. English goes before other languages, and a label before other names."""
        number = self._find_english(name, facet)
        if number is None and self.summary.translated:
            return next(
                (n for n in self._translated_names.get(_plain(name), ()) if facet in (None, self.facet(n))), None
            )
        return number

    @cached_property
    def _labelled(self) -> dict[str, int | None]:
        """The concept of each English label; None where several share it."""
        found: dict[str, int | None] = {}
        for number, label in enumerate(self.summary.labels):
            found[label] = None if label in found else number
        return found

    def _find_english(self, name: str, facet: Facet | None) -> int | None:
        labels = self.summary.labels
        if name in self.numbers:
            number = self.numbers[name]
            return number if facet in (None, self.facet(number)) else self._matches.get((name, facet))
        if facet is None and (only := self._labelled.get(name)) is not None:
            return only
        words = name_words(name)
        found = [
            entry
            for own in ([facet] if facet else FACETS)
            for entry in self.names.get(own, {}).get(key_of(words, own), ())
        ]
        labelled = [entry.concept for entry in found if labels[entry.concept].casefold() == name.casefold()]
        if labelled:
            return min(labelled, key=lambda number: self.concepts[number].group)
        found.sort(key=lambda entry: entry.standing)
        undecided = len(found) > 1 and found[0].standing == found[1].standing == Standing.HINT
        return found[0].concept if found and not undecided else None

    def require(self, name: str, facet: Facet | None = None) -> int:
        number = self.find(name, facet)
        if number is None:
            close = ", ".join(repr(self.labels[near]) for near, _ in self.search(name, 3))
            advice = f"Did you mean {close}?" if close else "Look it up with `hrmatch kb search`."
            raise NotFoundError(f"The knowledge base has no concept {name!r}. {advice}")
        return number

    @cached_property
    def _searchable(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """Every name in every language: its concept, its plain form, and how far it counts."""
        named = [(n, name, name == c.label) for n, c in enumerate(self.concepts) for name in c.names]
        for n, own in (pair for language in self.summary.translated for pair in self.translations(language).items()):
            named += [(n, name, True) for name in sure_names(own, self.facet(n))]
            named += [(n, name, False) for name in own.hints]
        numbers, names, is_label = zip(*named, strict=True)
        return np.array(numbers), _searched(names), np.where(is_label, 1, 0.95)

    def search(self, text: str, k: int, facet: Facet | None = None) -> list[tuple[int, float]]:
        """The concepts with a name spelt most like `text`, each with a likeness in [0, 1]."""
        from rapidfuzz import fuzz, process

        numbers, names, worth = self._searchable
        whole, part = (
            process.cdist(_searched([text]), names, scorer=way)[0] for way in (fuzz.ratio, fuzz.token_set_ratio)
        )
        likeness = np.zeros(len(self))
        np.maximum.at(likeness, numbers, (whole + part) / 200 * worth)
        if facet:
            likeness *= self.arrays["facets"] == FACETS.index(facet)
        return [(int(n), float(likeness[n])) for n in np.argsort(-likeness, kind="stable")[:k] if likeness[n] >= 0.6]


def _searched(names: Iterable[str]) -> list[str]:
    from rapidfuzz.utils import default_process

    return [default_process(name if name.isascii() else _plain(name)) for name in names]


def _plain(name: str) -> str:
    return " ".join(map(fold, normalised(name).replace("’", "'").split()))
