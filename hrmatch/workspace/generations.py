"""Making sure that a workspace has a generation, and building the next beside it from the stored records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from hrmatch.arrays import stamp_of
from hrmatch.documents import read_table
from hrmatch.encoding.encoder import load_encoder
from hrmatch.errors import InputError, WorkspaceError
from hrmatch.extraction import EXTRACTOR_VERSION
from hrmatch.store.snapshot import Generation, Snapshot
from hrmatch.store.writer import Writer
from hrmatch.taxonomy.compiler import compile_taxonomy
from hrmatch.taxonomy.concepts import Source
from hrmatch.workspace.relinking import relink
from hrmatch.workspace.session import Session, StrPath
from hrmatch.workspace.workers import Reader, cluster_at, encoder_name


def reader_for(session: Session, generation: Generation) -> Reader:
    folder = session.path / "taxonomies" / generation.taxonomy
    return Reader(folder, generation.encoder, generation.fingerprint, session.scheduler, stamp_of(folder))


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
    current = session.store.generations().current
    if current is None:
        _begin(session, writer, encoder_name(session.encoder), added)
    elif session.encoder and encoder_name(session.encoder) != current.encoder:
        raise InputError(
            f"The workspace {session.path} uses the encoder {current.encoder}. "
            "Leave out --encoder, or change it with `hrmatch encoder use`."
        )
    elif added or current.extractor != EXTRACTOR_VERSION:
        _refuse_other_build(session, current.encoder)
        with _as_builder(writer, wait=True):
            _rebuild(session, writer, None, added)
    return session.store.snapshot()


def change_encoder(session: Session, writer: Writer, name: str) -> None:
    if writer.current is None:
        _begin(session, writer, name, ())
        return
    with _as_builder(writer):
        _rebuild(session, writer, name, ())


def undo_change(session: Session, writer: Writer) -> None:
    """Call off a build, or else go back to the kept generation, once it has caught up with the records."""
    _, building, kept = session.store.generations()
    if building:
        writer.abandon(building)
        writer.purge()
    elif kept is None:
        raise InputError(
            "There is nothing to undo: no generation is half built or kept. `hrmatch encoder use MODEL` builds one."
        )
    elif kept.extractor != EXTRACTOR_VERSION and next(writer.unlinked(kept), None):
        change_encoder(session, writer, kept.encoder)  # this program cannot add to what an older one read
    else:
        with _as_builder(writer):
            _move_to(session, writer, kept, keep=True)


def _begin(session: Session, writer: Writer, name: str, sources: Sequence[Source]) -> None:
    encoder = load_encoder(name)
    taxonomy = compile_taxonomy(sources, encoder, session.progress)
    writer.switch_to(writer.start_generation(taxonomy, name, encoder.fingerprint, EXTRACTOR_VERSION))


@contextmanager
def _as_builder(writer: Writer, wait: bool = False) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(writer.locks.builder.acquire(timeout=0.2))  # `encoder show` takes it for an instant
        except Timeout:
            if not wait:
                raise WorkspaceError(
                    "Another program is building a generation here. Wait for it (`hrmatch encoder show`), "
                    "or call it off with `hrmatch encoder use --undo`."
                ) from None
            with writer.paused():
                held.enter_context(writer.locks.builder)
        yield


def _refuse_other_build(session: Session, name: str) -> None:
    """Days of work are not thrown away unasked."""
    current, building, _ = session.store.generations()
    if current and building and building.encoder != name:
        command = "kb add" if building.encoder == current.encoder else f"encoder use {building.encoder}"
        raise WorkspaceError(
            f"A generation is half built. First finish it by repeating `hrmatch {command}`, "
            "or call it off with `hrmatch encoder use --undo`."
        )


def _rebuild(session: Session, writer: Writer, name: str | None, added: Sequence[Source]) -> None:
    """Only the builder switches, so the current generation stays the same while other writers have their turn."""
    snapshot = session.store.snapshot()
    old, name = snapshot.generation, name or snapshot.generation.encoder
    _refuse_other_build(session, name)
    sources = {source.name: source for source in (*snapshot.taxonomy.sources, *added)}
    with writer.paused():
        if session.scheduler:
            cluster_at(session.scheduler)  # fail before the long part
        encoder = load_encoder(name)
        taxonomy = compile_taxonomy(list(sources.values()), encoder, session.progress)
    wanted = (taxonomy.version, encoder.fingerprint, EXTRACTOR_VERSION)
    ready = (own for own in (old, session.store.generations().kept) if own)
    same = next((own for own in ready if (own.taxonomy, own.fingerprint, own.extractor) == wanted), None)
    if same and same.encoder != name:
        same = writer.rename_encoder(same, name)
    if same is None or same.number != old.number:
        new = same or writer.start_generation(taxonomy, name, encoder.fingerprint, EXTRACTOR_VERSION)
        _move_to(session, writer, new, keep=new.fingerprint != old.fingerprint)


def _move_to(session: Session, writer: Writer, generation: Generation, keep: bool) -> None:
    relink(writer, generation, reader_for(session, generation), session.progress)
    writer.switch_to(generation, keep)
    writer.purge()
