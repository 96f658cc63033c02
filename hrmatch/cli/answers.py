"""match, top and explain."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.explanation import print_explanation
from hrmatch.cli.options import (
    count_option,
    filter_options,
    format_option,
    one_side,
    scoring_options,
    side_options,
    workspace,
)
from hrmatch.cli.output import emit, exit_if_failed, progress_bars, say, table, warn
from hrmatch.cli.planning import save_option, save_report

if TYPE_CHECKING:
    from hrmatch.workspace.results import Shortlist


@click.command()
@click.argument("job")
@click.argument("cvs", metavar="CV...", nargs=-1, required=True)
@count_option()
@click.option("--kb", metavar="SOURCE", multiple=True, help="A taxonomy to use besides the core, as in `kb add`.")
@save_option
@scoring_options
@format_option
@click.pass_obj
def match(settings: Any, job: str, cvs: tuple[str, ...], format: str, save: str | None, **options: Any) -> None:
    """Rank CV files or folders for one advert. Nothing is kept.

    \b
    hrmatch match advert.txt cvs/ -k 5
    """
    from hrmatch.workspace.matching import match

    with progress_bars() as progress:
        named = {name: getattr(settings, name) for name in ("encoder", "language", "workspace")}
        ranked = match(job, cvs, progress=progress, **named, **options)
    print_shortlist(ranked, "cv", format)
    save_report(ranked, save)
    exit_if_failed(ranked.failed)


@click.command()
@side_options
@count_option()
@filter_options
@click.option("--min-score", type=click.FloatRange(0, 1), default=0.0, help="Leave out lower scores.")
@click.option("--exact", is_flag=True, help="Score every pair in full, however large the pool.")
@save_option
@scoring_options
@format_option
def top(job: str | None, cv: str | None, format: str, save: str | None, **options: Any) -> None:
    """The best CVs for a job, or jobs for a CV.

    \b
    hrmatch top --job baker-1 -k 5 --has "food hygiene certificate"
    """
    one_side(job, cv)
    with workspace() as own:
        ranked = own.top(job=job, cv=cv, **options)
    print_shortlist(ranked, "cv" if cv is None else "job", format)
    save_report(ranked, save)


@click.command()
@click.option("--job", metavar="ID", required=True)
@click.option("--cv", metavar="ID", required=True)
@click.option("--all", "in_full", is_flag=True, help="Print every requirement, not only the weightiest.")
@scoring_options
@format_option
def explain(in_full: bool, format: str, **options: Any) -> None:
    """Why a pair has its score: constraints, criteria and the alignment.

    \b
    hrmatch explain --job baker-1 --cv c17
    """
    with workspace() as own:
        found = own.explain(**options)
    warn(found.warnings)
    emit(format, found, found.alignment, lambda: print_explanation(found, None if in_full else 15))


def print_shortlist(ranked: "Shortlist", side: str, format: str, vacant: Sequence[int] = ()) -> None:
    """The numbering skips the `vacant` places, whose holders have been erased."""
    warn(ranked.warnings)
    emit(format, ranked, ranked.results, lambda: _shortlist_table(ranked, side, vacant))
    notes = [
        *(
            [f"{ranked.excluded} left out for failing a hard constraint; `explain` says which."]
            if ranked.excluded
            else []
        ),
        *([] if ranked.exact else ["The pool was narrowed before scoring; --exact scores every pair."]),
    ]
    for note in notes:
        say(note, err=True, dim=True)


def _shortlist_table(ranked: "Shortlist", side: str, vacant: Sequence[int]) -> None:
    if not ranked.results:
        say("No matches.")
        return
    headings = [
        "#",
        "CV" if side == "cv" else "Job",
        "Score",
        "Latest role" if side == "cv" else "Title",
        "Meets",
        "Lacks",
    ]
    placed = zip((place for place in count(1) if place not in vacant), ranked, strict=False)
    rows = [[n, getattr(m, side), m.score, m.title, _some(m.met), _some(m.missing)] for n, m in placed]
    checks = [
        [*(f"confirm {name}" for name in m.unconfirmed), *(w.partition(":")[0] for w in m.warnings)] for m in ranked
    ]
    if any(checks):
        headings, rows = (
            [*headings, "Check"],
            [[*row, check] for row, check in zip(rows, checks, strict=True)],
        )
    table(headings, rows)


def _some(labels: Sequence[str]) -> str:
    return "; ".join(labels[:3]) + (f" (+{len(labels) - 3})" if len(labels) > 3 else "")


COMMANDS = (match, top, explain)
