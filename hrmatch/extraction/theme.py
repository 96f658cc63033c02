"""What a job is about, and so how much each of its clauses and skills matters."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.vectors import cosines, quantize, unit
from hrmatch.encoding.words import WORD, stems
from hrmatch.extraction.linker import Link, Linker
from hrmatch.profiles import Requirement
from hrmatch.taxonomy.taxonomy import Taxonomy

_TITLE_SHARE = 0.5
_OCCUPATION_SHARE = 0.5
_CENTRAL = 0.5  # the cosine with the theme at which a clause or skill weighs 1
_LEAST, _MOST = 0.3, 1.25
_SKILL_POWER = 2.0
_REPEAT_POWER = 0.3
_UNLINKED = 0.3
_NEGLIGIBLE = 0.1
_ANY_WORD = 0.05


class Theme:
    """The direction of a job's title, its occupation and its clauses together. Without vectors, all weigh alike."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        title: np.ndarray,
        occupations: Sequence[Link],
        clauses: np.ndarray,
        certainty: np.ndarray,
    ) -> None:
        self._taxonomy = taxonomy
        concepts = taxonomy.vectors[[taxonomy.numbers[link.concept] for link in occupations]]
        body, title, concepts = (
            unit(v.sum(axis=0, dtype=float)) for v in (clauses * certainty[:, None], title, concepts)
        )
        self._direction = quantize((body + _TITLE_SHARE * title + _OCCUPATION_SHARE * concepts)[None])
        self.weights = certainty * self._centrality(clauses)

    def _centrality(self, vectors: np.ndarray) -> np.ndarray:
        if not self._taxonomy.dimensions:
            return np.ones(len(vectors))
        return np.clip(cosines(vectors, self._direction)[:, 0].astype(float) / _CENTRAL, _LEAST, _MOST)

    def keywords(self, texts: Sequence[str], linker: Linker) -> dict[str, float]:
        """How near each stem's word is to the theme. It stands in for rarity, which is known for English alone."""
        said = {stem: word.lower() for text in reversed(texts) for word in WORD.findall(text) for stem in stems(word)}
        closeness = cosines(linker.stored(linker.encoder.encode(list(said.values()))), self._direction)[:, 0]
        return dict(zip(said, np.maximum(closeness, _ANY_WORD).tolist(), strict=True))

    def weighed(self, requirements: Sequence[Requirement]) -> list[Requirement]:
        """A skill weighs more the more central it is, the surer its link and the more clauses ask for it.

        A doubtful link to something far from the theme is a misreading, and is dropped.
        """
        passages: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for need in requirements:
            passages[need.concepts].add(need.evidence)
        weighed = []
        for need in requirements:
            step = need.steps[0]
            if need.facet == "skills":
                numbers = [self._taxonomy.numbers[uri] for uri in need.concepts if uri in self._taxonomy.numbers]
                central = (
                    self._centrality(self._taxonomy.vectors[numbers]).max() ** _SKILL_POWER if numbers else _UNLINKED
                )
                repeats = min(len(passages[need.concepts]), 4) ** _REPEAT_POWER
                step = replace(step, weight=step.weight * float(central) * need.confidence * repeats)
            if step.weight >= _NEGLIGIBLE or need.confidence >= 0.9:
                weighed.append(replace(need, steps=(replace(step, weight=max(round(step.weight, 3), 0.01)),)))
        return weighed
