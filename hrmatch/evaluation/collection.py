"""The jobs and CVs of a trial: those of a workspace, or ones made from them by taking out a section."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.evaluation.judgements import Qrels
from hrmatch.extraction.cv import Passage
from hrmatch.extraction.passages import heading_kind, sectioned
from hrmatch.profiles import Kind, Profile, Record, Section
from hrmatch.scoring.pool import pack
from hrmatch.scoring.scorer import Offer
from hrmatch.store.snapshot import Segment, Snapshot

# Understands changed copies of stored CVs as this kind; None for one that cannot be understood.
Reread = Callable[[Kind, Sequence[Record]], list[Profile | None]]

TEXT_SECTIONS: tuple[Section, ...] = ("summary", "experience", "skills", "education", "other")

_BATCH = 2000


class Candidates:
    """Packed CVs, addressed by their place in `ids`. Where two segments hold one CV, the later counts."""

    def __init__(self, ids: Sequence[str], segments: Sequence[Segment]) -> None:
        self.ids, self.segments = ids, segments
        self.places = {id: place for place, id in enumerate(ids)}
        self._homes = np.zeros((len(ids), 2), np.int64)
        for number, segment in enumerate(segments):
            for row in np.flatnonzero(segment.live).tolist():
                self._homes[self.places[segment.pool.ids[row]]] = number, row

    def scores(self, offer: Offer, places: np.ndarray, criteria: tuple[str, ...] | None = None) -> np.ndarray:
        scores, (homes, rows) = np.zeros(len(places)), self._homes[places].T
        for number in np.unique(homes):
            own = homes == number
            scores[own] = offer.score(self.segments[number].pool, rows[own], criteria).scores
        return scores


class Advert(NamedTuple):
    profile: Profile
    published: str

    @property
    def cut(self) -> str:
        """Without boilerplate: the chunks that the cost models read."""
        return "\n".join(chunk.text for chunk in self.profile.chunks) or self.published


class Collection(NamedTuple):
    adverts: dict[str, Advert]
    candidates: Candidates
    text_of: Callable[[str], str]

    @classmethod
    def stored(cls, snapshot: Snapshot, jobs: Iterable[str]) -> Self:
        def text_of(kind: Kind, id: str) -> str:
            return plain_text(snapshot.stored(kind, id).record, snapshot.profile(kind, id))

        return cls(
            {job: Advert(snapshot.profile("job", job), text_of("job", job)) for job in jobs},
            Candidates(snapshot.ids("cv"), snapshot.segments("cv")),
            lambda id: text_of("cv", id),
        )


def plain_text(record: Record, profile: Profile) -> str:
    """What a baseline reads: the title, the text, and the labels of all that is not from the text."""
    given: list[str] = [own.label for own in profile.items if not own.evidence and own.origin != "inferred"]
    given += [label for need in profile.requirements if not need.evidence for label in need.labels]
    return "\n".join(filter(None, (record.title, record.text, *given)))


def split_section(text: str, section: Section) -> tuple[str, str]:
    """The lines of a CV's section, and the rest of the CV under its headings."""
    headings: dict[str, str] = {}

    def kind_of(line: str) -> str | None:
        if kind := heading_kind(line, "cv_headings"):
            headings.setdefault(kind, line.partition(":")[0])
        return kind

    lines = sorted(sectioned(text, kind_of), key=lambda line: line.heading != "")
    inside, rest = [], []
    for heading, group in groupby(lines, key=lambda line: line.heading):
        texts = [line.text for line in group]
        if Passage("", "", heading, None).section == section:
            inside += texts
        else:
            rest += [headings.get(heading, ""), *texts]
    return "\n\n".join(inside), "\n\n".join(rest).strip()


def without_section(
    snapshot: Snapshot, candidates: Candidates, ids: Sequence[str], section: Section, reread: Reread
) -> Candidates:
    """The candidates, with those in `ids` understood afresh as if they had not written `section`."""

    def segments() -> Iterator[Segment]:
        for start in range(0, len(ids), _BATCH):
            records = (snapshot.stored("cv", id).record for id in ids[start : start + _BATCH])
            splits = ((record, *split_section(record.text, section)) for record in records)
            changed = [replace(record, text=rest) for record, inside, rest in splits if inside]
            profiles = (new or Profile(old.id) for old, new in zip(changed, reread("cv", changed), strict=True))
            yield _segment(profiles, snapshot)

    return Candidates(candidates.ids, [*candidates.segments, *segments()])


def self_match(snapshot: Snapshot, sample: int, seed: int, reread: Reread) -> tuple[Collection, Qrels]:
    """Each CV's skills as an advert, to which only the rest of that CV is relevant."""
    ids = snapshot.ids("cv")
    queries, documents = [], []
    for place in np.random.RandomState(seed).permutation(len(ids)):
        record = snapshot.stored("cv", ids[place]).record
        skills, rest = split_section(record.text, "skills")
        listed = tuple(entry for entry in record.entries if entry.facet == "skills")
        if rest and (skills or listed):
            queries.append(Record(record.id, skills and f"Requirements\n\n{skills}", entries=listed))
            documents.append(replace(record, text=rest, entries=tuple(e for e in record.entries if e not in listed)))
        if len(queries) == sample:
            break
    read = zip(queries, reread("job", queries), documents, reread("cv", documents), strict=True)
    pairs = sorted(((q, job, d, cv) for q, job, d, cv in read if job and cv), key=lambda pair: pair[0].id)
    if len(pairs) < 2:
        raise InputError("Self-match needs at least two CVs with both skills and other text. Add more, or give qrels.")
    texts: Mapping[str, str] = {cv.id: plain_text(document, cv) for _, _, document, cv in pairs}
    collection = Collection(
        {job.id: Advert(job, plain_text(query, job)) for query, job, _, _ in pairs},
        Candidates(list(texts), [_segment((cv for *_, cv in pairs), snapshot)]),
        texts.__getitem__,
    )
    return collection, {id: {id: 1} for id in texts}


def _segment(profiles: Iterable[Profile], snapshot: Snapshot) -> Segment:
    pool = pack(profiles, snapshot.taxonomy.dimensions)
    return Segment("", pool, np.ones(len(pool), bool))
