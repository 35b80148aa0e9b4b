"""The service: a referee, the arena that bots connect to, and all that runs a tournament round them."""

from importlib import import_module
from typing import TYPE_CHECKING

from hustings_service.errors import PlayError, SetupError

# Each is imported when it is first asked for, since `hustings --help` and each bot's keeper need none of them.
_HOMES = {
    "BrokenBotError": "hustings_service.workbench.compare",
    "Comparison": "hustings_tournament.comparison",
    "Report": "hustings_service.ratings.report",
    "compare": "hustings_service.workbench.compare",
    "run_tournament": "hustings_service.library",
}

if TYPE_CHECKING:
    from hustings_service.library import run_tournament
    from hustings_service.ratings.report import Report
    from hustings_service.workbench.compare import BrokenBotError, compare
    from hustings_tournament.comparison import Comparison
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return sorted({*globals(), *_HOMES})


__all__ = ["BrokenBotError", "Comparison", "PlayError", "Report", "SetupError", "compare", "run_tournament"]
