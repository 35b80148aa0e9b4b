"""Calling a server, and how a command ends when that refuses it or cannot be reached."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import grpc

from hustings_api.channel import in_plain_words
from hustings_service.cli.exits import FAILED, MISTAKE, fail
from hustings_service.launch.output import printable

PAGE = 1000
"""How many entries of a list are asked for at once."""

_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION")
_AWAY = ("UNAVAILABLE", "DEADLINE_EXCEEDED")


def request_for(messages: ModuleType, method: str, fields: dict[str, Any]) -> Any:
    """Return a method's request, or exit if a field cannot be put in it."""
    try:
        return getattr(messages, f"{method}Request")(**fields)
    except (ValueError, TypeError) as error:
        fail(f"that cannot be asked: {error}")


@contextmanager
def calling(address: str, advice: str = "", refused: int = MISTAKE) -> Iterator[None]:
    """Exit with one message if a call fails. `advice` is added if the server was not reached.

    `refused` is the status if the server finds a mistake in the request.
    """
    try:
        yield
    except grpc.RpcError as error:
        detail = from_server(error.details() or "")
        if error.code().name in _MISTAKES:
            fail(detail, refused)
        fail(f"{address}: {in_plain_words(detail)}" + (f"\n{advice}" if advice and is_away(error) else ""), FAILED)


def is_away(error: grpc.RpcError) -> bool:
    """Return whether a call failed for want of an answer."""
    return error.code().name in _AWAY


def from_server(text: str) -> str:
    """Return a server's words as they are safe to print. An entrant's terminal need not trust an event's server."""
    return printable(text.encode())
