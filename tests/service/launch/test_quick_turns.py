"""When the stopping of bots is put off, with bots that are only stand-ins, in virtual time."""

import asyncio
from types import SimpleNamespace

import pytest

from hustings_service.launch.turns import QUICK_TURNS, Turns
from hustings_tournament.records import Clock
from tests.service.virtual_time import in_virtual_time


class StandIn:
    def __init__(self):
        self.process, self.runs, self.pauses, self.has_read = self, False, 0, False
        self.seconds_to_stop = 0

    def resume(self):
        self.runs = True

    def halt(self):
        self.runs = self.seconds_to_stop > 0

    async def pause(self):
        await asyncio.sleep(self.seconds_to_stop)
        self.runs, self.pauses = False, self.pauses + 1

    async def let_read(self):
        self.runs, self.has_read = False, True


class Table:
    """Seats 0 and 1 are launched, and seat 2 is remote."""

    def __init__(self, move=1.0):
        self.bots, self.state = [StandIn(), StandIn()], SimpleNamespace(move_number=0)
        self.holds = []
        self.turns = Turns(dict(enumerate(self.bots)), [Clock(move=1.0), Clock(move=move)], self.state)

    @property
    def running(self):
        return [bot.runs for bot in self.bots]

    async def ask(self, seat):
        await self.turns.hand_over(seat, lambda is_held: self.holds.append((seat, is_held)))

    async def play(self, turns, seconds=0.0005):
        for turn in range(turns):
            await self.ask(turn % 2)
            await asyncio.sleep(seconds)
            self.state.move_number += 1


@pytest.mark.parametrize(("move", "seconds"), [(1.0, 0.006), (0.1, 0.003), (0.04, 0.0001), (0.0, 0.0001)])
@in_virtual_time
async def test_with_slow_moves_or_a_tight_clock_only_the_bot_that_is_asked_ever_runs(move, seconds):
    table = Table(move)
    for _ in range(10):
        await table.play(2, seconds)
        assert table.running == [False, True]


@in_virtual_time
async def test_bots_that_are_quick_are_not_stopped_until_the_match_is_over():
    table = Table()
    await table.play(200)
    assert table.running == [True, True]
    assert sum(bot.pauses for bot in table.bots) < QUICK_TURNS
    await table.turns.conclude()
    assert (table.running, [bot.has_read for bot in table.bots]) == ([False, False], [True, True])


@pytest.mark.parametrize(("seat", "running"), [(0, [True, False]), (2, [False, False])])
@in_virtual_time
async def test_a_seat_that_begins_to_think_has_the_core_within_a_25th_of_its_time(seat, running):
    table = Table(move=0.1)
    await table.play(20)
    await table.ask(seat)
    await asyncio.sleep(0.0041)
    assert table.running == running


@in_virtual_time
async def test_after_a_slow_move_the_next_turns_are_taken_strictly():
    table = Table()
    await table.play(20)
    await table.play(1, 0.1)
    await table.play(QUICK_TURNS)
    assert table.running == [False, True]


@in_virtual_time
async def test_a_bot_that_resists_being_stopped_is_seen_to_stop_before_another_clock_starts():
    table = Table()
    await table.play(20)
    table.bots[1].seconds_to_stop = 1
    await table.play(1, 0.1)
    await table.ask(2)
    assert table.running == [False, False]


@in_virtual_time
async def test_the_clock_of_a_seat_that_thinks_is_held_until_the_others_have_stopped():
    table = Table()
    await table.play(20)
    table.bots[1].seconds_to_stop = 1
    await table.play(1, 0.9)
    assert table.holds == [(0, True)]
    await asyncio.sleep(0.2)
    assert table.holds == [(0, True), (0, False)]


@in_virtual_time
async def test_nothing_is_stopped_after_the_match_has_been_called_off():
    table = Table()
    await table.play(20)
    table.turns.close()
    await asyncio.sleep(1)
    assert table.running == [True, True]
