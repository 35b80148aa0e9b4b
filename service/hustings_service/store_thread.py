"""The store, as the event loop may use it: on a thread of its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import structlog

from hustings_tournament.store import RefusalError, Store, StoreError

_T = TypeVar("_T")
RETRY_SECONDS = 1.0

log = structlog.get_logger()


class StoreThread:
    """The store's thread. Calls run in order, and one that was asked for is made even if its caller is cancelled."""

    def __init__(self, store: Store, on_error: Callable[[], None], hold_play: Callable[[bool], None]) -> None:
        self._store, self._on_error, self._hold_play = store, on_error, hold_play
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="hustings store")
        self._waiting = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    async def call(self, action: Callable[[Store], _T]) -> _T:
        """Return what the action does, or raise its `StoreError`."""
        result = asyncio.wrap_future(self._thread.submit(action, self._store))
        result.add_done_callback(self._count_failure)
        return await asyncio.shield(result)

    async def call_with_retry(self, action: Callable[[Store], _T]) -> _T:
        """Try until the store takes it. Meanwhile no match starts, so that few results wait in memory."""
        try:
            return await self.call(action)
        except RefusalError:
            raise
        except StoreError as error:
            if not self._waiting:
                log.error("the store is failing, so play is paused until it works; no result is lost", cause=str(error))
                self._hold_play(True)
        self._waiting += 1
        try:
            result = await self._retry(action)
            if self._waiting == 1:
                log.warning("the store works again, and play goes on")
            return result
        finally:
            self._waiting -= 1
            self._hold_play(self._waiting > 0)

    async def _retry(self, action: Callable[[Store], _T]) -> _T:
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            try:
                return await self.call(action)
            except StoreError as error:
                if isinstance(error, RefusalError):
                    raise

    def _count_failure(self, result: "asyncio.Future[_T]") -> None:
        error = result.exception()
        if isinstance(error, StoreError) and not isinstance(error, RefusalError):
            self._on_error()
