"""What makes thresholds and scores carry over to another encoder or language."""

import datetime

import numpy as np
import pytest
from msgspec.structs import replace

from hrmatch import EncoderError
from hrmatch.encoding import models
from hrmatch.encoding.encoder import load_encoder
from hrmatch.encoding.space import project, space_for
from hrmatch.encoding.vectors import cosines, unit
from hrmatch.profiles import Record
from hrmatch.scoring.costs import load_costs
from hrmatch.scoring.pool import merge
from hrmatch.scoring.scorer import Scorer
from hrmatch.taxonomy.embeddings import embed

TEXTS = ["Baked bread and pastries", "pastry chef", "Drove lorries across Europe", "Audited company accounts"]


def test_the_default_encoder_understands_english_alone(taxonomy):
    assert taxonomy.languages == {"en"}


def test_an_encoder_with_crowded_cosines_is_brought_to_the_defaults(taxonomy):
    default = load_encoder("default")
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(384, 384)))[0]

    def crowded(texts):
        return unit(embed(texts, default) @ turn + 2 * turn[0])

    assert (crowded(TEXTS) @ crowded(TEXTS).T).min() > 0.75
    theirs = project(crowded(TEXTS), space_for("unknown", crowded))
    ours = project(default.encode(TEXTS), taxonomy.arrays["space"])
    assert np.abs(cosines(theirs, theirs) - cosines(ours, ours)).max() < 0.1


def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    for name in (str(tmp_path), "no-such-model"):
        with pytest.raises(EncoderError, match=r"hrmatch\[transformers\]"):
            load_encoder(name)


def test_words_count_within_a_language_and_meaning_stands_in_across_two(taxonomy, extractor):
    day = datetime.date(2024, 2, 29)
    job = extractor.profile(Record("j", text="Baker\nBake bread and pastries.\nKnead dough."), "job", day)
    cv = extractor.profile(Record("a", text="Experience\nBaker, 2019 - 2023\nBaked bread and cakes."), "cv", day)
    scorer = Scorer(taxonomy, load_costs("default"), day)
    parts = scorer.pack(cv), scorer.pack(*(replace(cv, id=code, language=code) for code in ("de", "und")))
    pool = merge([(part, part.rows) for part in parts])
    for language, apart in (("en", [0, 1, 1]), ("de", [1, 0, 1]), ("und", [1, 1, 1])):
        found = scorer.offer(replace(job, language=language)).score(pool, pool.rows).mismatches
        assert (found["lexical"] == (found["evidence"] + found["role"]) / 2).tolist() == apart
    assert "languages" not in parts[0].arrays
