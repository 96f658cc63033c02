"""Each job's and each CV's best matches as statements, with their criteria and alignments."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

import numpy as np
from pyoxigraph import NamedNode, Quad

from hrmatch.profiles import Profile
from hrmatch.progress import Progress
from hrmatch.rdf.profiles import Facts
from hrmatch.rdf.vocabulary import HR, RDF, RDFS, describe, part_node, profile_node
from hrmatch.scoring.explanation import Edit, explain
from hrmatch.scoring.scorer import Offer, Scorer
from hrmatch.store.snapshot import Snapshot

Ranks = dict[int, dict[int, dict[NamedNode, int]]]  # by job's and CV's place, the pair's ranks

_SELECTION = NamedNode("urn:hrmatch:selection")


def match_quads(snapshot: Snapshot, scorer: Scorer, depth: int, progress: Progress | None = None) -> Iterator[Quad]:
    model = f"{scorer.costs.name} {scorer.costs.version}"
    facts: Facts = [(RDF.type, HR.Selection), (HR.depth, depth), (HR.costModel, model), (HR.asOf, scorer.as_of)]
    yield from describe(_SELECTION, facts)
    jobs, cvs = snapshot.ids("job"), snapshot.ids("cv")
    ranks = _best_pairs(snapshot, scorer, jobs, cvs, depth, progress) if cvs else {}
    for done, (job, people) in enumerate(sorted(ranks.items()), 1):
        offer = scorer.offer(snapshot.profile("job", jobs[job]))
        for cv, own in sorted(people.items()):
            yield from _pair_quads(offer, snapshot.profile("cv", cvs[cv]), own)
        if progress:
            progress("Explaining the best matches", done, len(ranks))


def _best_pairs(
    snapshot: Snapshot, scorer: Scorer, jobs: list[str], cvs: list[str], depth: int, progress: Progress | None
) -> Ranks:
    """One pass over all pairs serves both directions. Both lists are in id order, and ties keep it."""
    places = dict(zip(cvs, range(len(cvs)), strict=True))
    parts = [(segment.pool, np.flatnonzero(segment.live)) for segment in snapshot.segments("cv") if segment.live.any()]
    order = np.argsort([places[pool.ids[row]] for pool, rows in parts for row in rows])
    ranks: Ranks = defaultdict(lambda: defaultdict(dict))
    best_scores, best_jobs = np.zeros((len(cvs), 0)), np.zeros((len(cvs), 0), np.int64)
    for job, id in enumerate(jobs):
        offer = scorer.offer(snapshot.profile("job", id))
        found = (offer.score(pool, rows) for pool, rows in parts)
        scores = np.concatenate([np.where(own.excluded, -1, own.scores) for own in found])[order]
        for rank, cv in enumerate(np.argsort(-scores, kind="stable")[:depth].tolist(), 1):
            if scores[cv] >= 0:
                ranks[job][cv][HR.rankForJob] = rank
        best_scores = np.column_stack([best_scores, scores])
        kept = np.argsort(-best_scores, axis=1, kind="stable")[:, :depth]
        best_scores = np.take_along_axis(best_scores, kept, 1)
        best_jobs = np.take_along_axis(np.column_stack([best_jobs, np.full(len(cvs), job)]), kept, 1)
        if progress:
            progress("Scoring all pairs", job + 1, len(jobs))
    for cv, place in np.argwhere(best_scores >= 0).tolist():
        ranks[int(best_jobs[cv, place])][cv][HR.rankForCV] = place + 1
    return ranks


def _pair_quads(offer: Offer, cv: Profile, ranks: dict[NamedNode, int]) -> Iterator[Quad]:
    found = explain(offer, cv)
    job, person = profile_node("job", offer.job.id), profile_node("cv", cv.id)
    node = NamedNode(f"urn:hrmatch:match:{quote(offer.job.id, safe='')}/{quote(cv.id, safe='')}")
    criteria = {part_node(node, "criterion", criterion.name): criterion for criterion in found.criteria}
    edits = {part_node(node, "edit", edit.id): edit for edit in found.alignment if edit.op != "delete" or edit.cost}
    facts: Facts = [
        (RDF.type, HR.BestMatch),
        (HR.selection, _SELECTION),
        (HR.job, job),
        (HR.cv, person),
        (HR.score, found.score),
        *ranks.items(),
        (HR.unconfirmed, [constraint.name for constraint in found.constraints if constraint.status == "unknown"]),
        (HR.criterion, list(criteria)),
        (HR.edit, list(edits)),
    ]
    yield from describe(node, facts)
    for own, criterion in criteria.items():
        facts = [(HR[name], getattr(criterion, name)) for name in ("mismatch", "penalty", "assumed")]
        yield from describe(
            own, [(RDF.type, HR.Criterion), (RDFS.label, criterion.name), (HR.side, HR[criterion.side]), *facts]
        )
    items = {item.concept: part_node(person, "item", place) for place, item in enumerate(cv.items)}
    for own, edit in edits.items():
        yield from describe(own, _edit_facts(edit, items.get(edit.have_concept or ""), job))


def _edit_facts(edit: Edit, item: NamedNode | None, job: NamedNode) -> Facts:
    facts: Facts = [
        (RDF.type, HR.Edit),
        (HR.position, edit.id),
        (HR.operation, HR[edit.op]),
        (HR.facet, HR[edit.facet]),
        (HR.have, item),
        (HR.relation, edit.relation),
        (HR.cost, float(edit.cost)),
        (HR.path, " → ".join(edit.path)),
    ]
    if edit.priority is None:
        return facts
    need = part_node(job, "requirement", edit.id)
    return [*facts, (HR.need, need), (HR.priority, HR[edit.priority]), (HR.price, edit.price), (HR.met, edit.score)]
