"""Arabic CVs against English adverts, and models other than the default. All need the transformers extra."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from hrmatch import Workspace
from hrmatch.encoding.encoder import load_encoder

pytest.importorskip("onnxscript")
sentence_transformers = pytest.importorskip("sentence_transformers")

TRADES = tomllib.loads(Path(__file__).with_name("across.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def agency(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("across"), encoder="multilingual") as own:
        cvs = [{"id": f"{name}-{code}", "text": trade[code]} for name, trade in TRADES.items() for code in ("ar", "en")]
        assert not own.add("cvs", cvs).failed
        assert not own.add("jobs", [{"id": name, "text": trade["advert"]} for name, trade in TRADES.items()]).failed
        yield own


@pytest.mark.parametrize("trade", TRADES)
def test_the_right_arabic_cv_beats_every_wrong_one_in_either_language(agency, trade):
    found = agency.top(job=trade, k=12).results
    assert {match.cv for match in found[:2]} == {f"{trade}-ar", f"{trade}-en"}
    assert found[1].score > 1.3 * found[2].score


def test_sharing_no_words_is_not_held_against_a_cv(agency):
    criteria = {own.name: own for own in agency.explain(job="nurse", cv="nurse-ar").criteria}
    assert criteria["lexical"].mismatch == pytest.approx(
        (criteria["evidence"].mismatch + criteria["role"].mismatch) / 2
    )
    assert "different languages" in criteria["lexical"].note


def test_languages_are_known_and_a_vector_does_not_depend_on_its_company():
    encoder = load_encoder("paraphrase-multilingual-MiniLM-L12-v2")
    assert encoder is load_encoder("multilingual")
    assert {"ar", "de", "en", "es", "fr", "ro", "sv"} <= encoder.languages
    texts = ["طباخ", "Buchhalterin", "cook " * 500]
    assert np.array_equal(encoder.encode(texts), np.vstack([encoder.encode([text]) for text in texts]))


def test_a_folder_with_its_own_pooling_gives_the_models_vectors(tmp_path):
    import transformers
    from sentence_transformers import models

    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "bake", "bread", "drive", "lorries"]
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(tmp_path / "bert")
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.3}
    transformers.BertModel(transformers.BertConfig(vocab_size=9, **shape)).save_pretrained(tmp_path / "bert")
    layers = [models.Transformer(str(tmp_path / "bert")), models.Pooling(32, "cls"), models.Dense(32, 16)]
    model = sentence_transformers.SentenceTransformer(modules=layers, device="cpu")
    model.save(str(tmp_path / "model"), create_model_card=False)
    texts = ["Bake bread", "drive lorries " * 9]
    expected = model.encode(texts, normalize_embeddings=True)
    assert (load_encoder(str(tmp_path / "model")).encode(texts) * expected).sum(axis=1).min() > 0.98
