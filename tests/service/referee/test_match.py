import asyncio
from types import SimpleNamespace

import pytest

import hustings
from hustings_service.referee import match
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import End
from hustings_tournament.records import Clock, Fault, FaultKind, Outage, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant
from tests.service.rig import short_edition
from tests.service.virtual_time import in_virtual_time, stall

GAME = hustings.load("london", 2, short_edition(22))
ABSENT = Fault(FaultKind.ABSENT, 0, "away")


class Scripted:
    """A seat whose first turns take the given seconds, or are handed to the given coroutines. The rest take none."""

    version = "1"

    def __init__(self, *script, ready_after=0.0, **clock):
        self.script, self.ready_after = list(script), ready_after
        self.clock = Clock(**{"move": 1, "bank": 0, "grace": 0, "reconnect": 0} | clock)
        self.turns, self.times_left, self.ends, self.dismissals, self.tasks = [], [], [], [], []

    def start(self, start, listener):
        self.listener = listener
        asyncio.get_running_loop().call_later(self.ready_after, listener.ready)

    def ask(self, turn):
        self.turns.append(turn)
        self.times_left.append(self.listener.time_left())
        step = self.script.pop(0) if self.script else 0
        if callable(step):
            self.tasks.append(asyncio.create_task(step(self.listener, turn)))
        else:
            asyncio.get_running_loop().call_later(step, self.listener.answer, turn.number, turn.legal[0])

    def dismiss(self, fault):
        self.dismissals.append(fault)

    def end(self, end):
        self.ends.append(end)


async def play(*seats, max_strikes=3, hand_over=None):
    game = hustings.load("london", len(seats), GAME.edition)
    observer = SimpleNamespace(moved=lambda seconds: None, faulted=lambda fault: None)
    table = [
        (Entrant(name=f"bot{place}", kind="remote", clock=getattr(seat, "clock", Clock())), seat)
        for place, seat in enumerate(seats)
    ]
    with FairTime(asyncio.get_running_loop().time) as time:
        referee = Referee(game, {1: Secret.from_seed(1)}, max_strikes, time, observer)
        return await referee.play(
            Pairing(1, tuple(entrant.name for entrant, _ in table), 1), table, hand_over=hand_over
        )


def kinds(record, seat=0):
    return [fault.kind for fault in record.seats[seat].faults]


def charged(record, seat):
    return [record.move_seconds[turn.move_number] for turn in seat.turns]


def away_for(seconds, then_thinks=0.0):
    async def step(listener, turn):
        listener.dropped()
        await asyncio.sleep(seconds)
        listener.rejoined()
        await asyncio.sleep(then_thinks)
        listener.answer(turn.number, turn.legal[0])

    return step


@in_virtual_time
async def test_a_record_has_a_true_replay_and_each_moves_time():
    ada, bob = Scripted(0.25, 0.5000004), Scripted()
    record = await play(ada, bob)
    outcome = record.replay.verify().outcome
    assert [(seat.rank, seat.score) for seat in record.seats] == list(zip(outcome.ranks, outcome.scores, strict=True))
    assert charged(record, ada)[:3] == [0.25, 0.5, 0]
    assert len(record.move_seconds) == len(record.replay.moves)
    assert (record.seconds, record.referee_lag, record.replay.referee_moves) == (pytest.approx(0.75), 0, ())
    assert [(end.ranks, end.scores) for end in ada.ends + bob.ends] == [(outcome.ranks, outcome.scores)] * 2


@in_virtual_time
async def test_a_bot_is_neither_charged_nor_late_while_its_clock_is_held():
    holds = {}

    async def hand_over(place, hold_clock):
        holds[place] = hold_clock

    async def hindered(listener, turn):
        await asyncio.sleep(0.25)
        holds[0](True)
        await asyncio.sleep(4)
        holds[0](False)
        await asyncio.sleep(0.5)
        listener.answer(turn.number, turn.legal[0])

    ada = Scripted(hindered, 0.125)
    record = await play(ada, Scripted(), hand_over=hand_over)
    assert (kinds(record), charged(record, ada)[:2]) == ([], [0.75, 0.125])


@in_virtual_time
async def test_a_bot_is_asked_for_a_move_that_only_its_hidden_cards_force_and_not_for_one_that_all_can_see():
    async def build(listener, turn):
        listener.answer(turn.number, next((it for it in turn.legal if GAME.moves[it].verb == "play"), turn.legal[0]))

    ada = Scripted(*[build] * 99)
    record = await play(ada, Scripted())
    states = list(record.replay.states())
    assert any(len(turn.legal) == 1 for turn in ada.turns)
    assert [seconds is None for seconds in record.move_seconds] == [state.forced for state in states[:-1]]
    assert None in record.move_seconds


