"""The pages' end of the link to the runner. `web.answers` has what can be asked."""

import asyncio
import itertools
import threading
from concurrent.futures import Future
from typing import Any

from grpc import StatusCode

from hustings_service.errors import RefusedError
from hustings_service.launch.child import Parent


class Runner:
    """The runner, which any number of questions may be waiting on at once."""

    def __init__(self, parent: Parent) -> None:
        self._parent, self._numbers = parent, itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    async def ask(self, question: str, **arguments: object) -> Any:
        """Return its answer, or raise `RefusedError`."""
        return await asyncio.shield(asyncio.wrap_future(self.send(question, **arguments)))

    def send(self, question: str, **arguments: object) -> "Future[Any]":
        """Ask from any thread."""
        number, answer = next(self._numbers), Future[Any]()
        self._waiting[number] = answer
        self._parent.send((number, question, arguments))
        return answer

    def _listen(self) -> None:
        while True:
            number, refusal, value = self._parent.receive()
            if refusal is None:
                self._waiting.pop(number).set_result(value)
            else:
                self._waiting.pop(number).set_exception(RefusedError(StatusCode[refusal[0]], refusal[1]))
