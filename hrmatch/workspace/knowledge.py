"""The verbs of the knowledge base: kb_add, kb_show, kb_search, kb_path and link."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from hrmatch.errors import InputError, NotFoundError
from hrmatch.profiles import FACETS, Facet
from hrmatch.taxonomy.paths import reach
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.taxonomy.translations import language_code
from hrmatch.workspace.results import ConceptPath, KnowledgeBase, Linked, Ranked
from hrmatch.workspace.session import CostsName, Session, StrPath, facet_of, require_positive, several

_WELL_LABELLED = 1000  # more concepts than the core translates


class Knowledge(Session):
    def kb_add(self, *sources: StrPath) -> KnowledgeBase:
        """Add taxonomies ("esco", archives, folders, SKOS, OWL, O*NET, vocabulary tables) and re-link the records.

        "esco:de" downloads ESCO's German labels, and so does "esco" in a workspace opened in German.
        """
        from hrmatch.workspace.generations import sources_of, up_to_date

        code = language_code(self.store.language or "en")
        also = [f"esco:{code}"] if code != "en" and "esco" in (str(source).lower() for source in sources) else []
        read = sources_of([*sources, *also])
        with self.store.writing() as writer:
            before = (
                {source.name: source for source in self.store.snapshot().taxonomy.sources} if writer.current else {}
            )
            up_to_date(self, writer, read)
        replaced = [f"{new.name} replaces the source of that name." for new in read if before.get(new.name, new) != new]
        found = self.kb_show()
        return msgspec.structs.replace(found, warnings=(*replaced, *found.warnings))

    def _knowledge(self, optional: bool = False) -> tuple[Taxonomy, str, str]:
        """The taxonomy, the encoder's name and its fingerprint. Without a workspace, those that it would start with."""
        try:
            with self.store.reading() as snapshot:
                return snapshot.taxonomy, snapshot.generation.encoder, snapshot.generation.fingerprint
        except NotFoundError:
            if self.is_named and not optional:
                raise
        from hrmatch.workspace.matching import temporary_knowledge

        taxonomy, *encoding = temporary_knowledge((), self.encoder, self.progress)
        return taxonomy.in_language(self.store.language), *encoding  # type: ignore[return-value]

    def kb_show(self) -> KnowledgeBase:
        taxonomy, encoder, _ = self._knowledge()
        summary, code = taxonomy.summary, language_code(self.store.language or "en")
        count = len(taxonomy) if code == "en" else summary.translated.get(code, 0)
        few = f"{count} concepts have a label in {code!r}; others show in English. Run `hrmatch kb add esco:{code}`."
        return KnowledgeBase(
            taxonomy.version,
            encoder,
            dict(zip(FACETS, np.bincount(taxonomy.arrays["facets"]).tolist(), strict=True)),
            {source.name: source.concepts for source in summary.sources},
            tuple(source.notice for source in summary.sources if source.notice),
            (*summary.warnings, *([few] if count < _WELL_LABELLED else [])),
        )

    def kb_search(self, text: str, *, k: int = 10, facet: Facet | None = None) -> Sequence[Ranked]:
        """The concepts with a name spelt most like `text`."""
        require_positive(k)
        taxonomy = self._knowledge()[0]
        return [_ranked(taxonomy, number, score) for number, score in taxonomy.search(text, k, facet_of(facet))]

    def kb_path(self, have: str, need: str, *, costs: CostsName = None) -> ConceptPath:
        """The shortest path from what a person has to what is needed. Beyond the radius it saves nothing."""
        taxonomy, settings = self._knowledge()[0], self.costs_of(costs).paths
        end = taxonomy.require(need)
        start = taxonomy.find(have, taxonomy.facet(end))
        start = taxonomy.require(have) if start is None else start
        near = reach(taxonomy, end, settings)
        similarity = float(near.similarities[near.concepts == start].sum())
        found = reach(taxonomy, end, msgspec.structs.replace(settings, radius=1000))
        path = found.path_from(start) if start in found.concepts else []
        length = float(found.lengths[found.concepts == start][0]) if path else None
        labels, uris = (tuple(names[number] for number in path) for names in (taxonomy.labels, taxonomy.uris))
        return ConceptPath(labels, uris, length, similarity, 1 - similarity)

    def link(self, facet: str, texts: Iterable[str], *, k: int = 10, written_in: str | None = None) -> Sequence[Linked]:
        """Rank "skills" or "occupations" for each text, with the ranker that import uses.

        Each text's language is guessed, unless `written_in` gives it.
        """
        from hrmatch.workspace.workers import Reader

        if facet not in ("skills", "occupations"):
            raise InputError(f"{facet!r} cannot be linked. Choose skills or occupations.")
        require_positive(k)
        taxonomy, encoder, fingerprint = self._knowledge()
        extractor = Reader(taxonomy.folder, encoder, fingerprint).extractor
        texts = list(several(texts))
        ranked: dict[int, list[tuple[int, float]]] = {}
        languages = _languages_of(texts, written_in, taxonomy)
        for code in sorted(set(languages)):
            rows = [row for row, own in enumerate(languages) if own == code]
            for start in range(0, len(rows), 200):
                batch = rows[start : start + 200]
                found = extractor.linker_in(code).ranked(facet, [texts[row] for row in batch], k)  # type: ignore[arg-type]
                ranked.update(zip(batch, found, strict=True))
                if self.progress:
                    self.progress("Linking", len(ranked), len(texts))
        return [Linked(text, tuple(_ranked(taxonomy, *pair) for pair in ranked[row])) for row, text in enumerate(texts)]


def _languages_of(texts: Sequence[str], stated: str | None, taxonomy: Taxonomy) -> list[str]:
    """A text that seems to be in a language for which there is neither an encoder nor labels is read as English."""
    from hrmatch.extraction.detection import language_of

    code = language_code(stated or "en")
    if code not in taxonomy.languages and code not in taxonomy.summary.translated:
        raise InputError(
            f"Text in {stated!r} cannot be linked here. Add labels in it (`hrmatch kb add esco:{code}`), "
            "or run `hrmatch encoder use multilingual`."
        )
    labelled = [own for own, count in taxonomy.summary.translated.items() if count >= _WELL_LABELLED]
    others = {*taxonomy.languages, *labelled} - {"en"}
    if stated or not others or not texts:
        return [code] * len(texts)
    from hrmatch.taxonomy.spelt_like import spelt_like

    guesses = zip(map(language_of, texts), spelt_like(texts, labelled, taxonomy), strict=True)
    return [by_words if by_words in others else by_letters for by_words, by_letters in guesses]


def _ranked(taxonomy: Taxonomy, number: int, score: float) -> Ranked:
    return Ranked(taxonomy.uris[number], taxonomy.labels[number], round(score, 4), taxonomy.facet(number))
