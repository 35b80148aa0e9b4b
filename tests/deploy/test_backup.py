"""The guide's backups, taken during play and restored after the server and its data are lost."""

import json
import os
import shutil

import pytest

from hustings_tournament.store import Store
from tests.deploy.containers import group
from tests.deploy.guide import shell, under, variables
from tests.postgres import USER
from tests.service.command import HUSTINGS, hustings, started, wait_for
from tests.service.launch.scripts import counted, script
from tests.service.rig import cup, read_token_file, write_toml

pytestmark = [pytest.mark.tools, pytest.mark.timeout(300)]
MATCHES = 12


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def kind(request, tmp_path, tool):
    """The guide's heading, the store's place, and the variables for its tools."""
    if request.param == "SQLite":
        tool("sqlite3")
        return request.param, tmp_path / "hustings-data/hustings.db", {}
    postgres = request.getfixturevalue("postgres")
    tool("pg_dump")
    postgres.execute("DROP DATABASE IF EXISTS hustings WITH (FORCE)")
    postgres.execute("CREATE DATABASE hustings")
    libpq = {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port), "PGUSER": USER, "PGPASSWORD": postgres.password}
    return request.param, postgres.url("hustings"), libpq | {"HUSTINGS_STORE": postgres.url("hustings")}


def write_event(folder):
    """A remote bot against a submission, which waits in its fifth match and its ninth until it is let go on."""
    gates = f"""
        if self.match in (5, 9) and not Path({str(folder / "restored")!r}).exists():
            count({str(folder / "waits")!r})
            wait_for(Path({str(folder)!r}, f"go-{{self.match}}").exists)
    """
    script(folder / "submissions", "bob", move="if self.moves == 1:" + gates)
    (folder / "submissions/bob/bot.toml").write_text('command = "python bot.py"\n')
    keys = {"deals": MATCHES // 2, "cores": 1, "folders": "submissions/*", "clock": {"move": "2m"}}
    write_toml(folder / "cup.toml", cup(folder, ["ada"], sandbox="none", **keys))


def results(place):
    with Store.read(place) as store:
        found = store.find_tournament("Cup")
        return {it.number: store.match(found.id, it.number) for it in store.summaries(found.id)}


def test_a_backup_taken_during_play_is_restored_and_played_to_the_end(tmp_path, kind):
    heading, place, settings = kind
    back_up, restore = under(heading)
    write_event(tmp_path)
    here = {"cwd": tmp_path, "env": variables(**settings)}
    with started(tmp_path, "serve", "cup.toml", **here) as server:
        server.wait_for_log("listening")
        token = os.environ | read_token_file(tmp_path / "hustings-tokens/bot-ada.env")
        with group([*HUSTINGS, "bot", "random"], tmp_path, "ada", env=token):
            wait_for(lambda: counted(tmp_path / "waits") and len(server.logs("match finished")) == 4)
            shell(back_up, tmp_path, **settings)
            saved = results(place)
            (tmp_path / "go-5").touch()
            wait_for(lambda: len(server.logs("match finished")) == 8)
            seen = [record.replay.deal for record in results(place).values()]
            server.process.kill()
            server.process.wait()

    for lost in ("copies", "builds"):
        shutil.rmtree(tmp_path / "hustings-data" / lost)
    (tmp_path / "submissions/bob/bot.py").write_text("raise SystemExit('only the copy can play')")
    (tmp_path / "restored").touch()
    shell(restore, tmp_path, **settings)
    assert sorted(results(place)) == sorted(saved) == [1, 2, 3, 4]

    with started(tmp_path, "serve", "cup.toml", **here) as again:
        assert again.wait_for_log("tournament resumed")["secret_hash"] != server.started["secret_hash"]
        with group([*HUSTINGS, "bot", "random"], tmp_path, "ada", env=token):
            again.wait_for_log("tournament finished")
        assert json.loads(hustings("admin", "standings", "Cup", "--json", **here).stdout)["matches"] == MATCHES
    final = results(place)
    assert sorted(final) == list(range(1, MATCHES + 1))
    assert {number: final[number] for number in saved} == saved
    assert not any(record.replay.deal in seen for number, record in final.items() if number not in saved)
    assert not any(seat.faults for record in final.values() for seat in record.seats)
    shell("hustings export Cup --out results; hustings audit results", tmp_path, **settings)
