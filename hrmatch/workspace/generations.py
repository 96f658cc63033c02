"""Making sure that a workspace has a generation, and building the next from the stored records."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hrmatch.documents import read_table
from hrmatch.encoding.encoder import load_encoder
from hrmatch.errors import InputError, WorkspaceError
from hrmatch.extraction import EXTRACTOR_VERSION
from hrmatch.profiles import KINDS
from hrmatch.store.snapshot import Generation, Snapshot
from hrmatch.store.writer import Writer
from hrmatch.taxonomy.compiler import compile_taxonomy
from hrmatch.taxonomy.concepts import Source
from hrmatch.workspace.session import Session, StrPath
from hrmatch.workspace.workers import Reader, Task, encoder_name

_BATCH = 1000


def reader_for(session: Session, generation: Generation) -> Reader:
    return Reader(session.path / "taxonomies" / generation.taxonomy, generation.encoder, generation.fingerprint)


def sources_of(names: Sequence[StrPath]) -> list[Source]:
    """A source goes by its file's name, and replaces an earlier one of that name."""
    from hrmatch.taxonomy.sources import read_sources

    sources = list(dict.fromkeys(read_sources([Path(name) for name in names], read_table)))
    if repeated := [name for name, count in Counter(source.name for source in sources).items() if count > 1]:
        raise InputError(
            f"Two different sources are called {repeated[0]}, and one would replace the other. Rename one."
        )
    return sources


def up_to_date(session: Session, writer: Writer, added: Sequence[Source] = ()) -> Snapshot:
    """The current generation, after building one if there is none, the extractor is newer or sources are added."""
    old = session.store.snapshot() if writer.current else None
    name = old.generation.encoder if old else encoder_name(session.encoder)
    if old and session.encoder and encoder_name(session.encoder) != name:
        raise InputError(
            f"The workspace {session.path} uses the encoder {name}. Leave out --encoder, or start another."
        )
    same_extractor = old is not None and old.generation.extractor == EXTRACTOR_VERSION
    if old and same_extractor and not added:
        return old
    sources = {source.name: source for source in (*(old.taxonomy.sources if old else ()), *added)}
    encoder = load_encoder(name)
    taxonomy = compile_taxonomy(list(sources.values()), encoder, session.progress)
    if old and same_extractor and old.taxonomy.version == taxonomy.version:
        return old
    generation = writer.start_generation(taxonomy, name, encoder.fingerprint, EXTRACTOR_VERSION)
    if old:
        _relink(session, writer, old, generation)
    writer.switch_to(generation)
    return session.store.snapshot()


def _relink(session: Session, writer: Writer, old: Snapshot, generation: Generation) -> None:
    reader = reader_for(session, generation)
    for kind in KINDS:
        ids = old.ids(kind)
        for start in range(0, len(ids), _BATCH):
            stored = [old.stored(kind, id) for id in ids[start : start + _BATCH]]
            tasks = [Task(own.record, own.added, old.corrections(kind, own.record.id)) for own in stored]
            profiles = []
            for task, profile in zip(tasks, reader.profiles(kind, tasks), strict=True):
                if isinstance(profile, InputError):
                    raise WorkspaceError(
                        f"The {kind} {task.record.id!r} cannot be linked again, so nothing changed: {profile}"
                    )
                profiles.append(profile)
                if session.progress:
                    session.progress(f"Linking {kind}s again", start + len(profiles), len(ids))
            writer.put(kind, profiles, generation=generation.number)
