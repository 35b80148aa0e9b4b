"""An explanation in plain words."""

from collections.abc import Iterator

from hustings.phrases import counted
from hustings_tournament.appeals.explanation import Explanation, TimedMove, ToldFault, ToldSeat
from hustings_tournament.durations import format_duration
from hustings_tournament.names import shown
from hustings_tournament.records import Clock, FaultKind, Outage
from hustings_tournament.rulings import in_words

FAULT_WORDS = {
    FaultKind.LATE: "was late",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.MISSING: "gave no move",
    FaultKind.NOT_READY: "was not ready in time",
    FaultKind.ABSENT: "was absent",
    FaultKind.CRASHED: "crashed",
    FaultKind.PROTOCOL: "broke the protocol",
}
_BANK_DRAWS = 5
"""How many of a seat's largest draws on its bank are told."""


def tell(explanation: Explanation) -> str:
    """Lines that are safe to print, whatever a bot has put in its version, its notes or its faults."""
    parts = [_opening(explanation), *(_seat(seat, explanation) for seat in explanation.seats), _closing(explanation)]
    return "\n\n".join("\n".join(map(shown, lines)) for lines in parts)


def tell_seats(explanation: Explanation) -> str:
    """Just each seat's clock and faults, for a match that belongs to no tournament."""
    return "\n".join(shown(line) for seat in explanation.seats for line in _seat(seat, explanation))


def _opening(it: Explanation) -> Iterator[str]:
    which = f"Match {it.match}" + (f", a rematch of match {it.replaces}," if it.replaces else "")
    yield f"{which} was played in round {it.round}, on deal {it.deal}, from the secret of period {it.period}."
    length = "" if it.moves is None else f", for {counted(it.moves, 'move')}, which count from 0"
    yield f"It began at {in_words(it.started)} and took {_time(it.seconds)}{length}."
    if not it.dealt:
        yield "No card was dealt, as fewer than two bots were there to play."
    elif it.sealed and it.owner is not None:
        yield "Its deal is still being played, so the seats' times and the faults' details are held back until then."
    elif it.sealed:
        yield "Its deal is still being played, and what follows may show cards: do not pass it to an entrant yet."


def _seat(seat: ToldSeat, it: Explanation) -> Iterator[str]:
    yield f"Seat {seat.seat}: {seat.bot}, " + (f"version {seat.version}" if seat.version else "which gave no version")
    if seat.content_hash:
        yield f"  It played from the copy whose hash is {seat.content_hash}."
    yield f"  Clock: {_clock(seat.clock)}."
    if timing := seat.timing:
        yield (
            f"  It was asked for {counted(len(timing.moves), 'move')}. The median took {_time(timing.median)}, and the "
            f"slowest, move {timing.slowest.move_number}, took {_time(timing.slowest.seconds)}. It ended with "
            f"{_time(timing.moves[-1].bank_after)} in the bank."
        )
    if seat.cpu_seconds is not None:
        yield f"  It used {_time(seat.cpu_seconds)} of processor time."
    events = [
        *((outage.move_number, _outage(outage)) for outage in seat.outages),
        *((move.move_number, f"it drew on its bank: {_timed(move)}.") for move in _largest_draws(seat)),
        *((fault.move_number, _fault(number, fault, seat)) for number, fault in enumerate(seat.faults, start=1)),
    ]
    for move, words in sorted(events, key=lambda event: event[0]):
        yield f"  At move {move} {words}" if it.dealt else f"  Before play {words}"
    if not seat.faults and not seat.outages:
        yield "  It had no fault, and lost no connection."


def _clock(clock: Clock) -> str:
    increment = f", which gains {format_duration(clock.increment)} a move" if clock.increment else ""
    move, bank, grace, ready, reconnect = map(
        format_duration, (clock.move, clock.bank, clock.grace, clock.ready, clock.reconnect)
    )
    return (
        f"{move} a move, then a bank of {bank}{increment}; {grace} of grace; {ready} to get ready; "
        f"{reconnect} free to reconnect"
    )


