"""Containers without an engine: each is a plain process, with a folder for its root and free loopback ports."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import psutil

from tests.deploy import dockerfile
from tests.service.command import Server

_PATH = re.compile(r"(?<![\w./-])/(?=(?:etc|run|var|opt)/)")
_ADDRESS = re.compile(r"(?<![\w.])(0\.0\.0\.0|127\.0\.0\.1|[a-z]+):(\d{4,5})\b")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def group(command, folder, name, **settings):
    """Run a command, and at the end kill it with all that it has started."""
    out, err = folder / f"{name}.out", folder / f"{name}.err"
    with out.open("wb") as stdout, err.open("wb") as stderr:
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr, start_new_session=True, **settings)
    try:
        yield Server(process, out, err)
    finally:
        # By its session, since tini gives its child a process group of its own.
        for pid in psutil.pids():
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == process.pid:
                    os.kill(pid, signal.SIGKILL)
        process.wait()


class Host(contextlib.ExitStack):
    """Where containers run. `ports` has the real port for each container's name and port."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.ports = folder, defaultdict(free_port)

    def url(self, name, port):
        return f"http://127.0.0.1:{self.ports[name, int(port)]}"


class Container:
    """Has the image's variables and the given ones, and no others. `hustings` is the one that runs the tests."""

    def __init__(self, host, name, variables=None):
        self.host, self.name, self.root = host, name, host.folder / name
        self._home = self.root / dockerfile.LAST["WORKDIR"].lstrip("/")
        self._home.mkdir(parents=True)
        given = dockerfile.VARIABLES | (variables or {})
        self.variables = {key: self.translate(value) for key, value in given.items()}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.variables |= {"PATH": self.variables["PATH"].replace("$PATH", path), "HOME": str(self._home)}

    def translate(self, text):
        """Put its paths and addresses in the terms of this machine."""

        def address(found):
            name = found[1] if found[1].isalpha() and found[1] != "localhost" else self.name
            return f"{'localhost' if found[1] == 'localhost' else '127.0.0.1'}:{self.host.ports[name, int(found[2])]}"

        return _PATH.sub(f"{self.root}/", _ADDRESS.sub(address, text))

    def mount(self, source, target):
        """Put a copy of a file or a folder there."""
        path = self.root / target.lstrip("/")
        if source.is_dir():
            for each in source.iterdir():
                self.mount(each, f"{target}/{each.name}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.translate(source.read_text()))

    def start(self, arguments=dockerfile.COMMAND, entrypoint=dockerfile.ENTRYPOINT):
        command = [self.translate(word) for word in (*entrypoint, *arguments)]
        return self.host.enter_context(group(command, self.host.folder, self.name, cwd=self._home, env=self.variables))

    def run(self, command):
        """As `exec` does."""
        words = [self.translate(word) for word in command]
        return subprocess.run(
            words, cwd=self._home, env=self.variables, capture_output=True, text=True, timeout=120, check=False
        )
