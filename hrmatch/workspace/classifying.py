"""The verbs of job categories: classify_train, classify_predict and classify_forget."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hrmatch.encoding.encoder import DEFAULT_ENCODER, NO_ENCODER
from hrmatch.errors import InputError, WorkspaceError
from hrmatch.extraction import EXTRACTOR_VERSION
from hrmatch.profiles import Kind, Profile
from hrmatch.store import category_models
from hrmatch.store.snapshot import Snapshot
from hrmatch.workspace.classifiers import draft_of, stored_examples
from hrmatch.workspace.session import Session, StrPath, day_of, several

if TYPE_CHECKING:
    from hrmatch.learning.category_results import Prediction, Predictions, Training
    from hrmatch.scoring.categories import Classifier
    from hrmatch.workspace.opening import Input

_DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"  # the default encoder, before its export to ONNX
_WORDS = 10
_FEW = 50  # documents, whose words are explained unasked


class Classifying(Session):
    def classify_train(
        self,
        labels: StrPath | Mapping[str, str] | None = None,
        *,
        fine_tune: bool = False,
        base: str | None = None,
        epochs: int = 4,
    ) -> "Training":
        """Learn the agency's categories, test the model on unseen CVs, and use it from now on.

        `labels` (a table, JSON Lines or `{cv: category}`) replace those kept. Without them, the kept labels
        and the stored CVs' `category` fields are used. `fine_tune` trains the encoder `base` for `epochs`.
        """
        from hrmatch.learning.categories import train
        from hrmatch.learning.category_labels import read_labels
        from hrmatch.learning.category_quality import assess
        from hrmatch.workspace.generations import up_to_date

        if epochs < 1 or (base and not fine_tune):
            raise InputError("--base and --epochs belong to --fine-tune, which needs at least one epoch.")
        given = None if labels is None else read_labels(labels)
        with self.store.reading() as snapshot:
            is_behind = snapshot.generation.extractor != EXTRACTOR_VERSION
        if is_behind:
            with self.store.writing() as writer:
                up_to_date(self, writer)
        with self.store.reading() as snapshot:
            chosen, notes = self._category_labels(snapshot, given)
            examples = stored_examples(snapshot, chosen)
            texts = [snapshot.stored("cv", p.id).record.text or _labels_of(p) for p in examples.profiles]
        model: Classifier
        if fine_tune:
            from hrmatch.learning import category_fine_tuning as tuning

            own = snapshot.generation.encoder
            encoder = tuning.load_transformer(base or (_DEFAULT_BASE if own in (DEFAULT_ENCODER, NO_ENCODER) else own))
            model, validation = tuning.fine_tune(
                examples, snapshot.taxonomy, encoder, epochs, self.classifiers.stored_cv, self.progress
            )
        else:
            model, validation = train(examples, snapshot.taxonomy, self.progress)
        training = assess(model, examples, validation, texts)
        with self.store.writing():
            if not chosen.keys() <= set(self.store.snapshot().ids("cv")):
                raise WorkspaceError("A labelled CV was erased during training, so nothing was kept. Train again.")
            category_models.replace(self.store.journal, draft_of(model, examples, snapshot), chosen)
        return replace(training, warnings=(*notes, *training.warnings))

    def _category_labels(self, snapshot: Snapshot, given: dict[str, str] | None) -> tuple[dict[str, str], list[str]]:
        """The labels of stored CVs, and warnings about the others."""
        from hrmatch.learning.categories import listing
        from hrmatch.learning.category_labels import one_spelling
        from hrmatch.scoring.categories import category_key

        ids, notes = snapshot.ids("cv"), []
        if given is None:
            kept = category_models.labels(self.store.journal)
            stated = {id: name for id in ids if (name := snapshot.stored("cv", id).record.category)}
            changed = [id for id, name in stated.items() if category_key(kept.get(id, name)) != category_key(name)]
            given, notes = kept | stated, listing("A record's own category replaced the label kept for it", changed)
        if not given:
            raise InputError(
                "No CV has a category. Give `hrmatch classify train` a table with columns id and category."
            )
        strangers = sorted(given.keys() - set(ids))
        if len(strangers) == len(given):
            raise InputError(
                f"None of the labelled CVs, such as {strangers[0]!r}, is stored. Add them with `hrmatch add cvs`."
            )
        notes += listing("Left out, as no CV has the id", strangers)
        return one_spelling({id: given[id] for id in ids if id in given}), notes

    def classify_forget(self) -> None:
        """Delete the trained model and its labels. The categories are ISCO groups again."""
        if category_models.in_use(self.store.journal) is None:
            raise InputError(f"The workspace {self.path} has no trained categories to forget.")
        with self.store.writing():
            category_models.replace(self.store.journal, None, {})

    def classify_predict(
        self,
        files: "Input | Iterable[Input]" = (),
        *,
        cv: str | Iterable[str] = (),
        job: str | Iterable[str] = (),
        adverts: bool = False,
        words: int | None = None,
        chart: StrPath | None = None,
    ) -> "Predictions":
        """The categories of stored CVs and jobs, and of `files` (CVs unless `adverts`); by default of all stored CVs.

        `words` is how many words' SHAP values to give: by default ten, unless there are many documents.
        `chart` names an image of one document's values. Files are not kept.
        """
        from hrmatch.learning.category_predictions import Subject, predictions
        from hrmatch.learning.category_results import Predictions
        from hrmatch.workspace.generations import reader_for
        from hrmatch.workspace.matching import understand

        if words is not None and words < (chart is not None):
            raise InputError(f"--words is {words}. Ask for at least {'one word to chart' if chart else 'zero'}.")
        kind: Kind = "job" if adverts else "cv"
        inputs = list(several(files))
        named: list[tuple[Kind, str]] = [("cv", id) for id in several(cv)]
        named += [("job", id) for id in several(job)]
        with self.store.reading() as snapshot:
            model = self.scorer(snapshot.taxonomy, "default").classifier
            found = understand(reader_for(self, snapshot.generation), inputs, kind, day_of(None), self.progress)
            named = named if named or inputs else [(kind, id) for id in snapshot.ids(kind)]
            count = len(named) + len(found.profiles)
            if chart is not None and (count > 1 or not (count or found.failed)):
                raise InputError(f"A chart shows one document, not {count}. Name one with --cv, --job or a file.")
            words = _WORDS * (count <= (1 if model.reads_text else _FEW)) if words is None else words
            given = (Subject(kind, profile, found.texts[id]) for id, profile in found.profiles.items())
            stored = (Subject(k, snapshot.profile(k, id), snapshot.stored(k, id).record.text) for k, id in named)
            results = []
            for prediction in predictions(model, chain(given, stored), snapshot.taxonomy, words):
                results.append(prediction)
                if self.progress:
                    self.progress("Predicting categories", len(results), count)
        if chart is not None and results:
            _draw(results[0], Path(chart))
        return Predictions(tuple(results), model.kind, model.version, tuple(found.failed), tuple(found.clashes))


def _labels_of(profile: Profile) -> str:
    return ", ".join(item.label for item in profile.items)


def _draw(prediction: "Prediction", path: Path) -> None:
    from hrmatch.reports.charts import save_chart
    from hrmatch.reports.report import Bars

    assert prediction.reasons
    rows = prediction.reasons.rows
    title = f"SHAP values: why {prediction.id} is {prediction.category} ({prediction.confidence:.0%})"
    save_chart(Bars(title, [name for name, _ in rows], {"SHAP value": [round(value, 2) for _, value in rows]}), path)
