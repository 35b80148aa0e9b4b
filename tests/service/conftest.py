"""For servers in the test's own process. One that a test starts as a command is just as it is shipped."""

import psutil
import pytest
import structlog
from structlog.testing import capture_logs

from hustings_service.launch import launcher
from hustings_service.schedule import run
from hustings_tournament.store import sqlite


@pytest.fixture(autouse=True)
def _nothing_is_waited_for_that_cannot_happen(monkeypatch):
    """No signal is coming to the whole service, and no power cut."""

    def configure(connection, record, durably=sqlite._configure):
        durably(connection, record)
        connection.execute("PRAGMA synchronous = OFF")

    monkeypatch.setattr(launcher, "DOUBT", 0.0)
    monkeypatch.setattr(sqlite, "_configure", configure)


@pytest.fixture(autouse=True)
def _ratings_are_fitted_only_when_asked_for(monkeypatch):
    """Or whether a test had the rater's process beside it would depend on how long it took."""
    monkeypatch.setattr(run, "LOOK_SECONDS", 3600)


@pytest.fixture(autouse=True)
def _no_test_inherits_anothers_logging():
    yield
    structlog.reset_defaults()


@pytest.fixture
def logs():
    with capture_logs() as lines:
        yield lines


@pytest.fixture
def no_process_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before
