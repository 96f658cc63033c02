"""Which languages an encoder puts in one space with English."""

import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from hrmatch.resources import shipped

_ALIGNED = 0.5


def languages_of(encode: Callable[[Sequence[str]], np.ndarray], card: Path) -> frozenset[str]:
    """Those whose sample translations it recognises. If there are any, its model card is believed about the rest."""
    samples = tomllib.loads(shipped("kb", "model", "probes.toml").read_text(encoding="utf-8"))["translations"]
    vectors = {language: encode(phrases.split(" | ")) for language, phrases in samples.items()}
    contrasts = {language: _contrast(own @ vectors["en"].T) for language, own in vectors.items()}
    aligned = {language for language, contrast in contrasts.items() if contrast >= _ALIGNED * contrasts["en"]}
    return frozenset(aligned | (_claimed(card) - samples.keys() if len(aligned) > 1 else set()))


def _contrast(cosines: np.ndarray) -> float:
    """How much nearer a phrase is to its own translation than to all of them."""
    return float(cosines.diagonal().mean() - cosines.mean())


def _claimed(card: Path) -> set[str]:
    from huggingface_hub import metadata_load

    stated = ((metadata_load(card) if card.is_file() else None) or {}).get("language") or []
    codes = ("no" if code is False else str(code) for code in ([stated] if isinstance(stated, str) else stated))
    return {code.partition("-")[0] for code in codes} - {"multilingual"}
