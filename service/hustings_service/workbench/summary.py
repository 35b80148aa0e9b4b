"""How a watched match came out, for its entrant."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hustings_service.workbench.last_output import quoted
from hustings_service.workbench.match import Match
from hustings_service.workbench.move_times import MoveTimes, brief


def as_dict(match: Match, replay_file: Path) -> dict[str, Any]:
    """Return what `--json` prints. Of a match that was stopped it has no seats."""
    lineup, seats = match.lineup, match.record.seats if match.record else ()
    return {
        "game": lineup.tournament.game,
        "seed": lineup.seed,
        "moves": lineup.state.move_number,
        "seats": [
            {
                "bot": label,
                "version": seat.version,
                "rank": seat.rank,
                "score": seat.score,
                "forfeited": seat.forfeited,
                "times": times and asdict(times),
                "cpu_seconds": seat.cpu_seconds,
                "faults": [asdict(fault) for fault in seat.faults],
                "notes": [asdict(note) for note in seat.notes],
            }
            for label, seat, times in zip(lineup.labels, seats, _times(match), strict=False)
        ],
        "replay": str(replay_file),
        "folder": str(match.folder),
    }


def in_words(match: Match) -> Iterator[str]:
    """Yield each seat's times and faults, and the last output of any that had one."""
    for place, (seat, times) in enumerate(zip(match.record.seats if match.record else (), _times(match), strict=False)):
        used = "" if seat.cpu_seconds is None else f"; {brief(seat.cpu_seconds)} of processor time"
        yield f"Seat {place}, {match.lineup.labels[place]}: {times or 'no move'}{used}."
        yield from (f"  {fault.kind} at move {fault.move_number}: {fault.detail}" for fault in seat.faults)
        if seat.faults and match.last_output[place]:
            yield "  Its last output:"
            yield quoted(match.last_output[place])


def own_loser(match: Match) -> int | None:
    """Return the first seat that did not win and was not a built-in's, if there is one."""
    seats = zip(match.record.seats if match.record else (), match.lineup.tournament.bots, strict=False)
    return next((place for place, (seat, bot) in enumerate(seats) if seat.rank > 1 and bot.builtin is None), None)


def _times(match: Match) -> list[MoveTimes | None]:
    by_seat: dict[int | None, list[float]] = {seat: [] for seat in range(match.lineup.tournament.players)}
    if match.record is not None and match.record.replay is not None:
        for seconds, state in zip(match.record.move_seconds, match.record.replay.walk(), strict=False):
            if seconds is not None:
                by_seat[state.seat].append(seconds)
    return [MoveTimes.of(seconds) for seconds in by_seat.values()]
