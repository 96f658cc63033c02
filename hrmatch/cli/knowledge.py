"""kb and link."""

import sys
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import FACET, costs_option, count_option, format_option, workspace
from hrmatch.cli.output import emit, say, shortened, table, warn

if TYPE_CHECKING:
    from hrmatch.workspace.results import KnowledgeBase


@click.group()
def kb() -> None:
    """The knowledge base: add taxonomies, look up concepts and paths."""


@kb.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@format_option
def add(sources: tuple[str, ...], format: str) -> None:
    """Add `esco` (a download), archives, folders, SKOS, OWL, O*NET or vocabulary tables, and re-link.

    \b
    hrmatch kb add esco
    hrmatch kb add esco:de esco:fr
    hrmatch kb add our-skills.csv
    """
    with workspace() as own:
        found = own.kb_add(*sources)
    _print_knowledge(found, format)


@kb.command()
@format_option
def show(format: str) -> None:
    """Counts, sources and versions."""
    with workspace() as own:
        found = own.kb_show()
    _print_knowledge(found, format)


@kb.command()
@click.argument("text", nargs=-1, required=True)
@count_option()
@click.option("--facet", type=FACET)
@format_option
def search(text: tuple[str, ...], format: str, **options: Any) -> None:
    """Look up concepts by any of their names.

    \b
    hrmatch kb search fork lift
    """
    with workspace() as own:
        found = own.kb_search(" ".join(text), **options)
    rows = [(concept.label, concept.facet, concept.score, concept.uri) for concept in found]
    emit(
        format,
        found,
        found,
        lambda: table(["Concept", "Facet", "Likeness", "URI"], rows) if rows else say("Nothing found."),
    )


@kb.command()
@click.argument("have", metavar="A")
@click.argument("need", metavar="B")
@costs_option
@format_option
def path(have: str, need: str, costs: str | None, format: str) -> None:
    """The shortest path from A, which a person has, to B, which is needed, and its cost.

    \b
    hrmatch kb path PostgreSQL databases
    """
    with workspace() as own:
        found = own.kb_path(have, need, costs=costs)
    route = f"{' > '.join(found.path)}\nLength {found.length:.2f}." if found.path else "There is no path."
    outcome = f"Similarity {found.similarity:.2f}: the substitution costs {found.cost:.0%} of the price of {need}."
    emit(format, found, [found], lambda: say(f"{route} {outcome}"))


@click.command()
@click.argument(
    "facet", type=click.Choice(["skills", "occupations"], case_sensitive=False), metavar="skills|occupations"
)
@click.argument("file", required=False)
@count_option()
@click.option("--written-in", metavar="CODE", help="The language of the lines, such as de. Default: guessed for each.")
@format_option
def link(facet: str, file: str | None, k: int, written_in: str | None, format: str) -> None:
    """Rank concepts for each line of FILE or standard input.

    \b
    echo "Reconciled supplier accounts" | hrmatch link skills -k 3
    """
    from hrmatch.documents import read_text
    from hrmatch.documents.text import decode

    text = decode(sys.stdin.buffer.read()) if file in (None, "-") else read_text(str(file))
    lines = [line.strip() for line in text.removesuffix("\n").split("\n")] if text else []
    with workspace() as own:
        found = own.link(facet, lines, k=k, written_in=written_in)
    rows = [
        {"text": line.text, "rank": rank, "label": concept.label, "score": concept.score, "uri": concept.uri}
        for line in found
        for rank, concept in enumerate(line.concepts, 1)
    ]
    cells = ((shortened(str(row["text"]), 60) if row["rank"] == 1 else "", row["label"], row["score"]) for row in rows)
    emit(format, found, rows, lambda: table(["Text", "Concept", "Score"], cells))


def _print_knowledge(found: "KnowledgeBase", format: str) -> None:
    def as_table() -> None:
        table(["Facet", "Concepts"], found.concepts.items())
        say(f"\nSources: {', '.join(f'{name} ({count} concepts)' for name, count in found.sources.items())}")
        say("\n".join([f"Version {found.version}, encoder {found.encoder}", *found.notices]))

    warn(found.warnings)
    emit(
        format,
        found,
        [{"facet": facet, "concepts": count} for facet, count in found.concepts.items()],
        as_table,
    )


COMMANDS = (kb, link)
