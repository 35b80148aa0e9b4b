"""One match, from its record: all that bears on a dispute, for the organiser or for one bot's owner."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median
from typing import Any

from hustings.errors import hint, quote
from hustings_tournament.json_values import to_json
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, Outage, SeatRecord
from hustings_tournament.rulings import Ruling, RulingsInForce
from hustings_tournament.summary import MatchSummary


@dataclass(frozen=True, slots=True)
class TimedMove:
    """A move that a bot was asked for. Times are in seconds."""

    move_number: int
    seconds: float
    bank_before: float
    bank_after: float


@dataclass(frozen=True, slots=True)
class Timing:
    """How a seat used its clock."""

    median: float
    slowest: TimedMove
    moves: tuple[TimedMove, ...]


@dataclass(frozen=True, slots=True)
class ToldFault:
    """A fault, with what surrounds it. Any part that the reader may not see is `None`."""

    kind: FaultKind
    move_number: int
    detail: str | None
    timed: TimedMove | None
    """If the bot was being asked for that move."""
    referee_played: str | None
    note: str | None
    """What the bot said of that move."""


@dataclass(frozen=True, slots=True)
class ToldSeat:
    """One bot's part."""

    seat: int
    bot: str
    version: str
    content_hash: str | None
    """Of the copy that it played from, if it has one."""
    rank: int
    score: int | None
    forfeited: bool
    counts: bool
    """Whether the rulings leave it in the table."""
    rated: bool
    """Whether it is also evidence of strength, which it is not if its bot never sat down."""
    clock: Clock
    timing: Timing | None
    """`None` if it was asked for no move, or the times are withheld."""
    cpu_seconds: float | None
    """`None` if it was not measured, or the times are withheld."""
    faults: tuple[ToldFault, ...]
    outages: tuple[Outage, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """`appeals.wording.tell` puts it into words."""

    match: int
    deal: int
    round: int
    period: int
    started: datetime
    seconds: float
    referee_lag: float
    dealt: bool
    moves: int | None
    """`None` if no card was dealt, or the number is withheld."""
    sealed: bool
    owner: str | None
    """The bot whose owner it is told for; `None` for the organiser."""
    seats: tuple[ToldSeat, ...]
    rated: bool
    struck_by: int | None
    """The ruling by which it counts for nothing."""
    replaces: int | None
    """The match that it is a rematch of."""
    rulings: tuple[Ruling, ...]
    """All that bear on it, with any that have been reversed."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        plain: dict[str, Any] = json.loads(to_json(self))
        return plain


def explain(
    record: MatchRecord,
    rulings: Sequence[Ruling] = (),
    *,
    sealed: bool,
    owner: str | None = None,
    old_scoring: bool = False,
) -> Explanation:
    """`rulings` is the tournament's log, and `sealed` is whether the match's deal is still to be played again.

    For an `owner`, rivals' faults lose their words and notes. While it is sealed the owner gets only what an export
    would hold: no move, no time, and not their own faults' words, which may quote their cards. Raises `ValueError` if
    the owner's bot did not play.
    """
    pairing, verdict, summary = record.pairing, RulingsInForce(rulings), MatchSummary.of(record)
    if owner is not None and owner not in pairing.bots:
        raise ValueError(f"{quote(owner)} did not play in match {pairing.number}; {hint(owner, pairing.bots)}")
    withheld = sealed and owner is not None
    visible = replace(record, replay=None, move_seconds=()) if withheld else record
    movers, counting = _movers(visible), verdict.seats_that_count(summary)
    rated = verdict.rated_ranks(summary, old_scoring=old_scoring)
    seats = []
    for place, seat in enumerate(record.seats):
        asked = [(move, visible.move_seconds[move]) for move, mover in enumerate(movers) if mover == place]
        timed = {it.move_number: it for it in _run_the_clock(seat, asked)}
        in_full = owner in (None, seat.bot) and not withheld
        seats.append(
            ToldSeat(
                seat=place,
                bot=seat.bot,
                version=seat.version,
                content_hash=seat.content_hash,
                rank=seat.rank,
                score=seat.score,
                forfeited=seat.forfeited,
                counts=place in counting,
                rated=place in rated,
                clock=seat.clock,
                timing=_timing(tuple(timed.values())),
                cpu_seconds=None if withheld else seat.cpu_seconds,
                faults=tuple(
                    _fault(it, timed.get(it.move_number), seat, record, in_full=in_full) for it in seat.faults
                ),
                outages=seat.outages,
            )
        )
    return Explanation(
        match=pairing.number,
        deal=pairing.deal,
        round=pairing.round,
        period=pairing.period,
        started=record.started,
        seconds=record.seconds,
        referee_lag=record.referee_lag,
        dealt=record.replay is not None,
        moves=None if visible.replay is None else len(visible.replay.moves),
        sealed=sealed,
        owner=owner,
        seats=tuple(seats),
        rated=bool(rated),
        struck_by=verdict.struck.get(pairing.number),
        replaces=verdict.rematches.get(pairing.number),
        rulings=tuple(_bearing_on(summary, rulings)),
    )


def _movers(record: MatchRecord) -> list[int | None]:
    """The seat that was to make each move. Only the rules can say, so none if they cannot play the replay through."""
    try:
        states = record.replay.walk() if record.replay else ()
        return [state.seat for state, _ in zip(states, record.move_seconds, strict=False)]
    except ValueError:
        return []


def _run_the_clock(seat: SeatRecord, asked: Iterable[tuple[int, float | None]]) -> Iterator[TimedMove]:
    """The record has no bank, so it is worked out again as the referee did."""
    clock, bank = seat.clock, seat.clock.bank
    faults = {fault.move_number: fault.kind for fault in seat.faults if fault.kind.is_strike}
    for move, seconds in asked:
        if seconds is not None:
            kind, overran = faults.get(move), seconds >= clock.move + bank + clock.grace
            # A missing move is either an empty answer, which came in time, or none.
            timed_out = kind is FaultKind.LATE or (kind is FaultKind.MISSING and overran)
            before, bank = bank, max(0.0, bank - max(0.0, seconds - clock.move)) + clock.increment * (not timed_out)
            yield TimedMove(move, seconds, before, bank)


def _timing(moves: tuple[TimedMove, ...]) -> Timing | None:
    return Timing(median(it.seconds for it in moves), max(moves, key=lambda it: it.seconds), moves) if moves else None


def _fault(fault: Fault, timed: TimedMove | None, seat: SeatRecord, record: MatchRecord, *, in_full: bool) -> ToldFault:
    if not in_full:
        return ToldFault(fault.kind, fault.move_number, None, timed, None, None)
    replay = record.replay
    played = (
        replay.moves[fault.move_number]
        if replay and fault.kind.is_strike and fault.move_number < len(replay.moves)
        else None
    )
    note = next((note.text for note in seat.notes if note.move_number == fault.move_number), None)
    return ToldFault(fault.kind, fault.move_number, fault.detail, timed, played, note)


def _bearing_on(match: MatchSummary, rulings: Iterable[Ruling]) -> Iterator[Ruling]:
    found = set()
    for ruling in rulings:
        if match.number in (*ruling.struck, *ruling.rematches) or ruling.bot in match.bots or ruling.reverses in found:
            found.add(ruling.number)
            yield ruling
