"""What to tell one applicant. Only their own profile and the vacancies are read."""

from collections.abc import Iterator, Sequence

import numpy as np

from hrmatch.planning.additions import items_meeting, teachable
from hrmatch.planning.catalogue import Catalogue, Course
from hrmatch.planning.kernels import MOST_OPTIONS
from hrmatch.planning.pair import candidates, cheapest_sets, gaps_of
from hrmatch.planning.qualifying import MET, Gate
from hrmatch.planning.results import Feedback, Suggestion
from hrmatch.profiles import Profile, Requirement
from hrmatch.scoring.terms import Status

_MOST = 6  # entries in a list
_MOST_VACANCIES = 3


def feedback(gate: Gate, cv: Profile, name: str, courses: Sequence[Course], others: Sequence[Profile]) -> Feedback:
    """`others` are open vacancies, the best for this person first."""
    judge, needs, verdict = gate.judge, gate.job.requirements, gate.verdict(cv)
    can_teach, own = teachable(judge.scorer.taxonomy), judge.scorer.pack(cv)
    gaps = dict(gaps_of(gate, cv))
    dearest = np.argsort(-gate.offer.needs.prices.sum(axis=1), kind="stable").tolist()
    places = sorted((n for n in dearest if judge.is_confident(needs[n])), key=lambda n: needs[n].priority != "required")
    short = [n for n in places if n in gaps and gaps[n].met < MET and not can_teach.is_personal(needs[n].concepts[0])]
    names = {n: _worded(needs[n], gaps[n].need) for n in short}
    offered = [option for option in candidates(gate, cv) if not can_teach.is_personal(option[0].concept)]
    change = None if verdict.qualifies else next(cheapest_sets(gate, cv, offered), None)
    terms = gate.offer.terms.checks(own, own.rows)
    better = (
        Suggestion(job.id, job.title or job.id, job.terms.place.name if job.terms.place else "")
        for job in others
        if (theirs := judge.gate(job).verdict(cv, cv)).qualifies
        and (theirs.score > verdict.score or not verdict.qualifies)
    )
    held = [n for n in places if n not in gaps or (gaps[n].met >= MET and gaps[n].status != "unconfirmed")]
    return Feedback(
        cv=cv.id,
        job=gate.job.id,
        name=name,
        title=gate.job.title or gate.job.id,
        qualifies=verdict.qualifies,
        conditions=tuple(needs[n].short_label for n in gate.mandatory if needs[n].label in verdict.unconfirmed),
        strengths=tuple(_worded(needs[n], needs[n].short_label) for n in held[:_MOST]),
        not_found=tuple(names[n] for n in short if gaps[n].status in ("missing", "related"))[:_MOST],
        partly_found=tuple(names[n] for n in short if gaps[n].status == "too low")[:_MOST],
        obstacles=(
            *(check.name for check in terms if check.statuses[0] == Status.FAIL),
            *(() if gate.fits_role(own, own.rows)[0] else ("role",)),
        ),
        to_confirm=tuple(gaps[n].need for n in places if n in gaps and gaps[n].status == "unconfirmed")[:_MOST],
        smallest_change=tuple(added.label for added in change.additions) if change else (),
        courses=tuple(_courses(gate, cv, Catalogue(judge, courses), short)),
        vacancies=tuple(better)[:_MOST_VACANCIES],
    )


def _worded(need: Requirement, name: str) -> str:
    return "work as " * (need.facet == "occupations") + name + " (desirable)" * (need.priority == "preferred")


def _courses(gate: Gate, cv: Profile, catalogue: Catalogue, short: Sequence[int]) -> Iterator[Suggestion]:
    """The cheapest courses that qualify the person; failing that, those that they can take to fill a gap."""
    own = gate.judge.scorer.pack(cv)
    held = catalogue.held(own)[0]
    teaching = {
        need.short_label: catalogue.teaching(*items_meeting(need)) for need in (gate.job.requirements[n] for n in short)
    }
    bundles = catalogue.bundles(gate, own, gate.standing(own, 0), MOST_OPTIONS)[:, 1:]
    if len(bundles):
        cheapest = min(bundles, key=catalogue.cost)
        chosen = catalogue.in_order(cheapest[cheapest >= 0].tolist(), held)
    else:
        firsts = ([course for course in found if catalogue.in_order([course], held)][:1] for found in teaching.values())
        chosen = list(dict.fromkeys(course for first in firsts for course in first))[:MOST_OPTIONS]
    for number in chosen:
        course = catalogue.courses[number]
        yield Suggestion(course.id, course.title, ", ".join(need for need in teaching if number in teaching[need]))
