"""The small process that stands between the referee and one command, and ends all that the command started.

It does so when the command ends, when it is over its memory, and when standard input closes, as it will however the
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
from hustings_service.launch.output import Output

POLL = 0.1
MEMORY_POLL = 0.2
TIME_TO_TERMINATE = 0.5
_CHUNK = 1 << 16
_INPUT = 0


class Keeper:
    """Runs one job."""

    def __init__(self) -> None:
        self._unread = b""
        self._released = False
        while b"\n" not in self._unread and not self._released:
            self._read_input()
        line, _, self._unread = self._unread.partition(b"\n")
        self._job: dict[str, Any] = json.loads(line)
        self._output = Output(Path(self._job["logs"]))
        self._output.open(self._job["first_log"])
        self._pipes: list[int] = []

    def run(self) -> None:
        """Return once nothing of the command is left."""
        command, folder, environment = self._job["command"], self._job["folder"], self._job["environment"]
        system.adopt_orphans()
        try:
            child = subprocess.Popen(
                system.locate(command, folder, environment),
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **system.OWN_SESSION,
            )
        except OSError as error:
            self._report(None, f"could not be started: {error.filename or command[0]}: {error.strerror}")
            return
        assert child.stdout is not None
        self._pipes = [child.stdout.fileno()]
        try:
            _say({"pid": child.pid})
            cause = self._watch(child)
        finally:
            self._end_all(child)
        self._report(child.returncode, cause)

    def _watch(self, child: "subprocess.Popen[bytes]") -> str | None:
        """Return why the command must end, or `None` if the referee has let it go."""
        limit, next_weighing = self._job["memory"], 0.0
        while not self._released:
            # Once its output has closed, the command is most likely about to end.
            ready = system.readable([_INPUT, *self._pipes], POLL if self._pipes else POLL / 10)
            if _INPUT in ready:
                self._read_input()
            self._obey()
            self._drain(1)
            if (code := system.reap(child)) is not None:
                return system.describe_exit(code)
            if limit and time.monotonic() >= next_weighing:
                next_weighing = time.monotonic() + MEMORY_POLL
                if (used := _resident_bytes()) > limit:
                    return f"used {used >> 20:,} MiB of memory, which is over its limit of {limit >> 20:,} MiB"
        return None

    def _read_input(self) -> None:
        data = os.read(_INPUT, _CHUNK)
        self._unread += data
        self._released = not data

    def _obey(self) -> None:
        *lines, self._unread = self._unread.split(b"\n")
        for order, text in map(json.loads, lines):
            if order == "open":
                self._output.open(text)
                continue
            # What was printed before the order was given belongs before it.
            self._drain(2)
            if order == "only":
                self._output.close_all_but(text)
            else:
                self._output.note(text)

    def _drain(self, most_chunks: int) -> None:
        for _ in range(most_chunks):
            if not self._pipes or not system.readable(self._pipes, 0):
                return
            if data := os.read(self._pipes[0], _CHUNK):
                self._output.write(data)
            else:
                self._pipes = []

    def _end_all(self, child: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + TIME_TO_TERMINATE
        for process in _descendants():
            with contextlib.suppress(psutil.Error):
                process.terminate()
        while _descendants() and time.monotonic() < deadline:
            time.sleep(0.005)
            self._drain(4)
            system.reap(child)
        system.kill_group(child.pid)
        while left := _descendants():
            for process in left:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.005)
            system.reap(child)
        self._drain(32)

    def _report(self, code: int | None, cause: str | None) -> None:
        if cause is not None and code != 0:
            self._output.note(f"the command {cause}")
        self._output.close_all_but(None)
        _say({"code": code, "cause": cause or "was stopped", "last_words": self._output.last_words})


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _resident_bytes() -> int:
    total = 0
    for process in _descendants():
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _say(message: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    # A signal to the whole service is the referee's to act on. Unlike SIG_IGN, a handler is not passed on to the bot.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    Keeper().run()
