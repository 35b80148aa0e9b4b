"""Telling whether two machines run the same code, which a version's number alone does not. These calls block."""

import functools
import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import hustings

_PACKAGES = ("hustings", "hustings_api", "hustings_bots", "hustings_tournament", "hustings_service")
_SOURCES = (".py", ".toml")
_DIGITS = 12


def describe() -> str:
    """Return words that are the same on two machines only if their Hustings is."""
    # Rules that are not compiled give the same results, but would make every search far weaker on its clock.
    return f"Hustings {hustings.__version__} ({_digest(*_PACKAGES)}{'' if hustings.compiled else ', not compiled'})"


def game_digest(game: hustings.Game[Any]) -> str:
    """Return the same of the package that a game comes from."""
    return _digest(type(game).__module__.partition(".")[0])


@functools.cache
def _digest(*packages: str) -> str:
    digest = hashlib.sha256()
    for package in packages:
        for name, path in sorted(_sources(package).items()):
            content = path.read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{package}/{name} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:_DIGITS]


def _sources(package: str) -> dict[str, Path]:
    spec = find_spec(package)
    if spec is None:
        return {}
    if not spec.submodule_search_locations:
        return {"": Path(spec.origin)} if spec.origin and spec.origin.endswith(_SOURCES) else {}
    found = {
        path.relative_to(folder).as_posix(): path
        for folder in spec.submodule_search_locations
        for path in Path(folder).rglob("*")
        if path.suffix in _SOURCES and not path.name.startswith(".")
    }
    # Starters are only ever copied, and stubs differ with the tool that generated them.
    return {name: path for name, path in found.items() if not name.startswith("starters/") and "_pb2" not in name}
