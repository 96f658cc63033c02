"""add, list, show, correct and erase."""

from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import FACET, format_option, kind_argument, workspace
from hrmatch.cli.output import emit, exit_if_failed, say, shortened, table, warn

if TYPE_CHECKING:
    from hrmatch.workspace.results import Shown, ShownItem


def _pairs(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{bad[0]!r} has no '='.")
    return {name.strip(): value.strip() for name, value in (pair.split("=", 1) for pair in values)}


@click.command()
@kind_argument("cvs", "jobs", "courses")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--column",
    "columns",
    metavar="HEADING=FIELD",
    multiple=True,
    callback=_pairs,
    help="Read a table's column as this field.",
)
@click.option("--as-of", metavar="DATE", help='The day that "present" means in these documents. Default: today.')
@format_option
def add(kind: str, paths: tuple[str, ...], columns: dict[str, str], as_of: str | None, format: str) -> None:
    """Import files, folders and tables. Repeating an import is safe.

    \b
    hrmatch add cvs applications/ more.jsonl.gz
    """
    with workspace() as own:
        done = own.add(kind, paths, columns=columns or None, as_of=as_of)
    counts = {
        "added": done.added,
        "updated": done.updated,
        "unchanged": done.unchanged,
        "failed": len(done.failed),
    }
    warn(done.warnings)
    emit(format, done, [counts], lambda: say(", ".join(f"{count} {name}" for name, count in counts.items())))
    exit_if_failed(done.failed)


@click.command("list")
@kind_argument("cvs", "jobs", "courses")
@format_option
def list_records(kind: str, format: str) -> None:
    """List the stored records.

    \b
    hrmatch list jobs
    """
    with workspace() as own:
        found = own.list(kind)
    rows = ((r.id, r.title, r.items, [warning.partition(":")[0] for warning in r.warnings]) for r in found)
    emit(format, found, found, lambda: table(["Id", "Title", "Items", "Warnings"], rows))


@click.command()
@kind_argument("cv", "job", "course")
@click.argument("id")
@format_option
def show(kind: str, id: str, format: str) -> None:
    """What was understood of a record, each item with its passage.

    \b
    hrmatch show cv c17
    """
    with workspace() as own:
        found = own.show(kind, id)
    _print_record(found, format)


@click.command()
@kind_argument("cv", "job", "course")
@click.argument("id")
@click.option("--add", metavar="CONCEPT", multiple=True, help="Add this, or change it if it is there.")
@click.option("--remove", metavar="CONCEPT", multiple=True, help="Remove this.")
@click.option("--facet", type=FACET, help="Its facet; needed for words that the knowledge base lacks.")
@click.option("--level", help="Of what is added: B2, bachelor, expert.")
@click.option("--months", type=click.IntRange(0, 1200), help="Months of experience, had or asked.")
@click.option("--expires", metavar="DATE", help="A licence's last day.")
@click.option("--priority", type=click.Choice(["required", "preferred"], case_sensitive=False))
@click.option("--weight", type=float, help="A requirement's weight; 1 is usual.")
@click.option("--mandatory/--not-mandatory", default=None, help="Whether a requirement is a hard constraint.")
@click.option(
    "--term",
    "terms",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="Set a term: right_to_work=DE",
)
@format_option
def correct(kind: str, id: str, format: str, **options: Any) -> None:
    """Put right what was understood. Corrections survive re-import and re-linking.

    \b
    hrmatch correct cv c17 --add German --level B2 --remove Java
    """
    with workspace() as own:
        own.correct(kind, id, **options)
        found = own.show(kind, id)
    _print_record(found, format)


@click.command()
@kind_argument("cv", "job", "course")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@format_option
def erase(kind: str, ids: tuple[str, ...], yes: bool, format: str) -> None:
    """Remove records from every file of the workspace, for good.

    \b
    hrmatch erase cv c17 --yes
    """
    with workspace() as own:
        for id in ids:
            own.show(kind, id)
        if not yes:
            click.confirm(f"Erase {', '.join(map(repr, ids))} for good?", abort=True, err=True)
        own.erase(kind, *ids)
    emit(format, {"erased": ids}, [{"erased": id} for id in ids], lambda: say(f"Erased {', '.join(ids)}."))


def _print_record(found: "Shown", format: str) -> None:
    import msgspec

    def as_table() -> None:
        say(f"{found.id}: {found.title}" if found.title else found.id, bold=True)
        facts = {"seniority": found.seniority, "wishes": found.wishes} | msgspec.to_builtins(found.terms)
        for name, value in (facts | (msgspec.to_builtins(found.course) or {})).items():
            if value:
                say(f"{name.replace('_', ' ')}: {_plain(value)}")
        rows = (
            (item.facet, item.label, item.level, item.months, _notes(item), shortened(item.evidence, 90))
            for item in found.items
        )
        table(["Facet", "Concept", "Level", "Months", "Notes", "Passage"], rows)

    warn(found.warnings)
    emit(format, found, found.items, as_table)


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {part}" for name, part in value.items())
    return ", ".join(value) if isinstance(value, list | tuple) else str(value)


def _notes(item: "ShownItem") -> list[str]:
    notes = [
        "mandatory" if item.mandatory else item.priority,
        item.weight and f"weight {item.weight:.2f}",
        item.preferred_level and f"{item.preferred_level} preferred",
        item.origin != "stated" and item.origin,
        not item.linked and "unlinked",
        item.confidence < 1 and f"{item.confidence:.0%} sure",
        item.expires and f"until {item.expires}",
    ]
    return [str(note) for note in notes if note]


COMMANDS = (add, list_records, show, correct, erase)
