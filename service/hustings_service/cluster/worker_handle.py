"""A worker, as the runner holds it."""

import asyncio
import contextlib
import itertools
import pickle
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar, TypeVarTuple, cast

from hustings_service.cluster.link import Link
from hustings_service.cluster.messages import Progress
from hustings_service.cluster.session import Session
from hustings_service.cluster.worker import Answer, Call, CallOff, Follow
from hustings_service.errors import LostError

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

SILENT_SECONDS = 60.0
"""After which a worker is lost, though Ray may take it to be alive."""


@dataclass(frozen=True, slots=True)
class Node:
    """A machine of the cluster. One on which Ray is started again is another."""

    id: str
    host: str

    def __str__(self) -> str:
        return f"{self.host} ({self.id[:8]})"


class WorkerHandle:
    """Once it is lost it is never asked again, so a match that it may yet finish cannot count twice."""

    def __init__(self, link: Link, number: int, node: Node) -> None:
        self.number, self.node = number, node
        self.on_leaving: dict[int, Callable[[], Awaitable[None]]] = {}
        """By session, what closes it."""
        self._link = link
        self._serials = itertools.count()
        self._lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._calling_off: set[asyncio.Task[None]] = set()

    @property
    def is_lost(self) -> bool:
        """Whether it has died, fallen silent or been dismissed."""
        return self._lost.done()

    def lose(self, cause: str) -> None:
        """Give up its core, and have every call raise `LostError`."""
        if not self._lost.done():
            self._lost.set_result(cause)
            self._link.dismiss(self.number)

    async def call(
        self,
        session: int,
        method: Callable[[Session, *_Arguments], Awaitable[_T]],
        *arguments: *_Arguments,
        on_progress: Callable[[Progress, bool], None] = lambda progress, has_ended: None,
    ) -> _T:
        """Return or raise what that coroutine does on the worker, however long it takes. Cancelling calls it off."""
        serial = next(self._serials)
        request: Call | Follow = Call(serial, session, method, arguments)
        answer = Answer(has_ended=False)
        try:
            while not answer.has_ended:
                answer, request = await self._ask(request), Follow(serial)
                if answer.progress is not None:
                    on_progress(answer.progress, answer.has_ended)
        finally:
            if not answer.has_ended and not self.is_lost:
                self._calling_off.add(task := asyncio.create_task(self._call_off(serial)))
                task.add_done_callback(self._calling_off.discard)
        if answer.error is not None:
            raise answer.error
        return cast(_T, answer.value)

    async def _call_off(self, serial: int) -> None:
        with contextlib.suppress(LostError):
            await self._ask(CallOff(serial))

    async def _ask(self, request: Call | Follow | CallOff) -> Answer:
        if not self.is_lost:
            asking = asyncio.create_task(self._exchange(pickle.dumps(request)))
            try:
                either = cast(list[asyncio.Future[object]], [asking, self._lost])
                await asyncio.wait(either, timeout=SILENT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                if asking.done() and (answer := asking.result()) is not None:
                    return cast(Answer, pickle.loads(answer))
            finally:
                asking.cancel()
            self.lose(f"it said nothing for {SILENT_SECONDS:g}s")
        raise LostError(self._lost.result())

    async def _exchange(self, request: bytes) -> bytes | None:
        try:
            return await self._link.ask(self.number, request)
        except LostError as error:
            self.lose(str(error))
            return None
