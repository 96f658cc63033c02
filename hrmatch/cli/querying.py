"""skyline, sparql and export."""

import sys
from typing import TYPE_CHECKING, Any

import click

from hrmatch.cli.options import (
    FACET,
    filter_options,
    format_option,
    one_side,
    scoring_options,
    side_options,
    together,
    workspace,
)
from hrmatch.cli.output import emit, say, table, warn

if TYPE_CHECKING:
    from hrmatch.rdf.answers import Answer
    from hrmatch.workspace.skylines import Skyline

_graph_options = together(
    click.option(
        "--best", type=click.IntRange(min=0), metavar="N", help="Add each job's and each CV's N best matches."
    ),
    click.option("--personal", is_flag=True, help="Add names, whole texts (with contact details) and passages."),
    scoring_options,
)


@click.command()
@side_options
@click.option(
    "--by", metavar="A,B,...", multiple=True, default=FACET.choices, help="The criteria. Default: the five facets."
)
@click.option("--layers", type=click.IntRange(min=1), default=1, help="Also the layers behind the first, up to this.")
@click.option("--plot", metavar="FILE", help="Draw a front of two criteria to a .png, .svg or .pdf file.")
@filter_options
@scoring_options
@format_option
def skyline(job: str | None, cv: str | None, by: tuple[str, ...], format: str, **options: Any) -> None:
    """The CVs for a job, or jobs for a CV, that no other beats on every criterion.

    Criteria are mismatches, zero at best: skills, occupations, education, languages, licences, surplus,
    seniority, vagueness, evidence, role, lexical, category, wishes, pay, distance, hours and contract; or
    employer and applicant for a whole side.

    \b
    hrmatch skyline --job baker-1 --by skills,languages,distance --layers 2
    hrmatch skyline --cv c17 --by employer,applicant --plot front.png
    """
    one_side(job, cv)
    with workspace() as own:
        found = own.skyline(job=job, cv=cv, by=",".join(by), **options)
    print_skyline(found, "cv" if cv is None else "job", format)


def print_skyline(found: "Skyline", side: str, format: str) -> None:
    warn(found.warnings)
    rows = (
        {
            "layer": p.layer,
            "cv": p.cv,
            "job": p.job,
            "score": p.score,
            "title": p.title,
            **p.criteria,
            "best_in": p.best_in,
        }
        for p in found
    )
    emit(format, found, rows, lambda: _skyline_table(found, side))
    if found.excluded:
        say(f"{found.excluded} left out for failing a hard constraint; `explain` says which.", err=True, dim=True)


def _skyline_table(found: "Skyline", side: str) -> None:
    if not found.results:
        say("No matches.")
        return
    names = ("CV", "Score", "Latest role") if side == "cv" else ("Job", "Score", "Title")
    rows = [
        [p.layer, getattr(p, side), p.score, p.title, *p.criteria.values(), _best_in(p.best_in, found.by)]
        for p in found
    ]
    table(["Layer", *names, *found.by, "Best in"], rows)
    say("Criteria are mismatches: 0 is best.", err=True, dim=True)


def _best_in(names: tuple[str, ...], by: tuple[str, ...]) -> str:
    return "all" if names == by and len(by) > 1 else ", ".join(names) or "(a compromise)"


def _parameters(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [one.partition("=") for one in given]
    if not all(name and equals for name, equals, _ in pairs) or len({name for name, _, _ in pairs}) < len(pairs):
        raise click.BadParameter("write NAME=VALUE, and each name once.")
    return {name: value for name, _, value in pairs}


@click.command()
@click.argument("query", required=False)
@click.option("-p", "--param", "params", metavar="NAME=VALUE", multiple=True, callback=_parameters, help="Bind $NAME.")
@click.option("--list", "listing", is_flag=True, help="List the saved queries, or print the one named.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=30, show_default=True, help="In seconds.")
@click.option("--limit", type=click.IntRange(min=1), default=10_000, show_default=True, help="The most rows.")
@_graph_options
@format_option
def sparql(query: str | None, listing: bool, format: str, **options: Any) -> None:
    """Run a read-only SPARQL query: text, a file, a saved name, or - for standard input.

    The prefixes hr, cv, job, course, skos, rdf, rdfs, owl, xsd, dcterms, esco and isco are declared. The functions
    are hr:score(job, cv), hr:eligible(job, cv), hr:criterion(job, cv, name), hr:distance(have, need) and
    hr:similarity(have, need). A parameter is a number or text, or has its kind in front: job:ID, cv:ID,
    course:ID, concept:LABEL, date:DATE, text:TEXT, iri:IRI.

    \b
    hrmatch sparql --list
    hrmatch sparql who-has -p concept=databases
    hrmatch sparql 'SELECT ?cv (hr:score($job, ?cv) AS ?s) { ?cv a hr:CV } ORDER BY DESC(?s)' -p job=job:baker-1
    """
    if listing:
        _list_queries(query, format)
        return
    if query is None and sys.stdin.isatty():
        raise click.UsageError("Give a query, a file or a saved name. --list shows the saved ones.")
    if query in (None, "-"):
        from hrmatch.documents.text import decode

        query = decode(sys.stdin.buffer.read())
    if not str(query).strip():
        raise click.UsageError("The query is empty. Give a query, a file or a saved name; --list shows the saved ones.")
    with workspace() as own:
        answer = own.sparql(str(query), **options)
    if format == "csv" and answer.form != "ask" and not answer:
        click.echo(",".join(answer.variables))
    else:
        rows = [{"boolean": answer.boolean}] if answer.form == "ask" else answer
        emit(format, answer.as_json() if format == "json" else None, rows, lambda: _answer_table(answer))
    warn(answer.warnings)


def _list_queries(name: str | None, format: str) -> None:
    from hrmatch.rdf.saved import find_query, saved_queries

    found = [find_query(name)] if name else saved_queries()
    rows = [{"name": q.name, "parameters": " ".join(map(str, q.parameters)), "summary": q.summary} for q in found]
    if name and format == "table":
        say(found[0].text.rstrip())
    else:
        emit(format, found, rows, lambda: table(["Name", "Parameters", "Answers"], [[*row.values()] for row in rows]))


def _answer_table(answer: "Answer") -> None:
    if answer.form == "ask":
        say(str(answer.boolean).lower())
    elif not answer:
        say("No results.")
    elif answer.form == "graph":
        say(answer.as_turtle().rstrip())
    else:
        table(answer.variables, answer.abbreviated())


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Default: standard output.")
@click.option(
    "--format",
    type=click.Choice(["turtle", "ntriples", "jsonld", "graphml"], case_sensitive=False),
    help="Default: by the file's name, else turtle. GraphML holds only the taxonomy.",
)
@click.option("--only", metavar="A,B,...", help="Some of taxonomy, cvs, jobs and courses.")
@_graph_options
def export(output: str | None, best: int | None, **options: Any) -> None:
    """Write the workspace as RDF. `add` reads the profiles back.

    \b
    hrmatch export -o agency.ttl --best 5
    hrmatch export -o taxonomy.graphml
    """
    with workspace() as own:
        own.export(sys.stdout.buffer if output in (None, "-") else str(output), best=best or 0, **options)


COMMANDS = (skyline, sparql, export)
