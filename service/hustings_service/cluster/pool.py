"""A server's workers: hired while tables wait, shared by its tournaments, and let go when idle."""

import asyncio
import contextlib
import contextvars
import itertools
import math
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar, TypeVarTuple, cast

import structlog

from hustings_service.cluster import link, transfer
from hustings_service.cluster.link import Cluster
from hustings_service.cluster.messages import MatchProgress
from hustings_service.cluster.worker import Answer, Call, CallOff, Follow, Session
from hustings_service.errors import LostError, PlayError, SetupError

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

SILENT_SECONDS = 60.0
"""After which a worker is lost, though Ray may take it to be alive."""

MOST_WORKERS = 512
FIRST_HIRED = 8
"""How many are asked for at once, or as many as there are already, so a short run does not fill a large cluster."""
IDLE_SECONDS = 30.0
WATCH_SECONDS = 1.0
PATIENCE_SECONDS = 20.0
"""After which the organiser is told that tables wait and there is no worker."""
RETRY_SECONDS = 5.0
_MOST_CAUSES = 5

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Node:
    """A machine of the cluster. One on which Ray is started again is another."""

    id: str
    host: str

    def __str__(self) -> str:
        return f"{self.host} ({self.id[:8]})"


class WorkerHandle:
    """A worker, as the runner holds it. A lost one is never asked again, so no match of its can count twice."""

    def __init__(self, link: Cluster, number: int, node: Node) -> None:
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
        on_progress: Callable[[MatchProgress, bool], None] = lambda progress, has_ended: None,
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


@dataclass(eq=False, slots=True)
class Demand:
    """What one tournament wants of the pool."""

    fail: Callable[[Exception], None]
    """Called if no node can play it."""
    tables: int = 0
    """How many are waiting for a worker."""
    barred: dict[Node, str] = field(default_factory=dict)
    """The nodes that cannot play it, with why."""


