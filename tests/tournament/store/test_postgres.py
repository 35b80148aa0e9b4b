import re
import select
import socket
import sys
import threading
import traceback
from contextlib import contextmanager, suppress

import pytest

from hustings_tournament.records import Pairing
from hustings_tournament.store import ClaimLostError, RefusalError, Store, StoreError, TournamentState, postgres_link
from tests.tournament.samples import cup, walkover
from tests.tournament.store.rig import SECRET, engine_on, sql

on_a_server = pytest.mark.tools


@pytest.fixture
def place(postgres):
    return postgres.new_store()


def told(caught):
    return "".join(traceback.format_exception(caught.value, limit=0))


class Relay:
    """Stands between a store and the server, whose end of a connection stays open whatever befalls the other."""

    def __init__(self, port):
        self.frozen = self.loses_a_commits_answer = self.closing = False
        self.listener, self._port = socket.create_server(("127.0.0.1", 0)), port
        self._servers, self._clients, self.sockets = {}, {}, []

    def run(self):
        while not self.closing:
            ends = [] if self.frozen else [*self._servers, *self._clients]
            for ready in select.select([self.listener, *ends], [], [], 0.02)[0]:
                if ready is self.listener:
                    client, server = ready.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                    self._servers[client], self._clients[server] = server, client
                    self.sockets += [client, server]
                elif not self.frozen:
                    self._pass_on(ready, self._servers if ready in self._servers else self._clients)

    def _pass_on(self, source, routes):
        with suppress(OSError):
            data = source.recv(1 << 16)
            if routes is self._clients and self.loses_a_commits_answer and b"COMMIT" in data:
                self.loses_a_commits_answer = False
                routes[source].shutdown(socket.SHUT_RDWR)
            elif data:
                routes[source].sendall(data)
                return
        del routes[source]


@contextmanager
def relayed(postgres, place):
    relay = Relay(postgres.port)
    thread = threading.Thread(target=relay.run)
    thread.start()
    try:
        yield relay, place.replace(f":{postgres.port}/", f":{relay.listener.getsockname()[1]}/")
    finally:
        relay.closing = True
        thread.join()
        for end in (relay.listener, *relay.sockets):
            end.close()


@on_a_server
def test_a_lost_database_fails_plainly_and_all_goes_on_when_it_is_back(postgres, store, place, cup_id):
    assert store.claim("Cup")
    store.add_match(cup_id, walkover(1))
    postgres.stop()
    for call in (lambda: store.add_match(cup_id, walkover(2)), store.tournaments, lambda: store.claim("Plate")):
        with pytest.raises(StoreError, match="cannot reach the database") as caught:
            call()
        assert not isinstance(caught.value, RefusalError)
        assert postgres.password not in told(caught)
    postgres.start()
    assert store.add_match(cup_id, walkover(2))
    assert store.count_matches(cup_id) == 2
    with Store.open(place) as rival:
        assert [rival.claim("Cup"), rival.claim("Plate")] == [False, True]


@on_a_server
@pytest.mark.parametrize("rival_stays", [True, False])
def test_a_runner_that_was_replaced_while_cut_off_cannot_write_to_that_tournament(store, place, cup_id, rival_stays):
    plate = store.create_tournament(cup(name="Plate"), SECRET).id
    assert [store.claim("Cup"), store.claim("Plate")] == [True, True]
    sql(place, "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE application_name ~ '^hustings'")
    with Store.open(place) as rival:
        assert rival.claim("Cup")
        if not rival_stays:
            rival.release("Cup")
        for write in (
            lambda: store.add_match(cup_id, walkover(1)),
            lambda: store.add_pairings(cup_id, [Pairing(1, ("a", "b"), 1)]),
            lambda: store.set_state(cup_id, TournamentState.FINISHED),
            lambda: store.create_tournament(cup(), SECRET),
        ):
            with pytest.raises(ClaimLostError, match="another runner took 'Cup'"):
                write()
        assert store.add_match(plate, walkover(1))
        assert [rival.claim("Cup"), rival.claim("Plate")] == [not rival_stays, False]
    store.release("Cup")
    assert store.claim("Cup")
    assert store.add_match(cup_id, walkover(1))


@on_a_server
def test_a_commit_whose_answer_was_lost_counts_once_and_the_claim_survives(postgres, store, place, cup_id):
    batch = [Pairing(1, ("a", "b"), 1)]
    with relayed(postgres, place) as (relay, url), Store.open(url) as runner:
        assert runner.claim("Cup")
        for write in (lambda: runner.add_pairings(cup_id, batch), lambda: runner.add_match(cup_id, walkover(1))):
            relay.loses_a_commits_answer = True
            with pytest.raises(StoreError):
                write()
            assert not write()
        assert (store.pairings(cup_id), store.count_matches(cup_id), store.claim("Cup")) == (batch, 1, False)


