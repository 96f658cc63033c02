"""Fit the linking networks in kb/model: `python benchmarks/linking_fit.py [vectors] [words] [meaning]`.

Each learns from two taxonomies, the core with ESCO and the core alone. Its inputs are measures of
fit and never a concept's identity, so it cannot learn which labels a data set favours. Those for "meaning"
read the English examples as an unknown language, whose words say nothing.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import linking_data as data
import numpy as np
from linking_training import Examples, anchored, train
from msgspec.structs import replace

from hrmatch.encoding.encoder import Encoder, load_encoder
from hrmatch.encoding.languages import UNRECOGNISED
from hrmatch.encoding.words import reading_in
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import CORE, Concept
from hrmatch.taxonomy.semantic import SemanticRanker, fit_semantics
from hrmatch.taxonomy.semantic_features import FEATURES, SHORTLIST
from hrmatch.taxonomy.semantic_network import Network, network_path
from hrmatch.taxonomy.semantic_words import WORD_FEATURES

Pairs = Sequence[tuple[str, set[str]]]

NO_SKILL = Path(__file__).with_name("linking_no_skill.txt")  # model-written lines of CVs and adverts

# The sets list one or two of a sentence's right skills, so a fit to them understates the odds.
UNLISTED_LOG_ODDS = 1.0
# With these, validation texts get as many likely links without their words as with them.
WORDLESS_LOG_ODDS = {"skills": 1.0, "occupations": 0.8}
ENCODERS = {"vectors": "default", "words": "none", "meaning": "multilingual"}


class Course:
    """A taxonomy with some of its names withheld, so that they can serve as unseen texts."""

    def __init__(self, concepts: Sequence[Concept], encoder: Encoder) -> None:
        self.withheld: dict[Facet, list[tuple[str, set[str]]]] = {"skills": [], "occupations": []}
        self.concepts = [self._withhold(c) if place % 8 == 0 else c for place, c in enumerate(concepts)]
        self.ranker = SemanticRanker(fit_semantics(self.concepts, encoder), encoder)
        self.uris = np.array([_esco_uri(concept) for concept in concepts])
        self.known = set(self.uris)
        self.core_alone = all(concept.core for concept in concepts)

    def _withhold(self, concept: Concept) -> Concept:
        names = [name for name in concept.synonyms or concept.hints if name not in concept.ambiguous]
        if concept.group or concept.facet not in self.withheld or len(names) < 2:
            return concept
        name = random.Random(concept.uri).choice(names)
        self.withheld[concept.facet].append((name, {_esco_uri(concept)}))
        synonyms, hints = (tuple(n for n in own if n != name) for own in (concept.synonyms, concept.hints))
        return replace(concept, synonyms=synonyms, hints=hints)

    def names(self, facet: Facet) -> Pairs:
        own = [concept for concept in self.concepts if concept.facet == facet and not concept.group]
        everyday = [(name, {_esco_uri(c)}) for c in own if c.core for name in (c.label, *c.synonyms)]
        return sample(everyday, 900) + sample([(c.label, {_esco_uri(c)}) for c in own], 400)

    def examples(
        self, facet: Facet, pairs: Pairs, share: float, calibrates: float = 1, *, esco_labels: bool = True
    ) -> Examples:
        """Labels from ESCO say nothing of a concept that only the core has, unless no concept is right."""
        pairs = [pair for pair in pairs if not self.core_alone or pair[1] <= self.known or facet == "occupations"]
        pairs = [pair for pair in pairs if not pair[1] or pair[1] & self.known]
        found = list(self.ranker.shortlists(facet, [text for text, _ in pairs], SHORTLIST))
        uris = self.uris[np.array([shortlist.concepts for shortlist in found])]
        right = np.array([[uri in wanted for uri in row] for row, (_, wanted) in zip(uris, pairs, strict=True)])
        judged = ~np.char.startswith(uris, CORE) | (not esco_labels)
        by_text = (share * (0.3 if self.core_alone else 1) / len(pairs), calibrates, facet == "occupations")
        features = np.array([shortlist.features for shortlist in found], np.float32)
        return Examples(features, right, judged, *(np.full(len(pairs), value) for value in by_text))


def _esco_uri(concept: Concept) -> str:
    return next((uri for uri in (concept.uri, *concept.same_as) if not uri.startswith(CORE)), concept.uri)


def sample(pairs: Pairs, count: int) -> list[tuple[str, set[str]]]:
    return random.Random(0).sample(list(pairs), min(count, len(pairs)))


def _unlinkable(course: Course, facet: Facet, texts: Sequence[str], share: float) -> Examples:
    """Texts that name nothing in the facet. A candidate whose sure name they spell out is left unjudged."""
    examples = course.examples(facet, [(text, set()) for text in texts], share, esco_labels=False)
    spelt = [FEATURES.index("longest sure run"), FEATURES.index("text is a name")]
    return examples._replace(judged=~examples.features[..., spelt].any(axis=2))


def skill_examples(course: Course) -> Iterator[Examples]:
    def labelled(found: data.Labelled) -> Pairs:
        return [(text, uris) for text, uris in found.items() if uris]

    for name in ("tech_validation", "house_validation"):
        yield course.examples("skills", list(data.sentences(name).items()), 0.06)
        yield course.examples("skills", labelled(data.spans(name)), 0.04)
    yield course.examples("skills", sample(data.skillskape().items(), 5000), 0.45, 0.3)
    yield course.examples("skills", course.names("skills"), 0.06, esco_labels=False)
    yield course.examples("skills", course.withheld["skills"], 0.06, esco_labels=False)
    yield _unlinkable(course, "skills", data.onet_products()[::8], 0.05)
    yield _unlinkable(course, "skills", NO_SKILL.read_text(encoding="utf-8").splitlines(), 0.04)


def title_examples(course: Course) -> Iterator[Examples]:
    adverts = {(text.strip().lower(), min(uris)): (text, uris) for text, uris in data.hahu()}
    onet = [(title.text, title.uris) for title in data.onet_titles(held_out=True) if title.in_use]
    yield course.examples("occupations", list(adverts.values()), 0.35)
    yield course.examples("occupations", onet, 0.35, 0.1)
    yield course.examples("occupations", course.names("occupations"), 0.1, esco_labels=False)
    yield course.examples("occupations", course.withheld["occupations"], 0.1, esco_labels=False)
    yield _unlinkable(course, "occupations", data.onet_products()[::16], 0.03)
    yield _unlinkable(course, "occupations", NO_SKILL.read_text(encoding="utf-8").splitlines(), 0.03)


def wordless(network: Network, facet: str) -> Network:
    """Features that were constant in training keep their value, whatever a text's words."""
    blind = np.array([name.removesuffix(" behind best") in (*WORD_FEATURES, "unknown words") for name in FEATURES])
    bias = network.hidden_bias + network.hidden[FEATURES.index("unknown words")]
    return Network(
        network.hidden * ~blind[:, None], bias, network.output, network.output_bias + WORDLESS_LOG_ODDS[facet]
    )


def main() -> None:
    for evidence in sys.argv[1:] or ENCODERS:
        encoder = load_encoder(ENCODERS[evidence])
        courses = [Course(data.taxonomy(with_esco), encoder) for with_esco in (True, False)]
        with reading_in(UNRECOGNISED if evidence == "meaning" else "en"):
            skills = train([found for course in courses for found in skill_examples(course)])
            titles = [found for course in courses for found in title_examples(course)]
        if encoder.dimensions:
            skills = skills._replace(output_bias=skills.output_bias + UNLISTED_LOG_ODDS)
        occupations = anchored(train(titles, decay=0.05), titles, FEATURES.index("first pass"), 10)
        for facet, network in (("skills", skills), ("occupations", occupations)):
            path = network_path(facet, evidence)
            np.savez(
                path, features=FEATURES, **(wordless(network, facet) if evidence == "meaning" else network)._asdict()
            )
            print(path.name, flush=True)


if __name__ == "__main__":
    main()
