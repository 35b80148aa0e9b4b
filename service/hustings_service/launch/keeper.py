"""The small process that stands between the referee and one command, and ends all that the command started.

It does so when the command ends, when it is over a limit, and when standard input closes, as it will however the
referee dies. The first line of input is the job, as JSON, and each later one an order. It prints the
command's process id, and at the end a report. It imports no gRPC, and takes the draining of output off the referee. In
rated play it is stopped and pinned along with its bot, so whatever work the bot gives it is done in the bot's own time.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from hustings_service.launch import confine, linux, system, usage
from hustings_service.launch.output import Output, printable
from hustings_service.launch.process_tree import cpu_seconds_below
from hustings_service.launch.usage import Quota, SharedMemory

POLL = 0.1
TIME_TO_TERMINATE = 0.5
TIME_TO_DIE = 5.0
"""After SIGKILL. A process that is another user's, or stuck in the kernel, may never."""
TIME_TO_PASS_ON = 1.0
"""For the referee to send back the last lines of a bot that played on its standard output."""
_BY_SIGNAL = range(129, 128 + signal.NSIG)
"""The statuses by which bubblewrap tells of a signal, as a shell does."""
_CHUNK = 1 << 16
"""What a pipe holds."""
_INPUT = 0


class Keeper:
    """The keeper of one job."""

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
        self._asides = [os.dup(pipe) for pipe in job["pipes"][2:]]  # The referee's number may be too high for `select`.
        """From the referee, the lines of the command's standard output that were no answer."""
        self._notice = TIME_TO_TERMINATE
        self._quota = Quota(job["measured"], job["most_printed"], job["most_written"])
        self._breach: str | None = None
        self._channel: socket.socket | None = None
        """To `confine.py`, until that has become the command."""
        self._shared: SharedMemory | None = None
        self._refusal: int | None = None
        """The `errno`, if the command could not be started."""
        self._next_weighing = time.monotonic() + POLL
        self._was_over = False
        self._cpu_seconds: float | None = None

    def run(self) -> None:
        """Return once nothing of the command is left."""
        system.adopt_orphans()
        try:
            child = self._start()
        except OSError as error:
            self._refusal = error.errno
            self._report(None, f"could not be started: {error.filename or self._job['program']}: {error.strerror}")
            return
        self._pipes = [pipe.fileno() for pipe in (child.stdout, child.stderr) if pipe is not None]
        try:
            _say({"pid": child.pid})
            cause = self._watch(child)
        finally:
            self._cpu_seconds = cpu_seconds_below(os.getpid()) if sys.platform == "linux" else None
            self._end_all(child)
        if self._refusal is not None:
            self._report(None, f"could not be started: {self._job['program']}: {os.strerror(self._refusal)}")
            return
        # It may have passed a limit and ended, all between two looks.
        self._breach = self._breach or (cause and self._quota.breach(now=True))
        self._report(None if self._breach else child.returncode, self._breach or cause)

    def _start(self) -> "subprocess.Popen[bytes]":
        command, folder, environment = self._job["command"], self._job["folder"], self._job["environment"]
        with contextlib.ExitStack() as stack:
            lent = []
            if self._job["is_confined"]:
                self._channel, theirs = linux.channel()
                lent.append(stack.enter_context(theirs).fileno())
                environment = environment | {confine.CHANNEL: str(theirs.fileno())}
            log = sys.stderr if self._job["terminal"] else subprocess.PIPE
            own = self._job["pipes"][:2]
            for pipe in own:
                stack.callback(os.close, pipe)
            return subprocess.Popen(
                system.locate(command, folder, environment),
                cwd=folder,
                env=environment,
                stdin=own[0] if own else self._job["input"],
                stdout=own[1] if own else log,
                stderr=log if own else subprocess.STDOUT,
                pass_fds=lent,
                **system.as_dependant(),
            )

    def _watch(self, child: "subprocess.Popen[bytes]") -> str | None:
        """Return why the command must end, or `None` if the referee has let it go."""
        while not self._released:
            sandbox = [self._channel.fileno()] if self._channel else self._shared.requests if self._shared else []
            # Once its output has closed, the command is most likely about to end.
            pause = 0 if self._orders else POLL if self._pipes and not self._was_over else POLL / 10
            ready = system.readable([_INPUT, *self._pipes, *self._asides, *sandbox], pause)
            self._attend()
            code = system.reap(child)
            if code is not None or not set(sandbox).isdisjoint(ready):
                self._hear_from_the_sandbox()
            if code is not None:
                return system.describe_exit(128 - code if self._shared and code in _BY_SIGNAL else code)
            if breach := self._quota.breach() or self._weigh(child):
                self._breach, self._notice = breach, 0.0
                return breach
        return None

    def _hear_from_the_sandbox(self) -> None:
        while self._channel is not None and system.readable([self._channel.fileno()], 0):
            message, handles = linux.receive(self._channel)
            if handles:
                self._shared = SharedMemory(dict(zip(json.loads(message), handles, strict=True)))
            elif message:
                self._refusal = int(message)
            else:
                self._channel.close()
                self._channel = None
        if self._shared is not None:
            self._shared.answer()

    def _weigh(self, child: "subprocess.Popen[bytes]") -> str | None:
        """Return how it is over its memory, if it is time to look."""
        limit = self._job["memory"]
        if not limit or time.monotonic() < self._next_weighing:
            return None
        began, used = time.process_time(), usage.weigh(self._shared, exact=False)
        # A process and its child both show all its memory for a moment after a vfork, so one look is not enough.
        certain = limit if self._was_over else 2 * limit
        if used > limit and sys.platform == "linux":
            # Or it could take far more while it kept the keeper busy.
            linux.signal_groups([child.pid], stop=True)
            if (used := usage.weigh(self._shared, exact=True)) <= certain:
                linux.signal_groups([child.pid], stop=False)
        self._was_over, pause = used > limit, min(max(POLL, 10 * (time.process_time() - began)), 5 * POLL)
        self._next_weighing = time.monotonic() + (POLL / 10 if self._was_over else pause)
        if used <= certain:
            return None
        return f"used {used >> 20:,} MiB of memory, which is over its limit of {limit >> 20:,} MiB"

    def _attend(self) -> bool:
        """Take one pipeful of output, and obey the orders given before it was read. Return whether there was any.

        However far behind the keeper falls, a match's log is open before its output is written, and closed after.
        """
        self._read_orders()
        due, self._orders = self._orders, []
        data = _take(self._asides)
        if data and self._job["terminal"]:
            print(printable(data), file=sys.stderr)
            data = b""
        data += _take(self._pipes)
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
            if order == "stop":
                self._released = True
                continue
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
                process.resume()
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
        deadline = time.monotonic() + TIME_TO_PASS_ON
        while self._asides and system.readable(self._asides, max(0.0, deadline - time.monotonic())):
            self._attend()

    def _report(self, code: int | None, cause: str | None) -> None:
        if cause is not None and code != 0:
            self._output.note(f"the command {cause}")
        self._output.close_all()
        report = {"code": code, "cause": cause, "last_words": self._output.last_words, "refusal": self._refusal}
        has_no_sandbox = self._job["is_confined"] and self._shared is None and cause is not None
        _say(report | {"is_breach": bool(self._breach), "has_no_sandbox": has_no_sandbox, "cpu": self._cpu_seconds})


def _take(pipes: list[int]) -> bytes:
    """Return what waits in the list's one pipe, if it has one. At the pipe's end the list is emptied."""
    data = b""
    if pipes and system.readable(pipes, 0) and not (data := os.read(pipes[0], _CHUNK)):
        pipes.clear()
    return data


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