class WorkerPool:
    """A server's workers. Use it as `async with pool.open():`."""

    def __init__(self, address: str, most: int | None, private: Collection[Path]) -> None:
        """Raises `SetupError` at a bad address, or without Ray. What is `private` is never sent to a node."""
        link.check_address(address)
        self.private = private
        self.on_change: Callable[[], None] = lambda: None
        """Called when there may be a worker for a table that waits, or room to hire one."""
        self.most = min(most or MOST_WORKERS, MOST_WORKERS)
        self.demands: list[Demand] = []
        self.workers: dict[int, WorkerHandle] = {}
        self._address = address
        self._idle: dict[WorkerHandle, float] = {}
        """With when each fell idle; the latest last."""
        self._numbers = itertools.count()
        self._hiring = 0
        self._barred: dict[Node, str] = {}
        """Those that can play no tournament."""
        self._known: set[Node] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._link: link.Cluster | None = None
        self._starved_since: float | None = None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[Self]:
        """Connect, or raise `SetupError`. At the end every core is given up."""
        self._loop = asyncio.get_running_loop()
        self._software = await asyncio.to_thread(transfer.describe)
        try:
            self._link = await link.connect(self._address)
        except LostError as error:
            raise SetupError(f"cannot use the Ray cluster at {self._address}: {error}") from None
        self._spawn(self._watch())
        try:
            yield self
        finally:
            last, self._link = self._link, None
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            for worker in self.workers.values():
                worker.lose("the runner is stopping")
            if last is not None:
                await last.close()

    @property
    def is_busy(self) -> bool:
        """Whether it has workers, and every one of them is playing."""
        return bool(self.workers) and not self._idle

    def idle(self, demand: Demand) -> list[WorkerHandle]:
        """Return those that could play for it now; the one that played last comes first."""
        return [worker for worker in reversed(self._idle) if worker.node not in demand.barred and not worker.is_lost]

    def take(self, worker: WorkerHandle) -> None:
        """An idle one has a table."""
        del self._idle[worker]

    def give_back(self, worker: WorkerHandle) -> None:
        """Take back a worker whose table has left."""
        if worker.is_lost:
            del self.workers[worker.number]
        else:
            self._idle[worker] = self._loop.time()

    def adjust(self) -> None:
        """Ask for more workers, if the demands call for them."""
        wanted = min(self._wanted(), max(FIRST_HIRED, len(self.workers)), self.most - len(self.workers))
        while self._link is not None and self._hiring < wanted:
            self._hiring += 1
            self._spawn(self._hire(self._link))

    def _wanted(self) -> int:
        return sum(demand.tables for demand in self.demands)

    def _useless(self) -> set[Node]:
        """Return the nodes on which no table that is waiting can be played."""
        barred = [set(demand.barred) for demand in self.demands if demand.tables]
        return set(self._barred) | (set.intersection(*barred) if barred else set())

    async def _hire(self, through: link.Cluster) -> None:
        number = next(self._numbers)
        hiring = asyncio.ensure_future(through.hire(number, [node.id for node in self._useless()]))
        try:
            # Ray's autoscaler starts machines for as long as a request stands.
            while not hiring.done() and self._hiring <= self._wanted():
                await asyncio.wait([hiring], timeout=IDLE_SECONDS)
            if hiring.done():
                node_id, host, running = hiring.result()
                self._welcome(WorkerHandle(through, number, Node(node_id, host)), running)
        except LostError as error:
            if not through.is_lost:
                log.warning("a worker did not start", cause=str(error))
            await asyncio.sleep(RETRY_SECONDS)
        finally:
            hiring.cancel()
            self._hiring -= 1
            if number not in self.workers:
                through.dismiss(number)
        self.on_change()

    def _welcome(self, worker: WorkerHandle, running: str) -> None:
        node = worker.node
        if running == self._software:
            if node not in self._known:
                self._known.add(node)
                log.info("node in use", node=str(node))
            self.workers[worker.number] = worker
            self.give_back(worker)
        elif node not in self._barred:
            self._barred[node] = f"it has {running}, and the runner has {self._software}; install the same on both"
            log.warning("node set aside", node=str(node), cause=self._barred[node])

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            assert self._link is not None
            try:
                async with asyncio.timeout(SILENT_SECONDS):
                    alive = set(await self._link.nodes())
            except (LostError, TimeoutError) as error:
                await self._reconnect(str(error) or f"it said nothing for {SILENT_SECONDS:g}s")
            else:
                self._let_go(alive)
                self._look_at_the_waiting(alive)

    def _let_go(self, alive: set[str]) -> None:
        now, useless = self._loop.time(), self._useless()
        for worker, since in list(self._idle.items()):
            if worker.is_lost or worker.node.id not in alive or worker.node in useless or now - since > IDLE_SECONDS:
                self.take(worker)
                self._spawn(self._dismiss(worker))

    async def _dismiss(self, worker: WorkerHandle) -> None:
        for close in list(worker.on_leaving.values()):
            await close()
        worker.lose("it was dismissed")
        self.give_back(worker)
        self.on_change()

    def _look_at_the_waiting(self, alive: set[str]) -> None:
        barred_for_all = self._barred
        for demand in self.demands:
            causes = {node: cause for node, cause in (barred_for_all | demand.barred).items() if node.id in alive}
            if demand.tables and alive and len(causes) == len(alive):
                lines = [f"\n  {node}: {cause}" for node, cause in list(causes.items())[:_MOST_CAUSES]]
                demand.fail(PlayError(f"no node of the cluster can play this tournament:{''.join(lines)}"))
                # They may have been mended by the time that it is resumed.
                self._barred = {}
        if self.workers or not self._wanted():
            self._starved_since = None
        elif self._starved_since is None:
            self._starved_since = self._loop.time()
        elif self._loop.time() - self._starved_since > PATIENCE_SECONDS:
            self._starved_since = math.inf
            cause = "its CPUs are all in use" if alive else "none of its nodes has a whole CPU"
            log.warning("waiting for the cluster, since a table needs one CPU", cause=cause)

    async def _reconnect(self, cause: str) -> None:
        log.warning("cluster lost; its matches wait until it is back", cause=cause)
        for worker in self.workers.values():
            worker.lose("the cluster was lost")
        self._let_go(set())
        old, self._link = self._link, None
        assert old is not None
        await old.close()
        while self._link is None:
            try:
                self._link = await link.connect(self._address)
            except LostError:
                await asyncio.sleep(RETRY_SECONDS)
        log.info("cluster is back")
        self.on_change()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        # In a context of its own, since a worker belongs to no one tournament or match.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
