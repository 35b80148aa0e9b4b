"""The `hustings` command, in a process of its own."""

import contextlib
import json
import subprocess
import sys
import time
import urllib.error
import urllib.request

from hustings_tournament.store import Store
from tests.service.rig import cup, write_toml

HUSTINGS = [sys.executable, "-m", "hustings_service"]


def write_cup(folder, bots, **keys):
    return write_toml(folder / "cup.toml", cup(folder, bots, **keys))


def hustings(*arguments, **settings):
    words = [*HUSTINGS, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, check=False, **settings)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition was never met"
        time.sleep(0.01)
    return result


def fetch(url):
    """The status and the text, with no proxy between."""
    try:
        answer = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60)
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.read().decode()


def stored_records(data, name="Cup"):
    with Store.open(data / "hustings.db") as store:
        found = store.find_tournament(name)
        return [store.match(found.id, summary.number) for summary in store.summaries(found.id)]


class Server:
    """A running command, whose output goes to files."""

    def __init__(self, process, out, err):
        self.process, self._out, self._err = process, out, err

    @property
    def stdout(self):
        return self._out.read_text(encoding="utf-8")

    @property
    def stderr(self):
        return self._err.read_text(encoding="utf-8")

    def logs(self, *events):
        lines = [json.loads(line) for line in self.stderr.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if not events or line["event"] in events]

    def wait_for_log(self, *events):
        wait_for(lambda: self.logs(*events) or self.process.poll() is not None)
        assert self.logs(*events), self.stderr
        return self.logs(*events)[0]

    @property
    def started(self):
        return self.wait_for_log("tournament started", "tournament resumed")


@contextlib.contextmanager
def started(folder, *arguments, **settings):
    stamp = time.monotonic_ns()
    out, err = folder / f"{stamp}.out", folder / f"{stamp}.err"
    with out.open("wb") as stdout, err.open("wb") as stderr:
        process = subprocess.Popen([*HUSTINGS, *map(str, arguments)], stdout=stdout, stderr=stderr, **settings)
    try:
        yield Server(process, out, err)
    finally:
        process.kill()
        process.wait()
