"""What every verb needs: the store, a scorer, and workers that read documents."""

import datetime
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS, KINDS, Facet, Kind
from hrmatch.progress import Progress
from hrmatch.scoring.costs import Costs, load_costs, presets
from hrmatch.scoring.scorer import Scorer
from hrmatch.store import cost_models
from hrmatch.store.snapshot import Snapshot
from hrmatch.store.store import Store
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.workspace.classifiers import Classifiers

StrPath = str | os.PathLike[str]
CostsName = str | Path | Costs | None
Day = datetime.date | str | None

_load_preset = lru_cache(load_costs)
_preset_names = lru_cache(presets)


def kind_of(name: str) -> Kind:
    """ "cv" and "cvs" name one kind."""
    kind = next((kind for kind in KINDS if name.lower() in (kind, f"{kind}s")), None)
    if kind is None:
        raise InputError(f"{name!r} is no kind of record. Choose cvs, jobs or courses.")
    return kind


def day_of(day: Day) -> datetime.date:
    if isinstance(day, str):
        from hrmatch.documents import parse_date

        return parse_date(day)
    return day.date() if isinstance(day, datetime.datetime) else day or datetime.date.today()


def costs_of(costs: CostsName) -> Costs:
    if isinstance(costs, Costs):
        return costs
    return _load_preset(costs or "default") if (costs or "default") in _preset_names() else load_costs(costs or "")


def facet_of(name: str | None) -> Facet | None:
    facet = next((facet for facet in FACETS if facet == name), None)
    if name is not None and facet is None:
        raise InputError(f"{name!r} is no facet. Choose from {', '.join(FACETS)}.")
    return facet


def several(given: Any) -> Iterable[Any]:
    """Lets a verb take one text, path or mapping where it takes many."""
    return given if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


def require_positive(k: int) -> None:
    if k < 1:
        raise InputError(f"k is {k}. Ask for at least one result.")


class Session:
    def __init__(
        self,
        path: StrPath | None = None,
        *,
        encoder: str | None = None,
        language: str | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        named = path or os.environ.get("HRMATCH_WORKSPACE")
        self.is_named = bool(named)
        self.path = Path(named or ".hrmatch").expanduser().absolute()
        self.store = Store(self.path, language or os.environ.get("HRMATCH_LANGUAGE"))
        self.progress = progress
        self.encoder = encoder
        self.scheduler = scheduler or os.environ.get("HRMATCH_SCHEDULER")
        self._scorers: dict[Hashable, Scorer] = {}
        self.classifiers = Classifiers(self.store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def costs_of(self, costs: CostsName = None) -> Costs:
        """A preset, a model saved in the workspace or a file; by default the model in use."""
        named = costs or cost_models.in_use(self.store.journal)
        return (cost_models.find(self.store.journal, named) if isinstance(named, str) else None) or costs_of(named)

    def scorer(self, taxonomy: Taxonomy, costs: CostsName = None, as_of: Day = None) -> Scorer:
        """The last few scorers are kept, and with them the paths that they have found."""
        model, day = self.costs_of(costs), day_of(as_of)
        state = self.classifiers.state()
        key = (taxonomy, model.name, model.version, day, state)
        trained = partial(self.classifiers.trained, taxonomy) if state else None
        scorer = self._scorers.get(key) or Scorer(taxonomy, model, day, trained)
        scorer.classifier_version  # noqa: B018  a classifier that has a weight is loaded now, under the caller's snapshot
        self._scorers = dict(list(self._scorers.items())[-7:]) | {key: scorer}
        return scorer

    @contextmanager
    def scoring(self, costs: CostsName = None, as_of: Day = None) -> Iterator[tuple[Snapshot, Scorer]]:
        """One unchanging view of the workspace, and a scorer for it."""
        with self.store.reading() as snapshot:
            yield snapshot, self.scorer(snapshot.taxonomy, costs, as_of)
