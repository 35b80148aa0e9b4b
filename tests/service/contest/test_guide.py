"""A public contest in miniature, by the file and the commands in its guide, through two crashes and a backup."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
import threading
from datetime import UTC, datetime, timedelta

import pytest

from hustings_api.channel import Endpoint
from hustings_api.settings import BOT_FILE, read_settings
from hustings_api.v1 import submissions_pb2
from hustings_api.v1.submissions_pb2_grpc import SubmissionsStub
from tests.deploy import guide
from tests.service.command import HUSTINGS, fetch, hustings, started, stored_records, wait_for
from tests.service.contest.teams import bot_files, write_files
from tests.service.rig import short_edition, write_toml
from tests.service.test_docs import blocks, first_block
from tests.service.test_hackathon import shell

pytestmark = [pytest.mark.tools, pytest.mark.timeout(420)]
PAGE = "docs/public-contest.md"
START, TEAM, PUBLISH, SEASON = blocks(PAGE, "sh")
FILE = first_block(PAGE, "toml").replace('"200ms"', '"20s"').replace('"48h"', '"2s"')
FAR_OFF = "2030-06-30T18:00:00Z"


def write_contest(folder, closes, name="contest.toml", file=FILE):
    (folder / name).write_text(f'edition = "short.toml"\n{file.replace(FAR_OFF, closes.isoformat())}')


@contextlib.contextmanager
def half_an_upload(folder):
    with contextlib.chdir(folder):
        endpoint = Endpoint.find()
    is_over = threading.Event()

    def parts():
        yield submissions_pb2.SubmitRequest(upload={"size": 200_000})
        yield submissions_pb2.SubmitRequest(data=bytes(100_000))
        is_over.wait()

    with endpoint.open() as channel:
        call = SubmissionsStub(channel).Submit.future(parts(), metadata=endpoint.metadata)
        try:
            yield call
        finally:
            is_over.set()


def listed(folder):
    return [json.loads(line) for line in shell(folder, "hustings my submissions --json").splitlines()]


def test_the_guide_runs_a_contest_through_a_crash_in_an_upload_and_another_in_a_build(tmp_path, unused_tcp_port, tool):
    tool("bwrap"), tool("sqlite3")
    write_toml(tmp_path / "short.toml", short_edition())
    write_contest(tmp_path, datetime.now(UTC) + timedelta(days=30))
    address, data = f"127.0.0.1:{unused_tcp_port}", tmp_path / "hustings-data"
    serve = shlex.split(START.replace("0.0.0.0:50051", address).replace("0.0.0.0:8080", "0"))[1:]
    red, blue = tmp_path, write_files(tmp_path / "blue", bot_files())

    with started(tmp_path, *serve, cwd=tmp_path) as server:
        code = wait_for(lambda: re.search(r"--code (\S+)\n", server.stdout))[1]
        printed = ""
        for line in TEAM.replace("10.0.0.5:50051", address).replace("CODE", code).splitlines():
            if line.startswith("cd "):
                red /= line[3:]
            else:
                printed += shell(red, line)
        assert all(
            it in printed for it in ("hustings submit", "Submission 1 passed", "ranked", '"the starter", playing')
        )
        token = read_settings(red / BOT_FILE)["TOKEN"].encode()
        assert not [path for path in data.rglob("*") if path.is_file() and token in path.read_bytes()]

        starter = (red / "bot.py").read_text()
        (red / "bot.py").write_text("import no_such_package\n")
        failed = hustings("submit", cwd=red)
        assert (failed.returncode, "No module named 'no_such_package'" in failed.stdout) == (1, True)
        (red / "bot.py").write_text(starter)

        shell(blue, f"hustings join {address} --code {code} --name =Zoë")
        with half_an_upload(blue):
            wait_for(lambda: list(data.glob("copies/scratch-*/upload")))
            server.process.kill()

    # Its first build never ends. A build that begins again starts from a fresh copy, and finds the gate open.
    (gate := tmp_path / "gate").mkdir()
    wait = f"test ! -e begun || exit 1; touch begun; until test -e {gate}/open; do sleep 0.05; done"
    write_files(blue, bot_files(build=json.dumps(["sh", "-c", wait])))
    with_a_gate = f'mounts = "gate"\n{FILE}'
    write_contest(tmp_path, datetime.now(UTC) + timedelta(days=30), file=with_a_gate)
    with contextlib.ExitStack() as stack:
        with started(tmp_path, *serve, cwd=tmp_path) as server:
            wait_for(lambda: not list(data.glob("copies/scratch-*/upload")))
            assert listed(blue) == []
            waiting = stack.enter_context(subprocess.Popen([*HUSTINGS, "submit"], cwd=blue, stdout=subprocess.PIPE))
            stack.callback(waiting.kill)
            wait_for(lambda: list(data.glob("builds/*/bot/begun")))
            back_up, restore = guide.under("SQLite")
            guide.shell(back_up, tmp_path)
        guide.shell(restore, tmp_path)
        shutil.rmtree(tmp_path / "hustings-data.old" / "copies")
        (gate / "open").touch()
        write_contest(tmp_path, datetime.now(UTC), file=with_a_gate)

        server = stack.enter_context(started(tmp_path, *serve, cwd=tmp_path))
        assert (waiting.wait(120), waiting.stdout.read()) == (0, b"Submission 1 passed, and is your bot now.\n")
        late = hustings("submit", cwd=red)
        assert (late.returncode, "submissions closed at" in late.stderr) == (1, True)
        wait_for(lambda: len(server.logs("tournament finished")) == 2, 120)
        table = "".join(shell(tmp_path, line) for line in PUBLISH.splitlines())
        winner = re.search(r"1  (.+?) +won the final", table)[1]
        url = server.wait_for_log("listening")["url"]
        wait_for(lambda: re.search(f'Winner</dt><dd><b><span class="name">{winner}<', fetch(url)[1]))

        hashes = {"Red Team": listed(red)[0]["content_hash"], "=Zoë": listed(blue)[0]["content_hash"], "greedy": None}
        played = [
            seat for name in ("", " Final") for it in stored_records(data, f"Open Season{name}") for seat in it.seats
        ]
        assert {(seat.bot, seat.content_hash, seat.faults) for seat in played} == {(*it, ()) for it in hashes.items()}

        write_contest(
            tmp_path, datetime.now(UTC) + timedelta(days=9), "season-2.toml", FILE.replace("Open Season", "Two")
        )
        shell(tmp_path, SEASON)
        assert "You are Red Team, in Two." in shell(red, f"hustings join {address}")
        assert "new token is in" in shell(red, "hustings my new-token")
        assert "playing" in shell(red, "hustings my submission 1").splitlines()[-2]
        assert read_settings(red / BOT_FILE)["TOKEN"].encode() != token
