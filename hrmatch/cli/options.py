"""Options that several commands share, and the workspace that they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from hrmatch.cli.output import progress_bars

if TYPE_CHECKING:
    from hrmatch.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])

FACET = click.Choice(["skills", "occupations", "education", "languages", "licences"], case_sensitive=False)


class Settings(NamedTuple):
    workspace: str | None
    encoder: str | None
    language: str | None
    scheduler: str | None


@contextmanager
def workspace(path: str | None = None) -> Iterator["Workspace"]:
    from hrmatch.workspace import Workspace

    settings: Settings = click.get_current_context().obj
    with (
        progress_bars() as progress,
        Workspace(
            path or settings.workspace,
            encoder=settings.encoder,
            language=settings.language,
            scheduler=settings.scheduler,
            progress=progress,
        ) as own,
    ):
        yield own


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def kind_argument(*kinds: str) -> Callable[[F], F]:
    """Shows `kinds` in the help, and takes singular and plural alike."""
    spellings = [spelling for kind in kinds for spelling in (kind.removesuffix("s"), f"{kind.removesuffix('s')}s")]
    return click.argument("kind", type=click.Choice(spellings, case_sensitive=False), metavar="|".join(kinds))


def count_option(default: int = 10) -> Callable[[F], F]:
    return click.option("-k", type=click.IntRange(min=1), default=default, show_default=True, help="How many results.")


def one_side(job: str | None, cv: str | None) -> None:
    if (job is None) == (cv is None):
        raise click.UsageError("Give either --job ID or --cv ID.")


def _set(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.obj = context.obj._replace(**{str(option.name): value})


def accept_settings(command: click.Command) -> None:
    """People put --encoder, --language and --scheduler after the command as well as before."""
    if isinstance(command, click.Group):
        for member in command.commands.values():
            accept_settings(member)
    else:
        for name in ("--encoder", "--language", "--scheduler"):
            command.params.append(click.Option([name], hidden=True, expose_value=False, callback=_set))


def _ids_in(path: str) -> list[str]:
    from hrmatch.documents import read_text

    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


format_option = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    help="How to print.",
)
costs_option = click.option(
    "--costs", metavar="NAME|FILE", help="A preset, saved model or file. Default: the one in use."
)
as_of_option = click.option("--as-of", metavar="DATE", help="Score as on this day. Default: today.")
scoring_options = together(costs_option, as_of_option)
side_options = together(
    click.option("--job", metavar="ID", help="Find CVs for this job."),
    click.option("--cv", metavar="ID", help="Find jobs for this CV."),
)
filter_options = together(
    click.option(
        "--among",
        metavar="FILE",
        callback=lambda _c, _o, path: _ids_in(path) if path else None,
        help="Only these ids, one a line.",
    ),
    click.option("--has", metavar="CONCEPT", multiple=True, help="Only those with this concept or one below it."),
    click.option("--place", metavar="NAME", help="Only those in this place."),
    click.option("--hours", metavar="KIND", help="Only full-time, or only part-time."),
    click.option(
        "--contract",
        metavar="KIND",
        help="Only permanent, temporary, freelance, internship or apprenticeship.",
    ),
    click.option(
        "--seniority",
        metavar="RANK",
        multiple=True,
        help="Only trainee, junior, mid, senior, manager or head.",
    ),
)
