"""Ranking concepts for sentences and titles, on a small fictional taxonomy."""

import zlib

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from hrmatch.arrays import load_arrays, save_arrays
from hrmatch.encoding.encoder import NoEncoder
from hrmatch.encoding.vectors import SCALE, quantize, unit
from hrmatch.encoding.words import stems
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.semantic import SemanticRanker, fit_semantics
from hrmatch.taxonomy.semantic_features import FEATURES
from hrmatch.taxonomy.semantic_network import network_path
from hrmatch.taxonomy.semantic_spans import PHRASE, TEXT, Spans
from hrmatch.taxonomy.semantic_titles import bare_title

SKILLS = ("communication", "teach communication", "kite repair", "dragon grooming", "lantern making")
JOBS = ("driver", "hearse driver", "dragon keeper")
CONCEPTS = [
    Concept("crafts", "skills", "crafts", group=True),
    Concept("Elvish", "languages", "Elvish"),
    Concept("maps", "skills", "map drawing", synonyms=("cartography",), description="Draw charts of coasts."),
    *(Concept(label, "skills", label, broader=("crafts",), core=True) for label in SKILLS),
    *(Concept(label, "occupations", label, uses=("maps",), core=True) for label in JOBS),
]
TEXTS = ["Repaired kites and groomed dragons", "Cartography", "Communicates clearly", "", "crafts " * 400]


class SentenceEncoder:
    """The sum of a random vector for each stem."""

    fingerprint = "random-stems"
    dimensions = 96

    def _tokens(self, text):
        seeds = [zlib.crc32(stem.encode()) for stem in ("[", *stems(text), "]")]
        tokens = np.array([np.random.default_rng(seed).normal(size=96) for seed in seeds], np.float32)
        tokens[[0, -1]] *= 0.1
        return tokens

    def encode(self, texts):
        return unit(np.array([self._tokens(text).sum(axis=0) for text in texts], np.float32).reshape(-1, 96))


class TokenEncoder(SentenceEncoder):
    token_vectors = SentenceEncoder._tokens


@pytest.fixture(params=[NoEncoder, SentenceEncoder, TokenEncoder])
def encoder(request, tmp_path, monkeypatch):
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path / "cache"))
    return request.param()


@pytest.fixture
def ranker(encoder, tmp_path):
    save_arrays(tmp_path / "arrays", fit_semantics(CONCEPTS, encoder))
    return SemanticRanker(load_arrays(tmp_path / "arrays"), encoder)


def best(ranker, facet, text, k=1):
    return {CONCEPTS[place].uri for place in ranker.rank(facet, [text], k).concepts[0]}


def test_a_sentence_gives_each_skill_that_it_shows(ranker):
    assert best(ranker, "skills", TEXTS[0], 2) == {"kite repair", "dragon grooming"}


def test_a_synonym_links_and_an_unknown_phrase_does_not(ranker):
    known, unknown = ranker.rank("skills", ["Cartography", "Zorvex tills"], 1).scores[:, 0]
    assert best(ranker, "skills", "Cartography") == {"maps"}
    assert unknown < 0.1 < 0.4 < known


def test_the_broad_concept_wins_unless_the_narrow_one_is_named(ranker):
    assert best(ranker, "skills", "Communicates clearly") == {"communication"}
    assert best(ranker, "occupations", "Senior Driver (part-time)") == {"driver"}
    assert best(ranker, "occupations", "Hearse driver") == {"hearse driver"}


def test_a_ranking_holds_the_facet_in_falling_order_without_groups(ranker, encoder):
    ranking = ranker.rank("skills", TEXTS, 99)
    assert all({CONCEPTS[place].uri for place in row} == {"maps", *SKILLS} for row in ranking.concepts)
    assert (np.diff(ranking.scores) <= 0).all()
    assert ((ranking.scores >= 0) & (ranking.scores <= 1)).all()
    np.testing.assert_allclose(ranking.vectors, encoder.encode(TEXTS), atol=1e-6)


def test_a_result_depends_on_neither_the_batch_nor_the_threads(ranker):
    together = ranker.rank("skills", TEXTS, 3)
    with threadpool_limits(1):
        alone = [ranker.rank("skills", [text], 3) for text in TEXTS]
    for joint, parts in zip(together, zip(*alone, strict=True), strict=True):
        np.testing.assert_array_equal(joint, np.concatenate(parts))


def test_no_texts_or_no_concepts_give_an_empty_ranking(ranker, encoder):
    assert ranker.rank("skills", [], 3).concepts.shape == (0, 3)
    skills_only = SemanticRanker(fit_semantics(CONCEPTS[:3], encoder), encoder)
    assert skills_only.rank("occupations", ["Driver"], 3).concepts.shape == (1, 0)


def test_every_concept_has_a_vector(encoder):
    arrays = fit_semantics(CONCEPTS, encoder)
    assert (arrays["vectors"].shape, arrays["vectors"].dtype) == ((len(CONCEPTS), encoder.dimensions), np.int8)


def test_span_cosines_agree_with_pooling_each_span():
    random = np.random.default_rng(0)
    tokens = random.integers(-50, 50, (12, 64)).astype(np.float32)
    vectors = quantize(random.normal(size=(5, 64)))
    phrases = unit(np.array([tokens[start : start + 4].sum(axis=0) for start in range(1, 8)]))
    found = Spans(tokens).cosines(vectors)
    np.testing.assert_allclose(found[PHRASE], (phrases @ vectors.T / SCALE).max(axis=0), atol=1e-5)
    np.testing.assert_allclose(found[TEXT], unit(tokens.sum(axis=0)) @ vectors.T / SCALE, atol=1e-5)


@pytest.mark.parametrize(
    ("title", "bare"),
    [("Senior Welder II (part-time)", "Welder"), ("Intern", "Intern"), ("Urgent Care Nurse", "Urgent Care Nurse")],
)
def test_a_title_loses_only_what_does_not_name_the_job(title, bare):
    assert bare_title(title) == bare


@pytest.mark.parametrize("facet", ["skills", "occupations"])
@pytest.mark.parametrize("evidence", ["vectors", "words", "meaning"])
def test_the_shipped_networks_were_fitted_on_these_features(facet, evidence):
    with np.load(network_path(facet, evidence)) as arrays:
        assert tuple(arrays["features"]) == FEATURES
