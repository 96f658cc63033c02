"""The verbs of the generations: encoder_show, encoder_use, encoder_drop and check."""

from typing import Literal

from msgspec import Struct

from hrmatch.errors import InputError, WorkspaceError
from hrmatch.store.schema import DATABASE
from hrmatch.workspace.session import Session

State = Literal["in use", "building", "half built", "kept"]


class GenerationShown(Struct, frozen=True):
    """`linked` records have a profile in it, and `pending` ones would be read before it came into use."""

    state: State
    encoder: str
    fingerprint: str
    taxonomy: str
    linked: int
    pending: int


class EncoderShown(Struct, frozen=True):
    """The encoder that queries use, and the generations: that in use first."""

    encoder: str
    fingerprint: str
    dimensions: int
    languages: tuple[str, ...]
    generations: tuple[GenerationShown, ...]


class Checked(Struct, frozen=True):
    records: int
    repaired: tuple[str, ...]


class Encoders(Session):
    def encoder_show(self) -> EncoderShown:
        """The encoder in use, a build's progress, and what `encoder_use(undo=True)` would go back to."""
        from hrmatch.store.locks import Locks, is_taken

        with self.store.reading() as snapshot:
            generations, shown = self.store.generations(), []
            is_running = generations.building is not None and is_taken(Locks(self.path).builder)
            states: tuple[State, ...] = ("in use", "building" if is_running else "half built", "kept")
            for state, own in zip(states, generations, strict=True):
                if own:
                    linked, total = self.store.linked(own)
                    shown.append(
                        GenerationShown(state, own.encoder, own.fingerprint, own.taxonomy, linked, total - linked)
                    )
        used, taxonomy = snapshot.generation, snapshot.taxonomy
        return EncoderShown(
            used.encoder, used.fingerprint, taxonomy.dimensions, tuple(sorted(taxonomy.languages)), tuple(shown)
        )

    def encoder_use(self, model: str | None = None, *, undo: bool = False) -> EncoderShown:
        """Read every record again with `model`, then switch to it. Calling it again resumes a build that stopped.

        `undo` calls off a half-built generation, or else goes back to the kept one.
        """
        from hrmatch.workspace.generations import change_encoder, undo_change
        from hrmatch.workspace.workers import encoder_name

        if bool(model) == undo:
            raise InputError("Give either a model or --undo.")
        if undo:
            self.store.connection  # noqa: B018 - there must be a workspace
        with self.store.writing() as writer:
            if undo:
                undo_change(self, writer)
            else:
                change_encoder(self, writer, encoder_name(model))
        self.encoder = None  # it named the workspace's first encoder
        return self.encoder_show()

    def encoder_drop(self) -> EncoderShown:
        """Delete the kept generation. Going back to its encoder then takes a whole build."""
        self.store.connection  # noqa: B018 - there must be a workspace
        with self.store.writing() as writer:
            if kept := self.store.generations().kept:
                writer.abandon(kept)
            writer.purge()
        return self.encoder_show()

    def check(self) -> Checked:
        """Read the whole workspace, compare the indexes with the records, and rebuild whatever is damaged."""
        database = self.store.connection
        with self.store.writing(repair=False) as writer:
            for name, connection in (
                (DATABASE, database),
                (self.store.journal.path.name, self.store.journal.connection),
            ):
                if (problem := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise WorkspaceError(f"{self.path / name} is damaged ({problem}). Restore it from a backup.")
            repaired = tuple(problem for index in writer.indexes() for problem in index.check())
            writer.recover()
            linked, records = self.store.linked(current := self.store.snapshot().generation)
            if linked != records or next(writer.unlinked(current), None):
                raise WorkspaceError(f"{self.path / DATABASE} has lost rows. Restore it from a backup.")
            return Checked(records, repaired)
