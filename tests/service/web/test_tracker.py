"""How the pages' process spends its memory and its time."""

import contextlib
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from hustings_service.web.site import gc_freezer, precedence, tracker
from hustings_tournament.store import Store
from tests.service.rig import until
from tests.service.web.events import enter, play


class QuietRunner:
    def ask(self, question, **arguments):
        return {"played": [], "connected": [], "matches": [], "moves": []}


async def test_only_the_latest_tournaments_to_be_left_keep_their_results(tmp_path, monkeypatch):
    for name in ("IDLE_SECONDS", "FIT_PAUSE", "NEWS_SECONDS"):
        monkeypatch.setattr(tracker, name, 0.05)
    monkeypatch.setattr(tracker, "MOST_IDLE", 1)
    room = tracker.Tracker(str(tmp_path / "hustings.db"), QuietRunner(), None)

    async def visit(key):
        snapshot = await room.snapshot(key, 60)
        await until(lambda: not room._tasks)
        return snapshot.board.index.results

    with Store.open(tmp_path / "hustings.db") as store, room.store:
        cup, _ = enter(store, ["ada", "bob"]), enter(store, ["ada", "bob"], name="Plate")
        play(store, cup, 1)
        (first,) = await visit("cup")
        play(store, cup, 1)
        again, _ = await visit("cup")
        await visit("plate")
        afresh, _ = await visit("cup")
    assert (again is first, afresh is first, afresh == first) == (True, False, True)


class RunnerWithAda:
    def ask(self, question, **arguments):
        return {"played": [1], "connected": ["ada"], "matches": [], "moves": []}


@pytest.mark.parametrize(("hold", "connected"), [(False, {"ada"}), (True, None)])
async def test_who_is_connected_is_not_shown_while_results_are_held(tmp_path, monkeypatch, hold, connected):
    for name in ("IDLE_SECONDS", "FIT_PAUSE", "NEWS_SECONDS"):
        monkeypatch.setattr(tracker, name, 0.05)
    room = tracker.Tracker(str(tmp_path / "hustings.db"), RunnerWithAda(), None)
    with Store.open(tmp_path / "hustings.db") as store, room.store:
        enter(store, ["ada", "bob"], hold=hold)
        assert (await room.snapshot("cup", 60)).presence.connected == connected
        await until(lambda: not room._tasks)


@contextlib.contextmanager
def fit_beside_a_page():
    """Yield the future of a fit, which began while a page was being made. The page is finished when this is left."""
    order, begun, finish = precedence.Precedence(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as threads:
        threads.submit(order.urgently, lambda: (begun.set(), finish.wait()))
        begun.wait()
        try:
            yield threads.submit(order.patiently, lambda: sum(step for step in range(1000)))
        finally:
            finish.set()


def test_a_fit_stands_still_until_a_page_is_made(monkeypatch):
    monkeypatch.setattr(precedence, "LONGEST_PAUSE", 600)
    with fit_beside_a_page() as fit, pytest.raises(TimeoutError):
        fit.result(0.2)
    assert fit.result() == 499_500


def test_a_page_that_never_ends_does_not_stop_a_fit():
    with fit_beside_a_page() as fit:
        assert fit.result(30) == 499_500


class Loop:
    def __init__(self):
        self.itself = self


@pytest.fixture
def freezer():
    gc.collect()  # or else earlier tests' garbage, once freed, would hide this one's growth
    gc.callbacks.append(callback := gc_freezer.Freezer())
    yield
    gc.callbacks.remove(callback)
    gc.unfreeze()


@pytest.mark.usefixtures("freezer")
def test_a_heap_that_has_grown_is_not_looked_through_again_but_later_cycles_are_freed():
    results = [[] for _ in range(2 * gc_freezer.GROWTH)]
    gc.collect()
    assert gc.get_freeze_count() > len(results)
    reader = Loop()
    gc.collect()
    left = weakref.ref(reader)
    del reader
    gc.collect()
    assert left() is None
