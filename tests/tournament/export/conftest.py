import shutil

import pytest

from hustings_tournament.export.writer import export
from hustings_tournament.store import Store
from tests.tournament.played import play, short_cup
from tests.tournament.samples import builtins

MISHAPS = {2: {"strikes": 2}, 3: {"strikes": 3}, 5: {"absent": [1]}, 6: {"absent": [0, 1]}}


@pytest.fixture(scope="session")
def _original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with Store.open(folder / "store.db") as store:
        tournament = short_cup(bots=builtins("Zoë", "=1+1", "机器人"), seed=987654321)
        export(store, play(store, tournament, mishaps=MISHAPS), folder / "export", private=True)
    return folder / "export"


@pytest.fixture
def folder(_original, tmp_path):
    """An export of 12 duplicate matches. 2 has strikes, 3 a forfeit, 5 is a walkover, and nobody came to 6."""
    return shutil.copytree(_original, tmp_path / "copy")


@pytest.fixture
def store(empty_store, tmp_path):
    with Store.open(shutil.copy(empty_store, tmp_path / "store.db")) as store:
        yield store
