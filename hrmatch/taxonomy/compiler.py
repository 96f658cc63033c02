"""Compiling the core and a user's sources into arrays, cached per user by content."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress

import msgspec
import numpy as np
from filelock import FileLock

from hrmatch.arrays import DAMAGE, Arrays, save_arrays, starts_of
from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.languages import language
from hrmatch.encoding.space import project, space_for
from hrmatch.encoding.words import concept_key, stems, word_keys
from hrmatch.profiles import FACETS
from hrmatch.progress import Progress
from hrmatch.resources import cache_folder, shipped
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.taxonomy import SourceNote, Summary, Taxonomy
from hrmatch.taxonomy.translations import by_language

_VERSION = 1


def compile_taxonomy(sources: Sequence[Source], encoder: Encoder, progress: Progress | None = None) -> Taxonomy:
    """The core overlaid on `sources`."""
    from hrmatch.taxonomy.semantic import SEMANTICS_VERSION

    sources = sorted(sources, key=lambda source: source.name)
    files = [*shipped("kb", "vocabulary").glob("*.csv"), *shipped("kb", "model").glob(f"*-{encoder.fingerprint}.npy")]
    core = [path.read_bytes() for path in sorted(files)]
    content = (_VERSION, SEMANTICS_VERSION, encoder.fingerprint, language()["words"], core, sources)
    digest = hashlib.sha256(msgspec.msgpack.encode(content)).hexdigest()[:16]
    folder = cache_folder("taxonomies") / digest
    with FileLock(folder.with_suffix(".lock")):
        with suppress(*DAMAGE):
            return Taxonomy(folder)
        shutil.rmtree(folder, ignore_errors=True)
        save_arrays(folder, _compile(sources, encoder, progress))
    return Taxonomy(folder)


def _compile(sources: Sequence[Source], encoder: Encoder, progress: Progress | None) -> Arrays:
    from hrmatch.taxonomy.edges import edge_arrays
    from hrmatch.taxonomy.embeddings import embed
    from hrmatch.taxonomy.esco_languages import joined
    from hrmatch.taxonomy.names import index_names
    from hrmatch.taxonomy.overlay import overlay
    from hrmatch.taxonomy.semantic import fit_semantics
    from hrmatch.taxonomy.sources import read_core

    core, added = read_core(), joined(sources)
    concepts, warnings = overlay(core, [source for source in added if source.concepts])
    translations = by_language(concepts, [core, *added])
    number = {concept.uri: place for place, concept in enumerate(concepts)}
    links = [(number[parent], place) for place, concept in enumerate(concepts) for parent in concept.broader]
    parents, children = np.array(sorted(links), np.int32).T
    semantics = fit_semantics(concepts, encoder, progress)
    space = space_for(encoder.fingerprint, lambda texts: embed(texts, encoder, progress))
    words = [word_keys(stems(concept.label)) for concept in concepts]
    keys = np.array([concept_key(concept.uri) for concept in concepts], np.int64)
    summary = Summary(
        uris=[concept.uri for concept in concepts],
        labels=[concept.label for concept in concepts],
        aliases={other: number[c.uri] for c in concepts for other in c.same_as if other not in number},
        sources=[_note(source, added) for source in (core, *added)],
        warnings=[*(warning for source in added for warning in source.warnings), *warnings],
        languages=tuple(sorted(encoder.languages)),
        translated={code: len(own) for code, own in translations.items()},
    )
    packed: dict[str, object] = {"concepts": concepts, "names": index_names(concepts), "sources": sources}
    packed |= {f"translations_{code}": own for code, own in translations.items()}
    arrays = {
        **{name: _as_array(value) for name, value in packed.items()},
        **{f"semantic_{name}": array for name, array in semantics.items()},
        **edge_arrays(concepts),
        "keys": keys,
        "key_order": np.argsort(keys),
        "facets": np.array([FACETS.index(concept.facet) for concept in concepts], np.int8),
        "children": np.ascontiguousarray(children),
        "child_starts": starts_of(np.bincount(parents, minlength=len(concepts))),
        "space": space,
        "vectors": project(semantics["vectors"].astype(float), space),
        "words": np.concatenate(words),
        "word_starts": starts_of([len(own) for own in words]),
    }
    return arrays | {"summary": _as_array(msgspec.structs.replace(summary, arrays=tuple(arrays)))}


def _note(source: Source, added: Sequence[Source]) -> SourceNote:
    """A notice that several sources share is shown once."""
    first = next((other for other in added if other.notice == source.notice), source)
    size = len(source.concepts) or len({own.uri for own in source.translations})
    return SourceNote(source.name, size, source.notice if first is source else "")


def _as_array(value: object) -> np.ndarray:
    return np.frombuffer(msgspec.msgpack.encode(value), np.uint8)
