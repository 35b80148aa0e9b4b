"""What runs on a node for each core that is reserved there. It knows nothing of Ray, which only carries its bytes."""

import asyncio
import os
import pickle
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hustings_service.cluster.messages import BotUnfitError, NodeUnfitError, Progress
from hustings_service.cluster.session import DATA_VARIABLE, Session
from hustings_service.errors import PlayError, SetupError

REPORT_SECONDS = 0.5
"""A call that takes longer is answered with its progress, so that silence always means a lost worker."""


@dataclass(frozen=True, slots=True)
class Call:
    """Begin one of a session's coroutines."""

    serial: int
    session: int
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
    """It has a session for each tournament that it has played for, and the runner gives it one match at a time."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._sessions: dict[int, Session] = {}
        self._calls: dict[int, tuple[Call, Session, asyncio.Task[Answer]]] = {}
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
            if request.method is Session.open:
                self._sessions[request.session] = Session(self._data)
            if session := self._sessions.get(request.session):
                self._calls[request.serial] = request, session, asyncio.create_task(self._run(request, session))
        if request.serial not in self._calls:
            return Answer(True, error=RuntimeError("the worker knows of no such call"))
        call, session, task = self._calls[request.serial]
        await asyncio.wait([task], timeout=None if isinstance(request, CallOff) else REPORT_SECONDS)
        progress = session.recorder.take() if call.method is Session.play else None
        if not task.done():
            return Answer(False, progress)
        self._calls.pop(request.serial, None)
        ending = Answer(True, error=RuntimeError("it was called off")) if task.cancelled() else task.result()
        return Answer(True, progress, ending.value, ending.error)

    async def _run(self, call: Call, session: Session) -> Answer:
        try:
            if call.method is Session.close:
                del self._sessions[call.session]
                others = [task for other, its, task in self._calls.values() if its is session and other is not call]
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)
            return Answer(True, value=await call.method(session, *call.arguments))
        except (BotUnfitError, NodeUnfitError) as error:
            return Answer(True, error=error)
        except (PlayError, SetupError, OSError) as error:
            return Answer(True, error=NodeUnfitError(str(error)))
        except Exception:
            # As text, since not every exception can be pickled.
            return Answer(True, error=RuntimeError(f"on a worker: {traceback.format_exc()}"))
