"""What is to be played: a tournament's pairings, and the secrets that their chance comes from."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import Connection, exists, func, insert, select, update

from hustings_tournament.records import Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.store.queries.base import Queries, now
from hustings_tournament.store.rows import in_utc
from hustings_tournament.store.schema import matches, pairings, periods
from hustings_tournament.store.values import Period, ScheduleEnd

_ROWS_AT_ONCE = 5_000
"""Keeps each statement far within its time limit, and a long schedule from being in memory twice."""


class ScheduleQueries(Queries):
    """Part of `Store`."""

    def add_pairings(self, tournament_id: int, batch: Iterable[Pairing]) -> None:
        """Schedules all of them or none. One that is there already is passed over; another of its number is refused."""
        ordered = sorted(batch, key=lambda pairing: pairing.number)
        spell = cache(lambda name: json.dumps(name, ensure_ascii=False))
        with self._changing(tournament_id) as database:
            for start in range(0, len(ordered), _ROWS_AT_ONCE):
                part = ordered[start : start + _ROWS_AT_ONCE]
                known = {old.number: old for old in _between(database, tournament_id, part[0].number, part[-1].number)}
                rows = []
                for new in part:
                    if new.number not in known:
                        known[new.number] = new
                        bots = f"[{','.join(map(spell, new.bots))}]"
                        rows.append((tournament_id, new.number, bots, new.deal, new.attempt, new.round, new.period))
                    elif known[new.number] != new:
                        raise self._refusal(f"match {new.number} is already scheduled, and differently")
                if rows:
                    self._database.insert_many(database, pairings, rows)

    def pairings(self, tournament_id: int, *, after: int = 0) -> list[Pairing]:
        """Every match that has been scheduled, played or not, by number; or just those `after` one."""
        with self._database.reading() as database:
            last = database.scalar(select(func.max(pairings.c.number)).filter_by(tournament_id=tournament_id))
            return _between(database, tournament_id, after + 1, last or 0)

    def schedule_end(self, tournament_id: int) -> ScheduleEnd:
        """How far the schedule goes, without reading it all."""
        highest = (func.coalesce(func.max(column), 0) for column in pairings.c["number", "deal", "round"])
        query = select(*highest).where(pairings.c.tournament_id == tournament_id)
        with self._database.reading() as database:
            return ScheduleEnd(*database.execute(query).one())

    def on_deal(self, tournament_id: int, deal: int) -> dict[int, bool]:
        """The number of each match that is scheduled on a deal, in order, and whether it has ended."""
        played = exists().where(matches.c.tournament_id == tournament_id, matches.c.number == pairings.c.number)
        query = select(pairings.c.number, played).filter_by(tournament_id=tournament_id, deal=deal)
        with self._database.reading() as database:
            return {number: bool(ended) for number, ended in database.execute(query.order_by(pairings.c.number))}

    def periods(self, tournament_id: int) -> list[Period]:
        """A tournament's periods, by number. The first is made with the tournament."""
        query = select(periods).filter_by(tournament_id=tournament_id).order_by(periods.c.number)
        with self._database.reading() as database:
            return [_period(row) for row in database.execute(query)]

    def add_period(self, tournament_id: int, number: int, secret: Secret) -> Period:
        """Begins a period. If it has begun already its first secret stands, so use the one that this returns."""
        key = {"tournament_id": tournament_id, "number": number}
        query = select(periods).filter_by(**key)
        with self._changing(tournament_id) as database:
            if database.execute(query).first() is None:
                database.execute(insert(periods), {**key, "secret": secret.reveal(), "began": now()})
            return _period(database.execute(query).one())

    def reveal_period(self, tournament_id: int, number: int) -> None:
        """Makes a period's secret public, for good."""
        key = {"tournament_id": tournament_id, "number": number}
        with self._changing(tournament_id) as database:
            if database.scalar(select(periods.c.number).filter_by(**key)) is None:
                raise self._refusal(f"has no period {number} in that tournament")
            database.execute(update(periods).filter_by(**key, revealed=None).values(revealed=now()))


def _between(database: Connection, tournament_id: int, first: int, last: int) -> list[Pairing]:
    columns = pairings.c["number", "bots", "deal", "attempt", "round", "period"]
    query = select(*columns).filter_by(tournament_id=tournament_id).order_by(pairings.c.number)
    # One string for each bot, and not for each seat, keeps a long list small.
    shared = cache(str)
    found: list[Pairing] = []
    # By range and not by LIMIT, for which PostgreSQL may sort all the rest of a table that it has not yet analysed.
    for start in range(first, last + 1, _ROWS_AT_ONCE):
        within = pairings.c.number.between(start, min(start + _ROWS_AT_ONCE - 1, last))
        if part := database.execute(query.where(within)).all():
            numbers, texts, *rest = zip(*part, strict=True)
            tables = (tuple(map(shared, bots)) for bots in json.loads(f"[{','.join(texts)}]"))
            found += map(Pairing, numbers, tables, *rest)
    return found


def _period(row: Any) -> Period:
    return Period(row.number, Secret.from_hex(row.secret), in_utc(row.began), row.revealed is not None)
