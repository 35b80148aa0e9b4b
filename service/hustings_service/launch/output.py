"""A bot's output, kept in a file for each match, within a size for each file and one for the bot."""

import codecs
import contextlib
import os
import re
import textwrap
from pathlib import Path
from typing import IO

HEAD_BYTES = 128 << 10
TAIL_BYTES = 128 << 10
FOLDER_BYTES = 16 << 20
LAST_WORDS = 2000
MATCH = "match-"
"""How the name of a match's log begins."""
_BLOCK = 4096
"""What the smallest file takes of a disk."""
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\udc80-\udc9f\u202a-\u202e\u2066-\u2069]")
"""What a terminal would act on, were a log to be printed there."""

_TAIL_BYTES = 8000
_LAST_LINES = 30


def printable(output: bytes) -> str:
    """Return a bot's output as text that is safe to print."""
    text = output.decode(errors="replace").replace("\r\n", "\n").expandtabs(4)
    return "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text).strip()


class Output:
    """A process's open logs. There are two between one match's end and the bot's Ready for the next."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, _Log] = {}
        self._latest = b""
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    @property
    def last_words(self) -> str:
        """The end of all the output, as text that is safe to print."""
        return printable(self._latest)

    def open(self, name: str) -> None:
        """Begin a log. Its file is made only if there is something to put in it."""
        if name not in self._open:
            self._open[name] = _Log(self._folder / f"{name}.log")

    def close(self, name: str) -> None:
        """End a log, and remove the oldest matches' if the bot now has too many."""
        log = self._open.pop(name, None)
        if log is not None and log.close():
            prune(self._folder)

    def close_all(self) -> None:
        """End every log."""
        for name in list(self._open):
            self.close(name)

    def write(self, data: bytes) -> None:
        """Take any bytes at all."""
        data = _harmless(self._decoder.decode(data))
        self._latest = (self._latest + data[-LAST_WORDS:])[-LAST_WORDS:]
        for log in self._open.values():
            log.write(data)

    def note(self, text: str) -> None:
        """Add a line of the referee's own."""
        for log in self._open.values():
            log.write(_harmless(f"\n[hustings] {text}\n".encode(errors="replace").decode()))


def _harmless(text: str) -> bytes:
    return _CONTROL.sub("\ufffd", _COLOUR.sub("", text)).encode(errors="surrogateescape")


def prune(folder: Path) -> None:
    """Remove the oldest matches' logs, if a bot has too many."""
    files = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                facts = entry.stat()
                is_kept = not entry.name.startswith(MATCH)
                files.append((is_kept, facts.st_mtime_ns, max(facts.st_size, _BLOCK), entry.path))
    total = 0
    for _, _, size, path in sorted(files, reverse=True):
        total += size
        if total > FOLDER_BYTES:
            with contextlib.suppress(OSError):
                Path(path).unlink()


class _Log:
    """One log, which keeps the beginning and the end. A full disk loses output, and never stops the bot."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: IO[bytes] | None = None
        self._size = 0
        self._tail = bytearray()

    def write(self, data: bytes) -> None:
        room = max(0, HEAD_BYTES - self._size)
        self._size += len(data)
        if room and data:
            self._append(data[:room])
        self._tail += data[room:]
        del self._tail[:-TAIL_BYTES]

    def close(self) -> bool:
        """Return whether anything was written."""
        if (dropped := self._size - HEAD_BYTES - len(self._tail)) > 0:
            self._append(f"\n[hustings] {dropped:,} bytes left out\n".encode())
        if self._tail:
            self._append(bytes(self._tail))
        if self._file is not None:
            self._file.close()
        return self._size > 0

    def _append(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            if self._file is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                # Another process of the bot may be writing a file of this name, and the two must not be mixed.
                self._path.unlink(missing_ok=True)
                self._file = self._path.open("wb", buffering=0)
            self._file.write(data)


def end_of_log(log: Path) -> str:
    """Return its last lines, less the referee's own; or nothing, if there is no such log."""
    try:
        lines = printable(log.read_bytes()[-_TAIL_BYTES:]).splitlines()
    except OSError:
        return ""
    return "\n".join([line for line in lines if line and not line.startswith("[hustings]")][-_LAST_LINES:])


def last_output(folder: Path) -> str:
    """Return the end of the newest of a bot's logs that has anything. It is whole once the process has ended."""
    with contextlib.suppress(OSError):
        newest_first = sorted(folder.glob("*.log"), key=lambda path: -path.stat().st_mtime_ns)
        return next(filter(None, map(end_of_log, newest_first)), "")
    return ""


def quoted(output: str) -> str:
    """Return a bot's output set off from our own words."""
    return textwrap.indent(output, "    | ", lambda _: True)
