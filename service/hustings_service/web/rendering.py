"""The templates and static files that every page is made from, and what a browser is told that a page may do.

A page may run this site's own files, and nothing else. So it has no inline script, no `<style>` and no `style`
attribute, and takes nothing from another host. Scripts can still set `element.style`. They cannot parse text as HTML,
so a name or a note stays text whatever it holds.
"""

import mimetypes
from pathlib import Path
from typing import Any

import jinja2
from starlette.datastructures import MutableHeaders
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = "; ".join(
    (
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'self'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    )
)
"""The content security policy. `base.html` has it as a meta tag, for static hosts, which send no headers of ours."""

HEADERS = {
    "content-security-policy": f"{POLICY}; frame-ancestors 'none'",  # a meta tag may not have that last one
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}

STATIC = Path(__file__).with_name("static")
"""Pages expect this folder at `static/`, under their `root`."""

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals["policy"] = POLICY


class SecurityHeaders:
    """ASGI middleware that puts `HEADERS` on every response."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def render(template: str, *, root: str, **values: Any) -> str:
    """Return a page. `root` leads from it to the top of its site, as `""` or `"../"` do, so any sub-path will serve."""
    return templates.get_template(template).render(root=root, **values)


def compile_templates() -> None:
    """Do now what would add a tenth of a second to the first page of each kind."""
    for name in templates.list_templates():
        templates.get_template(name)


def static_files() -> StaticFiles:
    """Return the application that serves `STATIC`."""
    # Windows' registry may call these plain text, and a browser would then refuse them.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    return StaticFiles(directory=STATIC)
