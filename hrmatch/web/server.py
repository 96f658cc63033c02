"""Listening on a port."""

import logging
import socket
import sys
from contextlib import suppress

import uvicorn

from hrmatch.errors import InputError
from hrmatch.web.app import create_app
from hrmatch.web.settings import Settings
from hrmatch.workspace import Workspace

_SWITCH_SECONDS = 0.0005  # a search gives up the GIL often, and beside a long task waits this long for it each time


class Server(uvicorn.Server):
    """The port is taken at once, so `link` works as soon as it is known."""

    def __init__(self, workspace: Workspace, settings: Settings, port: int) -> None:
        config = uvicorn.Config(
            create_app(workspace, settings),
            ws="none",
            access_log=False,  # it would print each address, with the token and what was asked
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        self.socket = _listening(settings.host, port)
        host = "127.0.0.1" if settings.is_on_every_address else settings.host
        self.address = f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}{settings.root}"
        self.link = f"{self.address}/" if settings.secret else f"{self.address}/?token={settings.token}"

    def serve_forever(self) -> None:
        handler, log = logging.StreamHandler(), logging.getLogger("hrmatch.web")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            self.run([self.socket])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms for an ACK
    return listener
