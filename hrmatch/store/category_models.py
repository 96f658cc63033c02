"""Category labels in the journal, and the model learned from them in `models/`.

A model is published inside a journal transaction. An erasure clears the journal before it looks at the
folders, so it either finds the new model or keeps it from being published.
"""

import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from hrmatch.arrays import Arrays, save_arrays
from hrmatch.store.journal import Journal

ARRAYS, ENCODER = "arrays", "encoder"


class InUse(NamedTuple):
    """It outlives its folder, so that a model lost to an erasure is never taken for no model."""

    folder: str
    fine_tuned: bool


class Description(msgspec.Struct, frozen=True):
    """`generation` is the taxonomy's version and the extractor's."""

    version: str
    names: tuple[str, ...]
    generation: tuple[str, int]


class Draft(NamedTuple):
    description: Description
    arrays: Arrays
    cvs: Sequence[str]
    save_encoder: Callable[[Path], None] | None = None


def in_use(journal: Journal) -> InUse | None:
    return next((InUse(folder, bool(tuned)) for folder, tuned in journal.rows("SELECT * FROM classifier")), None)


def labels(journal: Journal) -> dict[str, str]:
    return dict(journal.rows("SELECT cv, category FROM categories ORDER BY cv"))


def folder_of(journal: Journal, model: InUse) -> Path:
    return _models(journal) / model.folder


def description(folder: Path) -> Description | None:
    """None if the model is gone, going or damaged."""
    try:
        found = msgspec.json.decode((folder / "model.json").read_bytes(), type=Description)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return found if (folder / "cvs.json").exists() else None


def replace(journal: Journal, draft: Draft | None, learned_from: Mapping[str, str]) -> None:
    """Keep this model, or none, and these labels. The caller holds the writer's lock and has seen their CVs."""
    with journal.transaction() as database:
        database.execute("DELETE FROM categories")
        database.executemany("INSERT INTO categories VALUES (?, ?)", learned_from.items())
        _publish(journal, database, draft)
    _sweep(journal)


def renew(journal: Journal, old: InUse, draft: Draft, learned_from: Mapping[str, str]) -> None:
    """Put a model learned again in the place of `old`, unless that or the labels have changed meanwhile."""
    with journal.transaction() as database:
        if in_use(journal) != old or labels(journal) != learned_from:
            return
        _publish(journal, database, draft)
    _sweep(journal)


def _publish(journal: Journal, database: sqlite3.Connection, draft: Draft | None) -> None:
    database.execute("DELETE FROM classifier")
    if draft is None:
        return
    _models(journal).mkdir(exist_ok=True, mode=0o700)
    model = InUse(f"categories-{uuid.uuid4().hex[:12]}", draft.save_encoder is not None)
    with tempfile.TemporaryDirectory(dir=_models(journal), prefix="categories-draft-") as holder:
        folder = Path(holder, "model")
        save_arrays(folder / ARRAYS, draft.arrays)
        if draft.save_encoder:
            draft.save_encoder(folder / ENCODER)
        (folder / "model.json").write_bytes(msgspec.json.encode(draft.description))
        (folder / "cvs.json").write_bytes(msgspec.json.encode(draft.cvs))
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        folder.rename(folder_of(journal, model))
    database.execute("INSERT INTO classifier VALUES (?, ?)", model)


def _sweep(journal: Journal) -> None:
    with journal.transaction():
        kept = in_use(journal)
        for folder in _models(journal).glob("categories-*"):
            if kept is None or folder.name != kept.folder:
                shutil.rmtree(folder, ignore_errors=True)


def _models(journal: Journal) -> Path:
    return journal.path.parent / "models"
