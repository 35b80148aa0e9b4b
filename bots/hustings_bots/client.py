"""Connecting a bot to a referee."""

import gc
import os
import sys
import threading
from concurrent.futures import Future, as_completed

from hustings.errors import quote
from hustings_api.channel import Endpoint, EndpointError
from hustings_api.limits import MAX_STREAMS
from hustings_api.v1.arena_pb2 import Hello
from hustings_bots.bot import Bot, check_kind
from hustings_bots.link import RefereeLink
from hustings_bots.player import StreamPlayer


def run(
    bot: type[Bot],
    *,
    address: str | None = None,
    token: str | None = None,
    tls: bool | str | os.PathLike[str] | None = None,
    streams: int | None = None,
    patience: float = 3600.0,
) -> None:
    """Play until the referee says goodbye. If that cannot be done, say why and exit.

    The first four settings default to `HUSTINGS_ADDRESS`, `HUSTINGS_TOKEN`, `HUSTINGS_TLS` and `HUSTINGS_STREAMS`.
    `tls` is true, false, or the path of a certificate to trust.
    `streams` is how many matches to play at once, each in a thread; one, the default, is played in the caller's.
    A lost connection is tried again for `patience` seconds.
    """
    check_kind(bot)
    try:
        endpoint = Endpoint.find(address, token, _as_setting(tls))
        count = _count_streams(streams)
    except EndpointError as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    links = [RefereeLink(endpoint, Hello(version=bot.version, games=bot.games), patience) for _ in range(count)]
    # A full collection that goes through all of gRPC and the bot's own libraries can outlast a 100 ms move. With scipy
    # loaded, one takes 60 to 80 ms, and with them frozen 5 ms.
    gc.freeze()
    try:
        if count == 1:
            StreamPlayer(bot, links[0]).play()
        else:
            for done in as_completed([_in_a_thread(StreamPlayer(bot, link)) for link in links]):
                done.result()
    except (ConnectionError, ValueError) as error:
        raise SystemExit(f"error: {error}") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        for link in links:
            link.close()
        gc.unfreeze()


def _as_setting(tls: bool | str | os.PathLike[str] | None) -> str | None:
    if isinstance(tls, bool):
        return "on" if tls else "off"
    return None if tls is None else os.fspath(tls)


def _count_streams(streams: int | None) -> int:
    text = str(os.environ.get("HUSTINGS_STREAMS", "1") if streams is None else streams).strip()
    if text not in map(str, range(1, MAX_STREAMS + 1)):
        raise EndpointError(f"the number of streams must be from 1 to {MAX_STREAMS}, not {quote(text)}")
    return int(text)


def _in_a_thread(player: StreamPlayer) -> Future[None]:
    """Unlike an executor's, the thread does not hold up the program's exit while a bot thinks."""
    done: Future[None] = Future()

    def play() -> None:
        try:
            player.play()
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    threading.Thread(target=play, name="hustings bot", daemon=True).start()
    return done
