"""The calls that only Linux has. Elsewhere this module is empty, and nothing reaches it."""

import contextlib
import ctypes
import functools
import os
import signal
import socket
import sys
from collections.abc import Iterable

if sys.platform == "linux":
    import fcntl
    import resource
    import select

    _TGKILL = {"x86_64": 234, "aarch64": 131}
    """The call's number, since neither musl nor the glibc of many a cluster has a function for it."""

    def allowed_cpus() -> list[int]:
        """Return the processors that this process may run on."""
        return sorted(os.sched_getaffinity(0))

    def pin(thread: int, cpu: int) -> None:
        """Keep a thread to one processor, unless it has ended or is another user's."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.sched_setaffinity(thread, (cpu,))

    def signal_groups(groups: Iterable[int], *, stop: bool) -> None:
        """Stop these process groups, or continue them."""
        for group in groups:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGSTOP if stop else signal.SIGCONT)

    def stop_thread(pid: int, thread: int) -> bool:
        """Send SIGSTOP to one thread. Return false if it has ended, or is another user's."""
        if number := _TGKILL.get(os.uname().machine):
            return not _libc().syscall(*map(ctypes.c_long, (number, pid, thread, signal.SIGSTOP)))
        return not _libc().tgkill(pid, thread, signal.SIGSTOP)

    def is_root() -> bool:
        """Return whether this process is."""
        return os.getuid() == 0

    def give_away(path: os.PathLike[str], user: int) -> None:
        """Make a file that user's, and their group's."""
        os.lchown(path, user, user)

    def process_limit() -> tuple[int, int]:
        """Return this user, and how many processes and threads they may have."""
        return os.getuid(), _limit(resource.RLIMIT_NPROC)

    def file_limit() -> int:
        """Return how many files this process may have open."""
        return _limit(resource.RLIMIT_NOFILE)

    def channel() -> tuple[socket.socket, socket.socket]:
        """Return the two ends of a connection that carries whole messages, and open files."""
        return socket.socketpair(type=socket.SOCK_SEQPACKET)

    def receive(end: socket.socket) -> tuple[bytes, list[int]]:
        """Return a message from a `channel`, which is empty at its end, and the file descriptors that came with it."""
        return socket.recv_fds(end, 1 << 10, 16)[:2]

    def has_input(handle: int) -> bool:
        """Return whether there is something to read. `select` would say so too if the other side had gone."""
        (waiting := select.poll()).register(handle, select.POLLIN)
        return any(events & select.POLLIN for _, events in waiting.poll(0))

    def ioctl(handle: int, request: int, argument: bytearray) -> None:
        """Make a request of the kernel, which may write its answer over the argument."""
        fcntl.ioctl(handle, request, argument)

    def usage(folder: int) -> tuple[int, int]:
        """Return the bytes, and the number of files, in the file system of an open folder."""
        facts = os.fstatvfs(folder)
        return (facts.f_blocks - facts.f_bfree) * facts.f_frsize, facts.f_files - facts.f_ffree

    def unnamed_file(folder: int) -> int:
        """Make a file that has no name, and that anyone who holds it may open again, as a memfd is."""
        file = os.open(".", os.O_TMPFILE | os.O_RDWR, dir_fd=folder)
        os.fchmod(file, 0o777)
        return file

    def _limit(kind: int) -> int:
        soft, _ = resource.getrlimit(kind)
        return sys.maxsize if soft == resource.RLIM_INFINITY else soft

    @functools.cache
    def _libc() -> ctypes.CDLL:
        return ctypes.CDLL(None)

else:
    from typing import Any

    def __getattr__(name: str) -> Any:
        raise AttributeError(f"only Linux has {name}")
