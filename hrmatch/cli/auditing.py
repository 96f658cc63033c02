"""audit."""

import sys
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import count_option, format_option, scoring_options, workspace
from hrmatch.cli.output import emit, say, shortened, table, warn

if TYPE_CHECKING:
    from hrmatch.evaluation.fairness import Audit, GroupResult
    from hrmatch.evaluation.intervals import Figure
    from hrmatch.evaluation.swaps import SwapAudit

_OF_GROUPS = ("by", "k", "qrels", "relevant", "pool", "min_size")
_OF_SWAPS = ("cv", "sample", "seed")
_FIGURES = ("selection_rate", "impact_ratio", "mean_score", "score_gap", "recall", "recall_gap", "mrr", "mrr_gap")
_MOST_MOVED = 20


@click.command()
@click.argument("groups", metavar="[GROUPS]", required=False)
@click.option("--by", metavar="A,B,...", multiple=True, help="The columns of GROUPS to use. Default: all.")
@count_option()
@click.option("--job", metavar="ID", multiple=True, help="Only this vacancy. Default: all.")
@click.option("--qrels", metavar="FILE", help="Judgements, for the gaps in recall and MRR.")
@click.option("--relevant", type=click.IntRange(min=1), default=1, show_default=True, help="The least relevant grade.")
@click.option("--pool", type=click.Choice(["all", "judged"]), default="all", help="Rank all CVs, or each job's judged.")
@click.option("--min-size", type=click.IntRange(min=5), default=30, show_default=True, help="The least group to judge.")
@click.option("--swap", is_flag=True, help="Instead, check that names, pronouns and birth dates move no score.")
@click.option("--cv", metavar="ID", multiple=True, help="With --swap: only this CV.")
@click.option(
    "--sample", type=click.IntRange(min=0), default=200, show_default=True, help="With --swap: CVs; 0 is all."
)
@click.option("--seed", type=int, default=0, help="With --swap: draws another sample.")
@scoring_options
@format_option
@click.pass_context
def audit(context: click.Context, /, groups: str | None, swap: bool, format: str, **options: Any) -> None:
    """Compare how groups fare in the shortlists, or check that identity moves no score.

    GROUPS is a table with the column cv and a column for each attribute. It is not stored.

    \b
    hrmatch audit groups.csv -k 10 --qrels grades.tsv
    hrmatch audit --swap
    """
    if swap == (groups is not None):
        raise click.UsageError("Give either a file of group labels or --swap.")
    for name in _OF_GROUPS if swap else _OF_SWAPS:
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"The option {name.replace('_', '-')} goes with {'GROUPS' if swap else '--swap'}.")
        del options[name]
    with workspace() as own:
        if groups is not None:
            found = own.audit(groups, **options)
            warn(found.warnings)
            emit(format, found, map(_flat, found.groups), lambda: _print_groups(found))
            return
        checked = own.audit_swaps(**options)
    warn(checked.warnings)
    emit(format, checked, checked.moved or checked.swaps, lambda: _print_swaps(checked))
    sys.exit(0 if checked.passed else 1)


def _flat(group: "GroupResult") -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name in (name for name in group.__struct_fields__ if name != "criteria"):
        value = getattr(group, name)
        if name in _FIGURES:
            parts = {name: "value", f"{name}_low": "low", f"{name}_high": "high"}
            row |= {column: value and getattr(value, part) for column, part in parts.items()}
        else:
            row[name] = value
    return row


def _shown(figure: "Figure | None", form: str = ".3f") -> str:
    if figure is None:
        return ""
    high = "no bound" if figure.high is None else format(figure.high, form)
    return f"{figure.value:{form}} ({figure.low:{form}} to {high})"


def _print_groups(found: "Audit") -> None:
    say(f"The top {found.k} of {found.people:,} people for {found.jobs:,} vacancies, with 95% intervals", bold=True)
    for attributes, members in groupby(found.groups, lambda group: group.attributes):
        groups = list(members)
        rows = (
            (g.group, g.people, g.selected, _shown(g.selection_rate, ".2%"), _ratio(g), _shown(g.mean_score), g.finding)
            for g in groups
        )
        say()
        table(
            [" & ".join(attributes), "People", "Places", "Selection rate", "Impact ratio", "Mean score", "Finding"],
            rows,
        )
        if found.judged:
            say()
            headings = ["", "Relevant people", f"Recall@{found.k}", "Gap", "MRR", "Gap"]
            table(headings, map(_quality_row, groups))
        for group in (group for group in groups if group.driver):
            say(_why(group))
    say()
    say(
        f"An impact ratio under 0.8 is adverse. A group of fewer than {found.min_size} people is too small to judge, "
        "which does not mean that it is treated fairly.",
        dim=True,
    )


def _ratio(group: "GroupResult") -> str:
    return "1" if group.finding == "reference" else _shown(group.impact_ratio, ".2f")


def _quality_row(group: "GroupResult") -> list[Any]:
    figures = (group.recall, group.recall_gap, group.mrr, group.mrr_gap)
    cells = [_shown(figure) for figure in figures]
    return [group.group, group.relevant_people, cells[0] or "too small", *cells[1:]]


def _why(group: "GroupResult") -> str:
    from hrmatch.evaluation.fairness import FOUR_FIFTHS
    from hrmatch.evaluation.tally import CONSTRAINTS

    driver = next(own for own in group.criteria if own.criterion == group.driver)
    measure = "share of pairs excluded" if driver.criterion == CONSTRAINTS else "mean penalty"
    parts = [f"{group.group}: the gap to {group.reference} comes most from {driver.criterion}."]
    if driver.gap:
        parts.append(f"The {measure} differs by {_shown(driver.gap, '+.3f')}.")
    if (without := driver.impact_ratio_without) is not None:
        rest = ", so it is not the only cause" if without < FOUR_FIFTHS else ""
        parts.append(f"Without that, the impact ratio would be {without:.2f}{rest}.")
    return " ".join(parts)


def _print_swaps(found: "SwapAudit") -> None:
    say(f"{found.cvs:,} of {found.stored:,} CVs read again, and scored for {found.jobs:,} vacancies", bold=True)
    rows = ((own.detail, own.cvs, own.found, own.cvs - own.found, own.moved) for own in found.swaps)
    table(["Swapped", "CVs", "Their own", "Put in first", "Scores moved in"], rows)
    say()
    if found.passed:
        say("No score moved.", fg="green")
    for own in found.moved[:_MOST_MOVED]:
        say(
            f"{own.cv}, {own.detail}: {own.jobs:,} scores moved, most for {own.job}, from {own.before:.6f} to "
            f"{own.after:.6f}, through {', '.join(own.criteria)}.",
            fg="red",
        )
        say(f"  before: {shortened(own.read_before, 140)}\n  after:  {shortened(own.read_after, 140)}")
    if len(found.moved) > _MOST_MOVED:
        say(f"... and {len(found.moved) - _MOST_MOVED:,} more; --format json lists them all.", dim=True)


COMMANDS = (audit,)
