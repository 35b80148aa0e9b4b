"""Links that go silent, between the real referee and real streams, in virtual time."""

import asyncio
import contextlib
import random
from collections import deque

import pytest
from grpc import StatusCode

import hustings
from hustings_api.v1.arena_pb2 import Hello, Move, PlayRequest, Pong, Ready, Rejoin
from hustings_service.arena.arena import Arena
from hustings_service.arena.limits import Limits
from hustings_service.arena.stream import Peer, StreamSeat
from hustings_service.errors import RefusedError
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.contestant import Unobserved
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import PolicySeat
from hustings_tournament.records import Clock, FaultKind, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant
from tests.service.arena.inside import open_stream
from tests.service.rig import short_edition
from tests.service.virtual_time import in_virtual_time, stall

GAME = hustings.load("london", 2, short_edition(22))


class Remote:
    """A client and its link. Its first turns are handed to the given coroutines, and answered when those return."""

    def __init__(self, *script, answers_pings=True, delay=0.001, most_streams=64):
        self.arena, self.peer = Arena(["london"], Limits()), Peer("ada", most_streams, lambda: None)
        self.arena.tap = self._carry
        self.script, self.answers_pings, self.delay = deque(script), answers_pings, delay
        self.heard, self.held, self.moves = [], None, {}
        self.loop, self.handle, self.busy = asyncio.get_running_loop(), "", 0.0
        self.dial()

    def dial(self):
        self.held, self.stream = None, open_stream(self.arena, self.peer)
        self.stream.receive(
            PlayRequest(hello=Hello(answers_pings=self.answers_pings, rejoin=Rejoin(handle=self.handle)))
        )

    def fall_silent(self):
        self.held = []

    def recover(self):
        held, self.held = self.held or [], None
        for action, message in held:
            action(message)

    def told(self, kind):
        return [getattr(message, kind) for message in self.heard if message.HasField(kind)]

    async def play(self, max_strikes=3, **clock):
        """Return its part of the record, and the seconds that each of its moves was charged."""
        await asyncio.sleep(4 * self.delay)
        clock = Clock(**{"move": 0.2, "bank": 0, "grace": 0, "reconnect": 20} | clock)
        pairing = Pairing(1, ("ada", "bob"), 1)
        with FairTime(self.loop.time) as time:
            referee = Referee(GAME, {1: Secret.from_seed(1)}, max_strikes, time, Unobserved())
            state = referee.deal(pairing)
            seats = StreamSeat(self.arena, self.stream), PolicySeat(state, "random")
            table = [
                (Entrant(name=name, kind="remote", clock=clock), it)
                for name, it in zip(pairing.bots, seats, strict=True)
            ]
            record = await referee.play(pairing, table, state)
        movers = [state.seat for state in record.replay.walk()]
        times = [it for it, seat in zip(record.move_seconds, movers, strict=False) if it is not None and seat == 0]
        return record.seats[0], times

    def _carry(self, stream, message):
        if not isinstance(message, PlayRequest) and stream is self.stream:
            stream.outbox.clear()
            self.loop.call_later(self.delay, self._pass, self._hear, message)

    def _pass(self, action, message):
        if self.held is None:
            action(message)
        else:
            self.held.append((action, message))

    def _say(self, **message):
        request, self.busy = PlayRequest(busy_seconds=self.busy, **message), 0.0
        self.loop.call_later(self.delay, self._pass, self.stream.receive, request)

    def _hear(self, message):
        self.heard.append(message)
        if message.HasField("ping"):
            self._say(pong=Pong())
        elif message.HasField("match_start"):
            self.handle = message.match_start.handle
            self._say(ready=Ready(handle=self.handle))
        elif message.HasField("turn") and message.turn.turn_id not in self.moves:
            self.moves[message.turn.turn_id] = asyncio.create_task(self._think(message.turn))

    async def _think(self, turn):
        if self.script:
            await self.script.popleft()(self)
        self._say(move=Move(turn_id=turn.turn_id, move=turn.legal_moves[0]))


def thinks(seconds):
    return lambda remote: asyncio.sleep(seconds)


def silent_for(seconds, *, then=Remote.recover, after=0.0, busy=0.0):
    async def step(remote):
        await asyncio.sleep(after)
        remote.fall_silent()
        await asyncio.sleep(seconds)
        remote.busy = busy
        then(remote)

    return step


def kinds(seat):
    return [fault.kind for fault in seat.faults]


@pytest.mark.parametrize("clock", [{"bank": 5}, {"move": 0.1}], ids=["with a bank", "shorter than a ping"])
@pytest.mark.parametrize(("seconds", "then"), [(1.1, Remote.recover), (8, Remote.recover), (8, Remote.dial)])
@in_virtual_time
async def test_a_silence_is_paid_for_from_the_allowance_and_is_on_record(clock, seconds, then):
    seat, times = await Remote(thinks(0), silent_for(seconds, then=then, after=0.09)).play(**clock)
    assert kinds(seat) == []
    assert [outage.seconds for outage in seat.outages] == [pytest.approx(seconds + 0.09, abs=0.01)]
    assert max(times) < 0.01


