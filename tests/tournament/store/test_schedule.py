from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hustings_tournament.records import Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.store import RefusalError
from hustings_tournament.store.queries import schedule
from tests.tournament.samples import cup
from tests.tournament.store.rig import SECRET

BATCH = [Pairing(n, ("Zoë", 'tab\t "quote" \\', f"bot {n}"), n // 2 + 1, n % 2, n % 3 + 1, 2) for n in range(1, 8)]


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(schedule, "_ROWS_AT_ONCE", 3)


def test_pairings_read_back_by_number_however_often_they_are_added(store, cup_id):
    plate = store.create_tournament(cup(name="Plate"), SECRET).id
    for batch in (BATCH[4:], [], BATCH[::-1], BATCH):
        store.add_pairings(cup_id, batch)
    assert (store.pairings(cup_id), store.pairings(plate)) == (BATCH, [])


def test_a_batch_that_contradicts_the_schedule_adds_nothing(store, cup_id):
    store.add_pairings(cup_id, BATCH[-1:])
    with pytest.raises(RefusalError, match="match 7 is already scheduled"):
        store.add_pairings(cup_id, [*BATCH[:-1], replace(BATCH[-1], deal=99)])
    assert store.pairings(cup_id) == BATCH[-1:]


def test_a_periods_first_secret_stands(store, cup_id):
    secret = Secret.fresh()
    second = store.add_period(cup_id, 2, secret)
    assert store.add_period(cup_id, 2, Secret.fresh()) == second
    first, again = store.periods(cup_id)
    assert (first.number, first.secret, again, second.secret) == (1, SECRET, second, secret)
    assert first.began <= second.began <= datetime.now(UTC)


def test_periods_are_revealed_one_at_a_time(store, cup_id):
    store.add_period(cup_id, 2, Secret.fresh())
    store.reveal_period(cup_id, 1)
    store.reveal_period(cup_id, 1)
    assert [period.revealed for period in store.periods(cup_id)] == [True, False]
    with pytest.raises(RefusalError, match="no period 3"):
        store.reveal_period(cup_id, 3)
