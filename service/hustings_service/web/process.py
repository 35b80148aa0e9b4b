"""The process that answers at the server's HTTP address, as the runner holds it.

It asks the runner for news at a pace of its own, so the runner's work does not depend on how many people are looking.
What a team does on its page comes here as a question too. Each has a number, so a slow one holds up no other.
"""

import asyncio
import contextlib
import inspect
import selectors
import socket
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import structlog

from hustings_service.api.messages import entrants_refusal
from hustings_service.launch.child import Child, ChildEndedError

LAST_LOOK_SECONDS = 3.0
"""For how long the pages outlive their runner's work if anyone has one open, so that it shows the final table."""
RESTART_SECONDS = 0.5, 30.0
"""The least and the most between one process and the next. The wait doubles while they keep dying young."""

log = structlog.get_logger()


class SiteProcess:
    """The pages' process, which starts at the first request, and again at the first after it has died."""

    def __init__(
        self, listener: socket.socket, settings: Mapping[str, Any], answers: Mapping[str, Callable[..., Any]]
    ) -> None:
        """`settings` are those of `site.application.serve`. Each of `answers` is called or awaited, by name."""
        self.was_visited = False
        self._listener, self._settings = listener, settings
        self._answers: dict[str, Callable[..., Any]] = {
            **answers,
            "audience": self._note_audience,
            "complaint": self._complain,
        }
        self._has_audience = False
        self._process: Child | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()

    @property
    def pid(self) -> int | None:
        """The process's id, while there is one."""
        return self._process.pid if self._process else None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Have requests answered meanwhile."""
        loop = asyncio.get_running_loop()
        waker, other_end = socket.socketpair()
        thread = threading.Thread(target=self._keep, args=(loop, waker), name="hustings pages", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with waker:
                with self._lock, other_end:
                    self._closed.set()
                    if self._process is not None:
                        self._process.kill()
                await asyncio.to_thread(thread.join)

    async def linger(self) -> None:
        """Give any page that is open the time to catch up."""
        if self._has_audience:
            await asyncio.sleep(LAST_LOOK_SECONDS)

    def _keep(self, loop: asyncio.AbstractEventLoop, waker: socket.socket) -> None:
        least, most = RESTART_SECONDS
        wait = least
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(waker, selectors.EVENT_READ)
            while selector.select() and not self._closed.is_set():
                began = time.monotonic()
                cause = self._run_one(loop)
                if self._closed.is_set():
                    return
                wait = least if time.monotonic() - began > most else min(2 * wait, most)
                log.warning("the pages' process has ended; the next request starts another", cause=cause)
                self._closed.wait(wait)

    def _run_one(self, loop: asyncio.AbstractEventLoop) -> str:
        """Return why it ended."""
        listener = self._listener
        try:
            with self._lock:
                if self._closed.is_set():
                    return "closed"
                lent = () if sys.platform == "win32" else (listener.fileno(),)
                process = self._process = Child("hustings_service.web.site", lent=lent)
        except OSError as error:
            return str(error)
        self.was_visited = True
        # The pipe may be full, and the event loop must not wait for that.
        sender = ThreadPoolExecutor(1, thread_name_prefix="hustings pages")

        async def answer(number: int, question: str, arguments: Mapping[str, Any]) -> None:
            reply = await self._answer(question, arguments)
            with contextlib.suppress(RuntimeError):  # The process has ended.
                sender.submit(process.send, (number, *reply))

        try:
            if sys.platform == "win32":
                process.send((listener.share(process.pid), self._settings))
            else:
                process.send((listener.fileno(), self._settings))
            while True:
                asyncio.run_coroutine_threadsafe(answer(*process.receive()), loop)
        except (ChildEndedError, OSError, ValueError) as ending:
            return str(ending)
        finally:
            process.close()
            sender.shutdown(cancel_futures=True)
            self._process, self._has_audience = None, False

    async def _answer(self, question: str, arguments: Mapping[str, Any]) -> tuple[tuple[str, str] | None, Any]:
        """Return `None` and the answer, or else the name of a status with its words."""
        try:
            answer = self._answers[question](**arguments)
            return None, await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            refusal = entrants_refusal(error)
            return (refusal.code.name, refusal.detail), None

    def _note_audience(self, present: bool) -> None:
        self._has_audience = present

    def _complain(self, cause: str) -> None:
        log.error("a page failed", cause=cause)
