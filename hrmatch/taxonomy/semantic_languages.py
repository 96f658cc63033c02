"""One facet's index with another language's names. It is made when a text first needs it."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.vectors import quantize, unit
from hrmatch.taxonomy.concepts import Concept
from hrmatch.taxonomy.embeddings import embed
from hrmatch.taxonomy.semantic_index import PROJECTION_SCALE
from hrmatch.taxonomy.semantic_words import all_names, build_lexicon
from hrmatch.taxonomy.taxonomy import Taxonomy

_OWN_NAMES = 1.0  # their weight in a concept's vector, against all that English says of it


def index_in(
    language: str, index: Mapping[str, np.ndarray], taxonomy: Taxonomy, encoder: Encoder
) -> dict[str, np.ndarray]:
    """A concept with no name in `language` keeps its English ones."""
    translated, local = taxonomy.translations(language), taxonomy.concepts_in(language)
    rows = index["rows"].tolist()
    is_named = [row in translated and bool(local[row].label) for row in rows]
    concepts = [
        _bare(local[row] if named else taxonomy.concepts[row]) for row, named in zip(rows, is_named, strict=True)
    ]
    names = [name for concept, named in zip(concepts, is_named, strict=True) if named for name in all_names(concept)]
    lexicon = build_lexicon(concepts, language)
    is_new = np.array(is_named, bool)[lexicon.owners]
    vectors = np.empty((len(is_new), index["names"].shape[1]), np.int8)
    vectors[is_new] = quantize((unit(embed(names, encoder)) - index["origin"]) @ index["projection"] / PROJECTION_SCALE)
    vectors[~is_new] = index["names"][~np.array(is_named, bool)[index["owners"]]]
    means = unit(np.add.reduceat(vectors * is_new[:, None], lexicon.first_names[:-1], dtype=np.float32))
    gists = quantize(unit(index["gists"].astype(np.float32)) + _OWN_NAMES * means)
    return {**index, **lexicon._asdict(), "names": vectors, "gists": gists}


def _bare(concept: Concept) -> Concept:
    return replace(concept, description="")
