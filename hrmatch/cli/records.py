"""add, list, show and correct."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import FACET, format_option, kind_argument, workspace
from hrmatch.cli.output import emit, exit_if_failed, say, shortened, table, warn

if TYPE_CHECKING:
    from hrmatch.profiles.sources import Column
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
@click.option("--dry-run", is_flag=True, help="Show the columns, the counts and the errors, and store nothing.")
@format_option
def add(
    kind: str, paths: tuple[str, ...], columns: dict[str, str], as_of: str | None, dry_run: bool, format: str
) -> None:
    """Import files, folders and tables. Repeating an import is safe.

    \b
    hrmatch add cvs applications/ more.jsonl.gz
    hrmatch add jobs vacancies.xlsx --dry-run
    """
    from hrmatch.workspace.results import Preview

    with workspace() as own:
        done = own.add(kind, paths, columns=columns or None, as_of=as_of, dry_run=dry_run)
    counts = {
        "added": done.added,
        "updated": done.updated,
        "unchanged": done.unchanged,
        "failed": len(done.failed),
    }
    summary = ", ".join(f"{count} {name}" for name, count in counts.items())

    def as_table() -> None:
        if isinstance(done, Preview):
            _print_columns(done.columns)
        say(f"Dry run, nothing stored. An import would give: {summary}" if dry_run else summary)

    warn(done.warnings)
    emit(format, done, done.columns if isinstance(done, Preview) and done.columns else [counts], as_table)
    exit_if_failed(done.failed)


def _print_columns(columns: "tuple[Column, ...]") -> None:
    for source, own in groupby(columns, lambda column: column.source):
        rows = ((c.name, c.field or "(ignored)", c.note, c.filled, shortened(c.example, 40)) for c in own)
        table(["Column", "Field", "Note", "Filled", "Example"], rows, source)
        say()


@click.command("list")
@kind_argument("cvs", "jobs", "courses")
@click.option("--search", metavar="WORDS", default="", help="Only records whose id, name or text holds all of these.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Skip this many.")
@click.option("--limit", type=click.IntRange(0), help="List at most this many.")
@format_option
def list_records(kind: str, format: str, **options: Any) -> None:
    """List the stored records.

    \b
    hrmatch list jobs
    hrmatch list cvs --search "forklift night" --limit 20
    """
    with workspace() as own:
        found = own.list(kind, **options)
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


def _print_record(found: "Shown", format: str) -> None:
    import msgspec

    def as_table() -> None:
        say(f"{found.id}: {found.title}" if found.title else found.id, bold=True)
        facts = {"category": found.category, "seniority": found.seniority, "wishes": found.wishes}
        facts |= msgspec.to_builtins(found.terms)
        for name, value in (facts | (msgspec.to_builtins(found.course) or {})).items():
            if value:
                say(f"{name.replace('_', ' ')}: {_plain(value)}")
        rows = (
            (item.facet, item.label, item.level, item.months, _notes(item), shortened(item.evidence, 90))
            for item in found.items
        )
        table(["Facet", "Concept", "Level", "Months", "Notes", "Passage"], rows)

    warn(found.warnings)
    rows = ({name: getattr(item, name) for name in item.__struct_fields__ if name != "places"} for item in found.items)
    emit(format, found, rows, as_table)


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


COMMANDS = (add, list_records, show, correct)
