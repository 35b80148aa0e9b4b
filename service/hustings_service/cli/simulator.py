"""`hustings simulator`."""

import time
from typing import Annotated

import typer

from hustings_service.cli import reading
from hustings_service.cli.exits import fail


def simulator(
    command: Annotated[list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="Your bot.")] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="HOST:PORT or unix:///PATH.  [default: a private one]")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=64, help="Calls at once.  [default: the machine's cores]")
    ] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback.")] = False,
) -> None:
    """Serve the rules over gRPC, so that a bot in any language can search.

    With a command, it runs that with $HUSTINGS_SIMULATOR set, and ends when that does. Without, it prints its address.

    Example: hustings simulator -- ./mybot
    """
    from hustings_api.channel import is_loopback
    from hustings_service.errors import SetupError
    from hustings_service.launch.cores import count_cores
    from hustings_service.simulator import server

    address = listen
    if listen is not None and not listen.startswith("unix:"):
        parsed = reading.read_address("--listen", listen)
        if not (is_loopback(parsed.host) or insecure):
            fail(f"--listen {parsed} is beyond loopback, and the simulator asks for no token; add --insecure")
        address = str(parsed)
    try:
        if command:
            server.run_beside(command, threads or count_cores(), address)
        with server.serving(address or "127.0.0.1:0", threads or count_cores()) as bound:
            print(f"{server.VARIABLE}={bound}", flush=True)
            while True:
                time.sleep(3600)
    except SetupError as error:
        fail(error)
