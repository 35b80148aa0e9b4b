"""The service: a referee, the arena that bots connect to, and all that runs a tournament round them."""

from typing import TYPE_CHECKING, Any

from hustings_service.errors import PlayError, SetupError

if TYPE_CHECKING:
    from hustings_service.comparison.call import BrokenBotError, compare
    from hustings_service.library import run_tournament

__all__ = ["BrokenBotError", "PlayError", "SetupError", "compare", "run_tournament"]

# Loaded on first use, since `hustings --help` and each bot's keeper import this package and need none of it.
_HOMES = {
    "BrokenBotError": "hustings_service.comparison.call",
    "compare": "hustings_service.comparison.call",
    "run_tournament": "hustings_service.library",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
