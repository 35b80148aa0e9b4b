"""How `hustings admin` reaches a server, and says why it could not."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import grpc
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from hustings.textfile import FileError
from hustings_api.channel import Endpoint, EndpointError
from hustings_api.settings import read_settings
from hustings_api.v1 import tournaments_pb2
from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub
from hustings_service.cli.calls import calling
from hustings_service.cli.exits import fail
from hustings_service.folders import token_file, tokens_folder

PAGE = 1000
_PATIENCE = 10


class Client(ABC):
    """Answers the calls of `Tournaments`."""

    @abstractmethod
    def call(self, method: str, **fields: Any) -> Any:
        """Return a method's answer, or exit with one message."""

    def pages(self, method: str, entries: str, **fields: Any) -> Iterator[Any]:
        """Yield every entry of a list."""
        token = ""
        while True:
            page = self.call(method, page_size=PAGE, page_token=token, **fields)
            yield from getattr(page, entries)
            if not (token := page.next_page_token):
                return


class AdminClient(Client):
    """Each call exits with one message if it fails. None has a deadline, since adding a bot waits for its build."""

    def __init__(self, address: str | None, token: str | None, tls: str | None, file: Path | None = None) -> None:
        saved = {} if token or "HUSTINGS_TOKEN" in os.environ else _saved_settings(file or organiser_file())
        try:
            self._endpoint = Endpoint.find(address, token, tls, saved)
        except EndpointError as error:
            fail(error)
        self.address = self._endpoint.address

    def call(self, method: str, **fields: Any) -> Any:
        with self._calling(method, fields) as answer:
            return answer

    def stream(self, method: str, **fields: Any) -> Iterator[Any]:
        """Yield the answers of a method that streams."""
        with self._calling(method, fields) as answers:
            yield from answers

    def answers(self) -> bool:
        """Return whether anything is listening there, whatever it makes of the token."""
        with self._endpoint.open() as channel:
            stub = TournamentsStub(channel)  # type: ignore[no-untyped-call]
            try:
                stub.ListRulings(request_for("ListRulings", {}), metadata=self._endpoint.metadata, timeout=_PATIENCE)
            except grpc.RpcError as error:
                return error.code().name not in ("UNAVAILABLE", "DEADLINE_EXCEEDED")
        return True

    @contextmanager
    def _calling(self, method: str, fields: dict[str, Any]) -> Iterator[Any]:
        request = request_for(method, fields)
        with calling(self.address), self._endpoint.open() as channel:
            stub = TournamentsStub(channel)  # type: ignore[no-untyped-call]
            yield getattr(stub, method)(request, metadata=self._endpoint.metadata)


def organiser_file(tournament: Path | None = None) -> Path:
    """Return where the server left the organiser's token: in `HUSTINGS_TOKENS`, by a tournament's file, or here."""
    if folder := os.environ.get("HUSTINGS_TOKENS"):
        return token_file(Path(folder), None)
    if tournament and (beside := token_file(tokens_folder(tournament), None)).is_file():
        return beside
    return token_file(tokens_folder(Path("here")), None)


def request_for(method: str, fields: dict[str, Any], messages: ModuleType = tournaments_pb2) -> Any:
    """Return a method's request, or exit if a field cannot be put in it."""
    try:
        return getattr(messages, f"{method}Request")(**fields)
    except (ValueError, TypeError) as error:
        fail(f"that cannot be asked: {error}")


def as_dict(message: Message) -> dict[str, Any]:
    """Return a message as `--json` prints it."""
    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def _saved_settings(file: Path) -> dict[str, str]:
    try:
        return read_settings(file)
    except FileError:
        fail(f"HUSTINGS_TOKEN is not set, and there is no {file} here; the server writes one when it starts")
