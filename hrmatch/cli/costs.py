"""costs show and costs check."""

import click

from hrmatch.cli.options import costs_option, format_option, workspace
from hrmatch.cli.output import emit, say


@click.group("costs")
def costs_group() -> None:
    """The cost model: presets (default, concepts, hops, overlap) and your own TOML files."""


@costs_group.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@costs_option
@format_option
def show(name: str | None, costs: str | None, format: str) -> None:
    """Print a cost model in full, as a commented file to edit.

    \b
    hrmatch costs show > ours.toml
    """
    from hrmatch.scoring.costs_text import as_rows, as_toml

    with workspace() as own:
        model = own.costs_show(name or costs)
    rows = [{"parameter": parameter, "value": value} for parameter, value in as_rows(model).items()]
    emit(format, model, rows, lambda: say(as_toml(model), nl=False))


@costs_group.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@costs_option
@format_option
def check(name: str | None, costs: str | None, format: str) -> None:
    """Report all of a cost model's mistakes together.

    \b
    hrmatch costs check ours.toml
    """
    with workspace() as own:
        model = own.costs_check(name or costs)
    result = {"name": model.name, "version": model.version, "valid": True}
    emit(format, result, [result], lambda: say(f"{model.name} is valid (version {model.version})."))


COMMANDS = (costs_group,)
