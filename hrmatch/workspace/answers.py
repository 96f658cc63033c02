"""The verbs that score: top and explain."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from hrmatch.errors import InputError
from hrmatch.profiles import Profile
from hrmatch.scoring.assignment import align, scratch_for
from hrmatch.scoring.explanation import Explanation, explain, pair_warnings
from hrmatch.scoring.scorer import Offer, Scorer
from hrmatch.scoring.terms import Status
from hrmatch.search.filters import Filters, filtered
from hrmatch.search.top_cvs import Hit, top_cvs
from hrmatch.search.top_jobs import top_jobs
from hrmatch.store.log import record
from hrmatch.store.snapshot import Corpus, Segment, Snapshot
from hrmatch.workspace.browsing import title_of
from hrmatch.workspace.results import Match, Shortlist
from hrmatch.workspace.session import CostsName, Day, Session, require_positive

MET, PARTLY = 0.75, 0.3  # shares of a requirement's price


class Answers(Session):
    def top(
        self,
        *,
        job: str | None = None,
        cv: str | None = None,
        k: int = 10,
        costs: CostsName = None,
        as_of: Day = None,
        exact: bool = False,
        min_score: float = 0.0,
        penalties: bool = False,
        log: bool = True,
        **filters: Any,
    ) -> Shortlist:
        """The best CVs for a job, or jobs for a CV. Whoever fails a hard constraint is left out.

        `filters` are among, has, place, hours, contract and seniority. `exact` scores every pair
        where a large pool would otherwise be narrowed first. `penalties` adds each criterion's to every match.
        `log=False` is for previews, which decide nothing.
        """
        require_positive(k)
        with self.scoring(costs, as_of) as (snapshot, scorer):
            chosen = Filters(**filters)
            segments = candidates(snapshot, scorer, job, cv, chosen)
            offer = None if job is None else scorer.offer(snapshot.profile("job", job))
            if offer is not None:
                found = shortlist(offer, snapshot, segments, k, exact, min_score)
            else:
                found = _vacancies(scorer, snapshot.profile("cv", str(cv)), snapshot, segments, k, exact, min_score)
            if penalties:
                found = replace(found, results=tuple(_with_penalties(found.results, snapshot, scorer, offer)))
            if log:
                asked = {"k": k, "min_score": min_score or None, **logged_options(scorer, chosen)}
                record(self.store.journal, snapshot, scorer.costs, "top", found, job=job, cv=cv, **asked)
            return found

    def explain(self, *, job: str, cv: str, costs: CostsName = None, as_of: Day = None) -> Explanation:
        """A pair's constraints, criteria and alignment."""
        with self.scoring(costs, as_of) as (snapshot, scorer):
            return explain(scorer.offer(snapshot.profile("job", job)), snapshot.profile("cv", cv))


def candidates(snapshot: Snapshot, scorer: Scorer, job: str | None, cv: str | None, filters: Filters) -> list[Segment]:
    """The CVs that pass the filters if a job is named, or the jobs if a CV is."""
    if (job is None) == (cv is None):
        raise InputError("Name either a job or a CV.")
    snapshot.require("cv" if cv is None else "job", filters.among or ())
    return filtered(snapshot.segments("cv" if cv is None else "job"), filters, scorer)


def logged_options(scorer: Scorer, filters: Filters) -> dict[str, Any]:
    """What else decides a shortlist. Of the ids in `among`, the log keeps only their number."""
    given = {name: value for name, value in asdict(filters).items() if name != "among" and value}
    among = None if filters.among is None else len(filters.among)
    return {"as_of": scorer.as_of, "classifier": scorer.classifier_version or None, **given, "among": among}


def _vacancies(
    scorer: Scorer,
    person: Profile,
    corpus: Snapshot,
    segments: Sequence[Segment],
    k: int,
    exact: bool,
    min_score: float,
) -> Shortlist:
    found = top_jobs(scorer, person, corpus, segments, k, exact)
    offers = [(scorer.offer(corpus.profile("job", hit.id)), hit) for hit in found.hits if hit.score >= min_score]
    results = tuple(match for offer, hit in offers for match in matches(offer, [person], [hit], of_job=True))
    return Shortlist(results, found.exact, found.excluded, person.warnings)


def _with_penalties(results: Sequence[Match], corpus: Corpus, scorer: Scorer, offer: Offer | None) -> Iterator[Match]:
    """`offer` is that of all the results, if they have one."""
    for job, group in groupby(results, lambda match: match.job):
        own = list(group)
        pool = scorer.pack(*(corpus.profile("cv", match.cv) for match in own))
        mismatches = (offer or scorer.offer(corpus.profile("job", job))).score(pool, pool.rows).mismatches
        for row, match in enumerate(own):
            shares = {name: scorer.weights[name] * float(values[row]) for name, values in mismatches.items()}
            yield replace(match, penalties=shares)


def shortlist(
    offer: Offer, corpus: Corpus, segments: Sequence[Segment], k: int, exact: bool, min_score: float = 0
) -> Shortlist:
    found = top_cvs(offer, segments, k, exact)
    hits = [hit for hit in found.hits if hit.score >= min_score]
    results = tuple(matches(offer, [corpus.profile("cv", hit.id) for hit in hits], hits))
    expires = offer.job.terms.expires
    advice = f"The vacancy closed on {expires}. To rank for it all the same, add --as-of {expires}."
    closed = (advice,) if expires and expires < offer.scorer.as_of else ()
    return Shortlist(results, found.exact, found.excluded, (*offer.job.warnings, *closed))


def matches(offer: Offer, cvs: Sequence[Profile], hits: Sequence[Hit], of_job: bool = False) -> Iterator[Match]:
    """Each hit with a summary of its alignment."""
    job, pool = offer.job, offer.scorer.pack(*cvs)
    haves, scratch = offer.haves(pool), scratch_for(offer.needs, pool.most_items)
    checks = offer.checks(pool, pool.rows) if offer.can_exclude(pool) else []
    prices = offer.needs.prices.sum(axis=1)
    order = np.argsort(-prices, kind="stable")
    labels = [job.requirements[place].short_label for place in order]
    for row, (cv, hit) in enumerate(zip(cvs, hits, strict=True)):
        align(offer.needs, haves, row, scratch)
        shares = list(zip(labels, (scratch.met / prices)[order].tolist(), strict=True))
        yield Match(
            cv.id,
            job.id,
            hit.score,
            title_of(job if of_job else cv, offer.scorer.taxonomy),
            tuple(label for label, share in shares if share >= MET),
            tuple(label for label, share in shares if PARTLY <= share < MET),
            tuple(label for label, share in shares if share < PARTLY),
            tuple(check.name for check in checks if check.statuses[row] == Status.UNKNOWN),
            (*(job.warnings if of_job else ()), *pair_warnings(job, cv)),
        )
