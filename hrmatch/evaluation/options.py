"""The choices that an evaluation offers."""

from collections.abc import Sequence

from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.evaluation.report import METRICS

CHOICES = {
    "baselines": ("random", "tfidf", "bm25", "embedding", "overlap"),
    "adverts": ("both", "published", "cut"),
    "pooling": ("mean", "cls"),
    "pool": ("judged", "all"),
    "metrics": METRICS,
    "split": ("all", "train", "validation", "test"),
    "ablate": ("criteria", "sections"),
}


class Options(Struct, frozen=True):
    """The keywords of `Workspace.evaluate`."""

    baselines: tuple[str, ...] | None
    adverts: str
    pooling: str
    pool: str
    relevant: int
    metrics: tuple[str, ...]
    split: str
    seed: int
    ablate: tuple[str, ...]
    self_match: bool
    sample: int

    def __post_init__(self) -> None:
        if self.relevant < 1 or self.sample < 2 or not 0 <= self.seed < 2**32:
            raise InputError("Give `relevant` from 1, `sample` from 2, and a `seed` from 0 to 4294967295.")
        if self.self_match and "sections" in self.ablate:
            raise InputError("Self-match already takes a section out of each CV. Give qrels to ablate sections.")


def chosen(option: str, given: str | Sequence[str]) -> tuple[str, ...]:
    """The distinct choices that `given` names, in any case."""
    names = [given] if isinstance(given, str) else given
    known = {choice.lower(): choice for choice in CHOICES[option]}
    if wrong := [name for name in names if name.lower() not in known]:
        raise InputError(f"{wrong[0]!r} is no choice for {option}. Choose from {', '.join(CHOICES[option])}.")
    return tuple(dict.fromkeys(known[name.lower()] for name in names))
