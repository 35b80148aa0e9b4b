"""The memory that a sandbox holds apart from any one process: files in memory, shared mappings and sockets' buffers.

A bot could hide a memfd or a shared mapping once it was made, so Linux asks the keeper before it makes either.
"""

import contextlib
import os
import struct
from collections import Counter
from collections.abc import Iterable, Mapping

from hustings_service.launch import linux
from hustings_service.launch.confine import seccomp_number

_MIB = 1 << 20
_FILE_BYTES = 1 << 10
"""What Linux needs to keep track of a file in memory."""
_SOCKET_BYTES = 256 << 10
"""About what a socket's buffer can hold."""
_CLOSE_ON_EXEC = 0x80000
_REQUEST = struct.Struct("QIIiIQ6Q")
_RECEIVE, _RESPOND, _RESPOND_WITH_FILE = 0xC0502100, 0xC0182101, 0x40182103


class SharedMemory:
    """It has the file descriptors that `confine.py` sent, by their names there."""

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
