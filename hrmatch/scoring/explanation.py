"""A pair's score taken apart: constraints, criteria, the alignment and the evidence."""

import datetime
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from hrmatch.encoding.languages import UNRECOGNISED
from hrmatch.encoding.vectors import SCALE
from hrmatch.profiles import SECTIONS, SENIORITIES, Facet, Item, Priority, Profile, Requirement, level_name
from hrmatch.scoring.assignment import UNIT, align, scratch_for
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import Offer, Scores, side_of
from hrmatch.scoring.terms import Side, Status

Operation = Literal["match", "substitute", "insert", "delete"]
Relation = Literal["same", "narrower", "broader", "related"]

_QUESTIONS = {
    "place": "Do they live near enough to the workplace?",
    "travel": "Is the workplace within the distance that they will travel?",
    "right to work": "Do they have the right to work there?",
    "seniority": "How senior are they?",
    "pay": "Does the job pay the least that they accept?",
}


class Criterion(Struct, frozen=True):
    name: str
    side: Side
    mismatch: float
    penalty: float
    assumed: bool  # a document is silent, so the mismatch is the model's prior
    note: str = ""


class Constraint(Struct, frozen=True):
    name: str
    side: Side
    status: Literal["pass", "fail", "unknown"]
    detail: str


class Edit(Struct, frozen=True):
    """One operation of the alignment. `score` is the share of the requirement that the item meets."""

    id: int
    op: Operation
    facet: Facet
    have: str | None
    need: str | None
    cost: float
    path: tuple[str, ...] = ()
    relation: Relation | None = None
    score: float = 0.0
    price: float = 0.0
    priority: Priority | None = None
    have_concept: str | None = None
    need_concepts: tuple[str, ...] = ()
    have_level: str | None = None
    need_level: str | None = None
    have_months: int | None = None
    need_months: int | None = None
    have_passage: str = ""
    need_passage: str = ""
    notes: tuple[str, ...] = ()


class Evidence(Struct, frozen=True):
    asked: str
    weight: float
    passage: str
    similarity: float


class Explanation(Struct, frozen=True):
    """The penalties sum to -ln(score), unless a constraint fails; then they sum to -ln(score_if_eligible)."""

    job: str
    cv: str
    score: float
    score_if_eligible: float
    distance: float
    price: float
    criteria: tuple[Criterion, ...]
    constraints: tuple[Constraint, ...]
    alignment: tuple[Edit, ...]
    evidence: tuple[Evidence, ...]
    questions: tuple[str, ...]
    warnings: tuple[str, ...]
    costs: str
    as_of: datetime.date


def explain(offer: Offer, cv: Profile) -> Explanation:
    pool = offer.scorer.pack(cv)
    scores = offer.score(pool, pool.rows)
    edits = tuple(alignment(offer, cv, pool))
    constraints = tuple(_constraints(offer, cv, pool))
    questions = [
        *(question_about(c.name) for c in constraints if c.status == "unknown"),
        *(f"What is their level of {e.have}?" for e in edits if e.need_level and e.have and not e.have_level),
        *(
            f"How long is their experience of {e.have}?"
            for e in edits
            if e.need_months and e.have and e.have_months is None
        ),
        *(
            f"Does the job's {name} suit them?"
            for name in ("pay", "hours", "contract")
            if scores.assumed.get(name, [False])[0] and (getattr(cv.terms, name) or getattr(offer.job.terms, name))
        ),
    ]
    return Explanation(
        job=offer.job.id,
        cv=cv.id,
        score=float(scores.scores[0]),
        score_if_eligible=float(scores._replace(excluded=np.zeros(1, bool)).scores[0]),
        distance=sum(round(edit.cost * UNIT) for edit in edits) / UNIT,
        price=offer.price / UNIT,
        criteria=tuple(_criteria(offer, cv, scores)),
        constraints=constraints,
        alignment=edits,
        evidence=tuple(_evidence(offer, cv)),
        questions=tuple(dict.fromkeys(questions)),
        warnings=(*offer.job.warnings, *pair_warnings(offer.job, cv)),
        costs=offer.scorer.costs.name,
        as_of=offer.scorer.as_of,
    )


def question_about(constraint: str) -> str:
    """What to ask where a constraint's status is unknown."""
    return _QUESTIONS.get(constraint, f"Do they hold {constraint}?")


