"""The verbs for agencies: gaps, plan, assign and letter. The solvers load on first use."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.planning.results import Assignment, Letter, MarketGaps, Objective, PairGaps, PersonGaps, Plan, VacancyGaps
from hrmatch.profiles import FACETS, UNLINKED, Item, Profile
from hrmatch.scoring.pool import Pool, merge
from hrmatch.scoring.scorer import Scorer
from hrmatch.search.top_jobs import top_jobs
from hrmatch.store.log import record
from hrmatch.store.snapshot import Snapshot
from hrmatch.workspace.session import CostsName, Day, Session, StrPath, require_positive

if TYPE_CHECKING:
    from hrmatch.extraction.linker import Linker
    from hrmatch.planning.catalogue import Course
    from hrmatch.planning.qualifying import Agency, Judge, Mapper

_UNSUITABLE = 0.2  # the score below which `assign` places nobody, unless it goes by who qualifies
_OTHER_VACANCIES = 20


class Planning(Session):
    def gaps(
        self,
        *,
        cv: str | None = None,
        job: str | None = None,
        k: int = 10,
        isco_digits: int = 2,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> PairGaps | PersonGaps | VacancyGaps | MarketGaps:
        """The gaps of a pair, a person, a vacancy or, with neither named, the market.

        `k` limits a pair's sets, a person's occupations and a vacancy's relaxations.
        """
        from hrmatch.planning import market, pair, person, qualifying, vacancy

        require_positive(k)
        _require_between("isco_digits", isco_digits, 1, 4)
        with self.scoring(costs, as_of) as (snapshot, scorer):
            if job is not None:
                gate = qualifying.Judge(scorer).gate(snapshot.profile("job", job))
                if cv is None:
                    return vacancy.vacancy_gaps(gate, _everyone(snapshot, partial(vacancy.within_reach, gate)), k)
                return pair.pair_gaps(gate, snapshot.profile("cv", cv), k)
            if cv is None:
                return market.market_gaps(self._agency(snapshot, scorer, _everyone(snapshot)), isco_digits)
            profile = snapshot.profile("cv", cv)
            return person.person_gaps(self._agency(snapshot, scorer, scorer.pack(profile)), profile, k)

    def plan(
        self,
        *,
        budget: float,
        max_courses: int = 3,
        seconds: float = 60,
        curve: bool = True,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> Plan:
        """Who should take which courses, for the most additional placements. `seconds` limits the solver."""
        from hrmatch.planning.kernels import MOST_OPTIONS
        from hrmatch.planning.plan import Planner

        _require_between("budget", budget, 0, 1e15)
        _require_between("max_courses", max_courses, 1, MOST_OPTIONS)
        _require_between("seconds", seconds, 1, 1e6)
        with self.scoring(costs, as_of) as (snapshot, scorer):
            agency = self._agency(snapshot, scorer, _everyone(snapshot))
            return Planner(agency, self._courses(snapshot, agency.judge), max_courses).plan(
                float(budget), seconds, curve
            )

    def assign(
        self,
        *,
        objective: Objective = "score",
        qualified: bool = False,
        min_score: float | None = None,
        pin: Sequence[tuple[str, str]] = (),
        forbid: Sequence[tuple[str, str]] = (),
        openings: Mapping[str, int] | None = None,
        exact: bool = False,
        log: bool = True,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> Assignment:
        """Match people to openings. `pin` and `forbid` list (cv, job); `openings` overrides vacancies' own.

        The objectives `placements` and `stable` place only those who qualify; `score` does with `qualified`.
        """
        from hrmatch.planning.assign import Assigner, Rules

        if objective not in get_args(Objective):
            raise InputError(f"{objective!r} is no objective. Choose from {', '.join(get_args(Objective))}.")
        qualified, counts = qualified or objective != "score", dict(openings or {})
        least = (0.0 if qualified else _UNSUITABLE) if min_score is None else min_score
        _require_between("min_score", least, 0, 1)
        for job, count in counts.items():
            _require_between(f"The number of openings of {job}", count, 0, 1_000_000)
        pinned, forbidden = ([(cv, job) for cv, job in pairs] for pairs in (pin, forbid))
        with self.scoring(costs, as_of) as (snapshot, scorer):
            snapshot.require("cv", [cv for cv, _ in (*pinned, *forbidden)])
            snapshot.require("job", [*(job for _, job in (*pinned, *forbidden)), *counts])
            jobs = (
                replace(job, terms=replace(job.terms, openings=counts[job.id])) if job.id in counts else job
                for job in snapshot.profiles("job")
            )
            agency = self._agency(snapshot, scorer, _everyone(snapshot), jobs)
            found = Assigner(agency, Rules(objective, qualified, least, pinned, forbidden, exact)).assignment()
            asked: dict[str, Any] = {
                "as_of": scorer.as_of,
                "classifier": scorer.classifier_version or None,
                "qualified": qualified,
                "min_score": least,
                "forbid": [{"cv": cv, "job": job} for cv, job in forbidden] or None,
                "openings": [{"job": job, "openings": count} for job, count in counts.items()] or None,
            }
            if log:
                record(self.store.journal, snapshot, scorer.costs, "assign", found, **asked)
            return found

    def letter(
        self,
        *,
        job: str,
        cv: str,
        html: bool = False,
        template: StrPath | None = None,
        log: bool = True,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> Letter:
        """Feedback for an applicant. The template is `template`, else the workspace's letter.txt, else the default."""
        from hrmatch.planning.feedback import feedback
        from hrmatch.planning.qualifying import Judge, is_open
        from hrmatch.reports.letters import letter_text

        with self.scoring(costs, as_of) as (snapshot, scorer):
            judge, person = Judge(scorer), snapshot.profile("cv", cv)
            gate, name = judge.gate(snapshot.profile("job", job)), snapshot.stored("cv", cv).record.name
            hits = top_jobs(scorer, person, snapshot, snapshot.segments("job"), _OTHER_VACANCIES).hits
            others = [own for hit in hits if hit.id != job and is_open(own := snapshot.profile("job", hit.id), scorer)]
            found = feedback(gate, person, name, self._courses(snapshot, judge), others)
            if not gate.price:
                raise InputError(
                    f"{job} has no confidently linked requirement to write about. Use `hrmatch correct job`."
                )
            own_template = self.path / "letter.txt"
            chosen = Path(template) if template else own_template if own_template.exists() else None
            letter = Letter(letter_text(found, chosen, html), found, (*gate.job.warnings, *person.warnings))
            if log:
                asked: dict[str, Any] = {"as_of": scorer.as_of, "classifier": scorer.classifier_version or None}
                record(self.store.journal, snapshot, scorer.costs, "letter", letter, job=job, cv=cv, **asked)
            return letter

    def _agency(
        self, snapshot: Snapshot, scorer: Scorer, pool: Pool, jobs: Iterable[Profile] | None = None
    ) -> "Agency":
        from hrmatch.planning.qualifying import Agency

        vacancies = list(snapshot.profiles("job") if jobs is None else jobs)
        if not vacancies:
            raise InputError("The workspace has no vacancies. Import some with `hrmatch add jobs`.")
        spread = None
        if self.scheduler and _can_travel(scorer):
            spread = partial(_on_cluster, self.scheduler, snapshot.taxonomy.folder)
        return Agency(scorer, pool, vacancies, partial(snapshot.profile, "cv"), self.progress, spread)

    def _courses(self, snapshot: Snapshot, judge: "Judge") -> "list[Course]":
        from hrmatch.planning.catalogue import course_of
        from hrmatch.workspace.generations import reader_for

        reader, courses = reader_for(self, snapshot.generation), []
        for profile in snapshot.profiles("course"):
            names = profile.course.prerequisites if profile.course else ()
            courses.append(course_of(profile, [_prerequisite(name, reader.extractor.linker) for name in names], judge))
        return courses


