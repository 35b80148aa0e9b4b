"""Making each page once, off the event loop, however many ask for it."""

import asyncio
import gzip
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hustings_service.web.site.pages import NoSuchPageError

MOST_KEPT = 512
"""Of each kind. A page is some tens of KB, and a part of a reel a few."""
MOST_WAITING = 256


class _Cache:
    """Some threads, and the latest things that they made."""

    def __init__(self, name: str, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._kept: OrderedDict[Hashable, asyncio.Future[bytes]] = OrderedDict()
        self._waiting = 0

    async def get(self, key: Hashable | None, make: Callable[[], bytes]) -> bytes:
        if key in self._kept:
            self._kept.move_to_end(key)
            return await asyncio.shield(self._kept[key])
        if self._waiting >= MOST_WAITING:
            raise HTTPException(503, "The server is busy.", {"retry-after": "5"})

        def done(made: asyncio.Future[bytes]) -> None:
            self._waiting -= 1
            if made.exception() is not None:
                self._kept.pop(key, None)

        made = asyncio.wrap_future(self._threads.submit(make))
        self._waiting += 1
        made.add_done_callback(done)
        if key is not None:
            self._kept[key] = made
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return await asyncio.shield(made)


class PageCache:
    """The cache of pages and reels. What has the key `None` is one reader's own, and no cache on the way keeps it."""

    def __init__(self) -> None:
        # Apart, so that a queue of reels holds up no page. Nor does one page that waits for the store or a disk.
        self._pages, self._reels = _Cache("pages", 3), _Cache("reels", 1)

    async def page(
        self,
        request: Request,
        key: Hashable | None,
        make: Callable[[], str],
        status: int = 200,
        kind: str = "text/html",
    ) -> Response:
        """Return the page that `make` gives, or gave for that key."""
        try:
            body = await self._pages.get(key, lambda: gzip.compress(make().encode(), compresslevel=4))
        except NoSuchPageError as error:
            raise HTTPException(404, str(error)) from None
        headers = _caching(key) | {"vary": "accept-encoding, cookie"}
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(body, status, headers | {"content-encoding": "gzip"}, kind)
        return Response(gzip.decompress(body), status, headers, kind)

    async def packed(self, key: Hashable | None, make: Callable[[], bytes]) -> Response:
        """Return the viewer's data that `make` gives, or gave for that key."""
        return Response(await self._reels.get(key, make), headers=_caching(key), media_type="application/gzip")


def _caching(key: Hashable | None) -> dict[str, str]:
    return {"cache-control": "no-store" if key is None else "no-cache"}
