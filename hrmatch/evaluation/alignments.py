"""A cost model's alignments against a reference."""

from collections import defaultdict
from collections.abc import Sequence

from hrmatch.errors import InputError
from hrmatch.evaluation.judgements import ReferenceLink
from hrmatch.evaluation.report import AlignmentResult
from hrmatch.profiles import Profile
from hrmatch.scoring.explanation import alignment
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot
from hrmatch.taxonomy.taxonomy import Taxonomy

Link = tuple[tuple[str, ...], str]  # a requirement's concepts, and an item's
Expected = dict[tuple[str, str], set[Link]]


def expected_links(reference: Sequence[ReferenceLink], snapshot: Snapshot) -> Expected:
    """The reference's links by job and CV. A concept that a profile lacks is kept, and so counts as missed."""
    expected: Expected = defaultdict(set)
    for row in reference:
        job, cv = snapshot.profile("job", row.job), snapshot.profile("cv", row.cv)
        links = expected[row.job, row.cv]
        need = _requirement(row, job, snapshot.taxonomy)
        if row.have:
            labels = {item.label.casefold(): item.concept for item in cv.items}
            links.add((need, _concept(row.have, labels, snapshot.taxonomy, row.place)))
    return expected


def _requirement(row: ReferenceLink, job: Profile, taxonomy: Taxonomy) -> tuple[str, ...]:
    if whole := [need.concepts for need in job.requirements if need.label.casefold() == row.need.casefold()]:
        return whole[0]
    labels = {
        label.casefold(): uri
        for need in job.requirements
        for uri, label in zip(need.concepts, need.labels, strict=True)
    }
    concept = _concept(row.need, labels, taxonomy, row.place)
    return min((need.concepts for need in job.requirements if concept in need.concepts), key=len, default=(concept,))


def _concept(name: str, own: dict[str, str], taxonomy: Taxonomy, place: str) -> str:
    if name in own.values() or name.casefold() in own:
        return own.get(name.casefold(), name)
    number = taxonomy.find(name)
    if number is None:
        raise InputError(
            f"{place}: {name!r} is neither in the record nor in the knowledge base. "
            "Look it up with `hrmatch show` or `hrmatch kb search`."
        )
    return taxonomy.uris[number]


def judge_alignments(scorer: Scorer, expected: Expected, snapshot: Snapshot) -> AlignmentResult:
    """Matches and substitutions count alike, pooled over the reference's pairs."""
    found = correct = 0
    for (job, id), links in expected.items():
        cv = snapshot.profile("cv", id)
        edits = alignment(scorer.offer(snapshot.profile("job", job)), cv, scorer.pack(cv))
        own = {(edit.need_concepts, edit.have_concept) for edit in edits if edit.need and edit.have}
        found, correct = found + len(own), correct + len(own & links)
    wanted = sum(map(len, expected.values()))
    shares = ((correct, found), (correct, wanted), (2 * correct, found + wanted))
    precision, recall, f1 = (part / whole if whole else None for part, whole in shares)
    return AlignmentResult(scorer.costs.name, len(expected), found, wanted, correct, precision, recall, f1)
