"""Each server in a process of its own, on loopback."""

import contextlib
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    """One that is listening."""

    process: psutil.Process
    address: str
    tokens: Sequence[str]
    """One for each bot."""
    folder: Path

    def busy(self) -> float:
        """Return the processor seconds of all its threads."""
        times = self.process.cpu_times()
        return times.user + times.system

    def others_busy(self) -> float:
        """Return those of the processes that it has started, such as the one that fits ratings."""
        return sum(sum(child.cpu_times()[:2]) for child in self.process.children())

    def memory(self) -> float:
        """Return its resident MiB."""
        return self.process.memory_info().rss / 2**20

    def others_memory(self) -> float:
        """Return those of the processes that it has started."""
        return sum(child.memory_info().rss for child in self.process.children()) / 2**20


@contextlib.contextmanager
def referee(settings: str, bots: int, edition: str = "") -> Iterator[Server]:
    """Yield `hustings run` on a tournament of so many remote bots, with its store in SQLite and its log in a file."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        field = "".join(f'[[bots]]\nname = "b{number}"\nremote = true\n' for number in range(bots))
        (folder / "cup.toml").write_text(f'name = "Load"\n{settings}\n{field}')
        (folder / "edition.toml").write_text(edition)
        command = ["hustings_service", "run", "cup.toml", *(["--edition", "edition.toml"] if edition else [])]
        log = folder / "log"
        with log.open("wb") as errors, _running(command, cwd=folder, stdout=errors, stderr=errors) as process:
            deadline = time.monotonic() + START_SECONDS
            while "tournament started" not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"the referee did not start:\n{log.read_text()}")
                time.sleep(0.05)
            files = [it.read_text().splitlines() for it in (folder / "hustings-tokens").glob("bot-*.env")]
            given = [dict(line.split("=", 1) for line in lines) for lines in files]
            tokens = [it["HUSTINGS_TOKEN"] for it in given]
            yield Server(psutil.Process(process.pid), given[0]["HUSTINGS_ADDRESS"], tokens, folder)


@contextlib.contextmanager
def bare(turns: Sequence[bytes], bots: int) -> Iterator[Server]:
    """Yield the peer, which will send those messages."""
    with tempfile.TemporaryDirectory() as name:
        file = Path(name, "turns")
        file.write_bytes(pickle.dumps(turns))
        with _running(["benchmarks.referee.bare", str(file)], stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            address = process.stdout.readline().decode().strip()
            yield Server(psutil.Process(process.pid), address, ["anyone"] * bots, Path(name))


@contextlib.contextmanager
def _running(module: Sequence[str], **settings: object) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen([sys.executable, "-m", *module], **settings) as process:  # type: ignore[call-overload]
        try:
            yield process
        finally:
            process.kill()
