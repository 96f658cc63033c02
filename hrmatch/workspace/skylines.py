"""The verb skyline."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS, Kind
from hrmatch.search.filters import Filters
from hrmatch.search.skyline import Placed, check_criteria, skyline_cvs, skyline_jobs
from hrmatch.store.log import record
from hrmatch.workspace.answers import candidates, logged_options
from hrmatch.workspace.browsing import title_of
from hrmatch.workspace.session import CostsName, Day, Session, StrPath


class Point(Struct, frozen=True):
    """`criteria` are the values compared, zero at best. `best_in` names those on which it leads its layer."""

    cv: str
    job: str
    score: float
    title: str
    layer: int
    criteria: dict[str, float]
    best_in: tuple[str, ...]


class Skyline(Struct, frozen=True):
    """By layer, then best score first. Every skyline is that of scoring all pairs, so `exact` is always true."""

    results: tuple[Point, ...]
    by: tuple[str, ...]
    exact: bool
    excluded: int
    warnings: tuple[str, ...]

    def __iter__(self) -> Iterator[Point]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)


class Skylines(Session):
    def skyline(
        self,
        *,
        job: str | None = None,
        cv: str | None = None,
        by: str | Sequence[str] = FACETS,
        layers: int = 1,
        plot: StrPath | None = None,
        costs: CostsName = None,
        as_of: Day = None,
        log: bool = True,
        **filters: Any,
    ) -> Skyline:
        """The CVs for a job, or jobs for a CV, that no other beats on all the criteria in `by`.

        A criterion is any that `explain` names, or "employer" or "applicant" for a whole side. Layer 2
        is the skyline without layer 1, and so on. `plot` names an image to draw; `log` and `filters` are as in `top`.
        """
        given = by.split(",") if isinstance(by, str) else by
        names = tuple(dict.fromkeys(name.strip().lower() for name in given if name.strip()))
        if not names or layers < 1:
            raise InputError("A skyline needs at least one criterion and one layer, as in --by skills,languages.")
        own: Kind = "job" if cv is None else "cv"
        with self.scoring(costs, as_of) as (snapshot, scorer):
            check_criteria(names, scorer)
            chosen = Filters(**filters)
            segments = candidates(snapshot, scorer, job, cv, chosen)
            profile = snapshot.profile(own, str(job if cv is None else cv))
            if own == "job":
                placed, excluded = skyline_cvs(scorer.offer(profile), segments, names, layers)
            else:
                placed, excluded = skyline_jobs(scorer, profile, snapshot, segments, names, layers)
            placed.sort(key=lambda one: (one.layer, -one.score, one.id))
            points = tuple(
                Point(
                    profile.id if own == "cv" else one.id,
                    profile.id if own == "job" else one.id,
                    one.score,
                    title_of(snapshot.profile("cv" if own == "job" else "job", one.id), snapshot.taxonomy),
                    one.layer,
                    dict(zip(names, one.values, strict=True)),
                    best_in,
                )
                for one, best_in in zip(placed, _best_in(placed, names), strict=True)
            )
            found = Skyline(points, names, True, excluded, profile.warnings)
            if log:
                asked = {"layers": layers, **logged_options(scorer, chosen)}
                record(self.store.journal, snapshot, scorer.costs, "skyline", found, job=job, cv=cv, **asked)
        if plot is not None:
            from hrmatch.search.skyline_plot import draw_front

            draw_front(placed, names, f"{'CVs' if own == 'job' else 'Jobs'} for {profile.id}", Path(plot))
        return found


def _best_in(placed: Sequence[Placed], names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """A criterion on which a whole layer ties sets nobody apart, so it is named only where all do."""
    for _, members in groupby(placed, lambda one: one.layer):
        points = [one.values for one in members]
        columns = list(zip(*points, strict=True))
        least = [min(column) for column in columns]
        telling = [axis for axis, column in enumerate(columns) if max(column) > least[axis]] or range(len(names))
        for point in points:
            yield tuple(names[axis] for axis in telling if point[axis] == least[axis])
