"""What every request passes before it reaches a route: host, origin, token and size. It also writes the access log."""

import hashlib
import hmac
import logging
import time
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hrmatch.documents.limits import MEGABYTE
from hrmatch.plain_text import printable
from hrmatch.users import acting_as
from hrmatch.web.problems import UNEXPECTED, log_fault, problem, route_path, sign_in
from hrmatch.web.settings import Settings, host_name

HEALTH = "/health"
SESSION_SECONDS = 12 * 3600

_ORDINARY_MEGABYTES = 4
_READS = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # under no-referrer, browsers send our own forms with "Origin: null"
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

_log = logging.getLogger("hrmatch.web")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._token = settings.token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        root = scope["root_path"] = self._settings.root
        if not scope["path"].startswith(f"{root}/"):  # a proxy may take the root off
            scope["path"] = f"{root}/" if scope["path"] == root else root + scope["path"]
        request, started, status = Request(scope), time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            app = self._refusal(request) or RequestBodyLimitMiddleware(self._app, self._megabytes(request) * MEGABYTE)
            with acting_as(self._user(request)):
                await app(scope, receive, send_with_headers)
        except Exception as error:
            log_fault(error)
            if not status:
                await problem(request, 500, UNEXPECTED)(scope, receive, send_with_headers)
        route = getattr(scope.get("route"), "path", "-")
        _log.info("%s %s %d %.0f ms", request.method, route, status, 1000 * (time.perf_counter() - started))

    def _refusal(self, request: Request) -> Response | None:
        """The answer, if the request is to go no further."""
        settings, headers = self._settings, request.headers
        if host_name(headers.get("host", "")) not in settings.host_names:
            return problem(request, 400, "This server does not go by that name. Start it with --allow-host NAME.", True)
        if route_path(request) == HEALTH and request.method in _READS:
            return None
        if _is_from_another_site(request):
            return problem(request, 403, "The request came from another site, so it was refused.", True)
        if "token" in request.query_params and request.method == "GET" and not settings.user_header:
            return self._signed_in(request)
        if not (self._has_bearer(request) or self._has_session(request)):
            return sign_in(request, settings)
        if settings.user_header and not self._user(request):
            return problem(request, 403, f"The proxy must name one user in the header {settings.user_header}.", True)
        if int(headers.get("content-length", 0)) > (most := self._megabytes(request)) * MEGABYTE:
            return problem(request, 413, f"That is more than the limit of {most} MB at once. Send it in parts.")
        return None

    def _megabytes(self, request: Request) -> int:
        has_files = request.headers.get("content-type", "").startswith("multipart/form-data")
        is_upload = has_files or route_path(request) == "/api/add"
        return self._settings.max_upload if is_upload else min(_ORDINARY_MEGABYTES, self._settings.max_upload)

    def _user(self, request: Request) -> str:
        given = request.headers.getlist(self._settings.user_header) if self._settings.user_header else []
        return printable(given[0].encode("latin-1").decode(errors="replace")).strip()[:200] if len(given) == 1 else ""

    def _has_bearer(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self._token)

    def _has_session(self, request: Request) -> bool:
        """Where a proxy names the users, only the proxy may come in: a browser could name anyone."""
        cookie = request.cookies.get(cookie_name(request), "")
        until = cookie.partition(".")[0]
        is_ours = hmac.compare_digest(cookie.encode(), self._session(until).encode())
        return is_ours and int(until) > time.time() and not self._settings.user_header

    def _session(self, until: str) -> str:
        return f"{until}.{hmac.new(self._token, until.encode(), hashlib.sha256).hexdigest()}"

    def _signed_in(self, request: Request) -> Response:
        """Trade the token for a cookie, and send the browser to the same address without it."""
        if not hmac.compare_digest(request.query_params["token"].strip().encode(), self._token):
            return sign_in(request, self._settings, wrong=True)
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        path = f"{self._settings.root}/{quote(route_path(request).lstrip('/'))}"
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(
            cookie_name(request),
            self._session(str(int(time.time()) + SESSION_SECONDS)),
            path=self._settings.root or "/",
            secure=request.scope["scheme"] == "https",
            httponly=True,
        )
        return response


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two workspaces may be served side by side."""
    port = request.headers["host"].rpartition(":")[2]
    return f"hrmatch-{port}" if port.isdigit() else "hrmatch"


def _is_from_another_site(request: Request) -> bool:
    """Another site may link to a page, and nothing more. Another port of this host is another site."""
    headers = request.headers
    if "origin" in headers:
        return headers["origin"].lower().partition("://")[2] != headers["host"].lower()
    is_link = request.method in _READS and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
