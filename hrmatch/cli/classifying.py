"""classify train, predict and forget."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import format_option, workspace
from hrmatch.cli.output import emit, exit_if_failed, say, table, warn

if TYPE_CHECKING:
    from hrmatch.learning.category_results import Prediction, Predictions, Training

_SHOWN = 3


@click.group()
def classify() -> None:
    """Job categories: learn your own, and predict them for CVs and jobs."""


@classify.command()
@click.argument("labels", required=False)
@click.option("--fine-tune", is_flag=True, help="Fine-tune an encoder instead. Needs the `transformers` extra.")
@click.option("--base", metavar="MODEL", help="The sentence-transformers model or folder to fine-tune.")
@click.option("--epochs", type=click.IntRange(min=1), default=4, show_default=True, help="Passes of fine-tuning.")
@format_option
def train(labels: str | None, format: str, **options: Any) -> None:
    """Learn categories from labelled CVs, and test the model beside TF-IDF with a linear SVM.

    LABELS is a table or JSON Lines with the columns id and category. Without it, the labels kept from
    the last training and the stored CVs' own category fields are used.

    \b
    hrmatch classify train categories.csv
    """
    with workspace() as own:
        training = own.classify_train(labels, **options)
    emit(format, training, training.categories, lambda: _print_training(training))
    warn(training.warnings)


def _print_training(found: "Training") -> None:
    test = f"{found.folds}-fold cross-validation" if found.folds > 1 else f"{found.tested} of them that were held out"
    say(f"The {found.model} model {found.version} is now in use: {len(found.categories)} categories, {found.cvs} CVs.")
    say(f"The figures are from {test}.\n")
    models = (("hrmatch", found.quality), ("TF-IDF with a linear SVM", found.baseline))
    table(
        ["Model", "Accuracy", "Precision", "Recall", "Macro-F1"],
        ((name, own.accuracy, own.precision, own.recall, own.macro_f1) for name, own in models),
    )
    say(f"\nCalibration error: {found.calibration_error:.3f}, the mean gap between confidence and being right.\n")
    table(
        ["", "Category", "CVs", "Precision", "Recall", "F1", "F1 of TF-IDF"],
        (
            (number, own.category, own.cvs, own.precision, own.recall, own.f1, own.baseline_f1)
            for number, own in enumerate(found.categories, 1)
        ),
    )
    say("\nConfusion matrix: a row for each true category, and a column for each predicted one", bold=True)
    width = 1 + len(str(max(len(found.confusion), *map(max, found.confusion))))
    numbers = range(1, len(found.confusion) + 1)
    for number, row in enumerate([numbers, *found.confusion]):
        say(f"{number or '':>{width}} |" + "".join(f"{count or '.':>{width}}" for count in row))


@classify.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--cv", metavar="ID", multiple=True, help="A stored CV.")
@click.option("--job", metavar="ID", multiple=True, help="A stored job.")
@click.option("--adverts", is_flag=True, help="The files are adverts; without files, take all stored jobs.")
@click.option("--words", type=click.IntRange(min=0), help="How many words to explain. Default: 10, unless for many.")
@click.option("--chart", metavar="FILE", help="Draw one document's SHAP values, as .png, .svg or .pdf.")
@format_option
def predict(files: tuple[str, ...], format: str, **options: Any) -> None:
    """Each document's category, with calibrated confidences and the words behind it.

    With nothing named, it takes all stored CVs. Until `classify train` has run, the categories are ISCO groups.

    \b
    hrmatch classify predict --cv c12 --chart why.svg
    """
    with workspace() as own:
        found = own.classify_predict(files, **options)
    emit(format, found, map(_row, found), lambda: _print_predictions(found))
    warn([*found.warnings, *_notes(found)])
    exit_if_failed(found.failed)


def _row(own: "Prediction") -> dict[str, Any]:
    runner_up, confidence = list(own.confidences.items())[1]
    return {
        "id": own.id,
        "kind": own.kind,
        "category": own.category,
        "confidence": own.confidence,
        "next": runner_up,
        "next_confidence": confidence,
        "words": [f"{word.word} {word.shap:+.2f}" for word in (own.reasons.words if own.reasons else ())],
    }


def _notes(found: "Predictions") -> Iterator[str]:
    if found.model == "isco":
        yield "These are ISCO groups. `hrmatch classify train LABELS` learns your own categories."
    for own in found:
        yield from (f"{own.id}: {warning}" for warning in own.warnings)
        if own.stated not in (None, own.category):
            yield f"{own.id}: scores use the category that the job states, {own.stated}."


def _print_predictions(found: "Predictions") -> None:
    if len(found) != 1:
        rows = [(r["id"], r["category"], r["confidence"], r["next"], r["words"][:_SHOWN]) for r in map(_row, found)]
        table(["Id", "Category", "Confidence", "Next", "Words"], rows)
        return
    (own,) = found
    table(["Category", "Confidence"], list(own.confidences.items())[:_SHOWN], own.id)
    if own.reasons:
        say()
        table(["Word", "SHAP value"], own.reasons.rows, f"For (+) and against (-) {own.category}")


@classify.command()
def forget() -> None:
    """Delete the trained model and its labels, and go back to ISCO groups."""
    with workspace() as own:
        own.classify_forget()
    say("The categories are ISCO groups again.")


COMMANDS: tuple[click.Command, ...] = (classify,)