@in_virtual_time
async def test_a_bot_that_thinks_before_its_seat_has_returned_from_sending_is_charged():
    class Preempting(Scripted):
        def ask(self, turn):
            self.listener.sending()
            stall(0.005 * (turn.number == 1))
            super().ask(turn)

    ada = Preempting()
    assert charged(await play(ada, Scripted()), ada)[:2] == [0.005, 0]


@in_virtual_time
async def test_the_bank_pays_for_long_moves_until_it_is_empty():
    ada = Scripted(2.5, 0.2, 1.4, 1.2, bank=2)
    record = await play(ada, Scripted())
    assert [bank for _, bank, _ in ada.times_left[:5]] == pytest.approx([2, 0.5, 0.5, 0.1, 0], abs=0.002)
    assert [(fault.kind, fault.move_number) for fault in record.seats[0].faults] == [
        (FaultKind.LATE, ada.turns[3].move_number)
    ]
    assert record.seats[0].faults[0].detail == "gave no answer within 1.1s"
    assert record.replay.referee_moves == (ada.turns[3].move_number,)


@in_virtual_time
async def test_the_increment_is_earned_only_by_a_move_in_time():
    ada = Scripted(0.1, 0.1, 9, 0.1, increment=0.5)
    await play(ada, Scripted())
    assert [bank for _, bank, _ in ada.times_left[:5]] == pytest.approx([0, 0.5, 1, 0, 0.5])


@pytest.mark.parametrize(("seconds", "faults"), [(1.09, []), (1.11, [FaultKind.LATE])])
@in_virtual_time
async def test_an_answer_within_the_grace_counts(seconds, faults):
    ada = Scripted(seconds, grace=0.1)
    assert kinds(await play(ada, Scripted())) == faults
    assert ada.times_left[0] == (1, 0, 0.1)


@in_virtual_time
async def test_each_seat_has_its_own_clock_and_the_record_keeps_it():
    record = await play(Scripted(15, move=20), Scripted(0.2, move=0.1))
    assert (kinds(record, 0), kinds(record, 1)) == ([], [FaultKind.LATE])
    assert [seat.clock.move for seat in record.seats] == [20, 0.1]


@in_virtual_time
async def test_a_late_answer_does_not_end_the_next_turn():
    ada = Scripted(1.5, 0.9)
    record = await play(ada, Scripted())
    assert charged(record, ada)[:2] == pytest.approx([1, 0.9], abs=0.002)
    assert ada.turns[1].strikes == list(record.seats[0].faults)
    assert ada.turns[2].strikes == []


@in_virtual_time
async def test_at_the_last_strike_a_bot_forfeits_and_its_seat_is_played_out():
    ada, others = Scripted(9, 9), [Scripted(), Scripted()]
    record = await play(ada, *others, max_strikes=2)
    assert (len(ada.turns), len(ada.dismissals), record.replay.forfeits) == (2, 1, (0,))
    assert [seat.forfeited for seat in record.seats] == [True, False, False]
    assert record.seats[0].rank == 3
    assert record.replay.verify().over
    assert len(record.replay.referee_moves) > 2
    assert (ada.ends[0].forfeited, list(ada.ends[0].faults)) == (True, list(record.seats[0].faults))
    assert not any(turn.strikes for seat in others for turn in seat.turns)


@in_virtual_time
async def test_the_referees_moves_for_a_seat_follow_from_the_secret():
    first, second = [await play(ABSENT, Scripted(), Scripted()) for _ in range(2)]
    assert first.replay == second.replay
    assert (first.seats[0].rank, first.seats[0].faults) == (3, (ABSENT,))


@pytest.mark.parametrize("stall_begins", [0.0, 0.1, 0.195])
@in_virtual_time
async def test_a_stall_of_the_referee_is_not_charged_to_a_bot_that_answered_in_time(stall_begins):
    async def answer_during_a_stall(listener, turn):
        await asyncio.sleep(stall_begins)
        stall(1)
        await asyncio.sleep(0.02)  # the answer waits in a socket, and timers fire before it is read
        listener.answer(turn.number, turn.legal[0])

    ada = Scripted(answer_during_a_stall, move=0.2)
    record = await play(ada, Scripted())
    assert kinds(record) == []
    assert charged(record, ada)[0] < stall_begins + 0.04
    assert record.referee_lag == pytest.approx(1, abs=0.02)


