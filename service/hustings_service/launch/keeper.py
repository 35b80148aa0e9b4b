"""The small process that stands between the referee and one command, and ends all that the command started.

It does so when the command ends, when it is over a limit, and when standard input closes, as it will however the
referee dies. The first line of input is the job, as JSON, and each later one an order for the logs. It prints the
command's process id, and at the end a report. It imports no gRPC, and takes the draining of output off the referee.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from hustings_service.launch import system
from hustings_service.launch.memory import MemoryWatch
from hustings_service.launch.output import Output
from hustings_service.launch.quota import Quota

POLL = 0.1
TIME_TO_TERMINATE = 0.5
TIME_TO_DIE = 5.0
"""After SIGKILL. A process that is another user's, or stuck in the kernel, may never."""
_CHUNK = 1 << 16
"""What a pipe holds."""
_INPUT = 0


class Keeper:
    """Runs one job."""

    def __init__(self, job: dict[str, Any]) -> None:
        self._job = job
        self._unread = b""
        self._released = False
        self._output = Output(Path(job["logs"]))
        self._output.open(job["first_log"])
        self._orders: list[list[str]] = []
        """Those that must wait for the output that came before them."""
        self._closing: set[str] = set()
        self._pipes: list[int] = []
        self._notice = TIME_TO_TERMINATE
        self._quota = Quota(job["folder"], job["most_printed"], job["most_written"])
        self._breach: str | None = None

    def run(self) -> None:
        """Return once nothing of the command is left."""
        command, folder, environment = self._job["command"], self._job["folder"], self._job["environment"]
        system.adopt_orphans()
        try:
            child = subprocess.Popen(
                system.locate(command, folder, environment),
                cwd=folder,
                env=environment,
                stdin=self._job["input"],
                stdout=sys.stderr if self._job["terminal"] else subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **system.OWN_SESSION,
                **system.as_dependant(),
            )
        except OSError as error:
            self._report(None, f"could not be started: {error.filename or command[0]}: {error.strerror}")
            return
        self._pipes = [] if child.stdout is None else [child.stdout.fileno()]
        try:
            _say({"pid": child.pid})
            cause = self._watch(child)
        finally:
            self._end_all(child)
        # It may have passed a limit and ended well, all between two looks.
        breach = self._breach or (None if child.returncode else self._quota.breach(now=True))
        self._report(None if breach else child.returncode, breach or cause)

    def _watch(self, child: "subprocess.Popen[bytes]") -> str | None:
        """Return why the command must end, or `None` if the referee has let it go."""
        memory, next_weighing = self._job["memory"] and MemoryWatch(self._job["memory"]), 0.0
        while not self._released:
            # Once its output has closed, the command is most likely about to end.
            system.readable([_INPUT, *self._pipes], 0 if self._orders else POLL if self._pipes else POLL / 10)
            self._attend()
            if (code := system.reap(child)) is not None:
                return system.describe_exit(code)
            if breach := self._quota.breach():
                self._breach, self._notice = breach, 0.0
                return breach
            if memory and time.monotonic() >= next_weighing:
                next_weighing = time.monotonic() + POLL
                if used := memory.overweight():
                    self._notice = 0.0
                    return f"used {used >> 20:,} MiB of memory, which is over its limit of {memory.limit >> 20:,} MiB"
        return None

    def _attend(self) -> bool:
        """Take one pipeful of output, and obey the orders given before it was read. Return whether there was any.

        However far behind the keeper falls, a match's log is open before its output is written, and closed after.
        """
        self._read_orders()
        due, self._orders = self._orders, []
        data = b""
        if self._pipes and system.readable(self._pipes, 0) and not (data := os.read(self._pipes[0], _CHUNK)):
            self._pipes = []
        self._read_orders()
        self._output.write(data)
        self._quota.printed += len(data)
        for order, text in due:
            if order == "note":
                self._output.note(text)
            elif text in self._closing:
                self._closing.remove(text)
                self._output.close(text)
        return bool(data or due)

    def _read_orders(self) -> None:
        if self._released or not system.readable([_INPUT], 0):
            return
        data = os.read(_INPUT, _CHUNK)
        self._released = not data
        *lines, self._unread = (self._unread + data).split(b"\n")
        for order, text in map(json.loads, lines):
            if order == "open":
                self._closing.discard(text)
                self._output.open(text)
                continue
            if order == "close":
                self._closing.add(text)
            self._orders.append([order, text])

    def _end_all(self, child: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + self._notice
        left = _descendants()
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        while any(process.is_running() for process in left) and time.monotonic() < deadline:
            if not self._attend():
                time.sleep(0.005)
            system.reap(child)
        system.kill_group(child.pid)
        deadline = time.monotonic() + TIME_TO_DIE
        while (left := _descendants()) and time.monotonic() < deadline:
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(0.005)
            system.reap(child)
        while self._attend() and time.monotonic() < deadline:
            pass

    def _report(self, code: int | None, cause: str | None) -> None:
        if cause is not None and code != 0:
            self._output.note(f"the command {cause}")
        self._output.close_all()
        _say({"code": code, "cause": cause, "last_words": self._output.last_words})


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _say(message: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    # A signal to the whole service is the referee's to act on. Unlike SIG_IGN, a handler is not passed on to the bot.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    # Unbuffered, so that no order behind the job is read with it. It is cut short only if the referee has died.
    with open(_INPUT, "rb", buffering=0, closefd=False) as orders:
        line = orders.readline()
    if line.endswith(b"\n"):
        Keeper(json.loads(line)).run()
