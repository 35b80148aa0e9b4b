"""The bots on the page, and each command that takes such a bot."""

import asyncio
import contextlib
import json
import re

import pytest

from tests.service.command import hustings, started, write_cup
from tests.service.launch.scripts import RANDOM, kinds
from tests.service.proxy import Proxy
from tests.service.rig import running, short_edition, until, write_toml
from tests.service.stdio.bots import from_the_page, piped

tools = pytest.mark.tools
PATIENT = ["--clock", "move=20s", "--clock", "ready=30s"]


@pytest.fixture
def short(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return ["--edition", write_toml(tmp_path / "short.toml", short_edition(20))]


@pytest.mark.parametrize(
    ("language", "program"),
    [
        ("Python", None),
        pytest.param("Perl", "perl", marks=tools),
        pytest.param("C", "cc", marks=tools),
        pytest.param("Shell", "sed", marks=tools),
    ],
)
def test_a_bot_on_the_page_passes_every_point_of_the_check_in_each_game(tmp_path, request, language, program):
    if program:
        request.getfixturevalue("tool")(program)
    result = hustings("check", from_the_page(tmp_path / "mybot", language), "--players", 2, "--json", *PATIENT)
    points = json.loads(result.stdout)["points"]
    assert [point for point in points if not point["passed"]] == []
    assert [point["name"] for point in points][1:4] == ["election for 2", "london for 2", "an expired turn"]


def test_the_check_tells_a_bot_that_it_forgot_to_flush(tmp_path, short):
    piped(tmp_path, "mybot", before="out = open(1, 'w')", turn="print(move, file=out)")
    result = hustings("check", "mybot", "--game", "london", "--players", 2, "--clock", "move=2s", "--clock", "bank=0s")
    assert (result.returncode, "it forgot to flush standard output" in result.stdout) == (1, True)
    assert "MatchStart" not in result.stdout


def test_a_matchs_transcript_has_the_lines_and_with_no_clock_the_log_is_the_terminal(tmp_path, short):
    piped(tmp_path, "mybot", end="say('on stdout'); print('on stderr', file=sys.stderr)")
    result = hustings("match", "london", "mybot", "random", "--transcript", "lines.jsonl", "--no-clock", *short)
    assert (result.returncode, "on stdout" in result.stderr, "on stderr" in result.stderr) == (0, True, True)
    lines = [json.loads(line) for line in (tmp_path / "lines.jsonl").read_text().splitlines()]
    start, ready, turn, move, *_ = (line["message"] for line in lines if line["seat"] == 0)
    assert (start["type"], ready, move) == ("start", "ready\n", turn["moves"][0] + "\n")


def test_it_is_compared_under_the_referee_and_not_in_process(tmp_path, short):
    from_the_page(tmp_path / "mybot", "Python")
    refusal = hustings("compare", "london", "mybot", "greedy", "--in-process", *short)
    assert (refusal.returncode, "it plays on standard input and output" in refusal.stderr) == (2, True)
    report = hustings("compare", "london", "mybot", "greedy", *short, *PATIENT).stdout
    assert re.search(r"\nnew +[1-9]\d* +0 +0\n", report), report


def test_a_command_in_a_tournament_file_may_speak_stdio(tmp_path):
    from_the_page(tmp_path / "ada", "Python")
    cup = write_cup(tmp_path, {"ada": {"command": "python ada/bot.py", "protocol": "stdio"}, "bob": RANDOM})
    rows = json.loads(hustings("run", cup, "--json").stdout)["standings"]
    assert [(row["matches"], row["strikes"], row["forfeits"]) for row in rows] == [(2, 0, 0)] * 2


RECORDING = "print(line, end='', file=open('lines', 'a'))"


def told(folder):
    """All that a bot was sent, less the time left."""
    lines = map(json.loads, (folder / "lines").read_text().splitlines())
    return [{key: value for key, value in line.items() if not key.endswith("_seconds")} for line in lines]


async def test_a_remote_bot_is_sent_the_same_lines_as_a_launched_one_and_never_knows_of_a_cut(tmp_path):
    hooks = {"start": f"{RECORDING}; say('ready')", "end": RECORDING}
    pause = "while turns == 2 and not Path('cut').exists():\n    Path('asked').touch(); time.sleep(0.01)"
    piped(tmp_path, "far", turn=f"{RECORDING}\n{pause}\nsay(move + '\\thm')", **hooks)
    near = piped(tmp_path / "local", "near", turn=f"{RECORDING}; say(move)", **hooks)
    async with running(tmp_path / "local", {"ada": near, "bob": RANDOM}, cores=1) as rig:
        await rig.finish()
    async with contextlib.AsyncExitStack() as beyond_the_server:
        async with running(tmp_path, {"ada": {"remote": True}, "bob": RANDOM}, cores=1) as rig:
            proxy = await beyond_the_server.enter_async_context(Proxy(int(rig.address.rpartition(":")[2])))
            flags = "--address", proxy.address, "--token", rig.token("ada")
            bot = beyond_the_server.enter_context(started(tmp_path, "bot", tmp_path / "far", *flags))
            await until((tmp_path / "far/asked").exists, 100)
            proxy.cut()
            (tmp_path / "far/cut").touch()
            await rig.finish()
        assert await asyncio.to_thread(bot.process.wait, 60) == 0, bot.stderr
    assert kinds(rig, "ada") == [[], []]
    assert rig.seats("ada")[0].outages
    assert {note.text for note in rig.seats("ada")[0].notes} == {"hm"}
    assert told(tmp_path / "far") == told(tmp_path / "local/near")


@pytest.mark.parametrize(
    ("hooks", "status", "said"),
    [
        ({"turn": "sys.exit(7)"}, 7, ""),
        ({"turn": "say(move + '\\n' + move)"}, 1, "error: the bot printed a move before it had read a turn"),
        pytest.param({"start": "pass"}, 0, "forgot to flush", marks=tools),
    ],
    ids=["crash", "breach", "silent"],
)
async def test_a_remote_bots_owner_is_told_what_went_wrong(tmp_path, hooks, status, said):
    piped(tmp_path, "far", **hooks)
    clock = {"ready": "3s"} if "start" in hooks else {}
    async with running(tmp_path, {"ada": {"remote": True}, "bob": RANDOM}, cores=1, clock=clock) as rig:
        with started(tmp_path, "bot", tmp_path / "far", "--address", rig.address, "--token", rig.token("ada")) as bot:
            await until(lambda: said in bot.stderr and (not status or bot.process.poll() is not None), 100)
            if status:
                assert bot.process.returncode == status
            bot.process.terminate()
            await asyncio.to_thread(bot.process.wait, 60)
