"""The runner's side of its HTTP address: it keeps the process that answers there, and answers that one's questions.

The process asks, one line of JSON at a time, and each answer is a line too. So nothing queues up here when it falls
behind, and the runner's work does not depend on how many people are looking.
"""

import asyncio
import base64
import contextlib
import json
import os
import selectors
import socket
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import IO, Any

import structlog

from hustings_service.launch import system

LAST_LOOK_SECONDS = 3.0
"""For how long the pages outlive their runner's work if anyone has one open, so that it shows the final table."""
RESTART_SECONDS = 0.5, 30.0
"""The least and the most between one process and the next. The wait doubles while they keep dying young."""

log = structlog.get_logger()


class Pages:
    """The process starts at the first request, and at the first after it has died. It ends when its input does."""

    def __init__(
        self, listener: socket.socket, settings: Mapping[str, Any], answers: Mapping[str, Callable[..., Any]]
    ) -> None:
        """`settings` are those of `site.application.serve`. Each of `answers` is called on the event loop, by name."""
        self.was_visited = False
        self._listener, self._settings = listener, settings
        self._answers: dict[str, Callable[..., Any]] = {
            **answers,
            "audience": self._note_audience,
            "complaint": self._complain,
        }
        self._has_audience = False
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()

    @property
    def pid(self) -> int | None:
        """Of the process, while there is one."""
        return self._process.pid if self._process else None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Have requests answered meanwhile."""
        bell, rope = socket.socketpair()
        thread = threading.Thread(target=self._keep, args=(asyncio.get_running_loop(), bell), name="hustings pages")
        thread.daemon = True
        thread.start()
        try:
            yield
        finally:
            with bell:
                with self._lock, rope:
                    self._closed.set()
                    if self._process is not None:
                        self._process.kill()
                await asyncio.to_thread(thread.join)

    async def linger(self) -> None:
        """Give any page that is open the time to catch up."""
        if self._has_audience:
            await asyncio.sleep(LAST_LOOK_SECONDS)

    def _keep(self, loop: asyncio.AbstractEventLoop, bell: socket.socket) -> None:
        least, most = RESTART_SECONDS
        wait = least
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(bell, selectors.EVENT_READ)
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
        try:
            with self._lock:
                if self._closed.is_set():
                    return "closed"
                process = self._process = _start(self._listener)
        except OSError as error:
            return str(error)
        self.was_visited = True
        assert process.stdin is not None
        assert process.stdout is not None
        with contextlib.suppress(OSError, ValueError), process:
            try:
                _send(process.stdin, {"listener": _handle(self._listener, process.pid), **self._settings})
                for line in process.stdout:
                    answer = asyncio.run_coroutine_threadsafe(self._answer(*json.loads(line)), loop)
                    _send(process.stdin, answer.result())
            finally:
                process.kill()
        self._process, self._has_audience = None, False
        return system.describe_exit(process.wait())

    async def _answer(self, question: str, arguments: Mapping[str, Any]) -> Any:
        return self._answers[question](**arguments)

    def _note_audience(self, present: bool) -> None:
        self._has_audience = present

    def _complain(self, cause: str) -> None:
        log.error("a page failed", cause=cause)


def _start(listener: socket.socket) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "hustings_service.web.site"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=() if sys.platform == "win32" else (listener.fileno(),),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        **system.OWN_SESSION,
    )


def _handle(listener: socket.socket, pid: int) -> int | str:
    if sys.platform == "win32":
        return base64.b64encode(listener.share(pid)).decode()
    return listener.fileno()


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(json.dumps(value).encode() + b"\n")
    pipe.flush()
