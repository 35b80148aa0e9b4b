import asyncio
import dataclasses
from types import SimpleNamespace

import pytest

from hustings_service.arena.lobby import PostponedError
from hustings_service.errors import LostError, PlayError
from hustings_service.referee.match import Referee
from hustings_service.schedule.scheduler import Scheduler
from hustings_tournament.records import Fault, FaultKind, Pairing
from tests.service.rig import running
from tests.service.virtual_time import in_virtual_time


def scheduler(play, kept, count=10, window=3):
    async def keep(record):
        kept.append(record.pairing)

    async def again(pairing):
        return dataclasses.replace(pairing, attempt=pairing.attempt + 1)

    made = Scheduler(play, keep, again, window)
    made.add([Pairing(number, ("a", "b"), number) for number in range(1, count + 1)])
    return made


async def one_second(pairing):
    await asyncio.sleep(1)
    return SimpleNamespace(pairing=pairing, seats=())


@in_virtual_time
async def test_matches_are_played_in_order_a_window_at_a_time():
    kept = []
    await scheduler(one_second, kept).run(asyncio.sleep(0))
    assert sorted(pairing.number for pairing in kept[:3]) == [1, 2, 3]
    assert (len(set(kept)), asyncio.get_running_loop().time()) == (10, 4)


@in_virtual_time
async def test_draining_keeps_the_matches_under_way_and_starts_no_more():
    kept = []
    draining = scheduler(one_second, kept)
    asyncio.get_running_loop().call_later(1.5, draining.drain)
    assert not await draining.run(asyncio.sleep(0))
    assert len(kept) == 6


@in_virtual_time
async def test_a_bot_that_is_lost_during_the_drain_is_not_blamed_but_one_lost_before_it_is():
    async def crash(pairing):
        await asyncio.sleep(1)
        return SimpleNamespace(pairing=pairing, seats=[SimpleNamespace(faults=[Fault(FaultKind.CRASHED, 0, "")])])

    kept = []
    draining = scheduler(crash, kept, window=1)
    asyncio.get_running_loop().call_later(1.5, draining.drain)
    assert not await draining.run(asyncio.sleep(0))
    assert [pairing.number for pairing in kept] == [1]


@in_virtual_time
async def test_a_match_that_is_lost_is_dealt_afresh_however_often_and_is_no_failure_of_the_referees():
    async def lose_five(pairing):
        if pairing.attempt < 5:
            raise LostError
        return await one_second(pairing)

    kept = []
    assert await scheduler(lose_five, kept, count=1).run(asyncio.sleep(0))
    assert [(pairing.number, pairing.attempt) for pairing in kept] == [(1, 5)]


@in_virtual_time
async def test_a_match_is_called_off_whether_it_is_being_played_put_off_or_still_to_come():
    async def play(pairing):
        if pairing.number == 1:
            raise PostponedError(asyncio.get_running_loop().create_future())
        return await one_second(pairing)

    kept = []
    scheduled = scheduler(play, kept, count=5, window=1)
    playing = asyncio.create_task(scheduled.run(asyncio.sleep(0)))
    await asyncio.sleep(1.5)
    assert scheduled.call_off({1, 2, 3, 4}) == {1, 3, 4}
    assert await playing
    assert [pairing.number for pairing in kept] == [2, 5]


@in_virtual_time
async def test_a_referee_that_keeps_failing_stops_the_tournament_with_the_cause():
    async def broken(pairing):
        raise KeyError("no such card")

    with pytest.raises(PlayError, match=r"failed 3 times at match 1: .*no such card"):
        await scheduler(broken, [], count=1).run(asyncio.sleep(0))


@pytest.mark.parametrize("duplicate", [False, True])
async def test_a_match_that_the_referee_fails_at_is_played_again_on_a_new_deal_unless_play_is_duplicate(
    tmp_path, monkeypatch, duplicate
):
    play, deals = Referee.play, []

    async def fail_once(self, pairing, table, state, *rest):
        deals.append(state.deal)
        if len(deals) == 1:
            raise RuntimeError("a bug")
        return await play(self, pairing, table, state, *rest)

    monkeypatch.setattr(Referee, "play", fail_once)
    async with running(tmp_path, ["ada", "bob"], duplicate=duplicate) as rig:
        rig.connect("ada")
        rig.connect("bob")
        records = await rig.finish()
    assert (records[0].replay.deal == deals[0]) is duplicate
    assert [seat.faults for record in records for seat in record.seats] == [()] * 4
