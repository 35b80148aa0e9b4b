"""The script that runs first inside bubblewrap, gives up what a bot may not have, and becomes the bot's command.

Its arguments are `Sandbox.wrap`'s settings as JSON, and the command. It tells the keeper when the sandbox is whole, so
that no failure before then is held against the bot. It runs without `site`, so it imports only the standard library.
"""

import ctypes
import errno
import functools
import json
import os
import signal
import socket
import stat
import sys
from collections.abc import Iterator
from typing import Any

CHANNEL = "HUSTINGS_KEEPER"
"""The variable that has the file descriptor of a socket to the keeper."""
NOBODY = 65534
"""The user and group of a bot whose organiser is root."""
LAYER = "/run/hustings/layer"
"""A file system in memory, for a layer that bubblewrap is too old to make."""

_ALLOW, _FAIL, _ASK_THE_KEEPER = 0x7FFF0000, 0x00050000, 0x7FC00000
_ABSENT, _REFUSED, _IGNORED = _FAIL | errno.ENOSYS, _FAIL | errno.EPERM, _FAIL
_INT = 0xFFFFFFFF
_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_NAMESPACES = (_NEW_MOUNTS, 0x2000000, 0x4000000, 0x8000000, _NEW_USERS, 0x20000000, 0x40000000)
_CONTINUE = getattr(signal, "SIGCONT", 0)
_FILES = 1024

_Rule = tuple[int, str | int, list[tuple[int, int, int]]]
"""What becomes of a system call, if each of those arguments, under its mask, has its value."""


def _rules(for_shared_memory: int, *, takes_turns: bool) -> Iterator[_Rule]:
    absent = (
        "add_key keyctl request_key mincore",  # a note for the next process
        "unshare setns mount umount2 pivot_root chroot",
        "ptrace process_vm_readv process_vm_writev perf_event_open bpf userfaultfd syslog",
        "msgget semget mq_open io_setup vmsplice",  # memory that the keeper could not count
        "inotify_init inotify_init1 fanotify_init",  # a sight of what rivals open, from a pool that they share
    )
    yield from ((_ABSENT, call, []) for call in " ".join(absent).split())
    # Programs do without all that Linux has gained since 5.1, such as io_uring, and clone3, whose flags are hidden.
    yield from ((_ABSENT, number, []) for number in range(424, 512))
    yield from ((_REFUSED, "clone", [(0, flag, flag)]) for flag in _NAMESPACES)
    families = set(range(64)) - {1, 2, 10, 16}  # unix, IPv4, IPv6 and netlink
    yield from ((_FAIL | errno.EAFNOSUPPORT, "socket", [(0, _INT, family)]) for family in families)
    yield from ((_IGNORED, call, []) for call in ("sched_setaffinity", "fadvise64"))
    yield _IGNORED, "madvise", [(2, _INT, 21)]  # MADV_PAGEOUT, which like fadvise evicts files that rivals use

    yield for_shared_memory, "memfd_create", []
    yield for_shared_memory, "mmap", [(3, 0x21, 0x21)]  # MAP_SHARED and MAP_ANONYMOUS
    yield _IGNORED, "prctl", [(0, _INT, 4)]  # PR_SET_DUMPABLE, which would hide it from the keeper
    yield _REFUSED, "clone", [(0, 0x10400, 0x10000)]  # a thread with open files of its own
    yield _REFUSED, "fcntl", [(1, _INT, 1031)]  # F_SETPIPE_SZ
    for size in (socket.SO_SNDBUF, socket.SO_RCVBUF):
        yield _IGNORED, "setsockopt", [(1, _INT, socket.SOL_SOCKET), (2, _INT, size)]

    if takes_turns:
        # It stays in the process group that the referee stops, and has no way to be sent SIGCONT.
        yield from ((_IGNORED, call, []) for call in ("setsid", "setpgid"))
        yield _IGNORED, "kill", [(0, _INT, 0)]  # `timeout` and its like take the group for one that they have made.
        places = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2}
        yield from ((_IGNORED, call, [(place, _INT, _CONTINUE)]) for call, place in places.items())
        yield _ABSENT, "timer_create", []
        yield _REFUSED, "clone", [(0, 0xFF, _CONTINUE)]
        yield _REFUSED, "prctl", [(0, _INT, 1), (1, _INT, _CONTINUE)]  # PR_SET_PDEATHSIG
        yield _REFUSED, "fcntl", [(1, _INT, 10), (2, _INT, _CONTINUE)]  # F_SETSIG


