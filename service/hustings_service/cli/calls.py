"""How a command ends when a server refuses it, or cannot be reached."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from hustings_service.cli.exits import FAILED, MISTAKE, fail
from hustings_service.launch.output import printable

_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION")


@contextmanager
def calling(address: str, advice: str = "") -> Iterator[None]:
    """Exit with one message if a call fails. `advice` is added if the server was not reached."""
    try:
        yield
    except grpc.RpcError as error:
        code, detail = error.code().name, from_server(error.details() or "")
        if code in _MISTAKES:
            fail(detail, MISTAKE)
        is_away = code in ("UNAVAILABLE", "DEADLINE_EXCEEDED")
        fail(f"{address}: {detail}" + (f"\n{advice}" if advice and is_away else ""), FAILED)


def from_server(text: str) -> str:
    """Return a server's words as they are safe to print. An entrant's terminal need not trust an event's server."""
    return printable(text.encode())
