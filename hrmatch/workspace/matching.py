"""Ranking files for one advert in memory. Nothing about the people is written anywhere."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hrmatch.documents import Document, Failure
from hrmatch.encoding.encoder import load_encoder
from hrmatch.errors import InputError
from hrmatch.profiles import Kind, Profile
from hrmatch.progress import Progress
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Segment, labelled
from hrmatch.taxonomy.compiler import compile_taxonomy
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.workspace.answers import shortlist
from hrmatch.workspace.generations import reader_for, sources_of
from hrmatch.workspace.importing import Ids, day_read
from hrmatch.workspace.opening import Input, documents_of
from hrmatch.workspace.results import Shortlist
from hrmatch.workspace.session import CostsName, Day, Session, StrPath, costs_of, day_of, require_positive, several
from hrmatch.workspace.workers import Reader, Task, encoder_name


class _InMemory(dict[str, Profile]):
    def profile(self, kind: Kind, id: str) -> Profile:
        return self[id]


class Understood(NamedTuple):
    """Files read in memory. `clashes` tells of taken ids and likely duplicates; `warnings` are the profiles' own."""

    profiles: dict[str, Profile]
    texts: dict[str, str]
    failed: list[Failure]
    clashes: list[str]
    warnings: list[str]


def temporary_knowledge(
    kb: Sequence[StrPath], encoder: str | None, progress: Progress | None
) -> tuple[Taxonomy, str, str]:
    """The core over `kb`, from the per-user cache, with the encoder's name and fingerprint."""
    sources = sources_of(kb) if kb else []
    name = encoder_name(encoder)
    return compile_taxonomy(sources, load_encoder(name), progress), name, load_encoder(name).fingerprint


def understand(
    reader: Reader, inputs: Iterable[Input], kind: Kind, today: datetime.date, progress: Progress | None
) -> Understood:
    ids = Ids()
    settled = [own if isinstance(own, Failure) else ids.settle(own) for own in documents_of(inputs, kind)]
    documents = [own for own in settled if isinstance(own, Document)]
    found = Understood({}, {}, [own for own in settled if isinstance(own, Failure)], ids.warnings, [])
    profiles = _profiles(reader, documents, kind, today)
    for done, (document, profile) in enumerate(zip(documents, profiles, strict=True), 1):
        if isinstance(profile, InputError):
            found.failed.append(Failure(document.source, str(profile)))
        else:
            found.profiles[profile.id], found.texts[profile.id] = profile, document.record.text
            found.warnings.extend(f"{document.source}: {warning}" for warning in profile.warnings)
            if kind == "cv":
                ids.flag_twin(document)
        if progress:
            progress(f"Reading {kind}s", done, len(documents))
    return found


def _profiles(
    reader: Reader, documents: Sequence[Document], kind: Kind, today: datetime.date
) -> Iterator[Profile | InputError]:
    """As an import makes them: an RDF export is restored, not read anew."""
    read = reader.profiles(kind, [Task(document.record, day_read(document, today)) for document in documents])
    for document, profile in zip(documents, read, strict=True):
        if document.format == "rdf" and not isinstance(profile, InputError):
            from hrmatch.rdf.reading import restored

            yield restored(document.original, profile, reader.extractor.linker.taxonomy)
        else:
            yield profile


def match(
    job: Input,
    cvs: Input | Iterable[Input],
    *,
    k: int = 10,
    kb: Sequence[StrPath] = (),
    costs: CostsName = None,
    as_of: Day = None,
    encoder: str | None = None,
    language: str | None = None,
    workspace: StrPath | None = None,
    progress: Progress | None = None,
) -> Shortlist:
    """Rank CVs (files, folders or dicts) for one advert (a file or a dict), keeping nothing.

    It needs no workspace. Only if the costs weigh `category`, and `workspace` has trained categories, are those
    used, and with them the knowledge base that they were learned with.
    """
    require_positive(k)
    model, today, advert = costs_of(costs), day_of(as_of), _one_advert(job)
    with Session(workspace, language=language) as session:
        if model.employer.beta * model.employer.category and session.classifiers.state():
            with session.scoring(model, today) as (snapshot, scorer):
                if kb or (encoder and encoder_name(encoder) != snapshot.generation.encoder):
                    raise InputError(
                        f"The categories of {session.path} come with its own knowledge base and encoder. "
                        "Leave out --kb and --encoder, or name another workspace with -w."
                    )
                reader = reader_for(session, snapshot.generation)._replace(scheduler=None)
            notices = [f"The categories and the knowledge base are those of the workspace {session.path}."]
        else:
            taxonomy, *encoding = temporary_knowledge(list(several(kb)), encoder, progress)
            reader = Reader(taxonomy.folder, *encoding)
            scorer = Scorer(taxonomy.in_language(session.store.language), model, today)
            notices = [*(own.notice for own in taxonomy.summary.sources if own.notice), *taxonomy.summary.warnings]
    (offer,) = _profiles(reader, [advert], "job", today)
    if isinstance(offer, InputError):
        raise InputError(f"{advert.source}: {offer}")
    found = understand(reader, several(cvs), "cv", today, progress)
    profiles = _InMemory({id: labelled(found.profiles[id], scorer.taxonomy) for id in sorted(found.profiles)})
    everyone = Segment("", scorer.pack(*profiles.values()), np.ones(len(profiles), bool))
    ranked = shortlist(scorer.offer(labelled(offer, scorer.taxonomy)), profiles, [everyone], k, exact=True)
    warnings = (*notices, *ranked.warnings, *found.clashes, *found.warnings)
    return replace(ranked, failed=tuple(found.failed), warnings=warnings)


def _one_advert(job: Input) -> Document:
    found = list(documents_of([job], "job"))
    if len(found) != 1:
        raise InputError(f"{job} holds {len(found)} adverts. Give one, or use `hrmatch add jobs` and `hrmatch top`.")
    if isinstance(found[0], Failure):
        raise InputError(f"{found[0].source}: {found[0].reason}")
    return found[0]
