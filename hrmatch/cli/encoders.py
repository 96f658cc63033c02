"""encoder and check."""

from typing import TYPE_CHECKING

import click

from hrmatch.cli.options import format_option, workspace
from hrmatch.cli.output import emit, say, table

if TYPE_CHECKING:
    from hrmatch.workspace.encoders import EncoderShown

_ADVICE = {
    "building": "Queries switch when the build is complete. `hrmatch encoder use --undo` calls it off.",
    "half built": "Repeat the command that stopped to resume it, or call it off with `hrmatch encoder use --undo`.",
    "kept": "`hrmatch encoder use --undo` goes back to the kept generation, and `hrmatch encoder drop` deletes it.",
}


@click.group()
def encoder() -> None:
    """The embedding model, and moving to another."""


@encoder.command()
@format_option
def show(format: str) -> None:
    """The encoder in use, a build's progress, and the generation kept for going back."""
    with workspace() as own:
        found = own.encoder_show()
    _print(found, format)


@encoder.command()
@click.argument("model", required=False)
@click.option("--undo", is_flag=True, help="Call off a half-built generation, or else go back to the kept one.")
@format_option
def use(model: str | None, undo: bool, format: str) -> None:
    """Read every record again with MODEL, then switch. Queries go on meanwhile; repeat it to resume.

    \b
    hrmatch encoder use multilingual
    hrmatch encoder use --undo
    """
    if bool(model) == undo:
        raise click.UsageError("Give either MODEL or --undo.")
    with workspace() as own:
        found = own.encoder_use(model, undo=undo)
    _print(found, format)


@encoder.command()
@format_option
def drop(format: str) -> None:
    """Delete the generation that was kept for going back."""
    with workspace() as own:
        found = own.encoder_drop()
    _print(found, format)


def _print(found: "EncoderShown", format: str) -> None:
    def as_table() -> None:
        say(f"Queries use the encoder {found.encoder}.", bold=True)
        say(f"Dimensions: {found.dimensions}. Languages: {', '.join(found.languages)}.\n")
        rows = ((own.state, own.encoder, own.linked, own.pending) for own in found.generations)
        table(["Generation", "Encoder", "Records read", "Still to read"], rows)
        if found.generations[1:]:
            say(f"\n{_ADVICE[found.generations[1].state]}", dim=True)

    emit(format, found, found.generations, as_table)


@click.command()
@format_option
def check(format: str) -> None:
    """Read the whole workspace, compare the indexes with the records, and rebuild whatever is damaged."""
    with workspace() as own:
        found = own.check()
    lines = [*(f"Repaired: {problem}" for problem in found.repaired), f"All is in order. Records: {found.records:,}."]
    emit(format, found, [found], lambda: say("\n".join(lines)))


COMMANDS = (encoder, check)
