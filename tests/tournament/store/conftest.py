import shutil

import pytest

from hustings_tournament.store import Store
from tests.tournament.samples import cup
from tests.tournament.store.rig import SECRET


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données 100% ?#" / "store.db"


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.tools)])
def place(request, path):
    """Where a new store can be made, on each database in turn."""
    return path if request.param == "sqlite" else request.getfixturevalue("postgres").new_store()


@pytest.fixture
def store(place, path, empty_store):
    if place == path:
        path.parent.mkdir()
        shutil.copy(empty_store, path)
    with Store.open(place) as store:
        yield store


@pytest.fixture
def cup_id(store):
    return store.create_tournament(cup(), SECRET).id
