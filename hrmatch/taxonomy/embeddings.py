"""Vectors of a taxonomy's own texts, remembered per user so that no label is encoded twice."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from filelock import FileLock
from joblib import cpu_count

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.words import concept_key
from hrmatch.progress import Progress
from hrmatch.resources import cache_folder

_BATCH = 500
_SAVED_TOGETHER = 20_000


def embed(texts: Sequence[str], encoder: Encoder, progress: Progress | None = None) -> np.ndarray:
    """Unit vectors for `texts`, which must not be personal data."""
    if not encoder.dimensions or not texts:
        return encoder.encode(texts)
    path = cache_folder("labels") / f"{encoder.fingerprint}.npy"
    layout = np.dtype([("key", np.int64), ("vector", np.float16, encoder.dimensions)])
    keys = np.array([concept_key.__wrapped__(text) for text in texts], np.int64)

    def remembered() -> np.ndarray:
        return np.load(path, mmap_mode="r") if path.exists() else np.empty(0, layout)

    known = remembered()
    distinct, first = np.unique(keys, return_index=True)
    missing = first[~np.isin(distinct, known["key"])]
    for start in range(0, len(missing), _SAVED_TOGETHER):  # an interruption loses little, and others get a turn
        with FileLock(path.with_suffix(".lock")):
            known, part = remembered(), missing[start : start + _SAVED_TOGETHER]
            unseen = part[~np.isin(keys[part], known["key"])]
            if len(unseen):
                fresh = np.empty(len(unseen), layout)
                fresh["key"] = keys[unseen]
                fresh["vector"] = _encode_all(
                    [texts[place] for place in unseen], encoder, progress, start, len(missing)
                )
                known = np.concatenate([known, fresh])
                known = known[np.argsort(known["key"])]
                np.save(path.with_suffix(".part.npy"), known)
                path.with_suffix(".part.npy").replace(path)
    return known["vector"][np.searchsorted(known["key"], keys)].astype(np.float32)


def _encode_all(texts: list[str], encoder: Encoder, progress: Progress | None, before: int, total: int) -> np.ndarray:
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    done = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        for vectors in pool.map(encoder.encode, batches):
            done.append(vectors)
            if progress:
                progress("Encoding the taxonomy", before + sum(map(len, done)), total)
    return np.concatenate(done)
