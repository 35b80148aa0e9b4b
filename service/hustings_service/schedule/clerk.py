"""The store, as the event loop may use it: on a thread of its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import structlog

from hustings_tournament.store import Store, StoreError

_T = TypeVar("_T")
RETRY_SECONDS = 2.0

log = structlog.get_logger()


class Clerk:
    """Calls run one at a time, in order. One that has been asked for is made, even if its caller is cancelled."""

    def __init__(self, store: Store, on_error: Callable[[], None]) -> None:
        self._store, self._on_error = store, on_error
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="hustings store")
        self._failing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    async def call(self, action: Callable[[Store], _T]) -> _T:
        """Return what the action does, or raise its `StoreError`."""
        try:
            return await asyncio.shield(asyncio.wrap_future(self._thread.submit(action, self._store)))
        except StoreError:
            self._on_error()
            raise

    async def insist(self, action: Callable[[Store], _T]) -> _T:
        """Try until the store takes it."""
        while True:
            try:
                result = await self.call(action)
            except StoreError as error:
                if not self._failing:
                    log.error("the store is failing; results wait in memory until it works", cause=str(error))
                self._failing = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if self._failing:
                    log.warning("the store works again")
                self._failing = False
                return result
