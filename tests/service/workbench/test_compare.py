"""`hustings compare` and `hustings_service.compare`, with real bots."""

import asyncio
import inspect
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

import hustings
from hustings_service import BrokenBotError, SetupError, compare
from hustings_service.cli import compare as command
from hustings_service.cli.app import app
from hustings_service.errors import PlayError
from hustings_service.schedule.run import TournamentRun
from hustings_service.workbench.lineup import bot_keys
from hustings_tournament.store import Store
from tests.service.command import stored_records
from tests.service.rig import PATIENT, short_edition, write_toml

QUICK = {"players": 2, "edition": short_edition(), "clock": PATIENT, "cores": 1, "seed": 1}
FAILING_ONCE = """
from hustings_bots import Bot, run

class Mine(Bot):
    def move(self, turn):
        if not hasattr(self, "failed"):
            self.failed = True
            raise KeyError("oops")
        return turn.suggest("random")

run(Mine)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mybot", "greedy"):
        Path(name).mkdir()
        write_toml(Path(name, "bot.toml"), {"command": "no-such-program"})
    Path("bot.py").touch()
    write_toml(Path("short.toml"), short_edition())


def run(*arguments):
    quick = ["--edition", "short.toml", "--cores", "1", "--seed", "1", "--clock", "move=20s"]
    return CliRunner().invoke(app, ["compare", "london", *quick, *arguments])


def records(data):
    with Store.open(data / "hustings.db") as store:
        names = [it.name for it in store.tournaments()]
    return [stored_records(data, name) for name in names]


@pytest.mark.parametrize(
    ("bot", "keys"),
    [
        ("greedy", {"builtin": "greedy"}),
        ("./greedy", {"folder": "./greedy"}),
        (Path("greedy"), {"folder": "greedy"}),
        ("python 'my bot.py'", {"command": ["python", "my bot.py"]}),
        (Path(sys.executable), {"command": [sys.executable]}),
    ],
)
def test_a_bot_is_a_built_in_or_else_a_folder_or_else_a_command(bot, keys):
    assert bot_keys(bot, hustings.load("london")) == keys


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gredy", "random"], "new: 'gredy' is no built-in bot, folder or command; did you mean 'greedy'?"),
        (["random", "mybto"], "did you mean 'mybot'?"),
        (["random", "bot.py"], "such as 'python bot.py'"),
        (["random", "pyhton bot.py"], "there is no program 'pyhton'"),
        (["random", "python bot.py | tee"], "needs a shell"),
        (["random", "x" * 5000 + "/bot"], "is no built-in"),
        (["random", ""], "old: a bot is"),
        (["random", "."], "has no bot.toml"),
        (["random", "random", "--field", "randm"], "field-1: 'randm'"),
        (["random", "random", "--players", "9"], "9"),
        (["random", "random", "--elo0", "60"], "elo0 must be less than elo1"),
        (["random", "random", "--deals", "0"], "the number of deals must be"),
        (["random", "random", "--deals", "5", "--max-deals", "9"], "not both"),
        (["random", "random", "--new-param", "depth"], "takes a key and a value"),
        (["random", "random", "--new-param", "style=bold"], "is not TOML"),
        (["random", "random", "--old-param", "mistakes=7"], "old: "),
        (["random", "random", "--clock", "bnak=1s"], "did you mean 'bank'?"),
        (["random", "random", "--data", "bot.py"], "--data"),
        (["random", "random", "--save", "bot.py"], "--save: bot.py already exists"),
    ],
)
def test_a_mistake_exits_with_2_and_says_what_would_be_right(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_field_that_is_no_list_is_a_mistake():
    with pytest.raises(SetupError, match="must be a list"):
        compare("london", "greedy", "random", field="greedy")


def test_the_command_and_the_call_have_the_same_test_by_default():
    shell, python = (inspect.signature(it).parameters for it in (command.compare, compare))
    names = ("elo0", "elo1", "alpha", "beta")
    assert [shell[name].default for name in names] == [python[name].default for name in names]


def test_the_stronger_bot_passes_early_with_few_deals_in_hand(tmp_path):
    result = run("greedy", "random", "--elo0", "-400", "--json", "--data", "kept", "--new-param", "mistakes=0.0")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["decision"]) == (0, "stronger")
    assert report["llr"] >= report["test"]["upper"]
    assert json.loads(result.stderr.splitlines()[0])["deals"] == 1
    (kept,) = records(tmp_path / "kept")
    assert report["deals"] <= max(record.pairing.deal for record in kept) <= report["deals"] + 2
    params = {seat.bot: seat.params for seat in kept[0].seats}
    assert params == {"new": {"mistakes": 0.0}, "old": {}}


@pytest.mark.tools
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--elo0", "200", "--elo1", "800"], 3, "NEW is not stronger"),
        (["--max-deals", "1", "--players", "3"], 4, "Undecided"),
    ],
)
def test_not_stronger_and_undecided_have_their_own_statuses(arguments, status, words):
    result = run("random", "greedy", *arguments)
    assert result.exit_code == status
    assert result.stdout.startswith(words)


def test_an_old_that_never_starts_does_not_make_new_stronger():
    result = run("random", "mybot", "--deals", "1")
    assert result.exit_code == 1
    assert result.stdout.startswith("No verdict: old ")
    assert re.search(r"^old +(\d+) +0 +\1$", result.stdout, re.MULTILINE)


def test_a_failure_of_the_service_does_not_exit_like_a_verdict(monkeypatch):
    async def add(self, pairings):
        raise PlayError("the disk is on fire")

    monkeypatch.setattr(TournamentRun, "add", add)
    result = run("greedy", "random")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "the disk is on fire" in result.stderr


@pytest.mark.tools
def test_a_broken_bot_raises_in_python_with_its_faults():
    with pytest.raises(BrokenBotError, match=r"^new ") as caught:
        compare("london", "mybot", "random", deals=1, **QUICK)
    assert caught.value.result.new.forfeits == caught.value.result.new.seats > 0


@pytest.mark.tools
def test_threads_with_one_seed_and_one_folder_get_the_same_result(tmp_path):
    def trial(_):
        return compare("london", "greedy", "random", field=["random"], deals=3, data="kept", **QUICK)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(trial, range(2))
    assert first == second
    assert (first.deals, first.new.seats, first.old.seats, first.field[0].seats) == (3, 6, 6, 12)
    assert [len(kept) for kept in records(tmp_path / "kept")] == [12, 12]


@pytest.mark.tools
def test_a_tuner_can_prune_a_trial_from_within_a_running_event_loop():
    def prune(result):
        raise LookupError(result.deals)

    async def notebook():
        compare("london", "random", "random", on_deal=prune, **QUICK)

    with pytest.raises(LookupError, match=r"^1$"):
        asyncio.run(notebook())


def test_news_heaviest_loss_is_saved_and_its_first_fault_is_shown_with_its_traceback(tmp_path):
    Path("bot.py").write_text(FAILING_ONCE)
    result = run("python bot.py", "greedy", "--deals", "2", "--save", "lost.json", "--data", "kept")
    assert re.search(
        r"The first fault of new was in match 1, missing at move \d+: .*\| KeyError: 'oops'", result.stdout, re.DOTALL
    )
    (kept,) = records(tmp_path / "kept")
    deficit, seat, replay = max(
        (
            (record.seats[1 - seat].score - record.seats[seat].score, seat, record.replay)
            for record in kept
            for seat in [record.pairing.bots.index("new")]
        ),
        key=lambda it: it[0],
    )
    assert hustings.Replay.load("lost.json") == replay
    assert f"was by {deficit}. To see why: hustings replay lost.json --review --seat {seat}\n" in result.stdout
    assert re.search(r"kept in kept, as compare-\d{8}-", result.stdout)
