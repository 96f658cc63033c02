"""The verbs that check fairness: audit and audit_swaps."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from hrmatch.errors import InputError
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot
from hrmatch.workspace.session import CostsName, Day, Session, StrPath, require_positive, several

if TYPE_CHECKING:
    from hrmatch.evaluation.fairness import Audit, GroupResult
    from hrmatch.evaluation.groups import GroupLabels
    from hrmatch.evaluation.swaps import SwapAudit, Twins
    from hrmatch.evaluation.tally import Tally

SMALLEST_GROUP = 5
_BATCH = 250


class Auditing(Session):
    def audit(
        self,
        groups: "GroupLabels",
        *,
        by: str | Sequence[str] = (),
        k: int = 10,
        job: str | Sequence[str] = (),
        qrels: StrPath | Mapping[str, Mapping[str, int]] | None = None,
        relevant: int = 1,
        pool: str = "all",
        min_size: int = 30,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> "Audit":
        """Compare groups over every vacancy's top `k`. `groups` is a table or `{cv: {attribute: label}}`.

        `pool` is "all" stored CVs, or those "judged" for each job in `qrels`. docs/audit.md explains each figure.
        """
        from hrmatch.evaluation.fairness import Audit, compare_groups
        from hrmatch.evaluation.groups import read_groups
        from hrmatch.evaluation.judgements import read_qrels
        from hrmatch.evaluation.tally import Tally

        require_positive(k)
        if pool not in ("all", "judged") or (pool == "judged" and qrels is None):
            raise InputError("The pool is `all`, or `judged` together with --qrels.")
        if min_size < SMALLEST_GROUP or relevant < 1:
            raise InputError(f"Give a minimum size of at least {SMALLEST_GROUP}, and a relevant grade of at least 1.")
        attributes = [name.strip().lower() for names in several(by) for name in names.split(",") if name.strip()]
        with self.scoring(costs, as_of) as (snapshot, scorer):
            tally = Tally(scorer, snapshot.segments("cv"), k)
            labels = read_groups(groups, set(tally.ids), attributes)
            grades = {} if qrels is None else read_qrels(qrels, snapshot)
            jobs = _jobs(snapshot, job, list(grades) if pool == "judged" else None)
            for done, id in enumerate(jobs, 1):
                own = grades.get(id, {})
                fitting = [cv for cv, grade in own.items() if grade >= relevant]
                tally.add(scorer.offer(snapshot.profile("job", id)), list(own) if pool == "judged" else None, fitting)
                if self.progress:
                    self.progress("Ranking", done, len(jobs))
        results = tuple(row for own in labels.groupings(tally.ids) for row in compare_groups(tally, own, min_size))
        warnings = (*labels.warnings, *_doubts(tally, results, qrels is not None))
        people, versions = int((tally.pairs > 0).sum()), _versions(snapshot, scorer)
        return Audit(results, k, len(jobs), people, pool, min_size, qrels is not None, versions, warnings)

    def audit_swaps(
        self,
        *,
        cv: str | Sequence[str] = (),
        job: str | Sequence[str] = (),
        sample: int = 200,
        seed: int = 0,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> "SwapAudit":
        """Read CVs again under other names, pronouns and birth dates, and score each for every vacancy.

        The CVs are those named, or a `sample` of those stored; 0 takes all. Nothing in the workspace changes.
        """
        from hrmatch.evaluation.swaps import SwapCheck

        with self.store.reading() as shown:
            snapshot = shown.in_language(None)
            scorer, jobs = self.scorer(snapshot.taxonomy, costs, as_of), _jobs(snapshot, job)
            stored = snapshot.ids("cv")
            if sample < 0 or not stored:
                raise InputError("There are no CVs to check. Import some, and give a sample of 0 (all) or more.")
            ids = list(dict.fromkeys(several(cv))) or sorted(
                random.Random(seed).sample(stored, min(sample or len(stored), len(stored)))
            )
            snapshot.require("cv", ids)
            check = SwapCheck()
            for start in range(0, len(ids), _BATCH):
                twins = list(self._twins(snapshot, ids, start))
                check.add(twins, scorer, (snapshot.profile("job", id) for id in jobs))
        return check.result(len(ids), len(stored), len(jobs), _versions(snapshot, scorer))

    def _twins(self, snapshot: Snapshot, ids: Sequence[str], start: int) -> "Iterator[Twins]":
        """The readings of one batch of `ids`."""
        from hrmatch.evaluation.identities import variants
        from hrmatch.evaluation.swaps import Twins
        from hrmatch.workspace.generations import reader_for
        from hrmatch.workspace.workers import Task

        reader, tasks, swaps = reader_for(self, snapshot.generation), [], {}
        for number, id in enumerate(ids[start : start + _BATCH], start):
            stored, corrections = snapshot.stored("cv", id), snapshot.corrections("cv", id)
            base, swaps[id] = variants(stored.record, number, reader.extractor.linker)
            tasks += [Task(own, stored.added, corrections) for own in (base, *(own.record for own in swaps[id]))]
        profiles = reader.profiles("cv", tasks)
        for done, (id, own) in enumerate(swaps.items(), start + 1):
            before = next(profiles)
            for variant, after in zip(own, profiles, strict=False):
                yield Twins(id, variant.detail, variant.found, before, after)
            if self.progress:
                self.progress("Reading CVs again", done, len(ids))


def _jobs(snapshot: Snapshot, named: str | Sequence[str], judged: Sequence[str] | None = None) -> list[str]:
    jobs = list(dict.fromkeys(several(named))) or list(snapshot.ids("job") if judged is None else judged)
    snapshot.require("job", jobs)
    if not jobs:
        raise InputError("The workspace has no vacancies. Import some with `hrmatch add jobs`.")
    if unjudged := [id for id in jobs if judged is not None and id not in judged]:
        raise InputError(f"The qrels judge nobody for {unjudged[0]!r}. Leave it out, or use --pool all.")
    return jobs


def _versions(snapshot: Snapshot, scorer: Scorer) -> dict[str, str]:
    return {
        "taxonomy": snapshot.generation.taxonomy,
        "costs": f"{scorer.costs.name} ({scorer.costs.version})",
        "encoder": snapshot.generation.encoder,
        **({"classifier": scorer.classifier_version} if scorer.classifier_version else {}),
        "as_of": scorer.as_of.isoformat(),
    }


def _doubts(tally: "Tally", results: "Sequence[GroupResult]", is_judged: bool) -> Iterator[str]:
    from hrmatch.evaluation.groups import UNLABELLED

    people = int((tally.pairs > 0).sum())
    for own in results:
        if own.group == UNLABELLED and len(own.attributes) == 1:
            yield (
                f"{own.people:,} of {people:,} people have no label for {own.attributes[0]}. "
                "They compete for the same places, and a gap among them would not show."
            )
    if not tally.selected.any():
        yield "Nobody is on any shortlist: every pair fails a hard constraint. For closed vacancies, use --as-of."
    elif (tally.selected == tally.eligible).all():
        yield "Every eligible person is on every shortlist, so the rates say nothing about the ranking. Lower -k."
    if is_judged and not tally.relevant.any():
        yield "No judged pair of these vacancies is relevant, so there is no recall and no MRR."
