"""`hustings bot FOLDER`, whose bot here only says what it was given."""

import json
import signal
import sys

import pytest
from typer.testing import CliRunner

from hustings_api.settings import BOT_FILE, write_settings
from hustings_service.cli.app import app
from tests.service.command import hustings, started, wait_for
from tests.service.rig import write_toml
from tests.starters.puppet import certificate

TELLING = """
import json, os, sys
given = {name: value for name, value in os.environ.items() if name.startswith("HUSTINGS_")}
print(json.dumps(given | {"built": open("built").read()}))
sys.exit(7)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ADDRESS", "TOKEN", "TLS"):
        monkeypatch.delenv(f"HUSTINGS_{name}", raising=False)
    (tmp_path / "mybot" / BOT_FILE.parent).mkdir(parents=True)
    write_settings(tmp_path / "mybot" / BOT_FILE, {"ADDRESS": "127.0.0.1:9", "TOKEN": "saved"})
    return tmp_path / "mybot"


def bot_file(folder, build="open('built', 'w').write('today')", command=TELLING, **keys):
    write_toml(folder / "bot.toml", {"build": ["python", "-c", build], "command": ["python", "-c", command], **keys})


def test_it_is_built_and_run_in_its_folder_with_its_simulator_and_its_status_is_the_commands(folder):
    bot_file(folder, simulator=True)
    result = hustings("bot", "mybot")
    assert (result.returncode, sorted(json.loads(result.stdout))) == (7, ["HUSTINGS_SIMULATOR", "built"])
    assert "Building mybot...\nPlaying at 127.0.0.1:9 (TLS off)" in result.stderr


@pytest.mark.tools
def test_flags_reach_the_bot_and_a_certificate_is_found_from_where_the_command_was_typed(folder, tmp_path):
    bot_file(folder)
    (tmp_path / "cup.pem").write_bytes(certificate(tmp_path / "own")[1])
    result = hustings("bot", "mybot", "--address", "127.0.0.1:10", "--token", "given", "--tls", "cup.pem")
    assert json.loads(result.stdout) == {
        "HUSTINGS_ADDRESS": "127.0.0.1:10",
        "HUSTINGS_TOKEN": "given",
        "HUSTINGS_TLS": str(tmp_path / "cup.pem"),
        "built": "today",
    }


@pytest.mark.tools
def test_a_failed_build_is_shown_and_the_last_one_is_not_played(folder):
    bot_file(folder, build="raise SystemExit('no such card')", command="print('playing')")
    result = hustings("bot", "mybot")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith("no such card\nerror: the build exited with status 1\n")


@pytest.mark.tools
def test_stopping_the_command_stops_the_bot(folder, tmp_path):
    leaving = "import signal, time; signal.signal(15, lambda *_: exit(9)); print('up', flush=True); time.sleep(60)"
    bot_file(folder, command=leaving)
    with started(tmp_path, "bot", "mybot") as command:
        wait_for(lambda: command.stdout)
        command.process.send_signal(signal.SIGTERM)
        assert command.process.wait(30) == 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("gredy", "did you mean 'greedy'"), (".", "has no bot.toml"), ("mybot --streams 2", "is for a built-in")],
)
def test_a_mistake_is_named(folder, arguments, message):
    result = CliRunner().invoke(app, ["bot", *arguments.split()])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.tools
def test_a_folder_that_has_joined_nothing_is_not_built(folder):
    bot_file(folder)
    (folder / BOT_FILE).unlink()
    result = hustings("bot", "mybot")
    assert (result.returncode, "hustings join" in result.stderr, (folder / "built").exists()) == (2, True, False)


@pytest.mark.tools
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process of its parent's death")
@pytest.mark.parametrize("simulator", [False, True])
def test_killing_the_command_leaves_no_bot_playing_unseen(folder, tmp_path, simulator):
    leaving = "import signal, time; signal.signal(15, lambda *_: exit('told')); print('up', flush=True); time.sleep(20)"
    bot_file(folder, command=leaving, simulator=simulator)
    with started(tmp_path, "bot", "mybot") as command:
        wait_for(lambda: command.stdout)
    wait_for(lambda: command.stderr.endswith("told\n"), 20)


@pytest.mark.tools
def test_a_command_that_is_not_there_is_named(folder):
    write_toml(folder / "bot.toml", {"command": "no-such-program"})
    result = hustings("bot", "mybot")
    assert (result.returncode, "error: no-such-program could not be started" in result.stderr) == (127, True)


@pytest.mark.tools
def test_the_command_dies_of_a_broken_pipe_as_it_would_under_a_shell(folder, tool):
    write_toml(folder / "bot.toml", {"command": [tool("sh"), "-c", "kill -PIPE $$"]})
    assert hustings("bot", "mybot").returncode == -signal.SIGPIPE
