"""Ranking files for one advert in memory. Nothing about the people is written anywhere."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from hrmatch.documents import Document, Failure
from hrmatch.encoding.encoder import load_encoder
from hrmatch.errors import InputError
from hrmatch.profiles import Kind, Profile
from hrmatch.progress import Progress
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Segment
from hrmatch.taxonomy.compiler import compile_taxonomy
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.workspace.answers import shortlist
from hrmatch.workspace.generations import sources_of
from hrmatch.workspace.importing import Ids, Input, documents_of
from hrmatch.workspace.results import Shortlist
from hrmatch.workspace.session import CostsName, Day, StrPath, costs_of, day_of, require_positive, several
from hrmatch.workspace.workers import Reader, Task, encoder_name


class _InMemory(dict[str, Profile]):
    def profile(self, kind: Kind, id: str) -> Profile:
        return self[id]


def temporary_knowledge(
    kb: Sequence[StrPath], encoder: str | None, progress: Progress | None
) -> tuple[Taxonomy, str, str]:
    """The core over `kb`, from the per-user cache, with the encoder's name and fingerprint."""
    sources = sources_of(kb) if kb else []
    name = encoder_name(encoder)
    return compile_taxonomy(sources, load_encoder(name), progress), name, load_encoder(name).fingerprint


def match(
    job: Input,
    cvs: Input | Iterable[Input],
    *,
    k: int = 10,
    kb: Sequence[StrPath] = (),
    costs: CostsName = None,
    as_of: Day = None,
    encoder: str | None = None,
    progress: Progress | None = None,
) -> Shortlist:
    """Rank CVs (files, folders or dicts) for one advert (a file or a dict), without a workspace."""
    require_positive(k)
    model, today, advert = costs_of(costs), day_of(as_of), _one_advert(job)
    taxonomy, *encoding = temporary_knowledge(list(several(kb)), encoder, progress)
    reader, scorer = Reader(taxonomy.folder, *encoding), Scorer(taxonomy, model, today)
    (offer,) = reader.profiles("job", [Task(advert.record, today)])
    if isinstance(offer, InputError):
        raise InputError(f"{advert.source}: {offer}")
    ids, profiles = Ids(), _InMemory()
    found = documents_of(several(cvs), "cv")
    settled = [own if isinstance(own, Failure) else ids.settle(own) for own in found]
    documents, failed = (
        [d for d in settled if isinstance(d, Document)],
        [f for f in settled if isinstance(f, Failure)],
    )
    understood = reader.profiles("cv", [Task(document.record, today) for document in documents])
    for done, (document, profile) in enumerate(zip(documents, understood, strict=True), 1):
        if isinstance(profile, InputError):
            failed.append(Failure(document.source, str(profile)))
        else:
            profiles[profile.id] = profile
            ids.warnings += [f"{document.source}: {warning}" for warning in profile.warnings]
        if progress:
            progress("Reading cvs", done, len(documents))
    pool = scorer.pack(*(profiles[id] for id in sorted(profiles)))
    ranked = shortlist(scorer.offer(offer), profiles, [Segment("", pool, np.ones(len(pool), bool))], k, exact=True)
    notices = [source.notice for source in taxonomy.summary.sources if source.notice]
    return replace(
        ranked, failed=tuple(failed), warnings=(*notices, *taxonomy.summary.warnings, *ranked.warnings, *ids.warnings)
    )


def _one_advert(job: Input) -> Document:
    found = list(documents_of([job], "job"))
    if len(found) != 1:
        raise InputError(f"{job} holds {len(found)} adverts. Give one, or use `hrmatch add jobs` and `hrmatch top`.")
    if isinstance(found[0], Failure):
        raise InputError(f"{found[0].source}: {found[0].reason}")
    return found[0]
