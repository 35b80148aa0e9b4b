"""Who is asking: the cookies that stand for tokens, and the rules on where a token or a form may come from."""

import asyncio
import hashlib
import hmac
import secrets
from typing import Any

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hustings_api.channel import is_loopback
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.tokens import digest_of
from hustings_service.web.site.tracker import SnapshotTracker
from hustings_tournament.store import StoredToken

LARGEST_FORM = 1024
TEAM_COOKIE = "hustings"
_READS = ("GET", "HEAD")


class Owners:
    """The owners of bots. One sends a token once, in a form, and gets a cookie that stands for it.

    The cookie is the token's digest, signed. So it cannot play, it is checked against the store at each request, and
    it is worth nothing once this process has ended.
    """

    def __init__(self, tracker: SnapshotTracker, certificate: Certificate | None) -> None:
        self._tracker, self._key = tracker, secrets.token_bytes(32)
        self.has_tls = certificate is not None

    async def holder(self, request: Request, cookie: str) -> StoredToken | None:
        """Return the live token that the cookie of that name stands for, if any."""
        value = request.cookies.get(cookie, "")
        digest = value.partition(".")[0]
        if is_private(request) and value.isascii() and hmac.compare_digest(self._signed(digest), value):
            return await asyncio.to_thread(self._tracker.store.find_token, digest)
        return None

    async def find(self, token: str) -> StoredToken | None:
        """Return a token if it is live."""
        return await asyncio.to_thread(self._tracker.store.find_token, digest_of(token))

    def remember(self, request: Request, response: Response, cookie: str, token: str) -> Response:
        """Return the response with a cookie for that token. An empty token takes the cookie away."""
        # With no path it goes to the form's own folder, wherever a proxy has put that.
        settings: dict[str, Any] = {"path": None, "httponly": True, "samesite": "strict"}
        value, is_tls = token and self._signed(digest_of(token)), request.url.scheme == "https"
        response.set_cookie(cookie, value, max_age=None if token else 0, secure=is_tls, **settings)
        return response

    def _signed(self, digest: str) -> str:
        return f"{digest}.{hmac.new(self._key, digest.encode(), hashlib.sha256).hexdigest()}"


def is_private(request: Request) -> bool:
    """Return whether no network could have shown it to anyone. A trusted proxy has said where it came from, and how."""
    is_local = request.client is not None and is_loopback(request.client.host) and _names_loopback(request)
    return request.url.scheme == "https" or (is_local and "x-forwarded-proto" not in request.headers)


def over_tls(request: Request) -> str:
    """Return the address of the same page with TLS, which is on the same port."""
    return str(request.url.replace(scheme="https", port=request.url.port or 80))


def pasted_token(form: FormData) -> str:
    """Return a form's token. The whole line of a token's file may have been pasted."""
    return field(form, "token").removeprefix("HUSTINGS_TOKEN=")


def field(form: FormData, name: str) -> str:
    """Return a field's text, which is empty if there is none."""
    return value.strip() if isinstance(value := form.get(name), str) else ""


def length_of(request: Request) -> int:
    """Return the length of a form, to which the server holds it."""
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A form must say how long it is.", {"connection": "close"})
    return int(request.headers.get("content-length", 0))


async def small_form(request: Request) -> FormData:
    """Return a form that has no file."""
    if length_of(request) > LARGEST_FORM:
        raise HTTPException(413, "That form is too long.", {"connection": "close"})
    try:
        return await request.form(max_files=0)
    except ClientDisconnect:
        raise HTTPException(400, "The form was cut short.") from None


class FormGuard:
    """ASGI middleware that lets a form in only from this site's own pages, and only if it came privately.

    It also leads a browser to TLS, if the server has a certificate that browsers can trust.
    """

    def __init__(self, app: ASGIApp, certificate: Certificate | None) -> None:
        self._app, self._is_trusted = app, certificate is not None and certificate.fingerprint is None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), self._app
        if request.method not in _READS:
            if not _is_from_here(request):
                app = PlainTextResponse("That form came from another site.\n", 403)
            elif not is_private(request):
                app = PlainTextResponse(
                    "That form came with no TLS, so it was not read. Replace any token in it.\n", 403
                )
        elif self._is_trusted and is_direct_browser(request) and not (is_private(request) or _names_loopback(request)):
            app = RedirectResponse(over_tls(request), 307)
        await app(scope, receive, send)


def is_direct_browser(request: Request) -> bool:
    """Return whether a person has asked for a page, through no proxy."""
    return "text/html" in request.headers.get("accept", "") and "x-forwarded-proto" not in request.headers


def _names_loopback(request: Request) -> bool:
    return is_loopback(request.url.hostname or "")


def _is_from_here(request: Request) -> bool:
    """A browser always says where a form is from, in one way or the other. Any other client has no one's cookies."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")
