"""Bringing bots' logs from a worker to where a local run would have them. These calls block."""

import contextlib
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from hustings_service.cluster.messages import LogFile
from hustings_service.launch.jobs import BUILD_LOG
from hustings_service.launch.output import prune
from hustings_tournament.names import file_name

SETTLING_SECONDS = 5.0
"""By which a keeper has written the last of a log that it was told to close."""


class Collector:
    """A log goes on growing after its match, until its process has another, so it may be sent more than once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._bots: set[str] = set()
        self._sent: dict[Path, tuple[int, int]] = {}
        self._last_open: dict[Path, float] = {}

    def collect(self, played: Iterable[str], still_open: Mapping[str, Collection[str]]) -> list[LogFile]:
        """Return those that have changed, and remove those that no longer can. `still_open` has names, by bot."""
        now, found = time.monotonic(), []
        self._bots.update(played, still_open)
        for bot in sorted(self._bots):
            paths = [path for path in (self._folder / file_name(bot)).glob("*.log") if path.stem != BUILD_LOG]
            for path in paths:
                if path.stem in still_open.get(bot, ()) or path not in self._last_open:
                    self._last_open[path] = now
                with contextlib.suppress(OSError):
                    facts = path.stat()
                    if self._sent.get(path) != (mark := (facts.st_size, facts.st_mtime_ns)):
                        found.append(LogFile(bot, path.stem, path.read_bytes()))
                        self._sent[path] = mark
                    elif now - self._last_open[path] > SETTLING_SECONDS:
                        del self._sent[path], self._last_open[path]
                        path.unlink()
            if not paths and bot not in still_open:
                self._bots.remove(bot)
        return found


def deliver(files: Collection[LogFile], folder: Path) -> None:
    """Put them among a tournament's logs. A full disk loses output, and never stops play."""
    for file in files:
        path = folder / file_name(file.bot) / f"{Path(file.name).name}.log"
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            # A process on this machine may be writing a file of this name, and the two must not be mixed.
            path.unlink(missing_ok=True)
            path.write_bytes(file.content)
    for bot in {file.bot for file in files}:
        prune(folder / file_name(bot))
