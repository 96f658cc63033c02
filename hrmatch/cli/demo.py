"""demo."""

import shlex

import click

from hrmatch.cli.answers import print_shortlist
from hrmatch.cli.explanation import print_explanation
from hrmatch.cli.options import format_option, workspace
from hrmatch.cli.output import say


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@format_option
@click.pass_context
def demo(context: click.Context, folder: str | None, format: str) -> None:
    """Build a small fictional agency in DIR (default: hrmatch-demo) and show what hrmatch does."""
    folder = folder or context.obj.workspace or "hrmatch-demo"
    say(
        "Building a fictional agency. The first run also fetches the encoder and compiles.",
        err=True,
        dim=True,
    )
    with workspace(folder) as own:
        job = own.demo()
        ranked = own.top(job=job, k=5)
        found = own.explain(job=job, cv=ranked[0].cv)
        counts = ", ".join(f"{len(own.list(kind))} {kind}" for kind in ("cvs", "jobs", "courses"))
    if format != "table":
        print_shortlist(ranked, "cv", format)
        return
    say(f"{folder} holds {counts}.\n\nThe best five for the job {job}:", bold=True)
    print_shortlist(ranked, "cv", format)
    say()
    print_explanation(found, 8)
    say("\nTry next", bold=True)
    for command in (
        "list jobs",
        f"top --cv {found.cv}",
        f"show cv {found.cv}",
        "kb path PostgreSQL databases",
        "gaps --save market.html",
        "plan --budget 10000",
        "assign --objective placements",
        f"letter --job {job} --cv {ranked[-1].cv}",
    ):
        say(f"  hrmatch -w {shlex.quote(folder)} {command}")
    say("  hrmatch match YOUR-ADVERT.txt YOUR-CV-FOLDER")


COMMANDS = (demo,)
