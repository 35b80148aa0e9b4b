"""The templates and the static files that every page is made from."""

import mimetypes
from pathlib import Path
from typing import Any

import jinja2
from starlette.staticfiles import StaticFiles

from hustings_service.web.security import POLICY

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
