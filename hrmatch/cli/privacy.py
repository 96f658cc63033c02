"""erase, export-person and log."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.answers import print_shortlist
from hrmatch.cli.options import count_option, format_option, kind_argument, workspace
from hrmatch.cli.output import emit, printable, say, table
from hrmatch.cli.planning import print_letter, print_result
from hrmatch.cli.querying import print_skyline

if TYPE_CHECKING:
    from hrmatch.store.log import Logged
    from hrmatch.workspace.decisions import Decision
    from hrmatch.workspace.privacy import Aged

_MOST_NAMED = 20


@click.command()
@kind_argument("cv", "job", "course")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--older-than", metavar="AGE|DATE", help="Those imported before then: 90d, 24m, 2y or YYYY-MM-DD.")
@click.option("--dry-run", is_flag=True, help="Only list what --older-than would erase.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@format_option
def erase(kind: str, ids: Sequence[str], older_than: str | None, dry_run: bool, yes: bool, format: str) -> None:
    """Remove records from every file of the workspace, for good.

    \b
    hrmatch erase cv c17 --yes
    hrmatch erase cv --older-than 24m
    """
    if bool(ids) == (older_than is not None) or (dry_run and ids):
        raise click.UsageError("Give either ids, or --older-than with or without --dry-run.")
    with workspace() as own:
        if older_than is not None:
            old = own.older_than(kind, older_than)
            if dry_run:
                emit(format, old, old, lambda: _aged_table(old))
                return
            ids, named = [record.id for record in old], [f"{record.id} (imported {record.added})" for record in old]
        else:
            named = [own.show(kind, id).id for id in ([] if yes else ids)]
        if named and not yes:
            click.confirm(printable(f"Erase {_some(named)} for good?"), abort=True, err=True)
        erased = own.erase(kind, *ids, older_than=older_than).erased if ids else ()
    message = f"Erased {_some(erased)}." if erased else "Nothing is that old."
    emit(format, {"erased": erased}, [{"erased": id} for id in erased], lambda: say(message))


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return ", ".join(names)
    return f"{len(names):,} records: {', '.join(names[: _MOST_NAMED - 1])}, ... and {names[-1]}"


def _aged_table(old: "Sequence[Aged]") -> None:
    if old:
        table(["Id", "Title", "Imported"], ((record.id, record.title, record.added) for record in old))
    say(f"{len(old):,} would be erased.")


@click.command("export-person")
@click.argument("cv", metavar="ID")
@click.option("-o", "--output", metavar="FILE", required=True, help="The ZIP archive to write.")
@format_option
def export_person(cv: str, output: str, format: str) -> None:
    """Write all that is held on one person, for them to read.

    \b
    hrmatch export-person c17 -o c17.zip
    """
    with workspace() as own:
        files = own.export_person(cv, output)
    rows = [{"file": name} for name in files]
    emit(format, {"output": output, "files": files}, rows, lambda: say(f"Saved {output}: {', '.join(files)}."))


@click.command()
@click.argument("number", metavar="[N]", type=int, required=False)
@click.option("--job", metavar="ID", help="Only entries that name this job.")
@click.option("--cv", metavar="ID", help="Only entries that name this person.")
@click.option("--user", metavar="NAME", help="Only this user's.")
@click.option("--action", metavar="NAME", help="Only top, skyline, assign, letter, label, override or costs.")
@click.option("--since", metavar="DATE", help="From this day on (UTC).")
@click.option("--until", metavar="DATE", help="Up to this day (UTC).")
@click.option("--before", metavar="N", type=click.IntRange(min=1), help="Only entries before this one.")
@count_option(50)
@format_option
def log(number: int | None, k: int, format: str, **filters: Any) -> None:
    """List past decisions, newest first, or show entry N as it was given.

    \b
    hrmatch log --cv c17 --since 2026-01-01
    hrmatch log 12
    """
    if number is not None and any(value is not None for value in filters.values()):
        raise click.UsageError("Give either an entry's number or filters.")
    with workspace() as own:
        if number is not None:
            _print_decision(own.log(number), format, k)
            return
        entries = own.log(limit=k + 1, **filters)
    emit(format, entries[:k], entries[:k], lambda: _log_table(entries[:k]))
    if entries[k:]:
        say(f"There are earlier entries; --before {entries[k - 1].number} shows them.", err=True, dim=True)


def _log_table(entries: "Sequence[Logged]") -> None:
    if not entries:
        say("No entries.")
        return
    rows = ((e.number, _time(e), e.user, e.action, e.job, e.cv, e.costs, e.erased or None) for e in entries)
    table(["N", "Time (UTC)", "User", "Action", "Job", "CV", "Costs", "Erased"], rows)


def _time(entry: "Logged") -> str:
    return entry.time[:16].replace("T", " ")


def _print_decision(decision: "Decision", format: str, k: int) -> None:
    entry, result = decision.entry, decision.result
    found: Any = result
    side = "cv" if entry.cv is None else "job"
    if format == "table":
        _print_heading(decision)
    if format == "json":
        emit(format, decision, (), say)
    elif result is None or isinstance(result, dict):
        lines = [f"{name}: {value}" for name, value in (result or {}).items()]
        emit(format, None, [result] if result else [], lambda: say("\n".join(lines) or "Its subject has been erased."))
    elif entry.action == "top":
        print_shortlist(found, side, format, decision.erased_places)
    elif entry.action == "skyline":
        print_skyline(found, side, format)
    elif entry.action == "assign":
        print_result(found, found.results, format, k, None)
    else:
        print_letter(found, format)
    if entry.erased and result is not None:
        places = ", ".join(f"#{place}" for place in decision.erased_places if entry.action == "top")
        who = "One record has" if entry.erased == 1 else f"{entry.erased:,} records have"
        note = f"{who} since been erased from this entry{places and f' ({places})'}. Rows and totals are of the rest."
        say(note, err=format != "table", fg="yellow")


def _print_heading(decision: "Decision") -> None:
    entry = decision.entry
    about = "".join(f" --{kind} {id}" for kind, id in (("job", entry.job), ("cv", entry.cv)) if id is not None)
    say(f"Entry {entry.number}: {entry.action}{about}, by {entry.user} on {_time(entry)} UTC", bold=True)
    say(
        f"Taxonomy {entry.taxonomy}; costs {entry.costs} ({entry.costs_version}); "
        f"encoder {entry.encoder} ({entry.encoder_version})"
    )
    if decision.asked:
        say("; ".join(f"{name.replace('_', ' ')}: {_plain(value)}" for name, value in decision.asked.items()))
    say()


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(str, value.values()))
    return ", ".join(map(_plain, value)) if isinstance(value, list) else str(value)


COMMANDS = (erase, export_person, log)
