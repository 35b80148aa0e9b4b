"""Matches that have ended: keeping them, and reading them whole or in brief."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, case, exists, func, select

from hustings.errors import ReplayError, quote
from hustings_tournament.records import FaultKind, MatchRecord, no_shows
from hustings_tournament.store import rows
from hustings_tournament.store.damage import UNREADABLE
from hustings_tournament.store.failures import NoSuchMatchError
from hustings_tournament.store.queries.base import Queries, bot_id, could_be_stored, insert_row, inserting
from hustings_tournament.store.schema import bots, matches, pairings, periods, replays, rulings, seats
from hustings_tournament.store.values import Mark, StoredResult, TimedReplay
from hustings_tournament.summary import MatchSummary

_LARGEST_NUMBER = 2**31 - 1
_MATCHES_AT_ONCE = 10_000
# Only a forfeit's faults bear on the table, and to parse every seat's would be slow.
_SEAT = (bots.c.name, *seats.c["rank", "strikes", "forfeited", "version"], case((seats.c.forfeited, seats.c.faults)))
_HEAD = matches.c["id", "number", "deal"]
_MATCH_ID = select(matches.c.id).filter_by(tournament_id=bindparam("tournament"), number=bindparam("number"))


class MatchQueries(Queries):
    """Part of `Store`."""

    def add_match(self, tournament_id: int, record: MatchRecord) -> bool:
        """Keeps a finished match. If its number is already kept, the first record stands, and this returns false."""
        bulk = rows.replay_row(record)
        with self._changing(tournament_id) as database:
            if database.scalar(_MATCH_ID, {"tournament": tournament_id, "number": record.pairing.number}) is not None:
                return False
            match_id = insert_row(database, matches, {"tournament_id": tournament_id, **rows.match_row(record)})
            seat_rows = [
                {"match_id": match_id, "seat": place, "bot_id": bot_id(database, seat.bot), **rows.seat_row(seat)}
                for place, seat in enumerate(record.seats)
            ]
            database.execute(inserting(seats), seat_rows)
            database.execute(inserting(replays), {"match_id": match_id, **bulk})
        return True

    def count_matches(self, tournament_id: int) -> int:
        """How many have ended."""
        query = select(func.count()).where(matches.c.tournament_id == tournament_id)
        with self._database.reading() as database:
            return database.execute(query).scalar_one()

    def summaries(self, tournament_id: int) -> list[MatchSummary]:
        """The tournament's finished matches, by number."""
        return sorted(self.summaries_between(tournament_id, Mark(), self.mark(tournament_id)), key=attrgetter("number"))

    def summaries_between(self, tournament_id: int, earlier: Mark, later: Mark) -> list[MatchSummary]:
        """The matches that it finished from one mark to another, in the order in which they were kept."""
        found, since, last = list[MatchSummary](), earlier.results, later.results
        with self._database.reading() as database:
            for start in range(since, last, _MATCHES_AT_ONCE):
                chosen = _kept(tournament_id, start + 1, min(start + _MATCHES_AT_ONCE, last))
                found += _summaries(database, select(*_HEAD).where(*chosen), "id")
        return found

    def mark(self, tournament_id: int) -> Mark:
        """How far the store has got. It is one statement, so its figures are all of one moment."""
        # Writers take turns, so no match with a lower id than the highest can still be on its way.
        highest = (
            select(func.max(matches.c.id)),
            *(select(func.max(it.c.number)).filter_by(tournament_id=tournament_id) for it in (pairings, rulings)),
        )
        query = select(*(func.coalesce(each.scalar_subquery(), 0) for each in highest))
        with self._database.reading() as database:
            return Mark(*map(int, database.execute(query).one()))

    def results(
        self, tournament_id: int, *, since: int = 0, most: int = _LARGEST_NUMBER
    ) -> tuple[list[StoredResult], int]:
        """A tournament's finished matches in the order of their keeping, and the `since` that gives only later ones.

        It looks at no more than `most` of the store's matches, other tournaments' included.
        """
        found: list[StoredResult] = []
        last = min(self.mark(tournament_id).results, since + most)
        with self._database.reading() as database:
            for start in range(since, last, _MATCHES_AT_ONCE):
                found += _results(database, tournament_id, start + 1, min(start + _MATCHES_AT_ONCE, last))
        return found, last

    def page(self, tournament_id: int, *, after: int = 0, limit: int, bot: str | None = None) -> list[MatchSummary]:
        """Up to `limit` finished matches whose numbers come next after `after`: all, or those that a bot sat in."""
        conditions = [matches.c.tournament_id == tournament_id, matches.c.number > _in_range(after)]
        if bot is not None:
            if not could_be_stored(bot):
                return []
            theirs = select(bots.c.id).filter_by(name=bot).scalar_subquery()
            own = seats.alias()
            conditions.append(exists().where(own.c.match_id == matches.c.id, own.c.bot_id == theirs))
        heads = select(*_HEAD).where(*conditions).order_by(matches.c.number).limit(_in_range(limit))
        with self._database.reading() as database:
            return list(_summaries(database, heads, "number"))

    def match(self, tournament_id: int, number: int) -> MatchRecord:
        """The whole record of a match, sealed or not. Raises `NoSuchMatchError` unless it has ended."""
        found = self.records(tournament_id, first=number, last=number)
        if not found:
            raise self._no_match(number)
        return found[0]

    def records(self, tournament_id: int, *, first: int, last: int) -> list[MatchRecord]:
        """The whole records of the finished matches numbered from `first` to `last`, sealed or not, by number."""
        wanted = matches.c.tournament_id == tournament_id, matches.c.number.between(_in_range(first), _in_range(last))
        bulk = select(matches.join(replays)).where(*wanted).order_by(matches.c.number)
        places = select(seats, bots.c.name).select_from(matches.join(seats).join(bots)).where(*wanted)
        with self._database.reading() as database:
            match_rows = database.execute(bulk).mappings().all()
            seat_rows = database.execute(places.order_by(matches.c.number, seats.c.seat)).mappings().all()
        tables = {match_id: list(table) for match_id, table in groupby(seat_rows, itemgetter("match_id"))}
        found = []
        for match in match_rows:
            try:
                found.append(rows.match_record(match, tables[match["id"]]))
            except ReplayError as error:
                raise self._refusal(f"the replay of match {match['number']} cannot be read: {error}") from error
            except UNREADABLE as error:
                raise self._damage(f"match {match['number']} is not as it was written") from error
        return found

    def is_sealed(self, tournament_id: int, number: int) -> bool:
        """Whether a match's replay would give away a deal on which another is still to be played.

        Nothing is sealed once its secret is out, as at the end. Raises `NoSuchMatchError` unless the match has ended.
        """
        asked = select(_sealed()).select_from(matches).filter_by(tournament_id=tournament_id, number=_in_range(number))
        with self._database.reading() as database:
            answer = database.scalar(asked)
        if answer is None:
            raise self._no_match(number)
        return bool(answer)

    def timed_replays(self, tournament_id: int, numbers: Collection[int]) -> dict[int, TimedReplay]:
        """The replays of a few matches by number, less any that is missing, unreadable or sealed."""
        wanted = matches.c.tournament_id == tournament_id, matches.c.number.in_([*map(_in_range, numbers)]), ~_sealed()
        query = select(matches.c.number, *replays.c["replay", "move_seconds"]).join_from(matches, replays)
        with self._database.reading() as database:
            stored = database.execute(query.where(*wanted, replays.c.replay.is_not(None))).all()
        found = {}
        for number, replay, move_seconds in stored:
            with suppress(zlib.error, ReplayError):
                found[number] = rows.timed_replay(replay, move_seconds)
        return found

    def _no_match(self, number: int) -> NoSuchMatchError:
        return NoSuchMatchError(f"{self._database.source}: has no match {quote(number)} in that tournament")


