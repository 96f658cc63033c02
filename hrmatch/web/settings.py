"""How the server is reached, and by whom. A setting that would be unsafe is refused."""

import ipaddress
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hrmatch.errors import InputError

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_SHORTEST_SECRET = 24
_NEW_SECRET = "Set HRMATCH_SECRET to the output of `python -c 'import secrets; print(secrets.token_urlsafe())'`."


@dataclass(frozen=True)
class Settings:
    """Without a `secret`, each start makes a new token. `max_upload` is in megabytes."""

    host: str = "127.0.0.1"
    secret: str | None = field(default=None, repr=False)
    allowed_hosts: Sequence[str] = ()
    root_path: str = ""
    user_header: str | None = None
    max_upload: int = 256

    def __post_init__(self) -> None:
        if self.secret is None and (not _is_loopback(self.host) or self.allowed_hosts or self.user_header):
            raise InputError(f"Serving beyond this machine, or behind a proxy, needs a secret. {_NEW_SECRET}")
        if self.secret is not None and not re.fullmatch(rf"[!-~]{{{_SHORTEST_SECRET},}}", self.secret):
            raise InputError(
                f"The secret needs {_SHORTEST_SECRET} or more ASCII characters, and no space. {_NEW_SECRET}"
            )
        if self.is_on_every_address and not self.allowed_hosts:
            raise InputError(f"{self.host!r} is every address. Say with --allow-host NAME what users will call it.")
        if wrong := [name for name in self.allowed_hosts if host_name(name) is None]:
            raise InputError(f"{wrong[0]!r} is no host name. Write it as in --allow-host jobs.example.org.")
        if not re.fullmatch(r"(/\w[\w.~-]*)*/?", self.root_path, re.ASCII):
            raise InputError(f"{self.root_path!r} is no path. Write it as in --root-path /hrmatch.")
        if self.user_header is not None and not re.fullmatch(r"[\w-]+", self.user_header, re.ASCII):
            raise InputError(f"{self.user_header!r} is no header. Write it as in --user-header X-Forwarded-User.")

    @cached_property
    def token(self) -> str:
        return self.secret or secrets.token_urlsafe()

    @cached_property
    def host_names(self) -> frozenset[str]:
        bound = () if self.is_on_every_address else (self.host.lower(),)
        return frozenset(filter(None, (*_LOOPBACK_NAMES, *bound, *map(host_name, self.allowed_hosts))))

    @property
    def is_on_every_address(self) -> bool:
        return self.host in ("0.0.0.0", "::", "")

    @property
    def root(self) -> str:
        return self.root_path.rstrip("/")


def host_name(header: str) -> str | None:
    """The name in a Host header, without its port."""
    parts = re.fullmatch(r"(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::\d{1,5})?", header.lower(), re.ASCII)
    return parts[1] or parts[2] if parts else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
