"""auditing."""

import click

COMMANDS: tuple[click.Command, ...] = ()
