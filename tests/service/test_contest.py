"""The guide to a contest, by its own commands: TLS, a broken bot, a crash, a dispute, a final and the site."""

import contextlib
import json
import re
import shutil

import pytest

from tests.deploy.containers import free_port, group
from tests.deploy.guide import shell, variables
from tests.service.rig import short_edition, write_toml
from tests.service.test_docs import blocks, first_block

pytestmark = [pytest.mark.tools, pytest.mark.timeout(420)]

PAGE = "docs/contest.md"
BOT = 'from hustings_bots import builtin, run\nrun(builtin("random"))\n'
BROKEN = '[[bots]]\nname = "{0}"\ncommand = "./{0}"\n'


def write_event(folder):
    """The guide's, with a broken pair, few short matches, and a clock that a busy machine can keep."""
    for bot in (folder / "bots/ada", folder / "laptop"):
        bot.mkdir(parents=True)
        (bot / "bot.py").write_text(BOT)
        (bot / "bot.toml").write_text('command = "python bot.py"')
    write_toml(folder / "short.toml", short_edition())
    file = re.sub(r"rounds = \d+\ndeals = \d+", "rounds = 2\ndeals = 1", first_block(PAGE, "toml"))
    broken = BROKEN.format("gone") + BROKEN.format("lost")
    (folder / "swiss.toml").write_text(f'edition = "short.toml"\n{file.replace("200ms", "20s")}{broken}')


def test_a_contest_runs_as_its_guide_says_through_a_crash(tmp_path, tool):
    tool("bwrap")
    write_event(tmp_path)
    stand_ins = {"50051": free_port(), "8080": free_port(), "0.0.0.0": "127.0.0.1", "--deals 10": "--deals 1"}
    stand_ins |= {"move=500ms": "move=20s"}
    scripts = [re.sub("|".join(stand_ins), lambda it: str(stand_ins[it[0]]), each) for each in blocks(PAGE, "sh")]
    rehearse, serve, connect, play, dispute, final, publish = scripts
    assert "8 matches in 2 rounds" in shell(rehearse, tmp_path)

    with contextlib.ExitStack() as stack:

        def start(name, script, folder=tmp_path):
            return stack.enter_context(group(["sh", "-ec", script], tmp_path, name, cwd=folder, env=variables()))

        first = start("first", f"exec {serve}")
        published = first.started["secret_hash"]
        first.wait_for_log("listening")
        assert "paused" in shell("hustings admin list", tmp_path)
        for name in ("bot-grace.env", "server.pem"):
            shutil.copy(tmp_path / "hustings-tokens" / name, tmp_path / "laptop")
        assert start("grace", connect, tmp_path / "laptop").process.wait(60) == 0
        first.process.kill()
        first.process.wait()

        start("second", f"exec {serve}").wait_for_log("listening")
        shell(play, tmp_path)
        finding, explaining = dispute.splitlines()
        number = re.match(r"Match (\d+): ", shell(finding, tmp_path))[1]
        assert re.search(r"Seat \d: grace", shell(explaining.replace(" 1 ", f" {number} "), tmp_path))
        seeds = re.findall(r"(?m)^  \d  (\w+)$", shell(final, tmp_path).split("Publish")[0])
        assert sorted(seeds) == ["ada", "grace"]
        assert "FAILED" not in shell(f"{publish.rstrip()} --hash {published}", tmp_path)

    table = json.loads((tmp_path / "results/standings.json").read_text())
    statuses = dict.fromkeys(("ada", "grace"), ("played", 0)) | dict.fromkeys(("gone", "lost"), ("did not start", 0))
    assert {row["bot"]: (row["status"], row["forfeits"]) for row in table["standings"]} == statuses
    assert "Spring Swiss Final" in (tmp_path / "site/final/index.html").read_text(encoding="utf-8")
