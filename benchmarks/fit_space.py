"""Fit `kb/model/space-*.npy`: the projection in which passages are compared. It uses no labels.

    python benchmarks/fit_space.py [default] [multilingual] [anchors]

It is a regularised discriminant analysis in which each document is a class: directions in which
documents differ are stretched, and those in which one document's passages differ are shrunk. The
documents are the public CVs that no relevance judgement names, and ESCO's occupations with their skills. For the
multilingual encoder, a third of the CVs serve, and directions in which translations differ are shrunk too.

`anchors.npz` holds the places of the core's labels and of some model-written passages in the default encoder's
space. Any other encoder is regressed onto them.
"""

import random
import sys
import tomllib
from itertools import islice
from pathlib import Path

import ftfy
import numpy as np
import scipy.linalg
from data import APPLICANTS, livecareer
from linking_data import esco, taxonomy, translations
from pools import SCRATCH

from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.encoding.space import project, space_for
from hrmatch.extraction.dates import without_dates
from hrmatch.extraction.passages import clauses, sectioned, sentences
from hrmatch.resources import shipped
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.translations import genders

DIMENSIONS = 192
RIDGE = 1.0
STRETCH = 0.25
ESCO_SHARE = 0.25
TRANSLATION_WEIGHT = 2.0
PASSAGE_WEIGHT = 4  # against a label


def cv_documents():
    judged = {line.split()[2] for line in (APPLICANTS / "qrels.tsv").read_text().splitlines()}
    for cv in livecareer():
        if cv["id"] not in judged and not cv["duplicate_of"]:
            lines = sectioned(ftfy.fix_text(cv["text"]), lambda line: None)
            passages = {without_dates(part) for line in lines for s in sentences(line.text) for part in clauses(s)}
            yield sorted(passages)


def esco_documents(encoder):
    concepts = esco()
    vectors = dict(zip((c.uri for c in concepts), embed([c.label for c in concepts], encoder), strict=True))
    return (np.array([vectors[uri] for uri in (c.uri, *c.uses)]) for c in concepts if len(c.uses) >= 10)


def scatter(documents):
    """The mean passage, and the covariances within and between documents."""
    means, within, count = [], 0, 0
    for vectors in documents:
        means.append(vectors.mean(axis=0))
        within, count = within + (vectors - means[-1]).T @ (vectors - means[-1]), count + len(vectors)
    return np.vstack([np.mean(means, axis=0), within / count, np.cov(np.array(means).T)])


def fit(of_cvs, of_esco, dimensions=DIMENSIONS, ridge=RIDGE, stretch=STRETCH, esco_share=ESCO_SHARE):
    """The centre, and below it the transposed matrix."""
    within, between = np.split(((1 - esco_share) * of_cvs + esco_share * of_esco)[1:], 2)
    values, axes = scipy.linalg.eigh(between, within + ridge * np.trace(within) / len(within) * np.eye(len(within)))
    axes = (axes * np.maximum(values, 0) ** stretch)[:, -dimensions:]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, dimensions)))[0]  # evens out int8's load
    return np.vstack([of_cvs[0], (axes @ rotation).T / np.abs(axes).max()])


def translation_scatter(encoder):
    labels = {concept.uri: concept.label for concept in esco()}
    pairs = random.Random(0).sample([own for own in translations(encoder) if own.uri in labels], 6000)
    foreign, english = zip(*((genders(own.label)[0], labels[own.uri]) for own in pairs), strict=True)
    differences = embed(foreign, encoder) - embed(english, encoder)
    return differences.T @ differences / len(pairs)


def save_space(name):
    encoder, is_multilingual = load_encoder(name), name == "multilingual"
    scatters = SCRATCH / f"scatters-{name}.npy"
    if not scatters.exists():
        SCRATCH.mkdir(exist_ok=True)
        cvs = map(encoder.encode, islice(cv_documents(), 0, None, 3 if is_multilingual else 1))
        np.save(scatters, [scatter(cvs), scatter(esco_documents(encoder))])
    of_cvs, of_esco = np.load(scatters)
    if is_multilingual:
        of_cvs[1 : encoder.dimensions + 1] += TRANSLATION_WEIGHT * translation_scatter(encoder)
    np.save(shipped("kb", "model", f"space-{encoder.fingerprint}.npy"), fit(of_cvs, of_esco).astype(np.float16))


def save_anchors():
    encoder = load_encoder(DEFAULT_ENCODER)
    labels = sorted({c.label for c in taxonomy(False) if c.facet in ("skills", "occupations", "education")})
    work = tomllib.loads(shipped("kb", "language", "advert-sentences.toml").read_text(encoding="utf-8"))["work"]
    files = (Path(__file__).with_name(name) for name in ("space_passages.txt", "linking_no_skill.txt"))
    passages = [line for text in (work, *(f.read_text(encoding="utf-8") for f in files)) for line in text.splitlines()]
    texts = labels + list(filter(None, passages))
    np.savez_compressed(
        shipped("kb", "model", "anchors.npz"),
        texts=np.frombuffer("\n".join(texts).encode(), np.uint8),
        places=project(embed(texts, encoder), space_for(encoder.fingerprint, encoder.encode)),
        weights=np.where(np.arange(len(texts)) < len(labels), 1, PASSAGE_WEIGHT).astype(np.int8),
    )


def main():
    for name in sys.argv[1:] or ["default", "multilingual", "anchors"]:
        save_anchors() if name == "anchors" else save_space(name)


if __name__ == "__main__":
    main()
