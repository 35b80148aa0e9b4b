"""The pages' process, as `web.server` starts it."""

import base64
import contextlib
import gc
import socket
import sys

import psutil

from hustings_service.web.site.gc_freezer import Freezer
from hustings_service.web.site.runner import Runner

SWITCH_SECONDS = 0.001
"""So that a page waits little for a fit or a replay on another thread."""


def main() -> None:
    """Answer requests until the runner ends, giving way to any bot that wants the core."""
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.callbacks.append(Freezer())
    runner, settings = Runner.attach()
    handle = settings.pop("listener")
    if sys.platform == "win32":
        listener = socket.fromshare(base64.b64decode(handle))
    else:
        listener = socket.socket(fileno=handle)
    try:
        # Only now, since it is slow, and until `attach` nothing would notice that the runner had gone.
        from hustings_service.web.site.application import serve

        serve(listener, runner, **settings)
    except Exception as error:
        runner.ask("complaint", cause=f"{type(error).__name__}: {error}")
        raise


if __name__ == "__main__":
    main()