def _require_between(name: str, value: float, least: float, most: float) -> None:
    if math.isnan(value) or not least <= value <= most:
        raise InputError(f"{name} is {value:g}. Give a number from {least:g} to {most:,.0f}.")


def _on_cluster(scheduler: str, taxonomy: Path, work: Callable[[Any], Any]) -> "Mapper":
    from hrmatch.workspace.workers import cluster_at

    return cluster_at(scheduler).mapper(work, taxonomy)


def _can_travel(scorer: Scorer) -> bool:
    """A fine-tuned classifier reads the workspace, which a cluster's workers cannot."""
    from hrmatch.scoring.categories import LinearClassifier

    return not scorer.weights["category"] or isinstance(scorer.classifier, LinearClassifier)


def _everyone(snapshot: Snapshot, keep: Callable[[Pool, np.ndarray], np.ndarray] = lambda _, rows: rows) -> Pool:
    """All CVs in one pool, or the rows that `keep` chooses of each segment."""
    if not snapshot.count("cv"):
        raise InputError("The workspace has no CVs. Import some with `hrmatch add cvs`.")
    parts = [(segment.pool, keep(segment.pool, np.flatnonzero(segment.live))) for segment in snapshot.segments("cv")]
    return parts[0][0] if len(parts) == 1 and len(parts[0][0]) == len(parts[0][1]) else merge(parts)


def _prerequisite(name: str, linker: "Linker") -> Item:
    from hrmatch.extraction.structured import resolve

    named = [facet for facet in FACETS if linker.taxonomy.find(name, facet) is not None]  # spares mending its spelling
    resolved = [resolve(name, facet, linker) for facet in named or FACETS]
    link, level = next((own for own in resolved if not own[0].concept.startswith(UNLINKED)), resolved[0])
    return Item(link.facet, link.concept, link.label, level)
