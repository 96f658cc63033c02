"""One vacancy: the smallest relaxations that bring more candidates."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hrmatch.planning.qualifying import Gate
from hrmatch.planning.results import Relaxation, VacancyGaps
from hrmatch.profiles import SENIORITIES, Profile, Requirement, level_name
from hrmatch.profiles.levels import LADDERS
from hrmatch.scoring.pool import Pool

_PAIRED = 12  # how many requirements and terms are also tried two at a time
_ROWS_A_THREAD = 2000
_RAISES = (1.05, 1.1, 1.2)
_WIDENINGS = (1.5, 2.0)


class Change(NamedTuple):
    text: str
    apply: Callable[[Profile], Profile]


def within_reach(gate: Gate, pool: Pool, rows: np.ndarray) -> np.ndarray:
    """Of `rows`, all that any two relaxations could let qualify, and usually few others.

    No relaxation changes `role`. For coverage, each requirement is given its best item at any level and length, and
    the two that fall furthest short are dropped. That needs prices that stay, and a third requirement that counts.
    """
    kept, written = np.ones(len(rows), bool), pool.has_text[rows]  # `role` is slow without text
    kept[written] = gate.fits_role(pool, rows[written])
    rows = rows[kept]
    if len(gate.counted) < 3 or gate.judge.scorer.costs.prices.weighting == "additive":
        return rows
    spare = np.sort(gate.met(pool, rows, ideal=True) + 1 - gate.judge.thresholds.coverage * gate.prices, axis=1)
    return rows[spare.sum(axis=1) - np.minimum(spare[:, :2], 0).sum(axis=1) >= 0]


def vacancy_gaps(gate: Gate, pool: Pool, k: int) -> VacancyGaps:
    """A change is listed only if it brings more people than every milder one does."""
    now = set(gate.qualified(pool).tolist())

    def qualified(changes: Sequence[Change]) -> set[int]:
        job = gate.job
        for change in changes:
            job = change.apply(job)
        relaxed = gate.judge.gate(job)
        relaxed.role_offer = gate.offer
        return set(relaxed.qualified(pool).tolist())

    def each(tries: Sequence[Sequence[Change]]) -> Iterator[set[int]]:
        """Aligning releases the interpreter's lock, so a large pool gains from threads."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 1 + len(pool) // _ROWS_A_THREAD, 8)) as threads:
            yield from threads.map(qualified, tries)

    found: list[tuple[Sequence[Change], set[int]]] = []
    utmost: list[tuple[Change, set[int]]] = []
    ladders = list(filter(None, _ladders(gate)))
    singly = iter(list(each([[change] for ladder in ladders for change in ladder])))
    for ladder in ladders:
        outcomes = [(change, next(singly)) for change in ladder]
        most = len(now)
        for change, people in outcomes:
            if len(people) > most:
                most = len(people)
                found.append(([change], people))
        utmost.append(max(outcomes, key=lambda outcome: len(outcome[1])) if most > len(now) else outcomes[-1])
    utmost.sort(key=lambda outcome: -len(outcome[1]))
    pairs = list(combinations(utmost[:_PAIRED], 2))
    jointly = each([(first, second) for (first, _), (second, _) in pairs])
    for ((first, by_first), (second, by_second)), people in zip(pairs, jointly, strict=True):
        if people - by_first - by_second - now and len(people) > max(len(by_first), len(by_second), len(now)):
            found.append(([first, second], people))
    found.sort(key=lambda entry: (len(entry[0]), -len(entry[1])))
    relaxations = tuple(
        Relaxation(
            tuple(change.text for change in changes),
            len(people - now),
            len(now - people),
            tuple(pool.id(row) for row in sorted(people - now)),
        )
        for changes, people in found[:k]
    )
    return VacancyGaps(gate.job.id, gate.job.terms.openings, len(now), relaxations, gate.job.warnings)


def _ladders(gate: Gate) -> Iterator[list[Change]]:
    """For each requirement and each term, its relaxations from the mildest on."""
    yield from _term_ladders(gate.job)
    for place in sorted(gate.judge.decisive(gate.job), key=lambda place: -gate.prices[place]):
        eased = _eased(gate.job.requirements[place], may_drop=gate.counted != [place])
        yield [Change(text, partial(_with_need, place, need)) for text, need in eased]


def _eased(need: Requirement, may_drop: bool) -> Iterator[tuple[str, Requirement]]:
    step = need.steps[0]
    if step.level is not None:
        for level in [level for level in reversed(LADDERS[need.facet]) if level < step.level][:2]:
            lower = replace(need, steps=(replace(step, level=level),))
            yield f"{lower.short_label} instead of {level_name(need.facet, step.level)}", lower
    if step.months:
        for months in dict.fromkeys((step.months // 2, 0)):
            text = (
                f"{need.short_label}: {f'{months} months' if months else 'any length'} instead of {step.months} months"
            )
            yield text, replace(need, steps=(replace(step, months=months or None),))
    if need.mandatory:
        yield f"{need.short_label} not mandatory", replace(need, mandatory=False)
    if may_drop:
        optional = replace(need, steps=(replace(step, priority="preferred"),), mandatory=False)
        yield f"{need.short_label} only preferred", optional


def _term_ladders(job: Profile) -> Iterator[list[Change]]:
    terms = job.terms
    if (pay := terms.pay) and pay.max:
        raises = [replace(pay, max=round(pay.max * factor, 2)) for factor in _RAISES]
        yield [
            Change(f"pay up to {new.max:,.10g} instead of {pay.max:,.10g}", partial(_with_terms, pay=new))
            for new in raises
        ]
    if radius := terms.radius_km:
        yield [
            Change(
                f"within {factor * radius:g} km instead of {radius:g}", partial(_with_terms, radius_km=factor * radius)
            )
            for factor in _WIDENINGS
        ]
    if floor := terms.min_seniority:
        yield [
            Change(f"at least {rank} instead of {floor}", partial(_with_terms, min_seniority=rank))
            for rank in SENIORITIES[: SENIORITIES.index(floor)][:-3:-1]
        ]


def _with_need(place: int, need: Requirement, job: Profile) -> Profile:
    return replace(job, requirements=(*job.requirements[:place], need, *job.requirements[place + 1 :]))


def _with_terms(job: Profile, **terms: object) -> Profile:
    return replace(job, terms=replace(job.terms, **terms))
