"""serve."""

import os
from typing import Any

import click

from hrmatch.cli.options import workspace
from hrmatch.cli.output import say


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs $HRMATCH_SECRET.")
@click.option("--allow-host", "allowed_hosts", metavar="NAME", multiple=True, help="A name that users reach it by.")
@click.option("--root-path", metavar="/PATH", default="", help="The path under which a proxy shows it.")
@click.option("--user-header", metavar="NAME", help="The header in which a proxy names the signed-in user.")
@click.option(
    "--max-upload", type=click.IntRange(min=1), default=256, show_default=True, metavar="MB", help="For one request."
)
def serve(port: int, **options: Any) -> None:
    """Start the web application and the HTTP API, and print the link that opens them.

    \b
    hrmatch serve
    HRMATCH_SECRET=... hrmatch serve --allow-host jobs.example.org --user-header X-Forwarded-User
    """
    from hrmatch.web.server import Server
    from hrmatch.web.settings import Settings

    settings = Settings(secret=os.environ.get("HRMATCH_SECRET", "").strip() or None, **options)
    with workspace() as own:
        server = Server(own, settings, port)
        say(server.link)
        advice = "Sign in with HRMATCH_SECRET." if settings.secret else "Whoever has this link can read every CV."
        say(f"Serving {own.path}. {advice} Ctrl+C stops it.", err=True, dim=True)
        server.serve_forever()


COMMANDS = (serve,)