def _in_range(number: int) -> int:
    """A database fails on a number that its column cannot hold, instead of finding nothing."""
    return max(0, min(number, _LARGEST_NUMBER))


@cache
def _sealed() -> ColumnElement[bool]:
    """The condition that a row of `matches` is sealed."""
    other, own = matches.alias(), matches.c.tournament_id
    played = exists().where(other.c.tournament_id == pairings.c.tournament_id, other.c.number == pairings.c.number)
    to_come = exists().where(pairings.c.tournament_id == own, pairings.c.deal == matches.c.deal, ~played)
    period = periods.c.tournament_id == own, periods.c.number == matches.c.period
    revealed = exists().where(*period, periods.c.revealed.is_not(None))
    return to_come.correlate(matches) & ~revealed.correlate(matches)


def _kept(tournament_id: int, first: int, last: int) -> tuple[ColumnElement[bool], ...]:
    # The sum keeps a database off the index of the tournament, which would have it pass over every match each time.
    return matches.c.id.between(first, last), matches.c.tournament_id + 0 == tournament_id


def _summaries(database: Connection, heads: Select[Any], order: str) -> Iterator[MatchSummary]:
    chosen = heads.subquery()
    query = (
        select(chosen.c.number, chosen.c.deal, *_SEAT)
        .select_from(chosen.join(seats, seats.c.match_id == chosen.c.id).join(bots))
        .order_by(chosen.c[order], seats.c.seat)
    )
    # One string for each bot and version, and not for each seat, keeps a long list small in memory and in a pickle.
    shared = cache(str)
    for (number, deal), table in groupby(database.execute(query).all(), key=itemgetter(0, 1)):
        yield _summary(number, deal, table, shared)


