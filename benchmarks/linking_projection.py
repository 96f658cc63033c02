"""Fit an encoder's projection for job titles: `python benchmarks/linking_projection.py [ENCODER]`.

It draws O*NET's titles and ESCO's own names towards their occupations, by a softmax over all of
ESCO's; for a multilingual encoder, its names in other languages too.
Run linking_fit.py afterwards.
"""

import sys

import numpy as np
from linking_data import esco, onet_titles, translations
from linking_training import Adam

from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.encoding.vectors import unit
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.semantic_index import (
    encode_concepts,
    gist_vectors,
    projection_path,
    skill_links,
    whitening,
)
from hrmatch.taxonomy.semantic_titles import bare_title
from hrmatch.taxonomy.translations import genders

STEPS = 400
SHARPNESS = 14
LEARNED_SHARE = 0.6  # the rest is plain whitening, which travels better to other countries' titles


def contrast(queries: np.ndarray, right: np.ndarray, chances: np.ndarray, gists: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    identity = np.eye(gists.shape[1], dtype=np.float32)
    projection = identity.copy()
    optimiser = Adam([projection], 2e-3, STEPS)
    for batch in random.choice(len(queries), (STEPS, 768), p=chances / chances.sum()):
        left, top = queries[batch] @ projection, gists @ projection
        odds = np.exp(SHARPNESS * (unit(left) @ unit(top).T - 1))
        wanted = odds * right[batch]
        error = odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True)
        gradient = queries[batch].T @ _through_unit(left, error @ unit(top))
        gradient += gists.T @ _through_unit(top, error.T @ unit(left))
        optimiser.step([gradient])
        projection -= optimiser.rate * (projection - identity)
    return projection


def _through_unit(vectors: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    along = unit(vectors) * (gradient * unit(vectors)).sum(axis=1, keepdims=True)
    return (gradient - along) / np.linalg.norm(vectors, axis=1, keepdims=True)


def main() -> None:
    encoder, concepts = load_encoder(sys.argv[1] if sys.argv[1:] else DEFAULT_ENCODER), esco()
    texts = encode_concepts(concepts, encoder, None)
    rows = np.array([row for row, c in enumerate(concepts) if c.facet == "occupations" and not c.group])
    contexts = unit(skill_links(concepts)[rows] @ texts.means)
    gists = gist_vectors(texts.means[rows], texts.names[texts.starts[rows]], texts.descriptions[rows], contexts)
    names = np.concatenate([texts.names[texts.starts[row] : texts.starts[row + 1]] for row in rows])
    owners = np.repeat(np.arange(len(rows)), np.diff(texts.starts)[rows])
    place = {concepts[row].uri: place for place, row in enumerate(rows)}
    foreign = [(genders(own.label)[0], place[own.uri]) for own in translations(encoder) if own.uri in place]
    names = np.vstack([names, embed([name for name, _ in foreign], encoder)])
    owners = np.append(owners, np.array([owner for _, owner in foreign], int))
    titles = [title for title in onet_titles(held_out=False) if title.uris & place.keys()]
    right = np.zeros((len(titles) + len(names), len(rows)), bool)
    for row, title in enumerate(titles):
        right[row, [place[uri] for uri in title.uris & place.keys()]] = True
    right[np.arange(len(titles), len(right)), owners] = True
    queries = np.vstack([encoder.encode([bare_title(title.text) for title in titles]), names])
    chances = np.array([4 if title.in_use else 1 for title in titles] + [1.3] * len(names))
    origin = texts.means[rows].mean(axis=0)
    learned = contrast(queries - origin, right, chances, gists - origin)
    white = whitening(names - texts.means[rows][owners])
    mixed = LEARNED_SHARE * learned / np.linalg.norm(learned) + (1 - LEARNED_SHARE) * white / np.linalg.norm(white)
    np.save(projection_path("occupations", encoder.fingerprint), (mixed * np.sqrt(len(mixed))).astype(np.float16))


if __name__ == "__main__":
    main()
