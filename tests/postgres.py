"""A throw-away PostgreSQL server on loopback. Ask for the fixture `postgres`, in a test that is marked `tools`."""

import itertools
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

USER = "organiser"


class Cluster:
    """It keeps its port and its data when it is stopped and started again."""

    def __init__(self, programs, folder):
        self.password = secrets.token_hex(12)
        self.running = False
        self._programs, self._folder, self._data = programs, folder, folder / "data"
        self._numbers = itertools.count(1)
        self._owner = _unprivileged()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "password").write_text(self.password)
        if self._owner:
            for path in (folder, folder / "password"):
                os.chown(path, self._owner["user"], self._owner["group"])
        self._run("initdb", "-U", USER, "-E", "UTF8", "--no-locale", "--no-sync", "-A", "password", "--pwfile=password")
        with (self._data / "postgresql.conf").open("a") as settings:
            # Only a power cut needs fsync. The odd time zone shows up any time that is not converted.
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
                "fsync = off\ntimezone = 'Asia/Kathmandu'\n"
            )

    def start(self):
        """Returns once it takes connections."""
        if not self.running:
            self._run("pg_ctl", "start", "--wait", "--log=log")
            self.running = True

    def stop(self):
        """As a crash does: every connection is cut, and the next start recovers from the log."""
        if self.running:
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")
            self.running = False

    def new_store(self):
        """The URL of an empty schema, which is far quicker to make and to remove than a database."""
        name = f"cup{next(self._numbers)}"
        self.execute(f"CREATE SCHEMA {name}")
        return f"{self.url()}?options=-csearch_path%3D{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def url(self, database="postgres"):
        return f"postgresql://{USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, check=False, **self._owner)
        log = self._folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text() if log.exists() else "")


def _unprivileged():
    """PostgreSQL will not run as root."""
    if os.name == "nt" or os.geteuid() != 0:
        return {}
    import pwd

    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _find_programs():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    installed = [path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return max(installed, key=lambda path: [int(part) for part in re.findall(r"\d+", str(path))], default=None)


@pytest.fixture(scope="session")
def _cluster():
    programs = _find_programs()
    if programs is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("PostgreSQL's initdb and pg_ctl are not installed")
    # Not under pytest's own folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="hustings-postgres-") as folder:
        cluster = Cluster(programs, Path(folder))
        try:
            yield cluster
        finally:
            cluster.stop()


@pytest.fixture
def postgres(request, _cluster):
    """The running server, which all tests share: `new_store()` gives a URL, and there are `stop()` and `start()`."""
    assert request.node.get_closest_marker("tools"), "a test that needs PostgreSQL must be marked `tools`"
    _cluster.start()
    return _cluster
