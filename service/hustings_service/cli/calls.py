"""Calling a server, and how a command ends when that refuses it or cannot be reached."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import grpc

from hustings_service.cli.exits import FAILED, MISTAKE, fail
from hustings_service.launch.output import printable

PAGE = 1000
"""How many entries of a list are asked for at once."""

_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION")
_AWAY = ("UNAVAILABLE", "DEADLINE_EXCEEDED")
_CAUSES = {
    "Connection refused": "nothing is listening there; check the address, and that the server is running",
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted; give the path of that certificate, or of its "
    "authority's, with --tls or HUSTINGS_TLS",
    "Hostname Verification Check failed": "its certificate is for another name; call it by that name, or put that in "
    "HUSTINGS_TLS_NAME",
    "WRONG_VERSION_NUMBER": "it does not use TLS; if you trust the network, give --tls off",
    "Socket closed": "it closed the connection; if it uses TLS, give --tls on, or its certificate's path",
}
"""For words that gRPC has in a failure to connect, what they mean."""


def request_for(messages: ModuleType, method: str, fields: dict[str, Any]) -> Any:
    """Return a method's request, or exit if a field cannot be put in it."""
    try:
        return getattr(messages, f"{method}Request")(**fields)
    except (ValueError, TypeError) as error:
        fail(f"that cannot be asked: {error}")


@contextmanager
def calling(address: str, advice: str = "") -> Iterator[None]:
    """Exit with one message if a call fails. `advice` is added if the server was not reached."""
    try:
        yield
    except grpc.RpcError as error:
        detail = from_server(error.details() or "")
        if error.code().name in _MISTAKES:
            fail(detail, MISTAKE)
        if detail.startswith("failed to connect"):
            detail = next((cause for words, cause in _CAUSES.items() if words in detail), detail)
        fail(f"{address}: {detail}" + (f"\n{advice}" if advice and is_away(error) else ""), FAILED)


def is_away(error: grpc.RpcError) -> bool:
    """Return whether a call failed for want of an answer."""
    return error.code().name in _AWAY


def from_server(text: str) -> str:
    """Return a server's words as they are safe to print. An entrant's terminal need not trust an event's server."""
    return printable(text.encode())
