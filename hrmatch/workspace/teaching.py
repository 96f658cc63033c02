"""The verbs that teach the matcher: label, costs_learn, costs_suggest and costs_diff."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from hrmatch.errors import InputError
from hrmatch.learning.feedback import SIDES, Grade, Pair, Verdict
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.terms import Side
from hrmatch.search.top_cvs import top_cvs
from hrmatch.store import labels as stored_labels
from hrmatch.store import log
from hrmatch.store.labels import Label
from hrmatch.store.snapshot import Snapshot
from hrmatch.users import current_user, now
from hrmatch.workspace.browsing import title_of
from hrmatch.workspace.session import CostsName, Day, StrPath, require_positive, several
from hrmatch.workspace.tuning import Tuning

if TYPE_CHECKING:
    from hrmatch.learning.comparing import Difference
    from hrmatch.learning.label_files import Labels
    from hrmatch.learning.learn import Learned

_LONGEST_REASON = 2000
_SUGGESTED_JOBS, _SUGGESTED_DEPTH = 60, 30  # suggestions come from this many shortlists of this length


class Suggested(Struct, frozen=True):
    """It has no score, which would bias whoever grades it."""

    job: str
    cv: str
    job_title: str
    cv_title: str


class Teaching(Tuning):
    def label(self, *, job: str, cv: str, accept: bool, side: Side = "employer", reason: str = "") -> Label:
        """Keep a verdict on a pair for learning, and log it. With a `reason` it is logged as an override."""
        if side not in SIDES:
            raise InputError(f"{side!r} is no side. Choose employer or applicant.")
        if len(reason) > _LONGEST_REASON:
            raise InputError(f"The reason has {len(reason)} characters. Keep it to {_LONGEST_REASON}.")
        said = reason.strip().encode(errors="replace").decode()
        label, journal = Label(job, cv, side, bool(accept), said, current_user(), now()), self.store.journal
        with self.scoring() as (snapshot, scorer):
            pool = scorer.pack(snapshot.profile("cv", cv))
            score = float(scorer.offer(snapshot.profile("job", job)).score(pool, pool.rows).scores[0])
            result = {"job": job, "cv": cv, "side": side, "accepted": label.accepted, "reason": said, "score": score}
            with journal.transaction():
                stored_labels.put(journal, label)
                log.record(journal, snapshot, scorer.costs, "override" if said else "label", result, job=job, cv=cv)
        return label

    def labels(self, *, job: str | None = None, cv: str | None = None, user: str | None = None) -> Sequence[Label]:
        """The kept verdicts, oldest first."""
        with self.store.reading() as snapshot:
            return self._labels(snapshot, job, cv, user)

    def _labels(self, snapshot: Snapshot, job: str | None, cv: str | None, user: str | None) -> list[Label]:
        """Without those of a record that is being erased, or is newer than the snapshot."""
        query = "SELECT count(*) FROM records WHERE (kind = 'job' AND id = ?) OR (kind = 'cv' AND id = ?)"
        found = stored_labels.find(self.store.journal, job, cv, user)
        return [own for own in found if snapshot.connection.execute(query, (own.job, own.cv)).fetchone()[0] == 2]

    def _verdicts(self, snapshot: Snapshot, labels: "Sequence[Labels]", user: str | None) -> list[Verdict]:
        """Those given, or else the kept ones."""
        if not labels:
            kept = self._labels(snapshot, None, None, user)
            return [Grade(own.side, Pair(own.job, own.cv), int(own.accepted)) for own in kept]
        if user:
            raise InputError("A user chooses among the labels kept in the workspace. Leave out the user, or the files.")
        from hrmatch.learning.label_files import read_verdicts

        return [verdict for given in labels for verdict in read_verdicts(given, snapshot)]

    def costs_learn(
        self,
        *labels: "Labels",
        user: str | None = None,
        costs: CostsName = None,
        output: StrPath | None = None,
        name: str | None = None,
        use: bool = False,
        as_of: Day = None,
    ) -> "Learned":
        """Fit a model to files of labels, `{job: {cv: grade}}` or rows, or else to the kept labels of all or a `user`.

        It starts from `costs`. The result is written to `output`, saved as `name`, and with `use` made the
        default, but only if it is better than the start on held-out jobs.
        """
        from hrmatch.learning.learn import learn
        from hrmatch.scoring.costs_text import as_toml

        with self.scoring(costs, as_of) as (snapshot, scorer):
            verdicts = self._verdicts(snapshot, labels, user)
            if not verdicts:
                raise InputError(
                    f"The workspace holds no labels{f' by {user}' if user else ''}. Name a file of them, or give some "
                    "with `hrmatch label`; `hrmatch costs suggest` lists pairs worth labelling."
                )
            learned = learn(scorer, snapshot, verdicts, self.progress)
        if output:
            notes = [f"Learned from {learned.start}.", learned.verdict, *(f"- {own}" for own in learned.findings)]
            Path(output).write_text(as_toml(learned.costs, notes), encoding="utf-8")
        model: Costs = learned.costs
        if name or (use and learned.better):
            model = self.costs_save(model, name=name)
        if use and learned.better:
            self.costs_use(model.name)
        return structs.replace(learned, costs=model, in_use=use and learned.better)

    def costs_suggest(
        self,
        *labels: "Labels",
        user: str | None = None,
        job: str | Sequence[str] = (),
        k: int = 20,
        seed: int | None = None,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> Sequence[Suggested]:
        """The pairs most worth labelling next, given the labels so far, in random order."""
        from hrmatch.learning.suggesting import suggest

        require_positive(k)
        with self.scoring(costs, as_of) as (snapshot, scorer):
            jobs = list(several(job)) or snapshot.ids("job")
            candidates = [
                Pair(id, hit.id)
                for id in random.Random(seed).sample(jobs, min(len(jobs), _SUGGESTED_JOBS))
                for offer in [scorer.offer(snapshot.profile("job", id))]
                for hit in top_cvs(offer, snapshot.segments("cv"), max(_SUGGESTED_DEPTH, k // len(jobs) + 1)).hits
            ]
            pairs = suggest(scorer, snapshot, self._verdicts(snapshot, labels, user), candidates, k, seed)
            title = partial(title_of, taxonomy=snapshot.taxonomy)
            return [
                Suggested(*pair, title(snapshot.profile("job", pair.job)), title(snapshot.profile("cv", pair.cv)))
                for pair in pairs
            ]

    def costs_diff(
        self,
        before: CostsName,
        after: CostsName,
        *,
        job: str | Sequence[str] | None = None,
        k: int = 10,
        labels: "Labels | None" = None,
        as_of: Day = None,
    ) -> "Difference":
        """What changes from one model to another: parameters, the top k of every job or the named ones, and quality.

        Quality is measured on `labels`, or else on the kept labels, if there are any.
        """
        from hrmatch.learning.comparing import Difference, Move, changed_parameters, moves, quality

        require_positive(k)
        with self.scoring(before, as_of) as (snapshot, scorer):
            scorers = (scorer, self.scorer(snapshot.taxonomy, after, scorer.as_of))
            verdicts = self._verdicts(snapshot, [] if labels is None else [labels], None)
            jobs, moved = list(several(job or ())) or snapshot.ids("job"), list[Move]()
            for done, id in enumerate(jobs, 1):
                moved += moves(snapshot, scorers, id, k)
                if self.progress:
                    self.progress("Comparing shortlists", done, len(jobs))
            old, new = (own.costs for own in scorers)
            measured = tuple(quality(snapshot, scorers, verdicts)) if verdicts else ()
            return Difference(old.name, new.name, changed_parameters(old, new), len(jobs), tuple(moved), measured)
