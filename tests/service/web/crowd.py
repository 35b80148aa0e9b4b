"""A real `hustings run`, between two remote bots that move only when a test lets them."""

import contextlib
import threading
from dataclasses import dataclass

import hustings_bots
from tests.service.command import Server, started, write_cup
from tests.service.rig import read_token_file


@dataclass
class Event:
    server: Server
    url: str
    """Of the tournament's standings."""
    moves: threading.Semaphore
    matches: threading.Semaphore
    """Each bot takes one as a match starts."""

    def allow(self, *, matches=0, moves=0):
        for _ in range(2 * matches):
            self.matches.release()
        for _ in range(moves):
            self.moves.release()


@contextlib.contextmanager
def gated_event(folder, **keys):
    moves, matches, over = threading.Semaphore(0), threading.Semaphore(0), threading.Event()

    class Gated(hustings_bots.Bot):
        def start(self, *_):
            over.is_set() or matches.acquire()

        def move(self, turn):
            over.is_set() or moves.acquire()
            return turn.suggest("random")

    def play(settings):
        with contextlib.suppress(SystemExit):
            hustings_bots.run(Gated, address=settings["HUSTINGS_ADDRESS"], token=settings["HUSTINGS_TOKEN"], patience=0)

    cup = write_cup(folder, ["zebedee", "xanthe"], clock={"move": "5m", "ready": "5m"}, **keys)
    with started(folder, "run", cup) as server:
        event = Event(server, f"{server.started['url']}/t/cup/", moves, matches)
        for file in (folder / "hustings-tokens").glob("bot-*.env"):
            threading.Thread(target=play, args=(read_token_file(file),), daemon=True).start()
        try:
            yield event
        finally:
            over.set()
            event.allow(matches=1, moves=2)
