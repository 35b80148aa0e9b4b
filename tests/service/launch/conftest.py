import psutil
import pytest
from structlog.testing import capture_logs

from hustings_service.launch import launcher


@pytest.fixture
def logs():
    with capture_logs() as lines:
        yield lines


@pytest.fixture(autouse=True)
def _no_signal_is_coming(monkeypatch):
    monkeypatch.setattr(launcher, "DOUBT", 0.0)


@pytest.fixture(autouse=True)
def _no_process_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before
