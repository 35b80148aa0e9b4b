"""`hustings admin` in the test's own process, against a server on the test's own loop."""

import asyncio
import json
import re

import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.cli.answers import describe_match
from hustings_service.cli.app import app
from tests.service.rig import cup, serving, write_toml


@pytest.fixture
def admin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HUSTINGS_TOKENS", str(tmp_path / "tokens"))
    monkeypatch.setenv("HUSTINGS_TOKEN", "")

    async def call(*words, status=0):
        result = await asyncio.to_thread(CliRunner().invoke, app, ["admin", *words])
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    with capture_logs():  # Or the server's would be among the command's output.
        yield call


async def test_a_ladder_is_managed_by_its_file_and_a_bots_flags_reach_its_table(tmp_path, admin):
    write_toml(tmp_path / "ladder.toml", cup(tmp_path, [], format="ladder"))
    async with serving(tmp_path) as rig:
        assert await admin("create", "ladder.toml") == "Cup: running; ladder of london for 2; bots: 0; matches: 0\n"
        assert "Cup: paused" in await admin("pause", "ladder.toml")
        flags = ["--clock", "move=5s", "--param", "depth=3", "--set", 'clock.bank="7s"']
        assert "Token for ada" in await admin("add-bot", "ladder.toml", "ada", *flags)
        (ada,) = rig.service.manager.runs["Cup"].schedule.tournament.bots
        assert (ada.kind, ada.clock.move, ada.clock.bank, ada.params) == ("remote", 5, 7, {"depth": 3})
        assert "needs a unit" in await admin("add-bot", "Cup", "bob", "--clock", "move=5", status=2)
        assert "bots: 0" in await admin("withdraw-bot", "ladder.toml", "ada")
        assert "either a remote bot's name or --organiser" in await admin("revoke-tokens", status=2)
        assert await admin("revoke-tokens", "ada") == "Tokens revoked: 1\n"
        assert "Cup: running" in await admin("resume", "ladder.toml")
        assert json.loads(await admin("cancel", "ladder.toml", "--json"))["tournament"]["state"] == "cancelled"
    assert "nothing is listening there" in await admin("list", status=1)
    assert "Cup" in await admin("standings", "Cup", "--data", str(rig.service.options.data))


async def test_a_swiss_seeds_a_final_that_has_the_flags_and_a_hash_to_publish(tmp_path, admin):
    write_toml(tmp_path / "swiss.toml", cup(tmp_path, ["ada", "bob"], format="swiss", rounds=1))
    async with serving(tmp_path) as rig:
        tokens = dict(re.findall(r"Token for (\w+).*: (\S+)", await admin("create", "swiss.toml")))
        assert "has not ended" in await admin("final", "swiss.toml", status=2)
        for name, builtin in (("ada", "random"), ("bob", "greedy")):
            rig.connect(name, builtin, token=tokens[name], patience=0)
        assert len((await admin("watch", "swiss.toml", "--from-start")).splitlines()) == 2
        placed = [it["bot"] for it in json.loads(await admin("standings", "swiss.toml", "--json"))["placings"]]

        said = await admin("final", "swiss.toml", "--name", "Last", "--deals", "500", "--clock", "move=21s")
        final = rig.service.manager.runs["Last"].schedule.tournament
        listed = json.loads((await admin("list", "--json")).splitlines()[1])
    assert listed["state"] == "running"
    assert {bot.clock.move for bot in final.bots} == {21}
    assert said.splitlines() == [
        "Cup has ended, and Last has begun, with 1,000 matches.",
        "Its seeds, with any built-in bot left out:",
        f"  1  {placed[0]}",
        f"  2  {placed[1]}",
        f"Publish its secret's hash now: {listed['periods'][0]['secret_hash']}",
    ]


async def test_a_server_reveals_a_finished_tournament_and_takes_it_up_again_for_a_rematch(tmp_path, admin):
    write_toml(tmp_path / "cup.toml", cup(tmp_path, ["ada", "bob"], hold=True, clock={"absent": "0s"}))
    async with serving(tmp_path):
        await admin("create", "cup.toml")
        await admin("watch", "Cup")
        assert "only one of" in await admin("reveal", "Cup", "--match", "1", "--all", status=2)
        assert await admin("reveal", "Cup", "--match", "2") == "Revealed match 2. Still held: 1.\n"
        assert await admin("reveal", "Cup") == "Revealed match 1. Still held: 0.\n"

        assert "Publish its hash now: 2=" in await admin("rematch", "Cup", "1", "--reason", "Nobody was told")
        await admin("watch", "Cup")
        first, _, again = (await admin("matches", "Cup", "--bot", "ada")).splitlines()
        assert (first.endswith("struck out by ruling 1"), again.endswith("a rematch of match 1")) == (True, True)
        assert "Cup: finished" in await admin("list")


async def test_read_only_tokens_go_into_a_new_private_file_and_a_refusal_leaves_none(tmp_path, admin):
    write_toml(tmp_path / "cup.toml", cup(tmp_path, ["=ada", "bob"]))
    async with serving(tmp_path):
        await admin("create", "cup.toml")
        assert "did you mean 'Cup'" in await admin("issue-read-tokens", "Cop", "--out", "sheet.csv", status=2)
        assert "Wrote 2 tokens" in await admin("issue-read-tokens", "Cup", "--out", "sheet.csv")
        assert "already exists" in await admin("issue-read-tokens", "Cup", "--out", "sheet.csv", status=2)
    sheet = tmp_path / "sheet.csv"
    assert [line.split(",")[0] for line in sheet.read_text("utf-8-sig").splitlines()] == ["bot", "'=ada", "bob"]
    assert sheet.stat().st_mode & 0o77 == 0


def test_a_matchs_line_has_what_an_appeal_is_about():
    seats = [
        pb.MatchSeat(bot="ada", rank=3, strikes=3, forfeited=True),
        pb.MatchSeat(bot="bob", rank=1),
        pb.MatchSeat(bot="cy", rank=2, strikes=1, disqualified=True),
    ]
    assert describe_match(pb.Match(number=9, seats=seats, replaces=4, struck_by=2)) == (
        "Match 9: 1. bob, 2. cy (1 strike, disqualified), 3. ada (3 strikes, forfeit); a rematch of match 4; "
        "struck out by ruling 2"
    )