def _largest_draws(seat: ToldSeat) -> list[TimedMove]:
    faulty = {fault.move_number for fault in seat.faults if fault.timed}
    moves = seat.timing.moves if seat.timing else ()
    draws = [it for it in moves if it.seconds > seat.clock.move and it.bank_before and it.move_number not in faulty]
    return sorted(draws, key=lambda it: -it.seconds)[:_BANK_DRAWS]


def _timed(move: TimedMove) -> str:
    return f"{_time(move.seconds)} was charged, and {_bank(move)}"


def _overrun(move: TimedMove, clock: Clock) -> str:
    return (
        f"It had {_time(clock.move)} for the move, {_time(move.bank_before)} in the bank and {_time(clock.grace)} of "
        f"grace, which is {_time(clock.move + move.bank_before + clock.grace)}. The referee stopped waiting at "
        f"{_time(move.seconds)}, and {_bank(move)}"
    )


def _bank(move: TimedMove) -> str:
    before, after = _time(move.bank_before), _time(move.bank_after)
    return f"the bank stayed at {after}" if before == after else f"the bank went from {before} to {after}"


def _outage(outage: Outage) -> str:
    back = "did not come back" if outage.seconds is None else f"was back after {_time(outage.seconds)}"
    return f"it lost its connection, and {back}."


def _fault(number: int, fault: ToldFault, seat: ToldSeat) -> str:
    words = [f"it {FAULT_WORDS[fault.kind]}" + (f" ({fault.detail})." if fault.detail else ".")]
    if fault.timed:
        words.append(f"{_overrun(fault.timed, seat.clock) if fault.kind is FaultKind.LATE else _timed(fault.timed)}.")
    if fault.note:
        words.append(f'Its note was "{fault.note}".')
    if fault.kind.is_strike:
        played = f'played "{fault.referee_played}"' if fault.referee_played else "moved"
        words.append(f"That was strike {number}, and the referee {played} for it, at random.")
    if seat.forfeited and number == len(seat.faults):
        words.append("It forfeited the match.")
    return " ".join(words)


def _closing(it: Explanation) -> Iterator[str]:
    if round(it.referee_lag, 4):
        yield f"The referee was held up for {_time(it.referee_lag)} while a clock ran. No bot was charged for that."
    else:
        yield "The referee was not held up while a clock ran."
    if all(seat.forfeited for seat in it.seats):
        yield "Result: every bot forfeited, and none is first."
    else:
        yield f"Result: {'; '.join(map(_result, sorted(it.seats, key=lambda seat: seat.rank)))}."
    yield _standing(it)
    yield from map(str, it.rulings)


def _result(seat: ToldSeat) -> str:
    score = "" if seat.score is None else f" with a score of {seat.score}"
    return f"{seat.rank}. {seat.bot}{score}{', by forfeit' * seat.forfeited}"


def _standing(it: Explanation) -> str:
    if it.struck_by is not None:
        return f"It is struck out by ruling {it.struck_by}, and counts for nothing."
    if not any(seat.counts for seat in it.seats):
        return "It counts for nothing, since a disqualification leaves it no two bots."
    if not it.rated:
        if all(seat.forfeited for seat in it.seats if seat.counts):
            return "It is not rated, since every bot that counts forfeited."
        return "It is not rated, since only one bot that counts sat down."
    if left_out := dict.fromkeys(seat.bot for seat in it.seats if not seat.counts):
        return f"It counts without the disqualified ({', '.join(left_out)}), and the others keep their order."
    if absent := dict.fromkeys(seat.bot for seat in it.seats if not seat.rated):
        return f"The result stands, and is rated without those that never sat down ({', '.join(absent)})."
    return "The result stands."


def _time(seconds: float) -> str:
    return format_duration(round(seconds, 4 if seconds < 1 else 3))
