"""Printing results as tables, JSON or CSV. Users' text stays text in all three."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from hrmatch.plain_text import printable, write_csv

_MOST_WARNINGS = 20
_RICH_ROWS = 500


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings[:_MOST_WARNINGS]:
        say(warning, err=True, fg="yellow")
    if len(warnings) > _MOST_WARNINGS:
        say(
            f"... and {len(warnings) - _MOST_WARNINGS} more warnings; --format json lists them all.",
            err=True,
            fg="yellow",
        )


def exit_if_failed(failures: Sequence[Any]) -> None:
    for failure in failures:
        say(f"Failed: {failure.source}: {failure.reason}", err=True, fg="red")
    if failures:
        sys.exit(1)


def emit(format: str, result: Any, rows: Iterable[Any], as_table: Callable[[], None]) -> None:
    """Print `result` as JSON, or its `rows` (structs or mappings) as CSV, or call `as_table`."""
    import msgspec

    if format == "json":
        import json

        click.echo(json.dumps(msgspec.to_builtins(result), indent=2))
    elif format == "csv":
        write_csv([row if isinstance(row, Mapping) else msgspec.structs.asdict(row) for row in rows], sys.stdout)
    else:
        as_table()


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Numbers stand to the right, to three places. Off a terminal, lines are not folded at 80 columns."""
    rows = list(rows)
    cells = [[_cell(value) for value in row] for row in rows]
    if title:
        say(title, bold=True)
    if len(cells) > _RICH_ROWS:
        widths = [min(max(map(len, column)), 40) for column in zip(headings, *cells, strict=True)]
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headings, *cells)))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(headings):
        is_number = any(isinstance(row[column], int | float) for row in rows)
        is_short = all(len(row[column]) <= 16 for row in cells)
        grid.add_column(
            Text(printable(heading)),
            justify="right" if is_number else "left",
            overflow="fold",
            no_wrap=is_short,
        )
    for row in cells:
        grid.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 150)
    with console.capture() as drawn:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _cell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(str(value))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback that draws the latest task on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    bars = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, Any] = {}
    with ExitStack() as stack:

        def update(name: str, done: int, total: int) -> None:
            if not tasks:
                stack.enter_context(bars)
            if name not in tasks:
                for earlier in tasks.values():
                    bars.remove_task(earlier)
                tasks.clear()
                tasks[name] = bars.add_task(escape(printable(name)), total=None)
            bars.update(tasks[name], completed=done, total=total or None)

        yield update
