"""gaps, plan, assign and letter."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import count_option, format_option, scoring_options, workspace
from hrmatch.cli.output import emit, say, table, warn

if TYPE_CHECKING:
    from hrmatch.planning.results import Letter
    from hrmatch.workspace import Workspace


def _checked(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    from hrmatch.reports.saving import checked_path

    return path and str(checked_path(path))


save_option = click.option("--save", metavar="FILE", callback=_checked, help="Also write a report: .html or .xlsx.")


def save_report(result: object, path: str | None) -> None:
    from hrmatch.reports import save

    if path:
        save(result, path, click.get_current_context().obj.language or os.environ.get("HRMATCH_LANGUAGE"))
        say(f"Saved {path}.", err=True, dim=True)


@contextmanager
def _solving() -> Iterator["Workspace"]:
    """HiGHS writes stray lines to the process's standard output whatever its options, which would spoil JSON."""
    kept = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as nowhere, workspace() as own:
            os.dup2(nowhere.fileno(), 1)
            yield own
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def print_result(result: Any, rows: Iterable[Any], format: str, k: int, save: str | None) -> None:
    warn(result.warnings)
    emit(format, result, rows, lambda: _print_report(result, k))
    save_report(result, save)


def _print_report(result: object, k: int) -> None:
    from hrmatch.reports.report import Amount, Share
    from hrmatch.reports.views import report_of

    report = report_of(result)
    say(report.title, bold=True)
    say("\n".join(report.notes))
    for own in (own for own in report.tables if own.rows):
        say()
        rows = own.rows if own.whole else own.rows[:k]
        cells = [[str(cell) if isinstance(cell, Amount | Share) else cell for cell in row] for row in rows]
        table(own.headings, cells, own.title)
        if not own.whole and len(own.rows) > k:
            say(f"... and {len(own.rows) - k:,} more; -k or --save shows them.", dim=True)


def _gap_rows(found: Any) -> list[Any]:
    from msgspec.structs import asdict

    if hasattr(found, "skyline"):
        return [asdict(own) | {"additions": [added.label for added in own.additions]} for own in found.skyline]
    return next(getattr(found, name) for name in ("gaps", "relaxations", "skills") if hasattr(found, name))


@click.command()
@click.option("--cv", metavar="ID", help="A person; with --job, a pair.")
@click.option("--job", metavar="ID", help="A vacancy; with --cv, a pair.")
@count_option()
@click.option("--isco-digits", type=click.IntRange(1, 4), default=2, show_default=True, help="How fine the groups are.")
@save_option
@scoring_options
@format_option
def gaps(format: str, save: str | None, **options: Any) -> None:
    """What is missing: for a pair, a person, a vacancy or the whole market.

    \b
    hrmatch gaps --cv c17 --job baker-1
    hrmatch gaps --save market.html
    """
    with _solving() as own:
        found = own.gaps(**options)
    print_result(found, _gap_rows(found), format, options["k"], save)


@click.command()
@click.option("--budget", type=click.FloatRange(min=0), required=True, help="In the currency of the courses' prices.")
@click.option("--max-courses", type=click.IntRange(1, 3), default=3, show_default=True, help="The most for one person.")
@click.option("--seconds", type=click.FloatRange(min=1), default=60, show_default=True, help="The solver's time limit.")
@click.option("--curve/--no-curve", default=True, help="Whether to plan for smaller and larger budgets too.")
@count_option(20)
@save_option
@scoring_options
@format_option
def plan(format: str, k: int, save: str | None, **options: Any) -> None:
    """Which courses to buy for whom, for the most additional placements.

    \b
    hrmatch plan --budget 10000 --save plan.xlsx
    """
    with _solving() as own:
        found = own.plan(**options)
    print_result(found, found.trainees, format, k, save)


@click.command()
@click.option(
    "--objective",
    type=click.Choice(["score", "placements", "stable"], case_sensitive=False),
    default="score",
    show_default=True,
    help="The greatest total score, the most qualified people placed, or a stable matching of the qualified.",
)
@click.option("--qualified", is_flag=True, help="Place only those who qualify, under the objective `score` too.")
@click.option("--min-score", type=click.FloatRange(0, 1), help="The least. Default: 0.2, or 0 among the qualified.")
@click.option("--pin", nargs=2, multiple=True, metavar="CV JOB", help="Place this person there.")
@click.option("--forbid", nargs=2, multiple=True, metavar="CV JOB", help="Never place this person there.")
@click.option("--openings", type=(str, int), multiple=True, metavar="JOB N", help="Override a vacancy's openings.")
@click.option("--exact", is_flag=True, help="Prove the optimum, however large the pool.")
@count_option()
@save_option
@scoring_options
@format_option
def assign(format: str, k: int, save: str | None, openings: tuple[tuple[str, int], ...], **options: Any) -> None:
    """Who goes where: match all people to all openings at once.

    \b
    hrmatch assign --objective placements --pin c17 baker-1
    """
    with workspace() as own:
        found = own.assign(openings=dict(openings), **options)
    print_result(found, found.results, format, k, save)


def _print_template(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    from hrmatch.resources import shipped

    if wanted:
        click.echo(shipped("kb", "templates", "letter.txt").read_text(encoding="utf-8"), nl=False)
        context.exit()


@click.command()
@click.option("--job", metavar="ID", required=True)
@click.option("--cv", metavar="ID", required=True)
@click.option("--html", is_flag=True, help="Write an HTML page instead of text.")
@click.option(
    "--template", metavar="FILE", help="A Jinja template. Default: the workspace's letter.txt, if it has one."
)
@click.option(
    "--show-template",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_template,
    help="Print the built-in template, to edit a copy.",
)
@scoring_options
@format_option
def letter(format: str, **options: Any) -> None:
    """Feedback for an applicant, in plain words.

    \b
    hrmatch letter --job baker-1 --cv c17 --html > letter.html
    """
    with _solving() as own:
        found = own.letter(**options)
    print_letter(found, format)


def print_letter(found: "Letter", format: str) -> None:
    warn(found.warnings)
    row = {"cv": found.feedback.cv, "job": found.feedback.job, "text": found.text}
    emit(format, found, [row], lambda: say(found.text))


COMMANDS = (gaps, plan, assign, letter)
