"""`hustings serve` and `hustings admin`, from the commands in their page."""

import json
import os
import signal

import pytest

from hustings import Replay
from hustings_service import SetupError, run_tournament
from hustings_tournament.spec import TournamentFileError
from tests.service.command import hustings, started, write_cup
from tests.service.rig import cup, write_toml

pytestmark = pytest.mark.tools

BUILT_INS = {"greedy": {"builtin": "greedy"}, "random": {"builtin": "random"}}


def test_an_organiser_runs_a_ladder_and_a_cup_from_the_shell_and_both_outlast_a_restart(tmp_path):
    def admin(*words):
        result = hustings("admin", *words, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    write_toml(
        tmp_path / "ladder.toml", cup(tmp_path, {"机器人": {"builtin": "greedy"}}, name="Ladder", format="ladder")
    )
    write_cup(tmp_path, {"Zoë": {"remote": True}, "random": {"builtin": "random"}})
    with started(tmp_path, "serve", "ladder.toml", cwd=tmp_path) as server:
        address = server.wait_for_log("listening")["address"]
        token = admin("create", "cup.toml").split()[-1]
        assert "paused" in admin("pause", "Ladder")
        assert "Token" not in admin("add-bot", "Ladder", "Zoë", "--clock", "move=5s")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0

    variables = os.environ | {"HUSTINGS_ADDRESS": address, "HUSTINGS_TOKEN": token}
    with (
        started(tmp_path, "serve", "ladder.toml", cwd=tmp_path) as server,
        started(tmp_path, "bot", "random", env=variables),
    ):
        assert server.wait_for_log("listening")["address"] == address
        assert len(admin("watch", "Cup", "--from-start").splitlines()) == 2
        assert admin("list").splitlines() == [
            "Ladder: paused; ladder of london for 2; bots: 2; matches: 0",
            "Cup: finished; round-robin of london for 2; bots: 2; matches: 2 of 2",
        ]
        admin("resume", "Ladder")
        assert Replay.from_json(admin("replay", "Cup", 1)).verify().over
        assert json.loads(admin("cancel", "Ladder", "--json"))["tournament"]["state"] == "cancelled"
        assert "机器人" in admin("standings", "Ladder")
        assert [json.loads(line)["number"] for line in admin("matches", "Cup", "--json").splitlines()] == [1, 2]
        mistake = hustings("admin", "withdraw-bot", "Cup", "Zoë", cwd=tmp_path)
        advice = "to keep a bot out of its final, give `hustings admin final` --without"
        assert (mistake.returncode, mistake.stderr) == (2, f"error: 'Cup' has ended; {advice}\n")


def test_a_dry_run_counts_the_matches_and_touches_nothing(tmp_path):
    file = write_cup(tmp_path, {name: {"remote": True} for name in "abcd"}, players=3, deals=4)
    assert json.loads(hustings("run", file, "--dry-run", "--json").stdout)["matches"] == 48
    assert "48 matches" in hustings("run", file, "--dry-run").stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cup.toml", "short.toml"]


def test_an_edition_can_be_given_on_the_command_line(tmp_path):
    file, short = write_cup(tmp_path, BUILT_INS, cards=None), tmp_path / "short.toml"
    cup(tmp_path, [])
    assert "custom edition" in hustings("rules", "london", "--edition", short).stdout
    assert hustings("run", file, "--edition", short).returncode == 0
    assert "in a custom edition" in hustings("replay", file, "--match", 1).stdout
    short.write_text(short.read_text().replace('"cost"', '"cots"', 1))
    for command in (["rules", "london"], ["run", file], ["demo"]):
        result = hustings(*command, "--edition", short)
        assert (result.returncode, "did you mean 'cost'" in result.stderr) == (2, True)


async def test_one_call_runs_a_tournament_even_inside_an_event_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = []
    report = run_tournament(
        cup(tmp_path, {"greedy": {"builtin": "greedy"}}, players=3, fill="random"), on_match=records.append
    )
    assert (report.state, report.standings.matches, len(records)) == ("finished", 3, 3)
    assert sorted(records[0].pairing.bots) == ["greedy", "random", "random"]
    assert [path.name for path in tmp_path.iterdir()] == ["short.toml"]


def test_one_call_resumes_a_file_and_raises_at_a_mistake(tmp_path):
    file = write_cup(tmp_path, BUILT_INS)
    assert run_tournament(file).to_dict() == json.loads(hustings("run", file, "--json").stdout)
    with pytest.raises(SetupError, match="deals was 1, and is now 2"):
        run_tournament(write_cup(tmp_path, BUILT_INS, deals=2))
    with pytest.raises(TournamentFileError, match="did you mean 'london'"):
        run_tournament({"name": "Cup", "game": "londen"})
