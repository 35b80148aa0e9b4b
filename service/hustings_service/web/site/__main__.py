"""The pages' process, as `web.process` starts it."""

import socket
import sys

from hustings_service.launch.child import Parent, work_in_background


def main() -> None:
    """Answer requests until the runner ends. This process then ends at once, since the next may want the port."""
    work_in_background()
    runner = Parent()
    handle, settings = runner.receive()
    if sys.platform == "win32":
        listener = socket.fromshare(handle)
    else:
        listener = socket.socket(fileno=handle)
    try:
        # Only now, since it is slow, and until there is a `Parent` nothing would notice that the runner had gone.
        from hustings_service.web.site.application import serve

        serve(listener, runner, **settings)
    except Exception as error:
        runner.send((-1, "complaint", {"cause": f"{type(error).__name__}: {error}"}))
        raise


if __name__ == "__main__":
    main()