def _summary(number: int, deal: int, table: Iterable[Sequence[Any]], shared: Callable[[str], str]) -> MatchSummary:
    """A match's summary, from a row for each seat, which has two columns before those of `_SEAT`."""
    _, _, names, ranks, strikes, forfeits, versions, faults = zip(*table, strict=True)
    kinds = (((FaultKind(fault["kind"]), fault["move"]) for fault in own or ()) for own in faults)
    missed = no_shows(kinds) if any(forfeits) else ()
    return MatchSummary(
        number, deal, tuple(map(shared, names)), ranks, strikes, forfeits, tuple(map(shared, versions)), missed
    )


def _results(database: Connection, tournament_id: int, first: int, last: int) -> Iterator[StoredResult]:
    wanted = _kept(tournament_id, first, last)
    heads = select(*matches.c["id", "number", "deal", "round", "started", "seconds"]).where(*wanted)
    places = select(seats.c.match_id, seats.c.score, *_SEAT)
    places = places.select_from(matches.join(seats).join(bots)).where(*wanted).order_by(matches.c.id, seats.c.seat)
    faulty = select(*seats.c["match_id", "seat", "faults"]).select_from(matches.join(seats))
    faulty = faulty.where(*wanted, seats.c.forfeited | (seats.c.strikes > 0)).order_by(matches.c.id, seats.c.seat)
    faults: dict[int, list[tuple[int, FaultKind, int]]] = {}
    for key, seat, own in database.execute(faulty):
        faults.setdefault(key, []).extend((seat, FaultKind(fault["kind"]), fault["move"]) for fault in own)
    by_id, shared = {row[0]: row for row in database.execute(heads).all()}, cache(str)
    for key, table in groupby(database.execute(places).all(), key=itemgetter(0)):
        _, number, deal, round_, started, seconds = by_id[key]
        seated = list(table)
        summary, scores = _summary(number, deal, seated, shared), tuple(row[1] for row in seated)
        ended = rows.in_utc(started) + timedelta(seconds=seconds)
        yield StoredResult(summary, round_, scores, tuple(faults.get(key, ())), ended)