@in_virtual_time
async def test_silent_and_closed_links_share_one_allowance_and_then_the_clock_runs():
    async def closed(remote):
        remote.stream.close(StatusCode.UNAVAILABLE, "")
        await asyncio.sleep(1)
        remote.dial()

    seat, times = await Remote(closed, silent_for(3), silent_for(60)).play(bank=5, reconnect=2)
    assert times[:3] == pytest.approx([0, 2, 3.4], abs=0.02)
    assert kinds(seat) == [FaultKind.MISSING] * 3
    assert [outage.seconds and round(outage.seconds) for outage in seat.outages] == [1, 3, None]


@pytest.mark.parametrize("answers_pings", [True, False])
@in_virtual_time
async def test_a_bot_that_thinks_is_charged_for_all_of_it_and_has_no_outage(answers_pings):
    remote = Remote(thinks(4), thinks(1.45), answers_pings=answers_pings)
    seat, times = await remote.play(bank=5)
    assert (kinds(seat), seat.outages) == ([FaultKind.LATE], ())
    assert times[:2] == pytest.approx([4, 1.4], abs=0.01)
    assert bool(remote.told("ping")) == bool(remote.told("welcome")[0].silence_seconds) == answers_pings


@pytest.mark.parametrize(("seconds", "faults"), [(4, []), (6, [FaultKind.LATE]), (7.3, [FaultKind.LATE])])
@in_virtual_time
async def test_a_bot_that_was_too_busy_to_answer_pings_is_charged_as_one_that_thinks(seconds, faults):
    async def busy(remote):
        remote.fall_silent()
        await asyncio.sleep(seconds)
        remote.busy = seconds
        remote.recover()

    seat, times = await Remote(busy).play(bank=5, reconnect=2)
    assert (kinds(seat), seat.outages) == (faults, ())
    assert times[0] >= min(seconds, 5.2)


@in_virtual_time
async def test_an_answer_that_comes_while_the_link_is_being_tested_is_still_late():
    seat, _ = await Remote(silent_for(0.4), silent_for(0.4, then=Remote.dial)).play(reconnect=0.1)
    assert kinds(seat) == [FaultKind.LATE] * 2


@pytest.mark.parametrize("seed", range(20))
@in_virtual_time
async def test_no_way_of_keeping_quiet_gains_more_than_the_allowance(seed):
    chance, taken = random.Random(seed), {}

    async def cheat(remote):
        began, number = remote.loop.time(), remote.told("turn")[-1].move_number
        for _ in range(chance.randint(1, 2)):
            then, busy = chance.choice([Remote.recover, Remote.dial]), chance.choice([0, 0, 9, -9, float("nan")])
            await silent_for(chance.uniform(0, 1.2), then=then, after=chance.uniform(0, 0.2), busy=busy)(remote)
        taken[number] = remote.loop.time() - began

    remote = Remote(*[cheat] * 30)
    seat, _ = await remote.play(max_strikes=99, reconnect=2)
    struck = {fault.move_number for fault in seat.faults}
    assert struck
    assert sum(max(0, seconds - 0.2) for number, seconds in taken.items() if number not in struck) <= 2


@in_virtual_time
async def test_neither_a_long_round_trip_nor_a_stall_of_the_referees_is_a_silence():
    async def stalls(remote):
        for _ in range(20):
            await asyncio.sleep(0.1)
            stall(5)

    seat, _ = await Remote(thinks(3), stalls, delay=0.4).play(move=9)
    assert (kinds(seat), seat.outages) == ([], ())


@in_virtual_time
async def test_no_number_of_silences_is_a_forfeit_and_no_number_of_pongs_is_a_flood():
    async def flicker(remote):
        for _ in range(300):
            await silent_for(1.2, after=0.1)(remote)

    seat, _ = await Remote(flicker).play(move=600)
    assert (kinds(seat), len(seat.outages)) == ([], 100)


@in_virtual_time
async def test_a_silent_stream_is_given_no_match_until_it_is_heard_again():
    remote = Remote(silent_for(60))
    await remote.play(reconnect=0)
    assert (remote.peer.idle, remote.peer.streams) == ([], set())
    for _ in range(2):
        remote.recover()
        await asyncio.sleep(0.1)
        assert remote.peer.idle == [remote.stream]
        remote.fall_silent()
        await asyncio.sleep(3)
        assert (remote.peer.idle, remote.peer.streams) == ([], set())


@in_virtual_time
async def test_a_match_that_began_unheard_goes_to_the_bots_next_stream():
    remote = Remote()
    remote.loop.call_later(0.003, remote.fall_silent)
    remote.loop.call_later(4, remote.dial)
    seat, _ = await remote.play()
    assert (kinds(seat), len(seat.outages)) == ([], 1)


@in_virtual_time
async def test_silent_streams_are_closed_to_make_room_for_a_bot_at_its_limit():
    remote = Remote(most_streams=1)
    await silent_for(5, then=lambda _: None, after=1)(remote)
    with contextlib.suppress(RefusedError):
        open_stream(remote.arena, remote.peer)
    assert not remote.stream.is_open


@in_virtual_time
async def test_a_bot_is_told_of_its_grace_and_after_a_rejoin_of_what_is_left():
    async def redial(remote):
        await asyncio.sleep(0.23)
        remote.dial()
        await asyncio.sleep(0.005)

    remote = Remote(redial)
    await remote.play(grace=0.05)
    assert remote.told("match_start")[0].clock.grace_seconds == 0.05
    assert [turn.grace_seconds for turn in remote.told("turn")[:3]] == pytest.approx([0.05, 0.02, 0.05], abs=0.002)
