"""The runner's connection to a Ray cluster, which goes through a `driver`."""

import asyncio
import contextlib
import itertools
import queue
import sys
import threading
from collections.abc import Collection
from importlib.util import find_spec
from typing import Any, Protocol

from hustings.errors import quote
from hustings_api.channel import EndpointError, split_address
from hustings_service.errors import LostError, SetupError
from hustings_service.launch.child import Child, ChildEndedError

CONNECT_SECONDS = 45.0
_TIME_TO_LEAVE = 5.0
_SETTINGS = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
"""Or else, under `uv run`, Ray would send the whole working folder to every node, with the store and its secrets."""


class Cluster(Protocol):
    """A connection to a cluster. Each coroutine raises `LostError` if it, or the worker in question, has been lost."""

    @property
    def is_lost(self) -> bool:
        """Whether it will never answer again."""

    async def nodes(self) -> list[str]:
        """Return the ids of the live ones that have a core."""

    async def hire(self, worker: int, barred: Collection[str]) -> tuple[str, str, str]:
        """Wait for a core on any node but those, and start a worker. Return the node's id, name and software."""

    async def ask(self, worker: int, request: bytes) -> bytes:
        """Return what `Worker.answer` does."""

    def dismiss(self, worker: int) -> None:
        """End a worker, or the wait for one."""

    async def close(self) -> None:
        """End them all."""


def check_address(address: str) -> None:
    """Raise `SetupError` unless it names a cluster that is running already, and Ray is installed."""
    try:
        if address != "auto":
            split_address(address.removeprefix("ray://"))
    except EndpointError:
        raise SetupError(f"--ray must be auto, HOST:PORT or ray://HOST:PORT, not {quote(address)}") from None
    if find_spec("ray") is None:
        advice = "install Hustings with its extra, as hustings[ray], here and on every node"
        if sys.version_info >= (3, 15):
            advice += ", under Python 3.14 or earlier, since Ray has no wheel for this one"
        raise SetupError(f"--ray needs Ray; {advice}")


async def connect(address: str) -> Cluster:
    """Return a link, or raise `LostError` with the reason why there can be none."""
    link = RayCluster()
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            await link.request("connect", address)
    except BaseException as error:
        await link.close(at_once=True)
        if isinstance(error, TimeoutError):
            raise LostError(f"it did not answer within {CONNECT_SECONDS:g}s") from None
        raise
    return link


class RayCluster:
    """A `Cluster` behind a driver. Threads do the reading and the writing, so nothing here blocks the event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._serials = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._outbox: queue.SimpleQueue[tuple[object, ...] | None] = queue.SimpleQueue()
        self._ended: asyncio.Future[str] = self._loop.create_future()
        try:
            # Ray has its workers import from the driver's working folder, and the organiser's may hold anything.
            self._driver = Child("hustings_service.cluster.driver", variables=_SETTINGS, folder=sys.prefix)
        except OSError as error:
            raise LostError(f"this machine will not start another process: {error.strerror}") from None
        for work in (self._write, self._read):
            threading.Thread(target=work, name="hustings ray", daemon=True).start()

    @property
    def is_lost(self) -> bool:
        return self._ended.done()

    async def request(self, verb: str, *arguments: object) -> Any:
        """Return what that method of the driver does."""
        if self._ended.done():
            raise LostError(self._ended.result())
        serial = next(self._serials)
        self._waiting[serial] = self._loop.create_future()
        self._outbox.put((serial, verb, *arguments))
        try:
            return await self._waiting[serial]
        finally:
            del self._waiting[serial]

    async def nodes(self) -> list[str]:
        return list(await self.request("nodes"))

    async def hire(self, worker: int, barred: Collection[str]) -> tuple[str, str, str]:
        node, host, software = await self.request("hire", worker, sorted(barred))
        return node, host, software

    async def ask(self, worker: int, request: bytes) -> bytes:
        return bytes(await self.request("ask", worker, request))

    def dismiss(self, worker: int) -> None:
        self._outbox.put((next(self._serials), "dismiss", worker))

    async def close(self, *, at_once: bool = False) -> None:
        self._outbox.put(None)
        try:
            await asyncio.wait([self._ended], timeout=0 if at_once else _TIME_TO_LEAVE)
        finally:
            self._driver.kill()
        await asyncio.wait([self._ended])

    def _write(self) -> None:
        while request := self._outbox.get():
            self._driver.send(request)
        self._driver.hang_up()

    def _read(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            try:
                while True:
                    self._loop.call_soon_threadsafe(self._on_answer, *self._driver.receive())
            except ChildEndedError as ending:
                self._loop.call_soon_threadsafe(self._on_end, f"Ray's driver {ending}")

    def _on_answer(self, serial: int, error: str | None, value: object) -> None:
        if (future := self._waiting.get(serial)) is not None and not future.done():
            if error is None:
                future.set_result(value)
            else:
                future.set_exception(LostError(error))

    def _on_end(self, cause: str) -> None:
        self._ended.set_result(cause)
        self._outbox.put(None)
        for serial in self._waiting:
            self._on_answer(serial, cause, None)
