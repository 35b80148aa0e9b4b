import psutil
import pytest
from structlog.testing import capture_logs

from hustings_service.cluster import link, pool, worker
from hustings_service.launch import launcher
from tests.service.cluster.nearby import Nearby


@pytest.fixture
def logs():
    with capture_logs() as lines:
        yield lines


@pytest.fixture
def nearby(tmp_path_factory, monkeypatch):
    """What `--ray` connects to. It has no node yet, and no process may be left when the test ends."""
    cluster, before = Nearby(tmp_path_factory.mktemp("nodes")), set(psutil.Process().children(recursive=True))
    monkeypatch.setattr(link, "connect", cluster.connect)
    monkeypatch.setattr(link, "check_address", lambda address: None)
    monkeypatch.setattr(launcher, "DOUBT", 0.0)
    for module, name in ((pool, "WATCH_SECONDS"), (pool, "RETRY_SECONDS"), (worker, "REPORT_SECONDS")):
        monkeypatch.setattr(module, name, 0.02)
    yield cluster
    assert set(psutil.Process().children(recursive=True)) <= before
