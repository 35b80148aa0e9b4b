"""Ways to look into a store, and to make it fail."""

import gzip
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Engine, MetaData, Table, create_engine, event
from sqlalchemy.pool import NullPool

import hustings
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, Outage, Pairing, SeatRecord
from hustings_tournament.secret import Secret
from hustings_tournament.store import migrations

SECRET = Secret.from_seed(1)


def eventful_match():
    state = hustings.load("london", players=3).new_state(seed=1)
    moves = state.playout(2)
    faults = (Fault(FaultKind.ILLEGAL, 4, "sent \0 and 机器人"), Fault(FaultKind.CRASHED, 9, "exit status 1"))
    seats = (
        SeatRecord("Zoë", "1.2", 1, 40, False, Clock(move=0.2), {"depth": 3, "weights": [0.1, None, {"a": True}]}),
        SeatRecord("b", "", 3, -7, True, Clock(), faults=faults, outages=(Outage(2, 0.25), Outage(9, None))),
        SeatRecord("Zoë", "1.2", 2, 0, False, Clock(bank=0), cpu_seconds=12345.67),
    )
    return MatchRecord(
        pairing=Pairing(5, ("Zoë", "b", "Zoë"), deal=2, attempt=3, round=4, period=6),
        seats=seats,
        replay=hustings.Replay.of(state, referee_moves=[4], forfeits=[1]),
        move_seconds=tuple(None if move % 9 == 0 else move / 7001 for move in range(moves)),
        started=datetime(2030, 1, 2, 3, 4, 5, 678901, tzinfo=timezone(timedelta(hours=2))),
        seconds=1 / 3,
        referee_lag=0.001,
        node="far-1 (0a1b2c3d)",
    )


def engine_on(place):
    if isinstance(place, Path):
        return create_engine(URL.create("sqlite", database=str(place)), poolclass=NullPool)
    return create_engine(place.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)


def begun_at(place, version):
    """Make an empty store as the Hustings of that version did."""
    if isinstance(place, Path):
        place.parent.mkdir()
    with engine_on(place).begin() as connection:
        migrations.run_steps(connection, version)


def frozen_at(place, version):
    """Put that format's fixture there."""
    frozen = gzip.decompress((Path(__file__).with_name("fixtures") / f"format-{version}.db.gz").read_bytes())
    if isinstance(place, Path):
        place.parent.mkdir(exist_ok=True)
        place.write_bytes(frozen)
        return
    begun_at(place, version)
    with TemporaryDirectory() as folder, engine_on(place).begin() as target:
        (file := Path(folder, "frozen.db")).write_bytes(frozen)
        target.exec_driver_sql("SET timezone = 'UTC'")
        with engine_on(file).connect() as source:
            tables = MetaData()
            tables.reflect(source)
            for table in tables.sorted_tables:
                rows = source.execute(table.select()).mappings().all()
                if rows and table.name != "hustings_schema":
                    target.execute(Table(table.name, MetaData(), autoload_with=target).insert(), rows)


def sql(place, statement):
    with engine_on(place).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None


@contextmanager
def listening(target, name, listener, **options):
    event.listen(target, name, listener, **options)
    try:
        yield
    finally:
        event.remove(target, name, listener)


def interrupted_at(prefix):
    """The database fails at the first statement that begins so."""

    def interrupt(_connection, _cursor, statement, parameters, *_):
        return ("SELECT no_such_function()", ()) if statement.strip().startswith(prefix) else (statement, parameters)

    return listening(Engine, "before_cursor_execute", interrupt, retval=True)
