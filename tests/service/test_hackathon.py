"""A hackathon in miniature, by the file and the commands in its guide, on a bad network and through a crash."""

import asyncio
import contextlib
import json
import re
import shlex
import subprocess

import pytest

from hustings import Replay
from tests.service.command import HUSTINGS, hustings, started, stored_records, wait_for
from tests.service.proxy import Proxy
from tests.service.rig import short_edition, write_toml
from tests.service.test_docs import blocks, first_block

pytestmark = [pytest.mark.tools, pytest.mark.timeout(420)]
PAGE, LADDER, FINAL = "docs/hackathon.md", "Hack Ladder", "Hack Ladder Final"
TEAMS = ("Red Team", "=Zoë", "机器人")


def shell(folder, line):
    result = hustings(*shlex.split(line)[1:], cwd=folder)
    assert result.returncode == 0, f"{line}\n{result.stderr}"
    return result.stdout


def take_part(folder, name, address, code, bots):
    """Follow the team's lines of the guide, and return its folder and what each printed."""
    folder.mkdir()
    printed = []
    for line in blocks(PAGE, "sh")[1].splitlines():
        if line.startswith("cd "):
            folder /= line[3:]
        elif line.endswith("&"):
            bot = bots.enter_context(subprocess.Popen([*HUSTINGS, *line.split()[1:-1]], cwd=folder))
            bots.callback(bot.kill)
            wait_for(lambda home=folder: "Match" in shell(home, "hustings my matches"))
        else:
            own = line.replace("10.0.0.5:50051", address).replace("CODE", code).replace("Red Team", name)
            printed.append(shell(folder, own))
    return folder, printed


def the_weekend(tmp_path, port, network):
    write_toml(tmp_path / "short.toml", short_edition())
    file = first_block(PAGE, "toml").replace('"500ms"', '"20s"')
    (tmp_path / "ladder.toml").write_text(f'edition = "short.toml"\n{file}')
    serve = shlex.split(first_block(PAGE, "sh").replace("0.0.0.0:50051", f"127.0.0.1:{port}"))[1:]
    with contextlib.ExitStack() as bots:
        with started(tmp_path, *serve, cwd=tmp_path) as server:
            code = wait_for(lambda: re.search(r"hustings join \S+ --code (\S+)\n", server.stdout))[1]
            for number, name in enumerate(TEAMS):
                folder, (_, joined, practised, matches) = take_part(
                    tmp_path / str(number), name, network.address, code, bots
                )
                assert f"You are {name}, in {LADDER}." in joined
                assert Replay.load(folder / practised.split()[-1]).verify().over
                assert name in matches
                network.cut_soon()
            assert code.partition(".")[0] not in server.stderr
        with started(tmp_path, *serve, cwd=tmp_path) as server:
            assert code in wait_for(lambda: server.stdout)
            wait_for(lambda: set(TEAMS) <= {bot for it in server.logs("match finished") for bot in it["bots"]})
            closed, seeded, watched, table = (shell(tmp_path, line) for line in blocks(PAGE, "sh")[2].splitlines())
            assert "Sign-ups are closed. Teams: 3 of 100." in closed
            rows = json.loads(shell(tmp_path, f'hustings admin standings "{LADDER}" --json'))["standings"]
            best = [row["bot"] for row in rows if row["bot"] != "greedy"]
            assert re.findall(r"\n +\d  (.*?)(?: \(its.*)?(?=\n)", seeded) == best
            assert "won the final" in table
            assert FINAL in shell(folder, "hustings my tournaments")
    return watched


async def test_the_guide_runs_a_weekend(tmp_path, unused_tcp_port):
    async with Proxy(unused_tcp_port) as network:
        loop = asyncio.get_running_loop()
        network.cut_soon = lambda: loop.call_soon_threadsafe(network.cut)
        watched = await asyncio.to_thread(the_weekend, tmp_path, unused_tcp_port, network)
    ladder, final = (stored_records(tmp_path / "hustings-data", name) for name in (LADDER, FINAL))
    assert f"Match {final[-1].pairing.number}:" in watched
    assert {bot for record in final for bot in record.pairing.bots} == set(TEAMS)
    assert not any(seat.faults for record in ladder + final for seat in record.seats)
    for number, name in enumerate((LADDER, FINAL)):
        shell(tmp_path, f'hustings export "{name}" --out results-{number}')
        shell(tmp_path, f"hustings audit results-{number}")
