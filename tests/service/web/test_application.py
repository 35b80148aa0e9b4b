"""The routes, answered in this process. `test_served.py` tries them in a real server's."""

import asyncio
import socket

from hustings_service.web.hosting import hosted
from hustings_service.web.site import tracker
from hustings_service.web.site.application import application
from hustings_tournament.store import Store
from tests.service.rig import until
from tests.service.web.events import enter, get, play, walk
from tests.service.web.test_tracker import QuietRunner


async def test_every_link_is_answered_and_a_held_match_is_not(tmp_path, monkeypatch):
    room = tracker.SnapshotTracker(str(tmp_path / "hustings.db"), QuietRunner(), None)
    with Store.open(tmp_path / "hustings.db") as store, room.store, socket.create_server(("127.0.0.1", 0)) as listener:
        play(store, stored := enter(store, ["ada", "bob"], format="knockout", hold=True))
        store.reveal(stored.id, [1])
        top = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        async with hosted(application(room, QuietRunner(), tmp_path), listener):
            found = await asyncio.to_thread(walk, f"{top}t/cup/")
            held = [await asyncio.to_thread(get, f"{top}t/cup/matches/2{end}") for end in ("", ".json.gz")]
        monkeypatch.setattr(tracker, "IDLE_SECONDS", 0)
        await until(lambda: not room._tasks)
    statuses = {url.removeprefix(f"{top}t/cup/"): answer.status for url, answer in found.items() if url != top}
    assert set(statuses.values()) == {200}
    assert statuses.keys() >= {"rounds/1", "matches", "matches/1", "matches/1.json.gz", "bots/ada?seat=1", "live"}
    assert [answer.status for answer in held] == [404, 404]
