import pytest

from hustings_tournament.store import Store


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """A file to copy, which is quicker than making the tables again."""
    path = tmp_path_factory.mktemp("empty") / "store.db"
    Store.open(path).close()
    return path
