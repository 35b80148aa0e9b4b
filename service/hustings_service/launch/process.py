"""A command that runs under a keeper, as the referee holds it."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hustings_service.errors import PlayError
from hustings_service.launch import system
from hustings_service.launch.environment import shared_variables

KEEPER_SECONDS = 15.0
"""How long a keeper may take to end its command, before it is itself killed."""


@dataclass(frozen=True, slots=True)
class Job:
    """What to run, and within what."""

    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    memory: int | None
    logs: Path
    first_log: str
    terminal: bool = False
    """Whether it reads the runner's standard input and writes to its standard error, as a debugger must."""
    most_printed: int | None = None
    most_written: int | None = None
    """Bytes that its folder may come to."""


@dataclass(frozen=True, slots=True)
class Exit:
    """How a command ended. By now, all that it started has ended too."""

    code: int | None
    cause: str
    """In words that follow its name."""
    last_words: str
    was_stopped: bool = False
    """Whether it was the referee that ended it."""


class Process:
    """Nothing here blocks the event loop."""

    def __init__(self, job: Job) -> None:
        """Raises `PlayError` if the machine will not start a process, which is no fault of the command's."""
        loop = asyncio.get_running_loop()
        self.exit: asyncio.Future[Exit] = loop.create_future()
        """Wait for it with `asyncio.wait`, which never cancels it."""
        lent = system.lend_input() if job.terminal else []
        try:
            # No `preexec_fn`, and not the loop's own spawn: either would fork the referee, which upsets gRPC.
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "hustings_service.launch.keeper"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=shared_variables(),
                pass_fds=lent,
                **system.OWN_SESSION,
            )
        except OSError as error:
            raise PlayError(f"this machine will not start another process: {error.strerror}") from None
        finally:
            for each in lent:
                os.close(each)
        try:
            threading.Thread(target=self._await_report, args=(loop,), name="hustings keeper", daemon=True).start()
        except RuntimeError:
            with self._keeper:
                self._keeper.kill()
            raise PlayError("this machine will not start another thread") from None
        assert self._keeper.stdin is not None
        self._orders = self._keeper.stdin
        self._send(
            {
                "command": list(job.command),
                "folder": str(job.folder),
                "environment": dict(job.environment),
                "memory": job.memory,
                "most_printed": job.most_printed,
                "most_written": job.most_written,
                "logs": str(job.logs),
                "first_log": job.first_log,
                "terminal": job.terminal,
                "input": next(iter(lent), subprocess.DEVNULL),
            }
        )
        system.never_block(self._orders)

    def open_log(self, name: str) -> None:
        """From now on, write the output to this log as well."""
        self._send(["open", name])

    def close_log(self, name: str) -> None:
        """End a log, once it has all that was printed so far."""
        self._send(["close", name])

    def note(self, text: str) -> None:
        """Put a line in the open logs."""
        self._send(["note", text[:500]])

    def stop(self) -> None:
        """Have the command ended. `exit` says when it has been."""
        if not self._orders.closed:
            self._orders.close()
            timer = self.exit.get_loop().call_later(KEEPER_SECONDS, self._keeper.kill)
            self.exit.add_done_callback(lambda _: timer.cancel())

    def _send(self, order: object) -> None:
        if not self._orders.closed:
            with contextlib.suppress(OSError):
                self._orders.write(json.dumps(order).encode() + b"\n")

    def _await_report(self, loop: asyncio.AbstractEventLoop) -> None:
        assert self._keeper.stdout is not None
        said: dict[str, Any] = {}
        with self._keeper.stdout as pipe:
            for line in pipe.read().splitlines():
                with contextlib.suppress(ValueError, TypeError):
                    said.update(json.loads(line))
        code = self._keeper.wait()
        if "cause" in said:
            ending = Exit(said["code"], said["cause"] or "was stopped", said["last_words"], not said["cause"])
        else:
            if "pid" in said:
                system.kill_group(said["pid"])
            ending = Exit(None, f"lost its keeper, which {system.describe_exit(code)}", "")
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(self._finish, ending)

    def _finish(self, ending: Exit) -> None:
        self._orders.close()
        self.exit.set_result(ending)