@in_virtual_time
async def test_a_stall_does_not_excuse_a_bot_that_is_late_anyway():
    async def dawdle(listener, turn):
        stall(1)
        await asyncio.sleep(0.3)
        listener.answer(turn.number, turn.legal[0])

    assert kinds(await play(Scripted(dawdle, move=0.2), Scripted())) == [FaultKind.LATE]


@in_virtual_time
async def test_time_without_a_connection_is_forgiven_up_to_one_allowance_for_the_whole_match():
    ada = Scripted(away_for(1.5, 0.25), away_for(1), away_for(1.2), reconnect=2)
    record = await play(ada, Scripted())
    assert charged(record, ada)[:3] == pytest.approx([0.25, 0.5, 1], abs=0.002)
    assert kinds(record)[0] is FaultKind.MISSING
    assert [outage.seconds for outage in record.seats[0].outages[:2]] == pytest.approx([1.5, 1])


@in_virtual_time
async def test_a_brief_drop_buys_no_thinking_time():
    ada = Scripted(away_for(0.01, 1.5), reconnect=2)
    assert kinds(await play(ada, Scripted())) == [FaultKind.LATE]


@in_virtual_time
async def test_a_bot_that_never_comes_back_runs_out_of_strikes():
    async def vanish(listener, turn):
        listener.dropped()

    ada = Scripted(vanish, vanish, vanish, reconnect=2)
    record = await play(ada, Scripted())
    assert kinds(record) == [FaultKind.MISSING] * 3
    assert record.seats[0].outages == (Outage(ada.turns[0].move_number, None),)
    assert record.seconds == pytest.approx(5, abs=0.01)


@in_virtual_time
async def test_a_bot_that_drops_without_end_forfeits():
    async def flap(listener, turn):
        for _ in range(500):
            listener.dropped()
            listener.rejoined()

    record = await play(Scripted(flap), Scripted())
    assert (kinds(record), len(record.seats[0].outages)) == ([FaultKind.PROTOCOL], 101)


@in_virtual_time
async def test_a_crash_in_mid_move_is_one_fault_and_is_not_waited_out():
    async def crash(listener, turn):
        listener.failed(FaultKind.CRASHED, "exited")
        listener.failed(FaultKind.CRASHED, "exited again")

    record = await play(Scripted(crash, move=60), Scripted())
    assert (kinds(record), record.seats[0].strikes, record.seats[0].rank) == ([FaultKind.CRASHED], 0, 2)
    assert record.seconds < 1


@in_virtual_time
async def test_getting_ready_has_a_limit_of_its_own_and_a_lone_bot_wins_with_no_deal():
    slow, slower = Scripted(ready_after=9, ready=10), Scripted(ready_after=11, ready=10)
    record = await play(slow, slower)
    assert (kinds(record, 0), kinds(record, 1)) == ([], [FaultKind.NOT_READY])
    assert [(seat.rank, seat.score) for seat in record.seats] == [(1, None), (2, None)]
    assert (record.replay, slow.turns, slow.ends[0].view) == (None, [], None)


@in_virtual_time
async def test_a_match_that_every_bot_forfeits_is_not_rated():
    assert not (await play(ABSENT, ABSENT)).rated
    assert not (await play(Scripted(9), Scripted(9), max_strikes=1)).rated


@in_virtual_time
async def test_a_match_that_is_cut_short_is_called_off_with_no_fault():
    ada, bob = Scripted(9, 9), Scripted()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(play(ada, bob), 1.5)
    assert ada.ends == bob.ends == [End()]


@in_virtual_time
async def test_a_game_that_does_not_end_is_the_referees_failure(monkeypatch):
    monkeypatch.setattr(match, "MAX_MOVES", 5)
    ada = Scripted()
    with pytest.raises(RuntimeError, match="has not ended after 5 moves"):
        await play(ada, Scripted())
    assert ada.ends == [End()]


@in_virtual_time
async def test_a_note_is_kept_as_one_line_with_its_own_seat_and_only_with_an_answer_that_counts(monkeypatch):
    monkeypatch.setattr("hustings_service.referee.contestant.MAX_NOTES", 2)

    async def note(listener, turn):
        listener.answer(turn.number - 1, turn.legal[0], "for an earlier turn")
        listener.answer(turn.number, turn.legal[0], "a\nb\x1bc")

    ada = Scripted(note, 0, note, note)
    own, rival = (await play(ada, Scripted())).seats
    assert [(it.move_number, it.text) for it in own.notes] == [(ada.turns[at].move_number, "a b c") for at in (0, 2)]
    assert rival.notes == ()
