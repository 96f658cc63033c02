"""costs show, check, list, save, use and range."""

from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import costs_option, count_option, format_option, scoring_options, workspace
from hrmatch.cli.output import emit, say, table

if TYPE_CHECKING:
    from hrmatch.learning.ranges import Limit
    from hrmatch.scoring.costs import Costs

name_option = click.option("--name", metavar="NAME", help="Save it as the next version of this name.")


@click.group("costs")
def costs_group() -> None:
    """The cost model: presets, your own TOML files, and versions saved in the workspace."""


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
    _report(format, model, "is valid", valid=True)


def _report(format: str, model: "Costs", news: str, **more: Any) -> None:
    result = {"name": model.name, "version": model.version, **more}
    emit(format, result, [result], lambda: say(f"{model.name} {news} (version {model.version})."))


@costs_group.command("list")
@format_option
def list_models(format: str) -> None:
    """List the presets and the saved versions, and mark the one in use.

    \b
    hrmatch costs list
    """
    with workspace() as own:
        models = own.costs_list()
    rows = [(own.name, "in use" * own.in_use, own.version, own.time or "preset", own.user) for own in models]
    emit(format, models, models, lambda: table(("Model", "", "Version", "Saved", "By"), rows))


@costs_group.command()
@click.argument("costs", metavar="NAME|FILE")
@name_option
@format_option
def save(costs: str, name: str | None, format: str) -> None:
    """Keep a copy of a model in the workspace, for use with --costs.

    \b
    hrmatch costs save ours.toml --name logistics
    """
    with workspace() as own:
        _report(format, own.costs_save(costs, name=name), "is saved")


@costs_group.command()
@click.argument("costs", metavar="[NAME|FILE]", required=False)
@name_option
@click.option("--back", is_flag=True, help="Return to the model that was in use before.")
@format_option
def use(costs: str | None, name: str | None, back: bool, format: str) -> None:
    """Make a model the workspace's default. A file is saved as a new version first.

    \b
    hrmatch costs use ours.toml
    hrmatch costs use ours@2
    hrmatch costs use --back
    """
    if back == (costs is not None):
        raise click.UsageError("Give either a cost model or --back.")
    with workspace() as own:
        _report(format, own.costs_use(costs, name=name, back=back), "is in use")


@costs_group.command("range")
@click.option("--job", metavar="ID", required=True, help="The job whose shortlist is watched.")
@click.option("--parameter", metavar="NAME", multiple=True, help="Such as paths.decay. Default: costs and weights.")
@click.option("--order", is_flag=True, help="Count a change of order as a change too.")
@count_option()
@scoring_options
@format_option
def ranges(format: str, **options: Any) -> None:
    """Show how far each parameter can move before a job's top k changes.

    \b
    hrmatch costs range --job j3 -k 5 --parameter insertion.education
    """
    with workspace() as own:
        found = own.costs_range(**options)
    rows = [
        {"parameter": own.parameter, "value": own.value}
        | {"low": own.low.value, "below": _beyond(own.low), "high": own.high.value, "above": _beyond(own.high)}
        for own in found
    ]
    headings = ("Parameter", "Now", "Holds from", "Below that", "Holds to", "Above that")
    emit(format, found, rows, lambda: table(headings, [list(row.values()) for row in rows]))


def _beyond(limit: "Limit") -> str:
    return f"{', '.join(limit.enters)} passes {', '.join(limit.leaves)}" if limit.changes else "no change found"


COMMANDS = (costs_group,)
