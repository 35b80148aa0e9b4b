"""How `hustings admin` reaches a server, and says why it could not."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

from hustings.textfile import FileError
from hustings_api.channel import Endpoint
from hustings_api.settings import read_settings
from hustings_api.v1 import tournaments_pb2 as pb
from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub
from hustings_service.cli.calls import PAGE, calling, is_away, request_for
from hustings_service.cli.exits import fail
from hustings_service.cli.flags import Connection

_PATIENCE = 10


class Client(ABC):
    """A way to make the calls of `Tournaments`."""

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


class ServerClient(Client):
    """A client of a running server. No call has a deadline, since adding a bot waits for its build."""

    def __init__(self, given: Connection, file: Path | None) -> None:
        """`file` has the settings that are not given."""
        saved = {} if file is None else _saved_settings(file)
        self._endpoint = Endpoint.find(given.address, given.token, given.tls, saved)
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
                stub.ListRulings(pb.ListRulingsRequest(), metadata=self._endpoint.metadata, timeout=_PATIENCE)
            except grpc.RpcError as error:
                return not is_away(error)
        return True

    @contextmanager
    def _calling(self, method: str, fields: dict[str, Any]) -> Iterator[Any]:
        request = request_for(pb, method, fields)
        with calling(self.address), self._endpoint.open() as channel:
            stub = TournamentsStub(channel)  # type: ignore[no-untyped-call]
            yield getattr(stub, method)(request, metadata=self._endpoint.metadata)


def _saved_settings(file: Path) -> dict[str, str]:
    try:
        return read_settings(file)
    except FileError:
        fail(f"HUSTINGS_TOKEN is not set, and there is no {file} here; the server writes one when it starts")
