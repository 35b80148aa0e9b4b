"""Whether the server is fit to be sent work, and a watch for a store that fails while nothing is written."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

import structlog

from hustings_tournament.store import Store, StoreError

LOOK_SECONDS = 2.0
PATIENCE_SECONDS = 5.0
"""A store that takes longer over one small read is taken to be down."""

log = structlog.get_logger()


class NotReadyReason(StrEnum):
    """Why it is not ready. Anyone may read these."""

    STARTING = "starting"
    DRAINING = "draining"
    UNREADABLE = "the store does not answer"
    UNWRITABLE = "the store takes no results"


class Readiness:
    """The reasons why a server is not ready. It is ready while there is none."""

    def __init__(self) -> None:
        self.on_change: Callable[[bool], None] = lambda is_ready: None
        self._reasons = {NotReadyReason.STARTING}

    @property
    def is_ready(self) -> bool:
        """Whether bots and the organiser should come here."""
        return not self._reasons

    @property
    def has_store(self) -> bool:
        """Whether the store works."""
        return self._reasons.isdisjoint((NotReadyReason.UNREADABLE, NotReadyReason.UNWRITABLE))

    def reasons_not_ready(self) -> list[str]:
        """Return them in words."""
        return sorted(self._reasons)

    def note(self, reason: NotReadyReason, holds: bool) -> bool:
        """Say whether it holds now. Return whether that is news."""
        if holds == (reason in self._reasons):
            return False
        self._reasons ^= {reason}
        self.on_change(self.is_ready)
        return True

    @contextlib.asynccontextmanager
    async def watching(self, store: Store) -> AsyncIterator[None]:
        """Keep reading from the store meanwhile, on a thread that no long write on the store's holds up."""
        with ThreadPoolExecutor(1, thread_name_prefix="hustings store watch") as thread:
            task = asyncio.create_task(self._watch(store, thread))
            try:
                yield
            finally:
                task.cancel()

    async def _watch(self, store: Store, thread: ThreadPoolExecutor) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            look = loop.run_in_executor(thread, _failure_of, store)
            await asyncio.wait([look], timeout=PATIENCE_SECONDS)
            if not look.done():
                self._found(f"a read has taken over {PATIENCE_SECONDS:g} s")
            self._found(await look)

    def _found(self, failure: str | None) -> None:
        if self.note(NotReadyReason.UNREADABLE, failure is not None):
            if failure is None:
                log.warning("the store answers again")
            else:
                log.error("the store does not answer, so the server is not ready", cause=failure)


def _failure_of(store: Store) -> str | None:
    try:
        store.setting("address")
    except StoreError as error:
        return str(error)
    return None
