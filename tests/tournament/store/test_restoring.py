"""A backup here is a store that is put back as it was, while its witness goes on."""

import os
import shutil
from datetime import UTC, datetime

import pytest

from hustings_tournament.records import Pairing
from hustings_tournament.rulings import Ruling, RulingKind
from hustings_tournament.store import RefusalError, Store, TournamentState, Witness
from tests.tournament.samples import cup, walkover
from tests.tournament.store.rig import SECRET, frozen_at, sql


class Machine:
    def __init__(self, folder):
        self.data, self.backup, self.tokens = folder / "data", folder / "backup", folder / "tokens"
        self.data.mkdir()
        self.said = []

    def open(self):
        own = [self.data, *filter(lambda it: it.exists(), [self.tokens])]
        witness = Witness(own, list(self.data.parent.glob("data.*")), self.said.append)
        return Store.open(self.data / "store.db", witness=witness, warn=self.said.append)

    def back_up(self):
        shutil.copytree(self.data, self.backup)

    def restore(self):
        self.data.rename(self.data.with_suffix(".old"))
        shutil.copytree(self.backup, self.data)

    def resume(self):
        """Return the period of each match."""
        with self.open() as store:
            assert store.claim(cup().name)
            return [pairing.period for pairing in store.pairings(1)]


@pytest.fixture
def machine(tmp_path):
    """Its tournament has played the first of three matches, and has been backed up."""
    machine = Machine(tmp_path)
    with machine.open() as store:
        store.create_tournament(cup(), SECRET)
        store.add_pairings(1, [Pairing(number, ("a", "b"), number) for number in (1, 2, 3)])
        store.add_match(1, walkover(1))
        store.add_token("old", "ada")
    machine.back_up()
    return machine


def test_a_store_that_only_resumes_keeps_its_secret(machine):
    assert (machine.resume(), machine.resume(), machine.said) == ([1, 1, 1], [1, 1, 1], [])


@pytest.mark.parametrize("survivor", ["the tokens", "the old data", "nothing"])
@pytest.mark.parametrize(
    "since",
    [lambda it: it.add_match(1, walkover(2)), lambda it: it.set_state(1, TournamentState.CANCELLED)],
    ids=["play", "end"],
)
def test_a_restored_backup_deals_what_is_left_from_a_new_secret_once(machine, survivor, since):
    if survivor == "the tokens":
        machine.tokens.mkdir()
    with machine.open() as store:
        since(store)
    machine.restore()
    if survivor != "the old data":
        shutil.rmtree(machine.data.with_suffix(".old"))
    assert machine.resume() == machine.resume() == [1, 2, 2]
    with machine.open() as store:
        old, new = store.periods(1)
    (notice,) = machine.said
    assert old.secret == SECRET != new.secret
    assert notice.endswith(f"2={new.secret.commitment}")


def test_a_store_that_is_put_back_beside_its_witness_is_noticed(machine):
    with machine.open() as store:
        store.next_attempt(1)
    shutil.copy(machine.backup / "store.db", machine.data)
    assert machine.resume() == [1, 2, 2]


@pytest.mark.parametrize("survivor", ["the tokens", "the old data"])
def test_a_restored_backup_brings_back_no_revoked_token(machine, survivor):
    if survivor == "the tokens":
        machine.tokens.mkdir()
    with machine.open() as store:
        store.add_token("later", "ada", preset=True)
        store.revoke_tokens("ada")
    machine.restore()
    if survivor == "the tokens":
        shutil.rmtree(machine.data.with_suffix(".old"))
    with machine.open() as store:
        with pytest.raises(RefusalError, match="issued before"):
            store.add_token("later", "ada", preset=True)
        assert store.tokens() == []
    assert "1 token revoked since" in machine.said[0]


def test_a_witness_that_cannot_write_says_so_once_and_loses_no_match(machine):
    machine.tokens.write_text("a file in its place")
    with machine.open() as store:
        assert [store.add_match(1, walkover(number)) for number in (2, 3)] == [True, True]
    (notice,) = machine.said
    assert notice.startswith(f"cannot write in {machine.tokens}")


@pytest.mark.parametrize("went_on", [False, True])
def test_a_store_that_an_older_release_left_beside_its_backup_is_witness_enough(tmp_path, went_on):
    machine, set_aside = Machine(tmp_path), tmp_path / "data.old" / "store.db"
    for path in (machine.data / "store.db", set_aside):
        frozen_at(path, "0003")
    if went_on:
        sql(set_aside, "UPDATE tournaments SET attempts = attempts + 1")
        sql(set_aside, "UPDATE tokens SET revoked = created")
    with machine.open() as store:
        ladder = store.tournaments()[1]
        store.claim(ladder.name)
        assert (len(store.periods(ladder.id)), bool(store.tokens())) == ((3, False) if went_on else (2, True))


def test_a_rematch_that_was_ordered_on_the_same_cards_keeps_them(machine):
    with machine.open() as store:
        ruling = Ruling(
            number=1,
            kind=RulingKind.REMATCH,
            made=datetime.now(UTC),
            reason="a test",
            after=3,
            struck=(1,),
            rematches=(4, 5),
        )
        store.add_ruling(1, ruling, [Pairing(4, ("a", "b"), deal=1), Pairing(5, ("a", "b"), deal=4)])
    shutil.rmtree(machine.data / "witness")
    assert machine.resume() == [1, 2, 2, 1, 2]


def test_a_folder_beside_the_data_that_may_not_be_read_is_passed_over(tmp_path):
    closed = tmp_path / "data.bak"
    closed.mkdir(mode=0)
    # Root may read it all the same, and finds no notes there.
    assert Witness([], [closed], print).silent == [closed] * (os.geteuid() == 0)
    closed.chmod(0o700)
