import asyncio
import json

import pytest
from grpc import StatusCode

import hustings
from hustings_api.games import codec_for, load_game
from hustings_api.v1 import arena_pb2
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.match import Referee
from hustings_tournament.records import FaultKind
from tests.service.raw_bot import RawBot
from tests.service.rig import running


async def test_a_bot_on_the_bare_stubs_plays_a_tournament_and_is_told_goodbye(tmp_path):
    bots = {"ada": {"remote": True, "params": {"depth": 3}}, "bob": {"remote": True}}
    async with running(tmp_path, bots, clock={"bank": "7s"}) as rig:
        ada = RawBot(rig.address, rig.token("ada"))
        rig.connect("bob")
        welcome = await ada.hello(version="v1", games=["london"])
        ends = [await ada.play_match(), await ada.play_match()]
        records = await rig.finish()
    async with ada:
        assert await ada.status() == (StatusCode.OK, "")
    assert ada.heard[-1].goodbye.reason == "the tournament has ended"
    assert (welcome.bot, welcome.server_version, rig.exits) == ("ada", hustings.__version__, {"bob": None})
    assert (json.loads(ada.start.params_json), ada.start.clock.bank_seconds) == ({"depth": 3}, 7)
    assert [tuple(end.ranks) for end in ends] == [record.replay.verify().outcome.ranks for record in records]
    assert [(seat.version, seat.faults) for seat in rig.seats("ada")] == [("v1", ())] * 2


@pytest.mark.parametrize("game", ["london", "election"])
async def test_a_seat_gets_just_its_own_views_and_events_and_no_rivals_name(tmp_path, game):
    keys = {} if game == "london" else {"game": game}
    async with running(tmp_path, ["ada", "bartholomew"], **keys) as rig, RawBot(rig.address, rig.token("ada")) as ada:
        rig.connect("bartholomew")
        await ada.hello()
        await ada.play_match()
        heard, events, start = list(ada.heard), ada.events, ada.start
        await ada.play_match()
        states = list((await rig.finish())[0].replay.states())
    codec = codec_for(load_game(start))
    turns = [message.turn for message in heard if message.HasField("turn")]
    assert [turn.move_number for turn in turns] == [
        state.move_number for state in states if state.seat == start.seat and not state.forced
    ]
    for turn in turns:
        assert codec.read_view(turn.view) == states[turn.move_number].view(start.seat)
        assert list(turn.legal_moves) == states[turn.move_number].legal_moves()
    assert list(codec.read_events(events)) == states[-1].events(start.seat)
    assert not any(b"bartholomew" in message.SerializeToString() for message in heard)


async def test_many_matches_run_at_once(tmp_path):
    async with running(tmp_path, ["ada", "bob"], deals=4) as rig:
        rig.connect("bob", streams=8)
        streams = [RawBot(rig.address, rig.token("ada")) for _ in range(8)]
        for stream in streams:
            await stream.hello()
        handles = {start.handle for start in await asyncio.gather(*(stream.sit() for stream in streams))}
        assert (len(handles), rig.records) == (8, [])
        await asyncio.gather(*(stream.play_match() for stream in streams))
        assert len(await rig.finish()) == 8
        await asyncio.gather(*(stream.hang_up() for stream in streams))


@pytest.fixture
def three_late_turns(monkeypatch):
    """A minute passes as each of ada's first three turns is sent."""
    passed, delays, play = [0], iter([60] * 3), Referee.play

    class Hurried(FairTime):
        def now(self):
            return FairTime.now(self) + passed[0]

    class SlowSeat:
        def __init__(self, seat):
            self.seat, self.version, self.dismiss, self.end = seat, seat.version, seat.dismiss, seat.end

        def start(self, start, listener):
            self.listener = listener
            self.seat.start(start, listener)

        def ask(self, turn):
            self.seat.ask(turn)
            self.listener.sending()
            passed[0] += next(delays, 0)

    def play_slowly(referee, pairing, table, *more):
        return play(referee, pairing, [(it, SlowSeat(seat) if it.name == "ada" else seat) for it, seat in table], *more)

    monkeypatch.setattr("hustings_service.arena.server.FairTime", Hurried)
    monkeypatch.setattr(Referee, "play", play_slowly)


async def test_a_late_answer_is_not_taken_for_the_next_move_and_the_strike_is_explained(tmp_path, three_late_turns):
    bots = {"ada": {"remote": True, "clock": {"move": "30s"}}, "bob": {"remote": True}}
    async with running(tmp_path, bots, max_strikes=99, cards=20) as rig, RawBot(rig.address, rig.token("ada")) as ada:
        rig.connect("bob")
        await ada.hello()
        await ada.sit()
        *_, missed, turn = [await ada.expect("turn") for _ in range(4)]
        assert len(turn.legal_moves) > 1
        await ada.answer(missed, move=turn.legal_moves[0])
        await ada.answer(turn, move=turn.legal_moves[-1], note="n" * 500)
        await ada.answer(turn, move=turn.legal_moves[0])
        end = await ada.play_match()
        await ada.play_match()
        record = (await rig.finish())[0]
    told = [(it.kind, it.move_number, it.detail) for it in turn.strikes]
    assert told == [(arena_pb2.FAULT_KIND_LATE, missed.move_number, "gave no answer within 30s")]
    assert turn.strikes[0] in end.faults
    assert record.replay.moves[turn.move_number] == ada.start.moves[turn.legal_moves[-1]].text
    assert [(it.move_number, it.text) for it in record.seats[0].notes] == [(turn.move_number, "n" * 200)]
    assert [(seat.clock.move, seat.bot) for seat in record.seats] == [(30, "ada"), (20, "bob")]


async def test_an_answer_from_the_last_match_is_not_taken_for_a_move_in_this_one(tmp_path):
    async with running(tmp_path, ["ada", "bob"]) as rig, RawBot(rig.address, rig.token("ada")) as ada:
        rig.connect("bob")
        await ada.hello()
        await ada.play_match()
        old_turns = [message.turn for message in ada.heard if message.HasField("turn")]
        await ada.sit()
        turn = await ada.expect("turn")
        for old in old_turns:
            await ada.answer(old, move=99999)
        await ada.answer(turn)
        await ada.play_match()
        await rig.finish()
    assert rig.faults("ada") == []


async def test_illegal_and_missing_moves_are_strikes_and_three_forfeit(tmp_path):
    async with running(tmp_path, ["ada", "bob"], cards=20) as rig, RawBot(rig.address, rig.token("ada")) as ada:
        rig.connect("bob")
        await ada.hello()
        await ada.sit()
        for move in (2**32 - 1, None, 0):
            await ada.answer(await ada.expect("turn"), move=move)
        end = await ada.expect("match_end")
        await ada.play_match()
        record = (await rig.finish())[0]
    kinds = [fault.kind for fault in record.seats[0].faults]
    assert kinds == [FaultKind.ILLEGAL, FaultKind.MISSING, FaultKind.ILLEGAL]
    assert "move ids run from 0 to" in end.faults[0].detail
    assert "'repay' is not legal" in end.faults[2].detail
    assert (end.forfeited, list(end.ranks), record.replay.forfeits) == (True, [2, 1], (0,))
    assert not rig.seats("ada")[1].forfeited
