"""`hustings compare --in-process`."""

import json
import signal
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from hustings_bots import Bot
from hustings_service import BrokenBotError, SetupError, compare
from hustings_service.cli.app import app
from hustings_service.server import Server
from tests.service.command import started
from tests.service.rig import PATIENT, short_edition, write_toml

SHORT = {"edition": short_edition(), "seed": 1, "deals": 6}
SCRIPT = """
import sys
from pathlib import Path

from hustings_bots import Bot, run

class Unused(Bot):
    def move(self, turn):
        raise AssertionError

class Mine(Bot):
    def move(self, turn):
        import taste  # only now, when the other version's has been loaded too
        print("thinking")
        assert taste.POLICY == Path("policy.txt").read_text()
        slips = self.random.random() < len(turn.events) / 20 and turn.view.me.money % 2
        return turn.suggest("random" if slips else taste.POLICY)

if __name__ == "__main__":
    run(Mine)
"""


@pytest.fixture(autouse=True)
def versions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, policy in (("new", "quick"), ("old", "random")):
        Path(folder).mkdir()
        write_toml(Path(folder, "bot.toml"), {"command": "python bot.py"})
        Path(folder, "bot.py").write_text(SCRIPT)
        Path(folder, "taste.py").write_text(f"POLICY = {policy!r}")
        Path(folder, "policy.txt").write_text(policy)


def history(*bots, **keys):
    results = []
    compare("london", *bots, **SHORT, on_deal=results.append, **keys)
    return results


def test_two_versions_with_modules_of_the_same_name_give_the_refereed_result():
    command = ["compare", "london", "new", "old", "--seed", "1", "--deals", "6", "--json", "--players", "3"]
    command += ["--edition", str(write_toml(Path("short.toml"), short_edition())), "--field", "greedy"]
    quick = CliRunner().invoke(app, [*command, "--in-process"])
    slow = CliRunner().invoke(app, [*command, "--clock", f"move={PATIENT['move']}"])
    assert json.loads(quick.stdout) == json.loads(slow.stdout)
    assert json.loads(quick.stdout)["elo"] > 0


def test_built_ins_alone_need_no_server_unless_one_is_asked_for_and_play_alike_either_way(monkeypatch):
    params = {"new_params": {"simulations": 3}, "old_params": {"mistakes": 0.2}}
    refereed = history("search", "quick", clock=PATIENT, **params)
    monkeypatch.setattr(Server, "open", None)
    assert history("search", "quick", **params) == history("search", "quick", cores=1, **params) == refereed
    with pytest.raises(TypeError):
        history("search", "quick", in_process=False)


def test_a_class_that_no_module_has_and_a_file_are_played():
    policy = "quick"

    class Mine(Bot):
        def move(self, turn):
            return turn.suggest(policy)

    Path("lone.py").write_text("from hustings_bots import builtin, run\nrun(builtin('random'))")
    assert history(Mine, "lone.py")[-1].elo == pytest.approx(history("quick", "random")[-1].elo, abs=200)
    assert history(Mine, Mine)[-1].elo == 0


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("raise KeyError('oops')", r"old failed at move \d+ of match 1, with KeyError: 'oops'"),
        ("return 'repay'", "old failed at move .*IllegalMoveError: 'repay' is not legal"),
        ("sys.exit(3)", "old failed at move .*SystemExit: 3"),
    ],
)
def test_a_bot_that_fails_ends_it_with_no_verdict_and_with_what_it_printed(line, problem):
    Path("old/bot.py").write_text(SCRIPT.replace("slips = ", f"{line}\n        slips = "))
    with pytest.raises(BrokenBotError, match=problem) as raised:
        history("new", "old", in_process=True)
    assert "thinking\nTraceback" in raised.value.__notes__[0]
    told = CliRunner().invoke(app, ["compare", "london", "new", "old", "--in-process"])
    assert (told.exit_code, "No verdict: old failed" in told.stdout, "| Traceback" in told.stdout) == (1, True, True)


def test_a_script_that_is_no_bot_of_this_kind_says_so_and_cannot_read_the_workers_messages():
    Path("lines.py").write_text("import sys\nassert sys.stdin.read() == ''")
    with pytest.raises(BrokenBotError, match=r"new failed as it started.*ended without calling hustings_bots\.run"):
        history("lines.py", "random", in_process=True)


@pytest.mark.parametrize(
    ("bot", "keys", "cause"),
    [
        ("new", {"in_process": True, "clock": {"move": "1s"}}, "there is no clock, store or cluster; leave out clock"),
        ("sh -c true", {"in_process": True}, "its command is 'sh -c true', and not one such as 'python bot.py'"),
        (Bot, {}, "new: Bot must define move"),
        (Bot, {"in_process": False}, "a class can only be played in process"),
    ],
)
def test_what_cannot_be_played_in_process_is_a_mistake(bot, keys, cause):
    with pytest.raises(SetupError, match=cause):
        history(bot, "random", **keys)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_figures_so_far_and_ends_the_workers(tmp_path, number):
    with started(tmp_path, "compare", "london", "quick", "quick", "--deals", "100000") as running:
        running.wait_for_log("comparing")
        workers = psutil.Process(running.process.pid).children()
        running.process.send_signal(number)
        assert running.process.wait(60) == 128 + number
    assert running.stdout.startswith("Stopped before a decision.")
    assert workers
    assert not any(worker.is_running() for worker in workers)


ASSUMES_A_PROCESS_OF_ITS_OWN = """
import importlib.util, pickle, sys
from pathlib import Path

from hustings_bots import Bot, run

sys.stdout.reconfigure(line_buffering=True)
sys.path.insert(0, str(Path(__file__).parent / "lib"))
import taste
spec = importlib.util.spec_from_file_location("by_place", Path(__file__).with_name("taste.py"))
sys.modules["by_place"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["by_place"])

class Model:
    pass

class Mine(Bot):
    def move(self, turn):
        import brain, by_place
        sys.stdout.buffer.write(b"thinking")
        assert type(pickle.loads(pickle.dumps(Model()))) is Model
        assert brain.POLICY == taste.POLICY == by_place.POLICY == Path("policy.txt").read_text()
        return turn.suggest(brain.POLICY)

run(Mine)
"""


def test_each_file_has_its_own_folder_path_and_main_module_and_a_class_has_the_callers():
    class Mine(Bot):
        def move(self, turn):
            return turn.suggest(Path("policy.txt").read_text())

    for folder in (Path("new"), Path("old")):
        (folder / "bot.py").write_text(ASSUMES_A_PROCESS_OF_ITS_OWN)
        (folder / "lib").mkdir()
        (folder / "lib/brain.py").write_text((folder / "taste.py").read_text())
    Path("policy.txt").write_text("quick")
    scripts = history("new/bot.py", "old/bot.py", in_process=True, cores=1)
    assert scripts == history(Mine, "old/bot.py", cores=1)
    assert scripts[-1].elo > 100
