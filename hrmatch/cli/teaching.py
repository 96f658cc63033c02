"""label and labels, and costs learn, suggest and diff."""

from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.costs import costs_group, name_option
from hrmatch.cli.options import as_of_option, count_option, format_option, scoring_options, workspace
from hrmatch.cli.output import emit, say, table, warn

if TYPE_CHECKING:
    from hrmatch.learning.comparing import Difference
    from hrmatch.learning.learn import Learned

_MOST_MOVES = 60
_user_option = click.option("--user", metavar="NAME", help="Only this user's labels, of those kept in the workspace.")


@click.command()
@click.argument("verdict", type=click.Choice(["accept", "reject"], case_sensitive=False))
@click.option("--job", metavar="ID", required=True)
@click.option("--cv", metavar="ID", required=True)
@click.option("--side", type=click.Choice(["employer", "applicant"]), default="employer", help="Whose verdict it is.")
@click.option("--reason", metavar="TEXT", default="", help="Why the ranking is overridden.")
@format_option
def label(verdict: str, format: str, **options: Any) -> None:
    """Keep a verdict on a pair, for `costs learn` and the log.

    \b
    hrmatch label reject --job j3 --cv c17 --reason "Has never led a team"
    """
    with workspace() as own:
        kept = own.label(accept=verdict == "accept", **options)
    emit(format, kept, [kept], lambda: say(f"Noted: the {kept.side} {verdict}s the match of {kept.cv} and {kept.job}."))


@click.command()
@click.option("--job", metavar="ID")
@click.option("--cv", metavar="ID")
@_user_option
@format_option
def labels(format: str, **options: Any) -> None:
    """List the verdicts kept in the workspace.

    \b
    hrmatch labels --job j3
    """
    with workspace() as own:
        kept = own.labels(**options)
    rows = [(a.job, a.cv, a.side, "accepted" if a.accepted else "rejected", a.reason, a.user, a.time) for a in kept]
    emit(format, kept, kept, lambda: table(("Job", "CV", "Side", "Verdict", "Reason", "By", "Time"), rows))


@costs_group.command()
@click.argument("files", metavar="[LABELS]...", nargs=-1)
@click.option("-o", "--output", metavar="FILE", help="Write the model to this file.")
@name_option
@click.option("--use", is_flag=True, help="Make it the default, if it is better on held-out jobs.")
@_user_option
@scoring_options
@format_option
def learn(files: tuple[str, ...], output: str | None, name: str | None, format: str, **options: Any) -> None:
    """Fit a cost model to grades, rankings, choices or outcomes, starting from --costs.

    LABELS are TREC qrels, or tables with the columns job, cv and one of grade, rank, outcome or response,
    or with job, better and worse. Without any, it learns from the labels kept in the workspace.

    \b
    hrmatch costs learn grades.csv -o ours.toml
    hrmatch costs learn --user maria --name maria
    """
    with workspace() as own:
        learned = own.costs_learn(*files, output=output, name=name or (None if output else "learned"), **options)
    warn(learned.warnings)
    emit(format, learned, learned.validation, lambda: _print_learned(learned, output or learned.costs.name))


def _print_learned(learned: "Learned", place: str) -> None:
    say(learned.verdict)
    if learned.findings:
        say(f"\nAgainst {learned.start}, the model{'' if learned.better else ' (not confirmed)'}:")
        say("\n".join(f"  - {finding}" for finding in learned.findings))
    if learned.in_use:
        say(f"\n{learned.costs.name} is now in use. `hrmatch costs use --back` undoes that.")
    elif learned.better:
        say(f"\nSaved as {place}. See `hrmatch costs diff {learned.start} {place}`, then `hrmatch costs use {place}`.")
    else:
        say(f"\nSaved as {place}, and not put to use. `hrmatch costs suggest` lists the pairs most worth labelling.")


@costs_group.command()
@click.argument("files", metavar="[LABELS]...", nargs=-1)
@click.option("--job", metavar="ID", multiple=True, help="Only for these jobs.")
@count_option(20)
@click.option("--seed", type=int, help="Makes the choice and the order repeatable.")
@_user_option
@scoring_options
@format_option
def suggest(files: tuple[str, ...], format: str, **options: Any) -> None:
    """List the pairs most worth labelling next, in random order and without scores.

    \b
    hrmatch costs suggest -k 50 --format csv > grades.csv    # fill in `grade`, then: costs learn grades.csv
    """
    with workspace() as own:
        pairs = own.costs_suggest(*files, **options)
    rows = [{"job": p.job, "cv": p.cv, "grade": "", "job title": p.job_title, "latest role": p.cv_title} for p in pairs]
    shown = [(pair.job, pair.job_title, pair.cv, pair.cv_title) for pair in pairs]
    emit(format, pairs, rows, lambda: table(("Job", "Title", "CV", "Latest role"), shown))


@costs_group.command()
@click.argument("before")
@click.argument("after")
@click.option("--job", metavar="ID", multiple=True, help="Only these jobs' shortlists. Default: all.")
@count_option()
@click.option("--labels", "--qrels", "labels", metavar="FILE", help="Measure quality on these. Default: kept labels.")
@as_of_option
@format_option
def diff(before: str, after: str, format: str, **options: Any) -> None:
    """Compare two models: their parameters, who rises and falls and why, and their quality.

    \b
    hrmatch costs diff default ours.toml --labels grades.csv
    """
    with workspace() as own:
        found = own.costs_diff(before, after, **options)
    emit(format, found, found.moves, lambda: _print_difference(found))


def _print_difference(found: "Difference") -> None:
    if not found.parameters:
        say(f"{found.before} and {found.after} have the same parameters.")
        return
    table(("Parameter", found.before, found.after), [(p.parameter, p.before, p.after) for p in found.parameters])
    say(f"\n{len({move.job for move in found.moves})} of {found.jobs} shortlists change.", bold=True)
    moves = found.moves
    if len(moves) > _MOST_MOVES:
        moves = tuple(move for move in moves if None in (move.rank_before, move.rank_after))[:_MOST_MOVES]
        say(f"Of {len(found.moves)} moves, here are {len(moves)} into or out of a shortlist; --format csv has all.")
    if moves:
        rows = [
            (
                *(move.job, move.cv, "rises" if move.rises else "falls"),
                f"{move.rank_before or 'out'} → {move.rank_after or 'out'}",
                f"{move.score_before:.3f} → {move.score_after:.3f}",
                *(move.through, move.reason),
            )
            for move in moves
        ]
        table(("Job", "CV", "", "Place", "Score", "Through", "Why"), rows)
    if found.quality:
        say()
        table(
            ("Quality on the labels", found.before, found.after, "Change, from", "to (95%)", "Jobs or people"),
            [(own.metric, own.before, own.after, own.low, own.high, own.n) for own in found.quality],
        )


COMMANDS = (label, labels)
