"""One person and one vacancy: what is missing, and the cheapest sets of additions that qualify."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace

from hrmatch.planning.additions import acquire, addition, items_meeting
from hrmatch.planning.programme import Programme
from hrmatch.planning.qualifying import MET, Gate
from hrmatch.planning.results import Addition, AdditionSet, Gap, GapStatus, PairGaps
from hrmatch.profiles import Item, Profile
from hrmatch.profiles.levels import LADDERS
from hrmatch.scoring.assignment import align, scratch_for
from hrmatch.scoring.explanation import Edit, alignment, pair_warnings
from hrmatch.scoring.terms import Status


def pair_gaps(gate: Gate, cv: Profile, k: int) -> PairGaps:
    verdict = gate.verdict(cv)
    sets = () if verdict.qualifies else tuple(islice(cheapest_sets(gate, cv, candidates(gate, cv)), k))
    gaps = sorted((gap for _, gap in gaps_of(gate, cv)), key=lambda gap: (not gap.counts, -gap.cost))
    warnings = (*gate.job.warnings, *pair_warnings(gate.job, cv))
    return PairGaps(gate.job.id, cv.id, verdict, gate.judge.thresholds.coverage, tuple(gaps), sets, warnings)


def gaps_of(gate: Gate, cv: Profile) -> Iterator[tuple[int, Gap]]:
    """The requirements that `explain` shows as not matched, each with its place."""
    decisive, edits = gate.judge.decisive(gate.job), alignment(gate.offer, cv, gate.judge.scorer.pack(cv))
    for place, (need, edit) in enumerate(zip(gate.job.requirements, edits, strict=False)):
        if edit.op != "match":
            have = edit.have and " ".join(filter(None, (edit.have, edit.have_level)))
            described = need.short_label + (f" ({edit.need_months} months)" if edit.need_months else "")
            details = (have, edit.score, edit.cost, place in decisive, edit.notes)
            yield place, Gap(described, need.facet, need.priority, _status(edit), *details)


def _status(edit: Edit) -> GapStatus:
    if edit.op == "insert":
        return "missing"
    if edit.relation not in ("same", "narrower"):
        return "related"
    ladder = list(LADDERS[edit.facet].values())
    if edit.need_level and edit.have_level and ladder.index(edit.have_level) < ladder.index(edit.need_level):
        return "too low"
    if edit.have_months is not None and edit.have_months < (edit.need_months or 0):
        return "too low"
    return "unconfirmed" if edit.relation == "same" or edit.score < MET else "related"


def candidates(gate: Gate, cv: Profile) -> list[tuple[Item, Addition]]:
    """For each requirement that decides, the alternative that takes the least effort. One addition a concept."""
    judge, own = gate.judge, gate.judge.scorer.pack(cv)
    easiest = [
        min(items_meeting(gate.job.requirements[place], True), key=lambda item: addition(item, own, judge).effort)
        for place in judge.decisive(gate.job)
    ]
    return [(item, addition(item, own, judge)) for item in acquire(Profile(""), easiest, judge).items]


def cheapest_sets(gate: Gate, cv: Profile, offered: Sequence[tuple[Item, Addition]]) -> Iterator[AdditionSet]:
    """The minimal sets that qualify a person who does not, by rising effort, each verified by scoring again.

    Every set found rules out its supersets, and efforts are positive, so the next optimum is minimal too.
    """
    if not gate.verdict(acquire(cv, [item for item, _ in offered], gate.judge), cv).qualifies:
        return
    programme = _programme(gate, cv, offered)
    while (solution := programme.solve()) is not None:
        chosen = np.flatnonzero(solution[: len(offered)] > 0.5).tolist()
        verdict = gate.verdict(acquire(cv, [offered[n][0] for n in chosen], gate.judge), cv)
        others = {} if verdict.qualifies else dict.fromkeys(range(len(offered)), -1)
        programme.at_most(others | dict.fromkeys(chosen, 1), len(chosen) - 1)
        if verdict.qualifies:
            additions = tuple(offered[n][1] for n in chosen)
            yield AdditionSet(additions, round(sum(a.effort for a in additions), 6), verdict.coverage, verdict.score)


def _programme(gate: Gate, cv: Profile, offered: Sequence[tuple[Item, Addition]]) -> Programme:
    """The alignment as an integer programme, in which an added item is there only if it is chosen."""
    programme, judge = Programme(), gate.judge
    switch = {item.concept: programme.variable(added.effort) for item, added in offered}
    after = {item.concept: item for item in acquire(cv, [item for item, _ in offered], judge).items}
    items = (*cv.items, *(after[concept] for concept in switch))
    pool = judge.scorer.pack(replace(cv, items=items))
    scratch = scratch_for(gate.needs, pool.most_items)
    scratch.columns[:] = -1
    align(gate.needs, gate.haves(pool), 0, scratch)
    uses: dict[int, dict[int, float]] = {need: {} for need in gate.counted}
    for column, place in enumerate(scratch.columns[scratch.columns >= 0].tolist()):
        links = {need: programme.variable() for need in gate.counted if scratch.gains[need, column]}
        is_new, chosen = place >= len(cv.items), switch.get(items[place].concept)
        presence = {} if chosen is None else {chosen: -1 if is_new else 1}
        alone = [[link] for need, link in links.items() if gate.needs.shared[need]]
        for group in [*alone, [link for need, link in links.items() if not gate.needs.shared[need]]]:
            programme.at_most(dict.fromkeys(group, 1) | presence, 0 if is_new else 1)
        for need, link in links.items():
            uses[need][link] = 1000 * scratch.gains[need, column] / gate.price
    for gains in uses.values():
        programme.at_most(dict.fromkeys(gains, 1), 1)
    met = {link: -gain for gains in uses.values() for link, gain in gains.items()}
    programme.at_most(met, -1000 * (gate.target - 0.5) / gate.price)
    alone_each = judge.scorer.pack(cv, *(Profile("", items=(after[concept],)) for concept in switch))
    for statuses in gate.statuses(alone_each, alone_each.rows)[1].T:
        if statuses[0] != Status.PASS:
            programme.at_most(dict.fromkeys(np.flatnonzero(statuses[1:] == Status.PASS).tolist(), -1), -1)
    return programme
