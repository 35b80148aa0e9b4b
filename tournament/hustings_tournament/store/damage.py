"""Looking for damage in what the tables of any format hold. Each function returns the first sign of it, in words."""

import json
import zlib
from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, RowMapping, Table, exists, func, inspect, select

from hustings_tournament.secret import Secret
from hustings_tournament.store import migrations, rows, schema
from hustings_tournament.store.older_formats import columns_by_table
from hustings_tournament.store.schema import bots, matches, pairings, periods, replays, seats, tournaments
from hustings_tournament.store.values import TournamentState

UNREADABLE = (ValueError, TypeError, LookupError, zlib.error)
"""What comes of decoding a row that is not as it was written."""
_MATCHES_AT_ONCE = 500
_LONG = (matches, seats, replays, pairings)

_Present = Mapping[str, Collection[str]]


def in_tables(database: Connection, version: str, *, latest: int | None = None) -> str | None:
    """Reads the whole store, or of its matches only the `latest` so many, and then none of its schedule."""
    present = columns_by_table(database)
    return (
        _in_layout(database, present, version)
        or _in_short_tables(database, present)
        or (None if latest else _in_schedule(database))
        or _in_matches(database, present, latest=latest)
    )


def in_matches(database: Connection, tournament_id: int) -> str | None:
    """Reads one tournament's."""
    return _in_matches(database, columns_by_table(database), matches.c.tournament_id + 0 == tournament_id)


def _in_layout(database: Connection, present: _Present, version: str) -> str | None:
    # A dump that is restored only in part lacks its foreign keys, which come last.
    keys = {name: len(found) for (_, name), found in inspect(database).get_multi_foreign_keys().items()}
    for name, table in schema.metadata.tables.items():
        lacks_columns = version == migrations.LATEST and set(table.columns.keys()) - set(present.get(name, ()))
        if lacks_columns or (name in present and keys.get(name, 0) < len(table.foreign_keys)):
            return f"part of the table {name} is missing"
    return None


def _in_short_tables(database: Connection, present: _Present) -> str | None:
    for name, table in schema.metadata.tables.items():
        if name in present and table not in _LONG:
            try:
                for row in database.execute(select(*_columns(table, present))).mappings().all():
                    _check_row(table, row)
            except UNREADABLE:
                return f"a row of the table {name} is not as it was written"
    has_secret = exists().where(periods.c.tournament_id == tournaments.c.id, periods.c.number == 1)
    has_owner = exists().where(periods.c.tournament_id == tournaments.c.id)
    if database.scalar(select(tournaments.c.id).where(~has_secret)) is not None:
        return "a tournament's secret is missing"
    if database.scalar(select(periods.c.number).where(~has_owner)) is not None:
        return "a tournament is missing"
    return None


def _check_row(table: Table, row: RowMapping) -> None:
    if table is periods:
        Secret.from_hex(text := row["secret"])
    elif table is tournaments:
        TournamentState(row["state"])
        json.loads(text := row["definition"])
    else:
        return
    if row.get("checksum") not in (None, schema.checksum(text)):
        raise ValueError("the checksum is wrong")


def _in_schedule(database: Connection) -> str | None:
    try:
        for part in database.scalars(select(pairings.c.bots)).partitions(10_000):
            json.loads(f"[{','.join(part)}]")
    except UNREADABLE:
        return "the schedule cannot be read"
    return None


def _in_matches(
    database: Connection, present: _Present, *wanted: ColumnElement[bool], latest: int | None = None
) -> str | None:
    keys = matches.c.id, seats.c.match_id, replays.c.match_id
    end = max(database.scalar(select(func.max(key))) or 0 for key in keys)
    heads = select(*_columns(matches, present), *_columns(replays, present)).select_from(matches.outerjoin(replays))
    places = select(*_columns(seats, present), bots.c.name).select_from(matches.join(seats).join(bots))
    places = places.order_by(matches.c.id, seats.c.seat)
    first: int | None = max(end - latest, 0) if latest else 0
    orphans = select(replays.c.match_id).where(~exists().where(matches.c.id == replays.c.match_id))
    while first is not None:
        last, number = first + _MATCHES_AT_ONCE - 1, None
        if database.scalar(orphans.where(replays.c.match_id.between(first, last))) is not None:
            return "a match is missing"
        within = matches.c.id.between(first, last), *wanted
        try:
            seat_rows = database.execute(places.where(*within)).mappings().all()
            tables = {key: list(table) for key, table in groupby(seat_rows, itemgetter("match_id"))}
            for match in database.execute(heads.where(*within)).mappings().all():
                number = match["number"]
                rows.check_match(match, tables[match["id"]])
                for packed in (match["move_seconds"], *filter(None, (match["replay"], match.get("notes")))):
                    zlib.decompress(packed)
        except UNREADABLE:
            return f"{'a match' if number is None else f'match {number}'} is not as it was written"
        # By the next id that there is, since a damaged one may be vast.
        later = (database.scalar(select(func.min(key)).where(key > last)) for key in keys)
        first = min((it for it in later if it is not None), default=None)
    return None


def _columns(table: Table, present: _Present) -> list[Column[Any]]:
    return [column for column in table.columns if column.name in present.get(table.name, (column.name,))]