def pair_warnings(job: Profile, cv: Profile) -> tuple[str, ...]:
    """The CV's own warnings, and one if it repeats the advert's sentences word for word."""
    asked = {" ".join(words).strip(".") for chunk in job.chunks if len(words := chunk.text.lower().split()) >= 5}
    text = " ".join(" ".join(chunk.text for chunk in cv.chunks).lower().split()) if asked else ""
    copied = sum(sentence in text for sentence in asked)
    if copied >= min(max(len(asked) / 3, 2), 5) or copied == len(asked) > 0:
        return (
            *cv.warnings,
            f"Copies the advert: {copied} of its {len(asked)} sentences stand in the CV word for word.",
        )
    return cv.warnings


def _criteria(offer: Offer, cv: Profile, scores: Scores) -> Iterator[Criterion]:
    for name, values in scores.mismatches.items():
        note = ""
        if name == "seniority" and values[0] and offer.job.seniority is not None and cv.seniority is not None:
            note = f"the job is at {SENIORITIES[offer.job.seniority]} level, the CV at {SENIORITIES[cv.seniority]}"
        if name == "lexical" and (cv.language != offer.job.language or cv.language == UNRECOGNISED):
            note = "the two are in different languages, so this follows evidence and role"
        mismatch = float(values[0])
        if name == "category":
            category = offer.scorer.classifier.names[offer.category]
            note = f"the job's category is {category}; {1 - mismatch:.0%} sure that the CV's is too"
        yield Criterion(
            name,
            side_of(name),
            mismatch,
            offer.scorer.weights[name] * mismatch,
            bool(scores.assumed[name][0]),
            note,
        )


def _constraints(offer: Offer, cv: Profile, pool: Pool) -> Iterator[Constraint]:
    theirs, own = cv.terms, offer.job.terms
    km = offer.terms.kilometres(pool.terms)[0]
    apart = "the distance is not known" if np.isnan(km) else f"they are {km:.0f} km apart"
    pay = [
        f"{amount:,.0f} a year" if amount >= 0 else "not stated"
        for amount in (pool.terms["pay_min"][0], offer.terms.pay)
    ]
    countries = ", ".join(theirs.right_to_work) or "(not stated)"
    details = {
        "vacancy open": f"the vacancy's last day is {own.expires}",
        "place": f"the employer asks for at most {own.radius_km or 0:g} km; {apart}",
        "travel": f"the person travels at most {theirs.radius_km or 0:g} km; {apart}",
        "right to work": f"needed in {' or '.join(own.right_to_work)}; held in {countries}",
        "seniority": f"at least {own.min_seniority} is needed; the person's is {theirs.seniority or 'not stated'}",
        "pay": f"the least accepted is {pay[0]}; the most offered is {pay[1]}",
    }
    held = {Status.PASS: "held", Status.UNKNOWN: "not confirmed", Status.FAIL: "not held, too low or expired"}
    for check in offer.checks(pool, pool.rows):
        if (status := Status(check.statuses[0])) != Status.UNSET:
            detail = details.get(check.name, f"mandatory; {held[status]}")
            yield Constraint(check.name, check.side, status.name.lower(), detail)  # type: ignore[arg-type]


def alignment(offer: Offer, cv: Profile, pool: Pool) -> Iterator[Edit]:
    """The requirements in the offer's order, and then the items that nobody asked for. `pool` holds `cv` alone."""
    haves, scratch = offer.haves(pool), scratch_for(offer.needs, pool.most_items)
    align(offer.needs, haves, 0, scratch)
    chosen, prices = scratch.chosen.tolist(), offer.needs.prices.sum(axis=1).tolist()
    for number, need in enumerate(offer.job.requirements):
        item = cv.items[chosen[number]] if chosen[number] >= 0 else None
        yield _edit(offer, number, need, item, prices[number], int(scratch.met[number]), cv)
    unrewarded = offer.needs.reward_cap
    for number, place in enumerate(sorted(set(range(len(cv.items))) - set(chosen)), len(chosen)):
        item, slot = cv.items[place], pool.items["slot"][place]
        expired = _is_expired(item, offer)
        cost = 0 if expired or pool.items["deletes_free"][place] else int(haves.deletions[slot])
        if cost < 0:
            cost = 0 if haves.near[slot] >= 0 else max(cost, -unrewarded)
            unrewarded += cost
        yield Edit(number, "delete", item.facet, item.label, None, cost / UNIT, **_having(item))