@on_a_server
def test_a_server_that_falls_silent_is_given_up_on(postgres, place, cup_id, monkeypatch):
    with relayed(postgres, place) as (relay, url), Store.open(url + "&connect_timeout=2") as runner:
        assert runner.claim("Cup")
        with monkeypatch.context() as patch:
            patch.setattr(postgres_link, "SILENCE_SECONDS", 0.2)
            relay.frozen = True
            with pytest.raises(StoreError, match="cannot reach the database"):
                runner.add_match(cup_id, walkover(1))
        relay.frozen = False
        assert runner.add_match(cup_id, walkover(1))


@on_a_server
def test_a_statement_that_is_held_up_times_out(place, cup_id, monkeypatch):
    monkeypatch.setattr(postgres_link, "STATEMENT_SECONDS", 1)
    with Store.open(place) as runner:
        with engine_on(place).begin() as other:
            other.exec_driver_sql("LOCK TABLE matches")
            with pytest.raises(StoreError, match="took too long"):
                runner.add_match(cup_id, walkover(1))
        assert runner.add_match(cup_id, walkover(1))


@on_a_server
def test_a_refused_row_is_not_quoted(store, place):
    sql(place, "ALTER TABLE periods ADD CHECK (number > 1)")
    with pytest.raises(StoreError, match="the database refused") as caught:
        store.create_tournament(cup(), SECRET)
    assert SECRET.reveal()[:16] not in told(caught)


@on_a_server
def test_two_stores_in_one_database_have_their_own_claims(postgres, store):
    with Store.open(postgres.new_store()) as other:
        assert [store.claim("Cup"), other.claim("Cup")] == [True, True]


@on_a_server
@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg2", " PostgreSQL"])
def test_the_url_may_be_written_as_other_programs_take_it(postgres, place, cup_id, scheme):
    with Store.open(place.replace("postgresql", scheme)) as store:
        assert store.find_tournament("Cup").id == cup_id
        assert store.source == f"postgresql://organiser@127.0.0.1:{postgres.port}/postgres"


@on_a_server
def test_a_wrong_password_is_not_repeated(postgres):
    wrong = "open%40sesame"
    bare = postgres.url().replace(f":{postgres.password}", "")
    for url in (postgres.url().replace(postgres.password, wrong), f"{bare}?password={wrong}"):
        with pytest.raises(StoreError, match="password authentication failed") as caught:
            Store.open(url)
        assert "sesame" not in told(caught)


@on_a_server
def test_a_database_that_is_not_fit_is_refused_untouched(postgres, place):
    sql(place, "CREATE TABLE recipes (name text)")
    with pytest.raises(RefusalError, match="another program's database"):
        Store.open(place)
    assert sql(place, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()") == [("recipes",)]
    postgres.execute("CREATE DATABASE western ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(RefusalError, match="LATIN1, cannot hold every name"):
        Store.open(postgres.url("western"))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:open@sesame@127.0.0.1/cup",
        "postgresql://ada:open/sesame@127.0.0.1/cup",
        "postgresql://ada:open?sesame@127.0.0.1/cup",
        "postgresql://ada:sesame%zz@127.0.0.1/cup",
        "postgresql://ada:sesame",
        "postgresql://127.0.0.1/cup?password=open&sesame",
        "postgresql:/ada:sesame@127.0.0.1/cup",
        "mysql://ada:sesame@127.0.0.1/cup",
        "ada:sesame@127.0.0.1/cup",
        "host=127.0.0.1 password=sesame",
    ],
)
def test_a_url_that_cannot_be_read_is_neither_repeated_nor_taken_for_a_file(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RefusalError, match="like postgresql://user") as caught:
        Store.open(url)
    assert "sesame" not in told(caught)
    assert list(tmp_path.iterdir()) == []


def test_without_psycopg_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    for module in ("postgres", "postgres_link"):
        monkeypatch.delitem(sys.modules, f"hustings_tournament.store.{module}", raising=False)
    with pytest.raises(RefusalError, match=re.escape("pip install 'hustings[postgres]'")):
        Store.open("postgresql://127.0.0.1/cup")


@pytest.mark.tools
def test_a_server_that_is_too_old_is_told_so(postgres, monkeypatch):
    monkeypatch.setattr("psycopg.ConnectionInfo.server_version", 130023)
    with pytest.raises(StoreError, match="is PostgreSQL 13, which is too old; Hustings needs 14 or later"):
        Store.open(postgres.new_store())


@pytest.mark.tools
def test_a_dump_that_was_restored_only_in_part_is_damaged(postgres):
    Store.open(place := postgres.new_store()).close()
    sql(place, "ALTER TABLE seats DROP CONSTRAINT fk_seats_match_id")
    with pytest.raises(StoreError, match=r"is damaged \(part of the table seats is missing\)"):
        Store.read(place)
