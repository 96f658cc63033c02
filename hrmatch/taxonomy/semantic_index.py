"""The arrays against which one facet is ranked, made from the taxonomy's own text and links."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import cosines, quantize, unit
from hrmatch.encoding.words import words
from hrmatch.profiles import Facet
from hrmatch.progress import Progress
from hrmatch.resources import shipped
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.semantic_words import all_names, build_lexicon, ragged

PRIORS = ("core", "links", "breadth", "names", "label words", "proper name", "narrower", "hub", "everyday")
PROJECTION_SCALE = 1024

_MOST_VOTERS = 5000


class TextVectors(NamedTuple):
    """The encoder's vectors for the texts of every concept, in the concepts' order."""

    names: np.ndarray
    starts: np.ndarray  # of each concept's names, which begin with its label
    descriptions: np.ndarray  # zero where there is none
    means: np.ndarray


def encode_concepts(concepts: Sequence[Concept], encoder: Encoder, progress: Progress | None) -> TextVectors:
    names = [name for concept in concepts for name in all_names(concept)]
    described = [row for row, concept in enumerate(concepts) if concept.description]
    vectors = embed(names + [concepts[row].description for row in described], encoder, progress)
    starts = np.cumsum([0, *(len(all_names(concept)) for concept in concepts)])
    descriptions = np.zeros((len(concepts), encoder.dimensions), np.float32)
    descriptions[described] = vectors[len(names) :]
    owners = csr_array((np.ones(len(names), np.float32), np.arange(len(names)), starts), (len(concepts), len(names)))
    return TextVectors(vectors[: len(names)], starts, descriptions, unit(owners @ vectors[: len(names)] + descriptions))


def index_facet(
    concepts: Sequence[Concept], facet: Facet, texts: TextVectors, fingerprint: str
) -> dict[str, np.ndarray]:
    rows = np.array([row for row, c in enumerate(concepts) if c.facet == facet and not c.group], np.int32)
    own = [concepts[row] for row in rows]
    counts = np.diff(texts.starts)[rows]
    names = texts.names[ragged([range(texts.starts[row], texts.starts[row + 1]) for row in rows])[1]]
    means, labels = texts.means[rows], texts.names[texts.starts[rows]]
    origin = means.sum(axis=0) / np.float32(len(rows) + 50)
    if (path := projection_path(facet, fingerprint)).is_file():
        projection = np.load(path).astype(np.float32)
    else:
        projection = whitening(names - np.repeat(means, counts, axis=0))
    links = skill_links(concepts)[rows]

    def view(vectors: np.ndarray) -> np.ndarray:
        return quantize((unit(vectors) - origin) @ projection)

    contexts = unit(links @ texts.means)
    gists = view(gist_vectors(means, labels, texts.descriptions[rows], contexts))
    return build_lexicon(own)._asdict() | {
        "rows": rows,
        "origin": origin,
        "projection": np.rint(projection * PROJECTION_SCALE),
        "gists": gists,
        "names": view(names),
        "contexts": view(contexts + 1e-4 * means),
        "priors": _priors(concepts, own, links, gists),
    }


def gist_vectors(means: np.ndarray, labels: np.ndarray, descriptions: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """One vector a concept. Its context is the mean of an occupation's skills, or of a skill's occupations."""
    return unit(unit(means + 0.3 * labels + 0.3 * descriptions) + 0.15 * contexts)


def whitening(deviations: np.ndarray) -> np.ndarray:
    """A map that shrinks the directions in which names of one concept differ."""
    count, dimensions = deviations.shape
    if not deviations.size:
        return np.eye(dimensions, dtype=np.float32)
    variances, axes = np.linalg.eigh(deviations.T @ deviations)
    relative = variances / max(variances.mean(), 1e-3)
    return ((axes / np.sqrt(relative + 1 + dimensions / count)) @ axes.T).astype(np.float32)


def projection_path(facet: Facet, fingerprint: str) -> Path:
    """Where a projection fitted for this encoder would be. It takes the place of the whitening."""
    return shipped("kb", "model", f"linking-{facet}-{fingerprint}.npy")


def skill_links(concepts: Sequence[Concept]) -> csr_array:
    """Between occupations and their skills, both ways; an optional skill weighs half."""
    row_of = {concept.uri: row for row, concept in enumerate(concepts)}
    found = [
        (row, row_of[uri], weight)
        for row, concept in enumerate(concepts)
        if concept.facet == "occupations"
        for uris, weight in ((concept.uses, 1), (concept.may_use, 0.5))
        for uri in uris
        if uri in row_of
    ]
    table = np.array(found, np.float32).reshape(-1, 3)
    links = csr_array((table[:, 2], table[:, :2].T.astype(np.int32)), (len(concepts), len(concepts)))
    return links + links.T


def _priors(concepts: Sequence[Concept], own: Sequence[Concept], links: csr_array, gists: np.ndarray) -> np.ndarray:
    """A row of `PRIORS` for each of `own`: what the taxonomy shows of how widely a concept applies."""
    narrower = Counter(parent for concept in concepts for parent in concept.broader)
    families = np.unique([concept.code[:2] for concept in concepts], return_inverse=True)[1]
    breadth = [len(set(families[linked])) for linked in np.split(links.indices, links.indptr[1:-1])]
    priors = np.zeros((len(own), len(PRIORS)), np.float32)
    for row, concept in enumerate(own):
        priors[row, :7] = (
            concept.core,
            np.log1p(links.indptr[row + 1] - links.indptr[row]),
            np.log1p(breadth[row]),
            np.log(len(concept.names)),
            np.log1p(len(words(concept.label))),
            concept.label != concept.label.lower(),
            np.log1p(narrower[concept.uri]),
        )
    if gists.size:
        priors[:, 7] = _attraction(gists, np.arange(len(own)))
        priors[:, 8] = _attraction(gists, np.flatnonzero(priors[:, 0]))
    return priors


def _attraction(gists: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """The log of how often each concept is the nearest to one of `voters`, softly; the average is near 0."""
    voters = voters[:: len(voters) // _MOST_VOTERS + 1]
    votes, everyone = np.zeros(len(gists)), gists.astype(np.float32)
    for start in range(0, len(voters), 500):
        batch = voters[start : start + 500]
        near = np.exp(12 * cosines(gists[batch], everyone))
        near[np.arange(len(batch)), batch] = 1e-9
        votes += (near / near.sum(axis=1, keepdims=True)).sum(axis=0)
    return np.log(0.2 + votes * len(gists) / max(len(voters), 1))
