"""Fit `kb/model/space-*.npy`: the projection in which passages are compared. It uses no labels.

It is a regularised discriminant analysis in which each document is a class: directions in which
documents differ are stretched, and those in which one document's passages differ are shrunk. The
documents are the public CVs that no relevance judgement names, and ESCO's occupations with their skills.
"""

import ftfy
import numpy as np
import scipy.linalg
from data import APPLICANTS, ESCO, livecareer
from pools import SCRATCH

from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.extraction.dates import without_dates
from hrmatch.extraction.passages import clauses, sectioned, sentences
from hrmatch.resources import shipped
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.esco import find_tables, read_esco

DIMENSIONS = 192
RIDGE = 1.0
STRETCH = 0.25
ESCO_SHARE = 0.25


def cv_documents(encoder):
    judged = {line.split()[2] for line in (APPLICANTS / "qrels.tsv").read_text().splitlines()}
    for cv in livecareer():
        if cv["id"] not in judged and not cv["duplicate_of"]:
            lines = sectioned(ftfy.fix_text(cv["text"]), lambda line: None)
            passages = {without_dates(part) for line in lines for s in sentences(line.text) for part in clauses(s)}
            yield encoder.encode(sorted(passages))


def esco_documents(encoder):
    concepts = read_esco({name: table for path in ESCO.iterdir() for name, table in find_tables(path).items()}).concepts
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


def main():
    encoder = load_encoder(DEFAULT_ENCODER)
    scatters = SCRATCH / "scatters.npy"
    if not scatters.exists():
        SCRATCH.mkdir(exist_ok=True)
        np.save(scatters, [scatter(cv_documents(encoder)), scatter(esco_documents(encoder))])
    np.save(shipped("kb", "model", f"space-{encoder.fingerprint}.npy"), fit(*np.load(scatters)).astype(np.float16))


if __name__ == "__main__":
    main()
