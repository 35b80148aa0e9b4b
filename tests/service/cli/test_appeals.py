"""Appeals from the shell, after `hustings run` has ended."""

import json
import re
import shlex
import socket
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hustings_service import SetupError, run_tournament
from hustings_service.cli.app import app
from hustings_tournament.store import Store
from tests.service.command import hustings, write_cup
from tests.service.rig import cup, write_toml
from tests.tournament.played import play, short_cup

PAGE = Path(__file__).parents[3] / "docs" / "appeals.md"
NOBODY_COMES = {"clock": {"absent": "0s"}}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shell(*words, status=0):
    """In this process, which saves loading the libraries each time."""
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.tools
def test_the_commands_on_the_page_run_as_shown(tmp_path):
    bots = {name: {"builtin": "random"} for name in ("ada", "bob", "mallory")}
    run_tournament(write_cup(tmp_path, bots, players=3, duplicate=False))
    said = {}
    for line in re.search(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1].splitlines():
        _, *words = shlex.split(line, comments=True)
        said[words[words[0] == "admin"]] = hustings(*words).stdout if words[0] == "run" else shell(*words)
    assert "It had no fault" in said["explain"]
    assert "Struck out by the organiser, and not counted: match 1." in said["void"]
    assert "give the same `hustings run` or" in said["rematch"]
    assert "Cup: london for 3, 3 matches" in said["run"]
    assert "Disqualified by ruling 4" in said["run"]
    assert "(reversed by ruling 2)" in said["rulings"]
    assert "mallory is disqualified. Reason: It read a rival's files" in said["audit"]
    assert "2 secrets against the published hash" in shell(
        "audit", "results", "--hash", re.search(r"2=\w+", said["rematch"])[0]
    )
    assert "afresh" not in said["audit"]
    table = json.loads(shell("admin", "standings", "Cup", "--json"))
    assert (table["state"], table["disqualified"], len(table["standings"])) == ("finished", ["mallory"], 2)
    assert shell("admin", "matches", "Cup").splitlines()[3].endswith("; a rematch of match 2")


def test_a_store_that_a_runner_holds_can_be_read_but_takes_no_ruling(tmp_path):
    with Store.open(tmp_path / "elsewhere" / "hustings.db") as store:
        key = play(store, short_cup(), stop_after=2).id
        assert "there is no store" in shell("admin", "rulings", "Cup", status=2)
        void = "admin", "void", "Cup", 1, "--reason", "why", "--data", "elsewhere"
        store.claim("Cup")
        assert json.loads(shell("admin", "explain", "Cup", 1, "--json", "--data", "elsewhere"))["match"] == 1
        assert "another runner is playing" in shell(*void, status=2)
        assert store.rulings(key) == []
        store.release("Cup")
        assert json.loads(shell(*void, "--json"))["ruling"]["struck"] == [1]
        assert "nothing was changed" in shell(*void)


def test_the_file_of_a_server_that_has_gone_is_no_obstacle(tmp_path):
    with Store.open(tmp_path / "hustings-data" / "hustings.db") as store, socket.socket() as closed:
        play(store, short_cup(), stop_after=2)
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        (tmp_path / "hustings-tokens").mkdir()
        (tmp_path / "hustings-tokens" / "organiser.env").write_text(f"HUSTINGS_ADDRESS={address}\nHUSTINGS_TOKEN=a\n")
        assert f"No server answers at {address}" in shell("admin", "rulings", "Cup")
        assert address in shell("admin", "rulings", "Cup", "--address", address, status=1)


@pytest.mark.tools
def test_a_disqualified_bot_is_not_seeded_and_seeds_stand_through_later_rulings(tmp_path):
    final = cup(tmp_path, list("abc"), name="Final", format="knockout", seeds="Cup", **NOBODY_COMES)
    file = write_toml(tmp_path / "final.toml", final)
    with pytest.raises(SetupError, match="'Cup', which is not in the store"):
        run_tournament(file)
    assert not (tmp_path / "hustings-data").exists()

    with Store.open(tmp_path / "hustings-data" / "hustings.db") as store:
        play(store, short_cup(deals=1))
    shell("admin", "disqualify", "Cup", "a", "--reason", "it cheated")
    seeds = run_tournament(file).tournament.seeds
    assert sorted(seeds) == ["b", "c"]
    assert "'Final' was seeded from this table" in shell(
        "admin", "disqualify", "Cup", seeds[0], "--reason", "so did it"
    )
    shell("admin", "reverse", "Cup", 1, "--reason", "it did not")
    assert run_tournament(file).tournament.seeds == seeds
