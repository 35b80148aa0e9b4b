import pytest

from hustings_service.cluster import link, pool, worker
from tests.service.cluster.nearby import Nearby


@pytest.fixture
def nearby(tmp_path_factory, monkeypatch, no_process_is_left):
    """What `--ray` connects to. It has no node yet, and no process may be left when the test ends."""
    cluster = Nearby(tmp_path_factory.mktemp("nodes"))
    monkeypatch.setattr(link, "connect", cluster.connect)
    monkeypatch.setattr(link, "check_address", lambda address: None)
    for module, name in ((pool, "WATCH_SECONDS"), (pool, "RETRY_SECONDS"), (worker, "REPORT_SECONDS")):
        monkeypatch.setattr(module, name, 0.02)
    return cluster
