"""What can be asked of the store."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, Table, func, insert, select, update

from hustings.errors import ReplayError, quote
from hustings_tournament.records import MatchRecord
from hustings_tournament.secret import Secret
from hustings_tournament.store import rows
from hustings_tournament.store.failures import StoreError, explained
from hustings_tournament.store.schema import bots, matches, replays, seats, tokens, tournaments
from hustings_tournament.store.settings import settings
from hustings_tournament.store.sqlite import open_database
from hustings_tournament.store.values import StoredToken, StoredTournament
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament


class Store:
    """A server's tournaments, matches and tokens.

    Each method blocks, is one transaction, and is on the disk when it returns. Any may raise `StoreError`, after
    which nothing has changed and the call can be tried again.
    """

    def __init__(self, engine: Engine, source: str) -> None:
        self._reader = engine
        self._writer = engine.execution_options(writing=True)
        self._source = source

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Opens the store in a file, making the file and its folder, or bringing its tables up to date, if need be."""
        source = os.fspath(path)
        with explained(source):
            return cls(open_database(Path(path)), source)

    def close(self) -> None:
        """Lets go of the file."""
        self._reader.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def find_tournament(self, name: str) -> StoredTournament | None:
        """The tournament of exactly that name, if there is one."""
        with self._transaction(self._reader) as database:
            row = database.execute(select(tournaments).filter_by(name=name)).first()
        if row is None:
            return None
        finished = row.finished is not None
        return StoredTournament(row.id, name, row.settings, Secret.from_hex(row.secret), finished, row.address)

    def create_tournament(self, tournament: Tournament, secret: Secret) -> StoredTournament:
        """Adds a tournament, whose name must be new."""
        name, fixed = tournament.name, settings(tournament)
        row = {"name": name, "settings": fixed, "secret": secret.reveal(), "attempts": 0, "created": _now()}
        with self._transaction(self._writer) as database:
            if database.scalar(select(tournaments.c.id).filter_by(name=name)) is not None:
                raise StoreError(f"{self._source}: already has a tournament called {quote(name)}; choose another name")
            new_id = _insert(database, tournaments, row)
        return StoredTournament(new_id, name, fixed, secret, finished=False, address=None)

    def next_attempt(self, tournament_id: int) -> int:
        """0, then 1, 2 and so on: a number that this tournament has never been given, even before a crash."""
        return self._update_tournament(tournament_id, attempts=tournaments.c.attempts + 1) - 1

    def set_address(self, tournament_id: int, address: str) -> None:
        """Remembers where the tournament listens, so that remote bots can find it again after a restart."""
        self._update_tournament(tournament_id, address=address)

    def finish(self, tournament_id: int) -> None:
        """Marks the tournament as ended, if it is not already."""
        self._update_tournament(tournament_id, finished=func.coalesce(tournaments.c.finished, _now()))

    def add_match(self, tournament_id: int, record: MatchRecord) -> bool:
        """Keeps a finished match. If its number is already kept, the first record stands, and this returns false."""
        bulk = rows.replay_row(record)
        with self._transaction(self._writer) as database:
            kept = select(matches.c.id).filter_by(tournament_id=tournament_id, number=record.pairing.number)
            if database.scalar(kept) is not None:
                return False
            match_id = _insert(database, matches, {"tournament_id": tournament_id, **rows.match_row(record)})
            seat_rows = [
                {"match_id": match_id, "seat": place, "bot_id": _bot_id(database, seat.bot), **rows.seat_row(seat)}
                for place, seat in enumerate(record.seats)
            ]
            database.execute(insert(seats), seat_rows)
            database.execute(insert(replays), {"match_id": match_id, **bulk})
        return True

    def summaries(self, tournament_id: int) -> list[MatchSummary]:
        """The tournament's finished matches, by number."""
        query = (
            select(matches.c.number, matches.c.deal, seats.c.bot_id, seats.c.rank, seats.c.strikes, seats.c.forfeited)
            .join_from(matches, seats)
            .where(matches.c.tournament_id == tournament_id)
            .order_by(matches.c.number, seats.c.seat)
        )
        found = []
        with self._transaction(self._reader) as database:
            # One string for each bot, and not for each seat, keeps a long list small in memory and in a pickle.
            names = {bot.id: bot.name for bot in database.execute(select(bots))}
            for (number, deal), table in groupby(database.execute(query), key=itemgetter(0, 1)):
                _, _, ids, ranks, strikes, forfeits = zip(*table, strict=True)
                found.append(MatchSummary(number, deal, tuple(names[bot] for bot in ids), ranks, strikes, forfeits))
        return found

    def match(self, tournament_id: int, number: int) -> MatchRecord:
        """The whole record of a match, which must be there."""
        query = select(matches.join(replays)).where(
            matches.c.tournament_id == tournament_id, matches.c.number == number
        )
        with self._transaction(self._reader) as database:
            match = database.execute(query).mappings().first()
            if match is None:
                raise StoreError(f"{self._source}: has no match {number} in that tournament")
            table = select(seats.join(bots)).where(seats.c.match_id == match["id"]).order_by(seats.c.seat)
            seat_rows = database.execute(table).mappings().all()
        try:
            return rows.match_record(match, seat_rows)
        except (zlib.error, ReplayError) as error:
            raise StoreError(f"{self._source}: the replay of match {number} cannot be read: {error}") from error

    def add_token(self, digest: str, bot: str | None) -> None:
        """Keeps the hash of a new token: a bot's, or with `None` the organiser's."""
        with self._transaction(self._writer) as database:
            bot_id = None if bot is None else _bot_id(database, bot)
            database.execute(insert(tokens), {"digest": digest, "bot_id": bot_id, "created": _now()})

    def tokens(self) -> list[StoredToken]:
        """Those that have not been revoked, oldest first."""
        live = select(tokens.c.digest, bots.c.name).outerjoin_from(tokens, bots).where(tokens.c.revoked.is_(None))
        with self._transaction(self._reader) as database:
            return [StoredToken(digest, bot) for digest, bot in database.execute(live.order_by(tokens.c.id))]

    def revoke_tokens(self, bot: str | None) -> int:
        """Revokes all of a bot's tokens, or with `None` the organiser's, and returns how many were live."""
        owner = tokens.c.bot_id
        theirs = owner.is_(None) if bot is None else owner.in_(select(bots.c.id).filter_by(name=bot))
        revoke = update(tokens).where(theirs, tokens.c.revoked.is_(None)).values(revoked=_now())
        with self._transaction(self._writer) as database:
            return database.execute(revoke).rowcount

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Connection]:
        with explained(self._source), engine.begin() as connection:
            yield connection

    def _update_tournament(self, tournament_id: int, **values: object) -> int:
        """Returns how many attempts it has now been given."""
        with self._transaction(self._writer) as database:
            database.execute(update(tournaments).filter_by(id=tournament_id).values(**values))
            attempts: int | None = database.scalar(select(tournaments.c.attempts).filter_by(id=tournament_id))
        if attempts is None:
            raise StoreError(f"{self._source}: has no tournament with the id {tournament_id}")
        return attempts


def _bot_id(database: Connection, name: str) -> int:
    """A bot joins the server with its first token or match."""
    bot_id: int | None = database.scalar(select(bots.c.id).filter_by(name=name))
    return bot_id or _insert(database, bots, {"name": name})


def _insert(database: Connection, table: Table, row: Mapping[str, Any]) -> int:
    """Returns the new row's id. Unlike RETURNING, this works on SQLite before 3.35."""
    key = database.execute(insert(table), row).inserted_primary_key
    assert key is not None
    return int(key.id)


def _now() -> datetime:
    return datetime.now(UTC)
