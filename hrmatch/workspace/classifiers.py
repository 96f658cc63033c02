"""The workspace's trained classifier: loading it, and learning it again when it no longer holds."""

import sqlite3
import threading
from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

from hrmatch.arrays import DAMAGE, load_arrays
from hrmatch.errors import InputError, WorkspaceError
from hrmatch.profiles import Profile
from hrmatch.store import category_models
from hrmatch.store.category_models import ARRAYS, ENCODER, Description, Draft, InUse
from hrmatch.store.snapshot import Snapshot
from hrmatch.store.store import Store
from hrmatch.taxonomy.taxonomy import Taxonomy

if TYPE_CHECKING:
    from hrmatch.learning.categories import Examples
    from hrmatch.scoring.categories import Classifier

QUICK = 5000  # labels, from which a query may learn the model again by itself

_LOST = (
    "The category model is gone or out of date: a CV that it learned from was erased, or its files or inputs changed."
)


class Classifiers:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._last: tuple[InUse, Classifier] | None = None

    def stored_cv(self, id: str) -> Profile:
        with self._store.reading() as snapshot:
            return snapshot.profile("cv", id)

    def state(self) -> Hashable:
        """It changes whenever `trained` might give another model, and is None while there is none."""
        model = category_models.in_use(self._store.journal)
        if model is None:
            return None
        with self._store.reading() as snapshot:
            stands = (category_models.folder_of(self._store.journal, model) / "cvs.json").exists()
            return model, snapshot.generation, stands or str(snapshot.revision)

    def trained(self, taxonomy: Taxonomy) -> "Classifier | None":
        """The model for the profiles of `taxonomy`, or None if none was trained."""
        with self._store.reading() as snapshot, self._lock:
            if snapshot.taxonomy.version != taxonomy.version:
                raise WorkspaceError("The knowledge base or the encoder changed during the query. Run it again.")
            model = category_models.in_use(self._store.journal)
            return model and (self._load(model, snapshot) or self._learn_again(model, snapshot))

    def _load(self, model: InUse, snapshot: Snapshot) -> "Classifier | None":
        """A fine-tuned model reads text, so it suits any generation."""
        from hrmatch.scoring.categories import LinearClassifier

        folder = category_models.folder_of(self._store.journal, model)
        about, last, self._last = category_models.description(folder), self._last, None
        if about is None or not (model.fine_tuned or about.generation == generation_of(snapshot)):
            return None
        if last and last[0] == model:
            self._last = last
            return last[1]
        try:
            arrays = load_arrays(folder / ARRAYS)
            if model.fine_tuned:
                from hrmatch.learning.category_fine_tuning import FineTunedClassifier, load_transformer

                head = {name: arrays[name] for name in ("weights", "bias")}
                encoder = load_transformer(str((folder / ENCODER).resolve(strict=True)))
                found: Classifier = FineTunedClassifier(about.names, about.version, encoder, head, self.stored_cv)
            else:
                found = LinearClassifier("linear", about.names, arrays)
        except (*DAMAGE, KeyError):
            return None
        self._last = (model, found) if found.version == about.version else None
        return self._last and found

    def _learn_again(self, model: InUse, snapshot: Snapshot) -> "Classifier":
        from hrmatch.learning.categories import train

        labels = category_models.labels(self._store.journal)
        if model.fine_tuned or len(labels) > QUICK:
            raise WorkspaceError(f"{_LOST} Run `hrmatch classify train{' --fine-tune' * model.fine_tuned}`.")
        try:
            examples = stored_examples(snapshot, labels)
            found, _ = train(examples, snapshot.taxonomy)
        except InputError as error:
            raise WorkspaceError(f"{_LOST} {error} `hrmatch classify forget` goes back to ISCO groups.") from error
        with suppress(OSError, sqlite3.OperationalError):  # where nothing can be written, each query learns the same
            category_models.renew(self._store.journal, model, draft_of(found, examples, snapshot), labels)
        return found


def generation_of(snapshot: Snapshot) -> tuple[str, int]:
    """A taxonomy's version covers its encoder."""
    return snapshot.generation.taxonomy, snapshot.generation.extractor


def stored_examples(snapshot: Snapshot, labels: dict[str, str]) -> "Examples":
    from hrmatch.learning.categories import examples_of

    return examples_of((snapshot.profile("cv", id) for id in snapshot.ids("cv") if id in labels), labels)


def draft_of(model: "Classifier", examples: "Examples", snapshot: Snapshot) -> Draft:
    about = Description(model.version, model.names, generation_of(snapshot))
    return Draft(about, model.arrays, examples.ids, getattr(model, "save_encoder", None))
