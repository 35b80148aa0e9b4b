"""What runs on a node for each core that is reserved there. It knows nothing of Ray, which only carries its bytes."""

import asyncio
import os
import pickle
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hustings_service.cluster.annex import DATA_VARIABLE, Annex
from hustings_service.cluster.messages import HomeboundError, Progress, UnfitError
from hustings_service.errors import PlayError, SetupError

REPORT_SECONDS = 0.5
"""A call that takes longer is answered with its progress, so that silence always means a lost worker."""


@dataclass(frozen=True, slots=True)
class Call:
    """Begin one of an annex's coroutines."""

    serial: int
    annex: int
    method: Callable[..., Awaitable[Any]]
    arguments: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Follow:
    """Say more of a call that had not ended."""

    serial: int


@dataclass(frozen=True, slots=True)
class CallOff:
    """Cancel a call, even if this has overtaken it."""

    serial: int


@dataclass(frozen=True, slots=True)
class Answer:
    """How a call stands."""

    has_ended: bool
    progress: Progress | None = None
    value: Any = None
    error: Exception | None = None


def data_folder() -> Path:
    """Return where this node keeps bots' copies and builds."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get(DATA_VARIABLE) or cache / "hustings" / "worker").resolve()


class Worker:
    """It has an annex for each tournament that it has played for, and the runner gives it one match at a time."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._annexes: dict[int, Annex] = {}
        self._calls: dict[int, tuple[Call, Annex, asyncio.Task[Answer]]] = {}
        self._called_off: set[int] = set()

    async def answer(self, request: bytes) -> bytes:
        """Take a pickled `Call`, `Follow` or `CallOff`, and return a pickled `Answer`."""
        return pickle.dumps(await self._answer(pickle.loads(request)))

    async def _answer(self, request: Call | Follow | CallOff) -> Answer:
        if isinstance(request, CallOff):
            if request.serial in self._calls:
                self._calls[request.serial][2].cancel()
            else:
                self._called_off.add(request.serial)
        elif isinstance(request, Call) and request.serial not in self._called_off:
            if request.method is Annex.open:
                self._annexes[request.annex] = Annex(self._data)
            if annex := self._annexes.get(request.annex):
                self._calls[request.serial] = request, annex, asyncio.create_task(self._run(request, annex))
        if request.serial not in self._calls:
            return Answer(True, error=RuntimeError("the worker knows of no such call"))
        call, annex, task = self._calls[request.serial]
        await asyncio.wait([task], timeout=None if isinstance(request, CallOff) else REPORT_SECONDS)
        progress = annex.watcher.take() if call.method is Annex.play else None
        if not task.done():
            return Answer(False, progress)
        self._calls.pop(request.serial, None)
        ending = Answer(True, error=RuntimeError("it was called off")) if task.cancelled() else task.result()
        return Answer(True, progress, ending.value, ending.error)

    async def _run(self, call: Call, annex: Annex) -> Answer:
        try:
            if call.method is Annex.close:
                del self._annexes[call.annex]
                others = [task for other, its, task in self._calls.values() if its is annex and other is not call]
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)
            return Answer(True, value=await call.method(annex, *call.arguments))
        except (HomeboundError, UnfitError) as error:
            return Answer(True, error=error)
        except (PlayError, SetupError, OSError) as error:
            return Answer(True, error=UnfitError(str(error)))
        except Exception:
            # As text, since not every exception can be pickled.
            return Answer(True, error=RuntimeError(f"on a worker: {traceback.format_exc()}"))