class _Comparison(ctypes.Structure):
    """libseccomp's `scmp_arg_cmp`."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@functools.cache
def _libseccomp() -> ctypes.CDLL:
    return ctypes.CDLL("libseccomp.so.2")


def seccomp_number(call: str) -> int:
    """Return the number that a system call has on this kind of processor."""
    return int(_libseccomp().seccomp_syscall_resolve_name(call.encode()))


def _filter_calls(for_shared_memory: int, *, takes_turns: bool) -> int | None:
    """Put the rules in force. Return the file descriptor at which the keeper is asked, or `None` if Linux refuses."""
    library, masked_equal = _libseccomp(), 7
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    for action, call, conditions in _rules(for_shared_memory, takes_turns=takes_turns):
        number = call if isinstance(call, int) else seccomp_number(call)
        tests = (_Comparison * len(conditions))(*(_Comparison(at, masked_equal, *it) for at, *it in conditions))
        if failure := library.seccomp_rule_add_array(rules, action, number, len(tests), tests):
            raise OSError(-failure, f"libseccomp cannot filter {call}")
    if library.seccomp_load(rules):
        return None
    return int(library.seccomp_notify_fd(rules)) if for_shared_memory == _ASK_THE_KEEPER else -1


def _call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _mount_layer(folder: str) -> None:
    _call("unshare", _NEW_MOUNTS)
    for part in ("upper", "work"):
        os.mkdir(f"{LAYER}/{part}")  # noqa: PTH102
    # By its descriptor, since a comma or a colon in a path would be taken for more options.
    lower = f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}"
    options = f"lowerdir={lower},upperdir={LAYER}/upper,workdir={LAYER}/work,userxattr"
    no_devices_or_setuid = ctypes.c_ulong(6)
    _call("mount", b"overlay", os.fsencode(folder), b"overlay", no_devices_or_setuid, options.encode())


if sys.platform == "linux":
    import resource

    def _give_up_root(layered: str | None) -> None:
        if layered:
            os.chown(layered, NOBODY, NOBODY)
        for standard in range(3):
            if stat.S_ISFIFO(os.fstat(standard).st_mode):
                os.fchown(standard, NOBODY, NOBODY)  # or else it could not open /dev/stdout and its like
        # The sandbox's own /proc is read-only.
        _call("mount", b"proc", b"/dev/shm", b"proc", ctypes.c_ulong(0), None)
        proc = os.open("/dev/shm", os.O_RDONLY)
        _call("umount2", b"/dev/shm", 2)  # MNT_DETACH
        os.setgroups([])
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)
        # Linux counts a user's processes within each namespace, so this keeps its count apart from other bots'.
        _call("prctl", 4, *map(ctypes.c_ulong, (1, 0, 0, 0)))  # PR_SET_DUMPABLE, or its files there would be root's
        _call("unshare", _NEW_USERS)
        for name, text in {
            "setgroups": "deny",
            **dict.fromkeys(("uid_map", "gid_map"), f"{NOBODY} {NOBODY} 1"),
        }.items():
            os.write(os.open(f"self/{name}", os.O_WRONLY, dir_fd=proc), text.encode())

    def _confine(settings: dict[str, Any]) -> dict[str, int]:
        """Return what the keeper needs to count the bot's memory, as file descriptors."""
        layered = settings["folder"] if settings["has_layer"] else None
        if layered and os.path.isdir(LAYER):  # noqa: PTH112
            _mount_layer(layered)
        paths = {"tmp": "/tmp", "shm": "/dev/shm", "layer": layered, "segments": "/proc/sysvipc/shm"}
        paths["sockets"] = None if settings["has_network"] else "/proc/net/sockstat"
        handles = {name: os.open(path, os.O_RDONLY) for name, path in paths.items() if path}
        processes = settings["processes"]
        if os.getuid() == 0:
            _give_up_root(layered)
        else:
            processes += 1  # for bubblewrap's own
            _call("prctl", 47, *map(ctypes.c_ulong, (4, 0, 0, 0)))  # PR_CAP_AMBIENT_CLEAR_ALL
        limits = {
            resource.RLIMIT_NPROC: processes,
            resource.RLIMIT_NOFILE: _FILES,
            resource.RLIMIT_FSIZE: settings["largest_file"],
            resource.RLIMIT_SIGPENDING: _FILES,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NICE: 0,
            resource.RLIMIT_RTPRIO: 0,
        }
        for kind, most in limits.items():
            _, hard = resource.getrlimit(kind)
            resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
        if (requests := _filter_calls(_ASK_THE_KEEPER, takes_turns=settings["takes_turns"])) is not None:
            return handles | {"requests": requests}
        # Linux lets only one program be asked, and WSL and some containers already have theirs.
        if _filter_calls(_ABSENT, takes_turns=settings["takes_turns"]) is None:
            raise OSError(errno.EINVAL, "Linux will not filter system calls with seccomp")
        return handles

    def _main(settings: dict[str, Any], command: list[str]) -> None:
        with socket.socket(fileno=int(os.environ.pop(CHANNEL))) as keeper:
            keeper.set_inheritable(False)
            try:
                handles = _confine(settings)
            except OSError as error:
                sys.exit(f"confine: {error}")
            socket.send_fds(keeper, [json.dumps(list(handles)).encode()], list(handles.values()))
            # Python ignores these, and a command would inherit that.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            try:
                os.chdir(settings["folder"])
                os.execvp(command[0], command)
            except OSError as error:
                keeper.send(json.dumps(error.errno).encode())

    if __name__ == "__main__":
        _main(json.loads(sys.argv[1]), sys.argv[2:])
        sys.exit(1)
