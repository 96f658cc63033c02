"""Two cost models side by side: their parameters, their shortlists, and how well they agree with labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from hrmatch.learning.feedback import SIDES, Grade, Verdict, pairs_of
from hrmatch.learning.mismatch import Sample
from hrmatch.learning.validation import agreement
from hrmatch.profiles import Profile
from hrmatch.scoring.assignment import UNIT
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.costs_text import as_rows
from hrmatch.scoring.explanation import alignment
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, Offer, Scorer
from hrmatch.search.top_cvs import top_cvs
from hrmatch.store.snapshot import Snapshot

Part = tuple[str, str, str]  # of a penalty: an operation or "criterion", its facet or name, and a concept's label


class Changed(Struct, frozen=True):
    parameter: str
    before: Any
    after: Any


class Move(Struct, frozen=True):
    """A rank is None outside the top k. `through` is the operation, or criterion, that did most to move the CV."""

    job: str
    cv: str
    rank_before: int | None
    rank_after: int | None
    score_before: float
    score_after: float
    rises: bool
    through: str
    reason: str


class Quality(Struct, frozen=True):
    """Means over `n` jobs or applicants, with the 95% interval of their difference."""

    metric: str
    before: float
    after: float
    low: float | None
    high: float | None
    n: int


class Difference(Struct, frozen=True):
    before: str
    after: str
    parameters: tuple[Changed, ...]
    jobs: int  # shortlists compared
    moves: tuple[Move, ...]
    quality: tuple[Quality, ...]


def changed_parameters(before: Costs, after: Costs) -> tuple[Changed, ...]:
    old, new = as_rows(before), as_rows(after)
    return tuple(Changed(name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name))


def moves(snapshot: Snapshot, scorers: Sequence[Scorer], job: str, k: int) -> Iterator[Move]:
    """Everyone whose place differs in the two shortlists, in the second's order."""
    offers = [scorer.offer(snapshot.profile("job", job)) for scorer in scorers]
    old, new = ([hit.id for hit in top_cvs(offer, snapshot.segments("cv"), k).hits] for offer in offers)
    if old == new:
        return
    cvs = [snapshot.profile("cv", id) for id in dict.fromkeys(new + old)]
    pool = scorers[0].pack(*cvs)
    scores = [offer.score(pool, pool.rows).scores.tolist() for offer in offers]
    parts = [[_penalties(offer, cv) for cv in cvs] for offer in offers]
    names = sorted({name for own in parts for penalties in own for name in penalties})
    before, after = (np.array([[penalties[name] for name in names] for penalties in own]) for own in parts)
    scale = after.sum() / before.sum() if before.sum() else 1  # what scales all penalties alike moves nobody
    changes = after - scale * before
    for row, cv in enumerate(cvs):
        was, now = (ids.index(cv.id) + 1 if cv.id in ids else None for ids in (old, new))
        if was != now:
            rises = (now or k + 1) < (was or k + 1)
            passed = np.sign(np.subtract(scores[0], scores[0][row])) != np.sign(np.subtract(scores[1], scores[1][row]))
            others = passed if passed.any() else np.arange(len(cvs)) != row
            cause = _cause(names, changes[row], changes[others].mean(axis=0), after[row] > after[others].mean(0), rises)
            yield Move(job, cv.id, was, now, scores[0][row], scores[1][row], rises, *cause)


def _penalties(offer: Offer, cv: Profile) -> Counter[Part]:
    pool, weights = offer.scorer.pack(cv), offer.scorer.weights
    found: Any = Counter()
    for name, mismatch in offer.score(pool, pool.rows).mismatches.items():
        if name not in CONCEPT_CRITERIA:
            found["criterion", name, ""] = weights[name] * mismatch[0]
    for edit in alignment(offer, cv, pool) if weights["skills"] else ():
        if edit.cost:
            share = edit.cost * UNIT / offer.denominator
            found[edit.op, edit.facet, edit.need or edit.have] += weights["skills"] * share
    return found


def _cause(
    names: list[Part], own: np.ndarray, theirs: np.ndarray, pays_more: np.ndarray, rises: bool
) -> tuple[str, str]:
    """The part of the penalty whose change did most for the move, against those whom the CV changed places with."""
    help = (theirs - own) * (1 if rises else -1)
    kinds: dict[tuple[str, str], float] = defaultdict(float)
    for name, amount in zip(names, help.tolist(), strict=True):
        kinds[name[:2]] += amount
    kind = max(kinds, key=kinds.__getitem__)
    at = max((at for at, name in enumerate(names) if name[:2] == kind), key=lambda at: help[at])
    op, facet, label = names[at]
    if op == "criterion":
        return facet, f"is {'weaker' if pays_more[at] else 'stronger'} on {facet}, which counts for " + (
            "less" if pays_more[at] == rises else "more"
        )
    if op == "delete":
        is_own = abs(own[at]) > abs(theirs[at])
        effect = "costs less or earns more" if is_own == rises else "costs more or earns less"
        return op, f"{'has' if is_own else 'others have'} {label} unasked, which {effect}"
    verb = {"insert": ("lacks", "others lack"), "substitute": ("partly meets", "others only partly meet")}[op]
    return op, f"{verb[not pays_more[at]]} {label}, which costs {'less' if pays_more[at] == rises else 'more'}"


def quality(snapshot: Snapshot, scorers: Sequence[Scorer], verdicts: Sequence[Verdict]) -> Iterator[Quality]:
    """Of the whole score: nDCG@10 over each job's graded CVs, and the share of comparisons ordered as labelled."""
    from hrmatch.evaluation.statistics import estimate, ranking_metrics

    sample = Sample(scorers[0], snapshot, sorted(pairs_of(verdicts)))
    graded: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for verdict in sorted(v for v in verdicts if isinstance(v, Grade) and v.side == "employer"):
        graded[verdict.pair.job, verdict.scale].append(verdict)
    found: dict[str, list[list[float]]] = defaultdict(list)
    for scorer in scorers:
        scores = np.zeros(len(sample.pairs))
        for job, places in sample.jobs:
            scores[places] = scorer.offer(job).score(sample.pool, sample.rows[places]).scores
        gains = (
            ranking_metrics(scores[[sample.places[g.pair] for g in own]], np.array([g.grade for g in own]), 1)
            for own in graded.values()
            if len({grade.grade for grade in own}) > 1
        )
        found["nDCG@10"].append([own["nDCG@10"] or 0 for own in gains])
        for side in SIDES:
            shares = agreement([verdict for verdict in verdicts if verdict.side == side], sample.places, -scores)
            found[f"agreement with {side}s"].append(list(shares.values()))
    for metric, (old, new) in found.items():
        if old:
            gain = estimate(np.subtract(new, old).tolist())
            yield Quality(metric, float(np.mean(old)), float(np.mean(new)), gain.low, gain.high, len(old))
