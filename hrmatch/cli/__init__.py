"""The command line: parse, call the Python API, print. Numeric libraries load only inside a command."""

import gc
import os
import sys
from typing import Any

import click

from hrmatch.cli import (
    answers,
    auditing,
    classifying,
    costs,
    demo,
    encoders,
    evaluating,
    knowledge,
    planning,
    privacy,
    querying,
    records,
    serving,
    teaching,
)
from hrmatch.cli.options import Settings, accept_settings
from hrmatch.errors import HrmatchError
from hrmatch.plain_text import printable
from hrmatch.version import VERSION


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HrmatchError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(
                printable(f"{error}. Check the path, its permissions and the free space.")
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("-w", "--workspace", metavar="DIR", help="The workspace. Default: $HRMATCH_WORKSPACE, else ./.hrmatch")
@click.option("--encoder", metavar="MODEL", help="For a new workspace or `match`: a local model folder, or `none`.")
@click.option("--language", metavar="CODE", help="Show labels in this language, such as de. Default: $HRMATCH_LANGUAGE")
@click.option("--scheduler", metavar="ADDRESS", help="Import, re-link and score markets on a Dask cluster.")
@click.version_option(VERSION)
@click.pass_context
def cli(context: click.Context, /, **settings: str | None) -> None:
    """Match CVs and job offers through a knowledge base, and explain every score.

    \b
    hrmatch demo
    hrmatch match advert.txt cvs/
    hrmatch add cvs cvs/ && hrmatch add jobs advert.txt && hrmatch top --job advert
    """
    context.obj = Settings(**settings)


for _module in (
    demo,
    answers,
    records,
    privacy,
    knowledge,
    encoders,
    costs,
    teaching,
    querying,
    planning,
    classifying,
    evaluating,
    auditing,
    serving,
):
    for _command in _module.COMMANDS:
        accept_settings(_command)
        cli.add_command(_command)


def main() -> None:
    gc.set_threshold(50_000)  # importing numba makes many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small; starting threads costs more
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    cli(prog_name="hrmatch")
