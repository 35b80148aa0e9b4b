"""Hypothesis plays one bot, which does anything at all, against a good one, with no transport and in virtual time."""

import asyncio
from types import SimpleNamespace

from grpc import StatusCode
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import hustings
from hustings_api.games import codec_for
from hustings_api.v1.arena_pb2 import Hello, Move, PlayRequest, PlayResponse, Ready, Rejoin
from hustings_service.arena.arena import Arena
from hustings_service.arena.limits import Limits
from hustings_service.arena.lobby import Lobby, PostponedError, TableQueue
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.match import Referee
from hustings_tournament.records import Clock, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant
from tests.service.arena.inside import connect, open_stream, remote
from tests.service.rig import short_edition
from tests.service.virtual_time import VirtualLoop

GAME = hustings.load("london", 2, short_edition(10))
CLOCK = Clock(move=0.1, bank=0, grace=0, ready=0.2, reconnect=0.1)
MATCHES = 3


class Protocol(RuleBasedStateMachine):
    @initialize()
    def open(self):
        self.loop = VirtualLoop()
        self.loop.set_exception_handler(lambda loop, context: self.errors.append(context))
        self.errors, self.records, self.streams = [], [], []
        self.start = self.turn = None
        self.events, self.match_of, self.sent, self.endings = {}, {}, set(), {}
        self.act(self.set_up)

    def set_up(self):
        self.arena = Arena(["london"], Limits(streams_per_bot=1000))
        self.lobby = Lobby(self.arena, 1)
        self.queue = TableQueue(self.lobby, "london", 1)
        self.queue.set_field(remote(["wild", "good"], 1.0), ())
        self.good = connect(self.arena, self.lobby.peers["good"])
        self.streams.append(connect(self.arena, self.lobby.peers["wild"]))
        self.playing = asyncio.create_task(self.play_all())

    async def play_all(self):
        observer = SimpleNamespace(moved=lambda seconds: None, faulted=lambda fault: None)
        with FairTime(self.loop.time) as time:
            referee = Referee(GAME, {1: Secret.from_seed(1)}, 3, time, observer)
            while (number := len(self.records)) < MATCHES:
                bots = ("wild", "good")[:: -1 if number % 2 else 1]
                try:
                    seating = await self.queue.seat(number, bots)
                except PostponedError as postponed:
                    await postponed.until
                    continue
                self.match_of |= {getattr(seat, "handle", None): number for seat in seating.seats}
                entrants = [Entrant(name=bot, kind="remote", clock=CLOCK) for bot in bots]
                table = list(zip(entrants, seating.seats, strict=True))
                self.records.append(await referee.play(Pairing(number, bots, number), table))
                self.queue.leave(seating)

    def act(self, action=lambda: None, seconds=0.0):
        async def step():
            action()
            end = self.loop.time() + seconds
            while True:
                await asyncio.sleep(0.001 if self.loop.time() + 0.02 > end else 0.02)
                if not self.good.outbox and self.loop.time() >= end:
                    return
                while self.good.outbox:
                    self.answer_well(self.good, PlayResponse.FromString(self.good.outbox.popleft()))

        self.loop.run_until_complete(step())

    def answer_well(self, stream, message):
        if message.HasField("match_start"):
            stream.receive(PlayRequest(ready=Ready(handle=message.match_start.handle)))
        elif message.HasField("turn"):
            self.move(stream, message.turn, message.turn.legal_moves[-1])

    def move(self, stream, turn, move):
        if stream is not self.good:
            self.sent.add((self.match_of[self.start.handle], turn.move_number, move))
        stream.receive(PlayRequest(move=Move(turn_id=turn.turn_id, move=move)))

    def read(self):
        """Take what the newest stream has. What is left on an older one is lost, as it would be."""
        stream, messages = self.streams[-1], []
        while stream.outbox:
            messages.append(message := PlayResponse.FromString(stream.outbox.popleft()))
            if message.HasField("match_start"):
                self.start, self.turn = message.match_start, None
                self.events.setdefault(self.start.handle, [])
            elif message.HasField("turn"):
                assert self.turn is None or message.turn.turn_id > self.turn.turn_id
                self.turn = message.turn
                self.events[self.start.handle] += message.turn.events
            elif message.HasField("match_end"):
                assert message.match_end.handle == self.start.handle
                self.events[self.start.handle] += message.match_end.events
                self.endings[self.start.handle] = self.start.seat, message.match_end
        return messages

    @rule(times=st.sampled_from([1, 3, 30]))
    def play_well(self, times):
        for _ in range(times):
            self.act(lambda: [self.answer_well(self.streams[-1], message) for message in self.read()[-1:]])

    @rule()
    def read_without_answering(self):
        self.read()

    @precondition(lambda self: self.turn is not None)
    @rule(move=st.none() | st.integers(0, GAME.move_count))
    def answer_the_last_turn_again_or_wrongly(self, move):
        self.act(lambda: self.move(self.streams[-1], self.turn, move))

    @rule(turns_first=st.integers(0, 3))
    def answer_an_earlier_turn(self, turns_first):
        self.play_well(turns_first)
        self.read()
        if self.turn is not None and self.turn.turn_id > 1:
            stale = Move(turn_id=self.turn.turn_id - 1, move=self.turn.legal_moves[0])
            self.act(lambda: self.streams[-1].receive(PlayRequest(move=stale)))

    @rule(
        request=st.sampled_from(
            [PlayRequest(hello=Hello()), PlayRequest(ready=Ready(handle="guess")), PlayRequest(move=Move(turn_id=9999))]
        )
    )
    def speak_out_of_order(self, request):
        stream = self.streams[-1]
        was_open = stream.is_open
        self.act(lambda: stream.receive(request))
        assert not was_open or stream.status.result()[0] is StatusCode.FAILED_PRECONDITION

    @rule()
    def drop(self):
        self.act(lambda: self.streams[-1].close(StatusCode.UNAVAILABLE, ""))

    @rule(rejoin=st.sampled_from(["own", "own", "none", "rival's"]), noticed=st.booleans())
    def connect_again(self, rejoin, noticed):
        own = self.start.handle if self.start else ""
        handle = {"own": own, "none": "", "rival's": getattr(self.good.seat, "handle", "")}[rejoin]

        def hello():
            if noticed:
                self.streams[-1].close(StatusCode.UNAVAILABLE, "")
            stream = open_stream(self.arena, self.lobby.peers["wild"])
            stream.receive(
                PlayRequest(hello=Hello(rejoin=Rejoin(handle=handle, events_seen=len(self.events.get(handle, ())))))
            )
            assert PlayResponse.FromString(stream.outbox[0]).welcome.rejoined == (handle == own != "")
            self.streams.append(stream)
            self.turn = None

        self.act(hello)

    @rule(seconds=st.sampled_from([0.05, 0.15, 0.5]))
    def wait(self, seconds):
        self.act(seconds=seconds)

    @invariant()
    def the_referee_never_fails_and_no_stream_has_two_jobs(self):
        assert not self.errors
        assert not self.playing.done() or self.playing.exception() is None
        assert self.good.is_open
        for peer in self.lobby.peers.values():
            assert sorted(map(id, peer.idle)) == sorted(id(it) for it in peer.streams if it.seat is None)
            assert all(stream.is_open for stream in peer.streams)

    def teardown(self):
        if not hasattr(self, "loop"):
            return
        try:
            while not self.playing.done():
                assert self.loop.time() < 100, "the tournament has stalled"
                self.act(seconds=0.5)
            self.playing.result()
            self.check_records()
        finally:
            self.playing.cancel()
            self.act()
            self.loop.close()

    def check_records(self):
        for number, record in enumerate(self.records):
            assert not record.seats[record.pairing.bots.index("good")].faults
            for state, text in zip(record.replay.states(), record.replay.moves, strict=False) if record.replay else ():
                chosen = not state.forced and state.move_number not in record.replay.referee_moves
                if chosen and record.pairing.bots[state.seat] == "wild":
                    assert (number, state.move_number, GAME.parse_move(text)) in self.sent
        for handle, (seat, end) in self.endings.items():
            record = self.records[self.match_of[handle]]
            assert list(end.ranks) == [it.rank for it in record.seats]
            assert len(end.faults) == len(record.seats[seat].faults)
            if record.replay:
                assert list(codec_for(GAME).read_events(self.events[handle])) == record.replay.verify().events(seat)
        assert not any(peer.seats for peer in self.lobby.peers.values())


TestProtocol = Protocol.TestCase
TestProtocol.settings = settings(
    max_examples=150, stateful_step_count=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