def _is_expired(item: Item, offer: Offer) -> bool:
    return item.expires is not None and item.expires < offer.scorer.as_of


def _having(item: Item) -> dict[str, Any]:
    return {
        "have_concept": item.concept,
        "have_level": level_name(item.facet, item.level),
        "have_months": item.months,
        "have_passage": item.evidence,
    }


def _edit(offer: Offer, number: int, need: Requirement, item: Item | None, price: int, met: int, cv: Profile) -> Edit:
    asking: dict[str, Any] = {
        "score": met / price,
        "price": price / UNIT,
        "priority": need.priority,
        "need_concepts": need.concepts,
        "need_level": level_name(need.facet, need.steps[0].level),
        "need_months": need.steps[0].months,
        "need_passage": need.evidence,
    }
    if item is None:
        lapsed = (own for own in cv.items if _is_expired(own, offer) and _route(offer, own, need)[0])
        notes = tuple(f"{own.label} expired on {own.expires}" for own in lapsed)
        return Edit(number, "insert", need.facet, None, need.label, price / UNIT, notes=notes, **asking)
    path, relation = _route(offer, item, need)
    op: Operation = "match" if met == price else "substitute"
    notes = tuple(_shortfalls(item, need, offer))
    cost = (price - met) / UNIT
    return Edit(
        number,
        op,
        need.facet,
        item.label,
        need.label,
        cost,
        path,
        relation,
        notes=notes,
        **asking,
        **_having(item),
    )


def _route(offer: Offer, item: Item, need: Requirement) -> tuple[tuple[str, ...], Relation]:
    """The labels along the best path from the item to one of the requirement's concepts."""
    taxonomy = offer.scorer.taxonomy
    if item.concept in need.concepts:
        return (item.label,), "same"
    have = taxonomy.numbers.get(item.concept, -1)
    reaches = [offer.scorer.reach(taxonomy.numbers[uri], True) for uri in need.concepts if uri in taxonomy.numbers]
    reaches = [reach for reach in reaches if have in reach.concepts]
    if not reaches:
        return (), "related"
    path = max(reaches, key=lambda reach: reach.similarities[reach.concepts == have][0]).path_from(have)
    narrower = need.facet == "licences" or have in taxonomy.subtree(path[-1])
    relation: Relation = "narrower" if narrower else "broader" if path[-1] in taxonomy.subtree(have) else "related"
    return tuple(taxonomy.labels[number] for number in path), relation


def _shortfalls(item: Item, need: Requirement, offer: Offer) -> Iterator[str]:
    for step in need.steps:
        asked = "" if step is need.steps[0] else " the preferred"
        if step.level is not None and item.level is not None and item.level < step.level:
            gap = step.level - item.level
            yield f"{gap} level{'s' * (gap > 1)} below{asked} {level_name(need.facet, step.level)}"
        if step.months and item.months is not None and item.months < step.months:
            yield f"{item.months} of{asked} {step.months} months"
    if item.level is None and any(step.level is not None for step in need.steps):
        yield "level not stated, assumed"
    if item.months is None and any(step.months for step in need.steps):
        yield "duration not stated, assumed"
    fit = offer.scorer.costs.fit
    if item.last_used and (offer.scorer.as_of - item.last_used).days > fit.fresh_months * 30.5 and fit.stale_floor < 1:
        yield f"last used in {item.last_used.year}"
    if item.origin == "inferred":
        yield "inferred"
    if item.confidence < 1 and fit.doubt:
        yield f"{item.confidence:.0%} sure"


def _evidence(offer: Offer, cv: Profile) -> Iterator[Evidence]:
    if not (offer.scorer.weights["evidence"] and offer.job.chunks and cv.chunks):
        return
    vectors = np.frombuffer(cv.vectors, np.int8).reshape(len(cv.chunks), -1).astype(np.float32)
    trust = offer.text.sections[[SECTIONS.index(chunk.section) for chunk in cv.chunks]]
    closeness = offer.text.vectors @ vectors.T * trust / SCALE**2
    for place in np.argsort(-offer.text.weights, kind="stable"):
        best = int(closeness[place].argmax())
        weight, similarity = float(offer.text.weights[place]), round(float(closeness[place, best]), 3)
        yield Evidence(offer.job.chunks[place].text, weight, cv.chunks[best].text, similarity)
