"""How much memory, disk and output a command uses, against what it may. The keeper asks, so this imports little."""

import contextlib
import os
import re
import stat
import struct
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import psutil

from hustings_service.launch import linux
from hustings_service.launch.confine import seccomp_number
from hustings_service.launch.process_tree import read_proc, threads_below

_MIB = 1 << 20
_FILE_BYTES = 1 << 10
"""What Linux needs to keep track of a file in memory."""
_SOCKET_BYTES = 256 << 10
"""About what a socket's buffer can hold."""
_CLOSE_ON_EXEC = 0x80000
_REQUEST = struct.Struct("QIIiIQ6Q")
_RECEIVE, _RESPOND, _RESPOND_WITH_FILE = 0xC0502100, 0xC0182101, 0x40182103

_FIGURE = re.compile(rb"^(\w+):\s+(\d+) kB$", re.MULTILINE)

_BLOCK = 4096
_SHORTEST_PAUSE = 0.1
_PAUSE_FOR_EACH_SECOND = 9
"""So that measuring a large folder takes at most a tenth of the time."""


class SharedMemory:
    """The memory that a sandbox holds apart from any one process: files in memory, mappings and sockets' buffers.

    A bot could hide a memfd or a shared mapping once it was made, so Linux asks the keeper before it makes either.
    It is given the file descriptors that `confine.py` sent, by their names there.
    """

    def __init__(self, handles: Mapping[str, int]) -> None:
        self._handles = handles
        self._memfd_call = seccomp_number("memfd_create")
        self.requests = [handles["requests"]] if "requests" in handles else []
        """To wait on, for `answer`."""
        self._mappings = Counter[int]()
        """How many shared mappings have been made of each size, in MiB."""

    def answer(self) -> None:
        """Answer a process that is waiting, if one is. Its memfd is made in /dev/shm, where it is always counted."""
        for requests in self.requests:
            # It fails if a signal has interrupted the process, which then asks again.
            with contextlib.suppress(OSError):
                if linux.has_input(requests):
                    self._answer(requests)

    def weigh(self, pids: Iterable[int]) -> int:
        """Return the bytes that it holds. Those are the sandbox's processes."""
        total = 0
        for name in self._handles.keys() & {"tmp", "shm", "layer"}:
            used, files = linux.usage(self._handles[name])
            total += used + files * _FILE_BYTES
        for line in self._read("segments").splitlines()[1:]:
            total += sum(map(int, line.split()[-2:]))  # resident, and swapped
        if "sockets" in self._handles:
            total += int(self._read("sockets").split()[2]) * _SOCKET_BYTES
        return total + self._weigh_mappings(pids)

    def _answer(self, requests: int) -> None:
        request = bytearray(_REQUEST.size)
        linux.ioctl(requests, _RECEIVE, request)
        number, _, _, call, _, _, _, second, *_ = _REQUEST.unpack(request)
        if call != self._memfd_call:
            self._mappings[-(-second // _MIB)] += 1
            linux.ioctl(requests, _RESPOND, bytearray(struct.pack("QqiI", number, 0, 0, 1)))  # let it go on
            return
        try:
            file = linux.unnamed_file(self._handles["shm"])
        except OSError as error:
            linux.ioctl(requests, _RESPOND, bytearray(struct.pack("QqiI", number, 0, -(error.errno or 1), 0)))
            return
        try:
            as_the_result, flags = 2, _CLOSE_ON_EXEC * (second & 1)
            reply = struct.pack("QIIII", number, as_the_result, file, 0, flags)
            linux.ioctl(requests, _RESPOND_WITH_FILE, bytearray(reply))
        finally:
            os.close(file)

    def _weigh_mappings(self, pids: Iterable[int]) -> int:
        """Linux does not say what one holds beyond the part in view, so those that are left count as the largest."""
        inodes = set[bytes]()
        for pid in pids if self._mappings else ():
            with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:  # noqa: PTH123
                inodes.update(line.split()[4] for line in maps if b"/dev/zero" in line or b"[anon_shmem" in line)
        left, total = len(inodes), 0
        for size, count in sorted(self._mappings.items(), reverse=True):
            total, left = total + size * min(count, left), max(0, left - count)
        return total * _MIB

    def _read(self, name: str) -> bytes:
        os.lseek(self._handles[name], 0, os.SEEK_SET)
        return b"".join(iter(lambda: os.read(self._handles[name], 1 << 16), b""))


def weigh(shared: SharedMemory | None, *, exact: bool) -> int:
    """Return the bytes in use. Unless it is `exact`, which is slow, pages that several share count for each."""
    if sys.platform != "linux":
        return sum(map(_resident, psutil.Process().children(recursive=True)))
    own = mapped = 0
    living = _living()
    for tid, status in living.items():
        share = _figures(f"{tid}/smaps_rollup") if exact else None
        if share:
            own, mapped = own + share[b"Pss"] - share[b"Pss_Shmem"] + share[b"SwapPss"], mapped + share[b"Pss_Shmem"]
        else:
            own, mapped = own + status[b"VmRSS"] - status[b"RssShmem"] + status[b"VmSwap"], mapped + status[b"RssShmem"]
        own += status[b"VmPTE"]
    if shared is not None:
        return own + shared.weigh(living)
    return own + max(mapped, sum(size for name, size in _unnamed_files(living) if name.startswith("/memfd:")))


def held_open(folder: str) -> int:
    """Return the bytes of the files that were removed from a folder, but take room because they are still open."""
    files = _unnamed_files(_living()) if sys.platform == "linux" else ()
    return sum(size for name, size in files if name.startswith(folder))


def _living() -> dict[int, Counter[bytes]]:
    """Return the figures of each process, under one of its threads. Its first may have ended, and then has none."""
    _, *processes = threads_below(os.getpid()).values()
    found = {}
    for threads in processes:
        for tid in threads:
            if status := _figures(f"{tid}/status"):
                found[tid] = status
                break
    return found


def _figures(name: str) -> Counter[bytes]:
    return Counter({key: int(kibibytes) << 10 for key, kibibytes in _FIGURE.findall(read_proc(name))})


def _unnamed_files(pids: Iterable[int]) -> Iterator[tuple[str, int]]:
    """Yield the former path and the size of each open file that is in no folder."""
    seen = set()
    for pid in pids:
        with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    facts = entry.stat()
                    if stat.S_ISREG(facts.st_mode) and not facts.st_nlink and facts[1:3] not in seen:
                        seen.add(facts[1:3])
                        yield os.readlink(entry), getattr(facts, "st_blocks", 0) * 512  # noqa: PTH115


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def format_size(size: int) -> str:
    """Return a number of bytes as the tournament file would spell it."""
    units = (("GiB", 1 << 30), ("GB", 10**9), ("MiB", 1 << 20), ("MB", 10**6), ("KiB", 1 << 10), ("KB", 1000))
    return next((f"{size // each}{unit}" for unit, each in units if not size % each), f"{size:,} bytes")


class Quota:
    """A build's limits on what it prints and writes. A limit of `None` is no limit."""

    def __init__(self, folder: str, printed: int | None, written: int | None) -> None:
        self.printed = 0
        self._folder, self._most_printed, self._most_written = folder, printed, written
        self._next_look = 0.0

    def breach(self, *, now: bool = False) -> str | None:
        """Return how it is over a limit, in words that follow its name. The disk is looked at only now and then."""
        if self._most_printed is not None and self.printed > self._most_printed:
            return f"printed more than {format_size(self._most_printed)} (builds.log)"
        began = time.monotonic()
        if self._most_written is None or (began < self._next_look and not now):
            return None
        try:
            if _is_larger(self._folder, self._most_written - held_open(self._folder)):
                return f"filled its folder with more than {format_size(self._most_written)} (builds.disk)"
        except OSError as error:
            return f"made a folder that cannot be measured: {error.strerror}"
        self._next_look = began + max(_SHORTEST_PAUSE, (time.monotonic() - began) * (1 + _PAUSE_FOR_EACH_SECOND))
        return None


def _is_larger(folder: str, limit: int) -> bool:
    """An empty file takes room too, and one with several names takes it once."""
    total, waiting, seen = 0, [folder], set[int]()
    while waiting and total <= limit:
        try:
            with os.scandir(waiting.pop()) as entries:
                found = list(entries)
        except (FileNotFoundError, NotADirectoryError):  # The build goes on meanwhile.
            continue
        for entry in found:
            try:
                facts = entry.stat(follow_symlinks=False)
            except (FileNotFoundError, NotADirectoryError):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            is_new = facts.st_nlink < 2 or facts.st_ino not in seen
            if facts.st_nlink > 1:
                seen.add(facts.st_ino)
            total += max(facts.st_size * is_new, _BLOCK)
    return total > limit
