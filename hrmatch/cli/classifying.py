"""classifying."""

import click

COMMANDS: tuple[click.Command, ...] = ()
