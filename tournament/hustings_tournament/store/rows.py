"""A match record as rows of the tables, and back."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import repeat
from typing import Any

from sqlalchemy import RowMapping

from hustings import Replay
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, Note, Outage, Pairing, SeatRecord
from hustings_tournament.store.schema import checksum
from hustings_tournament.store.values import TimedReplay


def match_row(record: MatchRecord) -> dict[str, Any]:
    """A row for `matches`, less its keys."""
    row = {
        "number": record.pairing.number,
        "deal": record.pairing.deal,
        "attempt": record.pairing.attempt,
        "round": record.pairing.round,
        "period": record.pairing.period,
        "started": record.started.astimezone(UTC),
        "seconds": record.seconds,
        "referee_lag": record.referee_lag,
        "node": record.node,
    }
    return row | {"checksum": _checksum(row, ({"name": seat.bot, **seat_row(seat)} for seat in record.seats))}


def seat_row(seat: SeatRecord) -> dict[str, Any]:
    """A row for `seats`, less its keys."""
    return {
        "rank": seat.rank,
        "score": seat.score,
        "strikes": seat.strikes,
        "forfeited": seat.forfeited,
        # PostgreSQL's text cannot hold this one character, and a bot must not be able to keep a result out.
        "version": seat.version.replace("\0", "\ufffd"),
        "clock": asdict(seat.clock),
        "params": dict(seat.params),
        "faults": [{"kind": it.kind, "move": it.move_number, "detail": it.detail} for it in seat.faults],
        "outages": [{"move": it.move_number, "seconds": it.seconds} for it in seat.outages],
        "content_hash": seat.content_hash,
        "cpu_seconds": seat.cpu_seconds,
    }


def replay_row(record: MatchRecord) -> dict[str, Any]:
    """A row for `replays`, less its key."""
    notes = [[(note.move_number, note.text) for note in seat.notes] for seat in record.seats]
    return {
        "replay": None if record.replay is None else zlib.compress(record.replay.to_json().encode()),
        "move_seconds": _packed(record.move_seconds),
        "notes": _packed(notes) if any(notes) else None,
    }


def check_match(match: RowMapping, seat_rows: Sequence[RowMapping]) -> None:
    """Raises `ValueError` unless these are the rows that were written. A match from before format 4 has no checksum."""
    if not seat_rows or [row["seat"] for row in seat_rows] != list(range(len(seat_rows))):
        raise ValueError("a seat is missing")
    if match.get("checksum") not in (None, _checksum(match, seat_rows)):
        raise ValueError("the checksum is wrong")


def match_record(match: RowMapping, seat_rows: Sequence[RowMapping]) -> MatchRecord:
    """A match's record, from a row of `matches` joined to `replays`, and its `seats` in order, joined to `bots`."""
    check_match(match, seat_rows)
    notes = repeat(()) if match["notes"] is None else _unpacked(match["notes"])
    seats = tuple(map(_seat_record, seat_rows, notes))
    bots = tuple(seat.bot for seat in seats)
    return MatchRecord(
        pairing=Pairing(match["number"], bots, match["deal"], match["attempt"], match["round"], match["period"]),
        seats=seats,
        replay=None if match["replay"] is None else _replay(match["replay"]),
        move_seconds=tuple(_unpacked(match["move_seconds"])),
        started=in_utc(match["started"]),
        seconds=match["seconds"],
        referee_lag=match["referee_lag"],
        node=match["node"],
    )


def timed_replay(replay: bytes, move_seconds: bytes) -> TimedReplay:
    """A replay and its times, from those columns of `replays`."""
    return TimedReplay(_replay(replay), tuple(_unpacked(move_seconds)))


def in_utc(moment: datetime) -> datetime:
    """A time from either database: SQLite keeps no zone, and PostgreSQL answers in the server's."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _checksum(match: Mapping[Any, Any], seat_rows: Iterable[Mapping[Any, Any]]) -> int:
    """Stores hold it, so what it covers must never change. It leaves out floats, which a database may spell anew."""
    numbers = [int(match[key]) for key in ("number", "deal", "attempt", "round", "period")]
    table = [
        [None if row[key] is None else int(row[key]) for key in ("rank", "score", "strikes", "forfeited")]
        + [row[key] for key in ("name", "version", "clock", "params", "faults", "outages")]
        for row in seat_rows
    ]
    return checksum(json.dumps([numbers, table]))


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


def _unpacked(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def _replay(data: bytes) -> Replay:
    return Replay.from_json(zlib.decompress(data).decode())


def _seat_record(row: RowMapping, notes: Iterable[tuple[int, str]]) -> SeatRecord:
    return SeatRecord(
        bot=row["name"],
        version=row["version"],
        rank=row["rank"],
        score=row["score"],
        forfeited=row["forfeited"],
        clock=Clock(**row["clock"]),
        params=row["params"],
        faults=tuple(Fault(FaultKind(fault["kind"]), fault["move"], fault["detail"]) for fault in row["faults"]),
        outages=tuple(Outage(outage["move"], outage["seconds"]) for outage in row["outages"]),
        notes=tuple(Note(*note) for note in notes),
        content_hash=row["content_hash"],
        cpu_seconds=row["cpu_seconds"],
    )
