"""evaluate."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import as_of_option, format_option, workspace
from hrmatch.cli.output import emit, say, table, warn
from hrmatch.evaluation.options import CHOICES

if TYPE_CHECKING:
    from hrmatch.evaluation.report import Estimate, Evaluation

_SHOWN = ("P@5", "R@10", "MRR", "MAP", "Spearman")


def _choice(flag: str, option: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    settings = settings or {"default": CHOICES[option][0], "show_default": True}
    return click.option(flag, option, type=click.Choice(CHOICES[option], case_sensitive=False), help=help, **settings)


@click.command()
@click.argument("qrels", required=False)
@click.option("--costs", metavar="NAME|FILE", multiple=True, help="Cost models; the first is tested against the rest.")
@_choice("--baseline", "baselines", "Run only these baselines.", multiple=True)
@click.option("--no-baselines", is_flag=True, help="Run none.")
@_choice("--adverts", "adverts", "Give text baselines the adverts as published, or with boilerplate cut.")
@_choice("--pooling", "pooling", "How the embedding baseline pools tokens.")
@_choice("--pool", "pool", "Rank each job's judged CVs, or all CVs.")
@click.option("--relevant", type=click.IntRange(min=1), default=1, show_default=True, help="The least relevant grade.")
@_choice("--metric", "metrics", "Test on these. Default: nDCG@10.", multiple=True, default=["nDCG@10"], metavar="NAME")
@_choice("--split", "split", "Use this seeded share of the jobs.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For splits, samples and `random`.")
@_choice("--ablate", "ablate", "Leave out each criterion, or each CV section, in turn.", multiple=True)
@click.option("--self-match", is_flag=True, help="Without qrels: find each CV by its own skills. A proxy.")
@click.option("--sample", type=click.IntRange(min=2), default=200, show_default=True, help="CVs for --self-match.")
@click.option("--alignment", metavar="FILE", help="A reference alignment: a table of job, cv, need and have.")
@click.option("--per-query", is_flag=True, help="Print a row for each job and system.")
@as_of_option
@format_option
def evaluate(baselines: tuple[str, ...], no_baselines: bool, per_query: bool, format: str, **options: Any) -> None:
    """Compare cost models and baselines on QRELS: TREC, or a table of job, cv and grade.

    \b
    hrmatch evaluate judgements.xlsx --costs ours.toml --costs default
    """
    if not (options["qrels"] or options["self_match"] or options["alignment"]):
        raise click.UsageError("Give QRELS, --self-match or --alignment FILE.")
    if (options["qrels"] and options["self_match"]) or (baselines and no_baselines):
        raise click.UsageError("Give QRELS or --self-match, and --baseline or --no-baselines, but not both.")
    with workspace() as own:
        found = own.evaluate(baselines=() if no_baselines else baselines or None, **options)
    warn(found.warnings)
    rows = _query_rows(found) if per_query else _summary_rows(found)
    emit(format, found, rows if found.systems else found.alignments, lambda: _print(found, per_query))


def _query_rows(found: "Evaluation") -> Iterator[dict[str, Any]]:
    for query in found.queries:
        counts = {"candidates": query.candidates, "relevant": query.relevant}
        yield {"system": query.system, "job": query.job} | counts | query.metrics


def _summary_rows(found: "Evaluation") -> Iterator[dict[str, Any]]:
    from msgspec.structs import asdict

    tests = {(test.against, test.metric): test for test in found.comparisons}
    columns = ("cohens_d", "t_p", "t_p_bonferroni", "wilcoxon_p", "wilcoxon_p_bonferroni")
    for system in found.systems:
        for metric, estimate in system.metrics.items():
            test = tests.get((system.name, metric))
            yield {
                "system": system.name,
                "kind": system.kind,
                "metric": metric,
                **asdict(estimate),
                **{column: test and getattr(test, column) for column in columns},
                "setup_seconds": system.setup_seconds,
                "ranking_seconds": system.ranking_seconds,
            }


def _print(found: "Evaluation", per_query: bool) -> None:
    if found.systems:
        _print_rankings(found, per_query)
    if found.alignments:
        rows = ((a.system, a.pairs, a.found, a.expected, a.precision, a.recall, a.f1) for a in found.alignments)
        table(["Model", "Pairs", "Found", "Expected", "Precision", "Recall", "F1"], rows, "Alignments")
        say()
    for title, facts in (("Settings", found.settings | {"jobs": None}), ("Versions", found.versions)):
        stated = (f"{name} {_plain(value)}" for name, value in facts.items() if value not in (None, (), []))
        say(f"{title}: {', '.join(stated)}", dim=True)


def _print_rankings(found: "Evaluation", per_query: bool) -> None:
    main = found.settings["metrics"][0]
    others = [name for name in dict.fromkeys((*found.settings["metrics"], *_SHOWN)) if name != main]
    if per_query:
        queries = ((q.system, q.job, *(q.metrics[name] for name in (main, *others))) for q in found.queries)
        table(["System", "Job", main, *others], queries, "Each job")
        say()
    rows = (
        (
            system.name,
            system.metrics[main].mean,
            system.metrics[main].sd,
            _interval(system.metrics[main]),
            *(system.metrics[name].mean for name in others),
            system.setup_seconds + system.ranking_seconds,
        )
        for system in found.systems
    )
    title = f"Means over {len(found.settings['jobs'])} {'self-match queries (a proxy)' if found.proxy else 'jobs'}"
    table(["System", main, "SD", "95% interval", *others, "Seconds"], rows, title)
    say()
    if found.comparisons:
        tests = (
            (
                *(c.against, c.metric, c.difference.mean, _interval(c.difference), f"{c.wins}-{c.losses}", c.cohens_d),
                *(None if p is None else f"{p:.2g}" for p in (c.t_p_bonferroni, c.wilcoxon_p_bonferroni)),
            )
            for c in found.comparisons
        )
        headings = ["Against", "Metric", "Difference", "95% interval", "Won-lost", "Cohen's d", "p (t)", "p (Wilcoxon)"]
        title = (
            f"{found.systems[0].name} against the rest; p is Bonferroni-corrected for {len(found.comparisons)} tests"
        )
        table(headings, tests, title)
        say()


def _interval(estimate: "Estimate") -> str:
    return "" if estimate.low is None else f"{estimate.low:.3f} to {estimate.high:.3f}"


def _plain(value: Any) -> str:
    return "+".join(value) if isinstance(value, list | tuple) else str(value)


COMMANDS = (evaluate,)
