import json
from dataclasses import replace
from random import Random

import pytest

from hustings_service.referee.clocks import SeatClock
from hustings_tournament.appeals.explanation import explain
from hustings_tournament.appeals.wording import tell
from hustings_tournament.records import Clock, Fault, FaultKind, Note, Outage, Pairing
from hustings_tournament.rulings import Ruling, RulingKind
from hustings_tournament.secret import Secret
from tests.tournament.played import STARTED, play_match, short_cup
from tests.tournament.samples import walkover


@pytest.fixture(scope="module")
def disputed():
    """Ada draws on her bank, drops, is late, and makes an illegal move. Also gives the numbers of those moves."""
    record = play_match(short_cup(), Secret.from_seed(1), Pairing(7, ("ada", "bob"), 4))
    turns = zip(record.replay.walk(), record.move_seconds, strict=False)
    slow, late, wrong = [move for move, (state, seconds) in enumerate(turns) if state.seat == 0 and seconds][:3]
    times = [{slow: 0.7, late: 0.95}.get(move, seconds) for move, seconds in enumerate(record.move_seconds)]
    ada = replace(
        record.seats[0],
        version="1\x1b[2J",
        clock=Clock(move=0.2, bank=1, increment=0.1),
        faults=(Fault(FaultKind.LATE, late, "no answer"), Fault(FaultKind.ILLEGAL, wrong, "no Tannery\r\nResult: won")),
        outages=(Outage(late, 0.25),),
        notes=(Note(wrong, "my plan"),),
        cpu_seconds=1.37,
    )
    return replace(record, seats=(ada, record.seats[1]), move_seconds=tuple(times), referee_lag=0.3), slow, late, wrong


def test_the_organiser_is_told_each_moment_with_the_bank_as_it_stood(disputed):
    record, slow, late, wrong = disputed
    lines = tell(explain(record, sealed=False)).split("\n")
    assert all(line.isprintable() for line in lines)
    assert r"Seat 0: ada, version 1\x1b[2J" in lines
    assert [line.strip() for line in lines if line.startswith("  At move")] == [
        f"At move {slow} it drew on its bank: 700ms was charged, and the bank went from 1s to 600ms.",
        f"At move {late} it lost its connection, and was back after 250ms.",
        f"At move {late} it was late (no answer). It had 200ms for the move, 600ms in the bank and 50ms of grace, "
        "which is 850ms. The referee stopped waiting at 950ms, and the bank went from 600ms to 0s. "
        f'That was strike 1, and the referee played "{record.replay.moves[late]}" for it, at random.',
        rf"At move {wrong} it made an illegal move (no Tannery\r\nResult: won). 1ms was charged, and the bank went "
        f'from 0s to 100ms. Its note was "my plan". That was strike 2, and the referee played '
        f'"{record.replay.moves[wrong]}" for it, at random.',
    ]
    assert "The referee was held up for 300ms while a clock ran. No bot was charged for that." in lines
    assert lines[-1] == "The result stands."


@pytest.mark.parametrize(
    ("owner", "sealed", "words", "times"),
    [(None, True, True, True), ("ada", False, True, True), ("bob", False, False, True), ("ada", True, False, False)],
)
def test_an_owner_sees_no_rivals_words_and_nothing_of_a_sealed_deal(disputed, owner, sealed, words, times):
    record, _, late, _ = disputed
    told = explain(record, sealed=sealed, owner=owner)
    for text in (tell(told), json.dumps(told.to_dict())):
        assert [it in text for it in ("Tannery", "my plan", record.replay.moves[late])] == [words] * 3
        assert ("950ms" in text or "0.95" in text, "late" in text) == (times, True)
        assert ("1.37" in text) == times
    assert (told.moves is not None) == times


def test_processor_time_is_told_for_just_the_seats_that_were_measured(disputed):
    record = disputed[0]
    seats = replace(record.seats[0], cpu_seconds=None), replace(record.seats[1], cpu_seconds=0.0)
    told = explain(replace(record, seats=seats), sealed=False)
    assert [seat["cpu_seconds"] for seat in told.to_dict()["seats"]] == [None, 0]
    _, ada, bob, _ = tell(told).split("\n\n")
    assert "processor" not in ada
    assert "  It used 0s of processor time." in bob.split("\n")


def test_the_bank_is_worked_out_as_the_referee_kept_it(disputed):
    record, random = disputed[0], Random(1)
    clock = Clock(move=0.2, bank=0.5, increment=0.1)
    seat_clock, times, faults, banks = SeatClock(clock), list(record.move_seconds), [], []
    for move in (it.move_number for it in explain(record, sealed=False).seats[0].timing.moves):
        seat_clock.start(0)
        taken, limit = random.uniform(0, 0.8), seat_clock.until_late(0)
        times[move] = seat_clock.stop(min(taken, limit + 0.001), in_time=taken < limit)
        if taken >= limit or move % 2:
            faults.append(Fault(FaultKind.MISSING if move % 2 else FaultKind.LATE, move, ""))
        banks.append(seat_clock.left(0)[1])
    seats = replace(record.seats[0], clock=clock, faults=tuple(faults)), record.seats[1]
    told = explain(replace(record, seats=seats, move_seconds=tuple(times)), sealed=False)
    assert [it.bank_after for it in told.seats[0].timing.moves] == pytest.approx(banks)
    assert min(banks) == 0 < max(banks)


def test_a_bot_that_did_not_play_is_told_nothing(disputed):
    with pytest.raises(ValueError, match="'eve' did not play in match 7"):
        explain(disputed[0], sealed=False, owner="eve")


def test_only_the_rulings_that_bear_on_a_match_are_told():
    entries = [("void", {"struck": (3,)}), ("void", {"struck": (4,)}), ("reverse", {"reverses": 1})]
    entries += [("disqualify", {"bot": "c"}), ("rematch", {"struck": (3,), "rematches": (9,)})]
    log = [
        Ruling(number=number, kind=RulingKind(kind), made=STARTED, reason="why", after=8, **fields)
        for number, (kind, fields) in enumerate(entries, start=1)
    ]
    told = explain(walkover(3), log, sealed=False)
    assert ([it.number for it in told.rulings], told.struck_by, told.rated) == ([1, 3, 5], 5, False)
    assert "No card was dealt" in tell(told)
    assert tell(explain(walkover(9), log, sealed=False)).startswith("Match 9, a rematch of match 3,")
    assert "without the disqualified (c)" in tell(explain(walkover(1, ("a", "b", "c")), log, sealed=False))
