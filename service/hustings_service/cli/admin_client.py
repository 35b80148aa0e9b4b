"""How `hustings admin` reaches a server, and says why it could not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from hustings.textfile import FileError, read_text
from hustings_api import Endpoint, EndpointError
from hustings_api.v1 import tournaments_pb2
from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub
from hustings_service.cli.exits import FAILED, MISTAKE, fail
from hustings_service.schedule.folders import token_file, tokens_folder

ORGANISER_FILE = token_file(tokens_folder(Path("here")), None)
PAGE = 1000
_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION")


class AdminClient:
    """Each call exits with one message if it fails. None has a deadline, since adding a bot waits for its build."""

    def __init__(self, address: str | None, token: str | None, tls: str | None) -> None:
        saved = {} if token or "HUSTINGS_TOKEN" in os.environ else _saved_settings()
        try:
            self._endpoint = Endpoint.find(
                address or os.environ.get("HUSTINGS_ADDRESS") or saved.get("HUSTINGS_ADDRESS"),
                token or saved.get("HUSTINGS_TOKEN"),
                tls or os.environ.get("HUSTINGS_TLS") or saved.get("HUSTINGS_TLS"),
            )
        except EndpointError as error:
            fail(error)

    def call(self, method: str, **fields: Any) -> Any:
        """Return the answer of a method of `Tournaments`."""
        with self._calling(method, fields) as answer:
            return answer

    def stream(self, method: str, **fields: Any) -> Iterator[Any]:
        """Yield the answers of one that streams."""
        with self._calling(method, fields) as answers:
            yield from answers

    def pages(self, method: str, entries: str, **fields: Any) -> Iterator[Any]:
        """Yield every entry of a list."""
        token = ""
        while True:
            page = self.call(method, page_size=PAGE, page_token=token, **fields)
            yield from getattr(page, entries)
            if not (token := page.next_page_token):
                return

    @contextmanager
    def _calling(self, method: str, fields: dict[str, Any]) -> Iterator[Any]:
        try:
            request = getattr(tournaments_pb2, f"{method}Request")(**fields)
        except (ValueError, TypeError) as error:
            fail(f"the server cannot be sent that: {error}")
        with self._endpoint.open() as channel:
            stub = TournamentsStub(channel)  # type: ignore[no-untyped-call]
            try:
                yield getattr(stub, method)(request, metadata=self._endpoint.metadata)
            except grpc.RpcError as error:
                if error.code().name in _MISTAKES:
                    fail(error.details(), MISTAKE)
                fail(f"{self._endpoint.address}: {error.details()}", FAILED)


def as_dict(message: Message) -> dict[str, Any]:
    """Return a message as `--json` prints it."""
    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def _saved_settings() -> dict[str, str]:
    try:
        lines = read_text(ORGANISER_FILE).splitlines()
    except FileError:
        fail(f"HUSTINGS_TOKEN is not set, and there is no {ORGANISER_FILE} here; the server writes one when it starts")
    return {name: value for name, _, value in (line.partition("=") for line in lines)}
