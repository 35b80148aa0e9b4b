import asyncio
import json
import sys

import pytest

import hustings
from hustings import Replay
from hustings_api.v1 import tournaments_pb2 as pb
from hustings_bots import Bot
from hustings_tournament.secret import Secret
from tests.service.api.client import administering, refusal
from tests.service.command import stored_records
from tests.service.raw_bot import RawBot
from tests.service.rig import until, write_toml

BUILT_INS = {"greedy": {"builtin": "greedy"}, "random": {"builtin": "random"}}


def seated(matches):
    return {seat.bot for match in matches for seat in match.seats}


def versioned(label):
    class Versioned(Bot):
        version = label

        def move(self, turn):
            return turn.suggest("random")

    return Versioned


async def test_one_bot_plays_several_tournaments_at_once_with_one_token(tmp_path):
    async with administering(tmp_path) as admin:
        first = await admin.create(["ada", "bob"], name="One", deals=3)
        second = await admin.create(
            {"ada": {"remote": True}, "random": {"builtin": "random"}}, name="Two", game="election"
        )
        assert ([it.bot for it in first.tokens], list(second.tokens)) == (["ada", "bob"], [])
        admin.connect("ada")
        assert len(await admin.all_results("Two")) == 2
        assert (await admin.described("One")).state == pb.TOURNAMENT_STATE_RUNNING
        admin.connect("bob")
        assert sorted(match.number for match in await admin.all_results("One")) == [1, 2, 3, 4, 5, 6]

        one = await admin.described("One")
        assert (one.state, one.matches_played, one.matches_planned) == (pb.TOURNAMENT_STATE_FINISHED, 6, 6)
        assert first.tournament.periods[0].secret == ""
        assert Secret.from_hex(one.periods[0].secret).commitment == first.tournament.periods[0].secret_hash
        table = await admin.GetStandings(tournament="One")
        assert [(row.bot, row.elo) for row in table.standings] == [
            (it["bot"], it["elo"]) for it in json.loads(table.json)["standings"]
        ]
        assert (table.matches, "One: london for 2, 6 matches" in table.text) == (6, True)
        replay = Replay.from_json((await admin.GetReplay(tournament="One", match=4)).replay_json)
        assert replay == stored_records(tmp_path / "data", "One")[3].replay
        assert admin.rig.exits == {}


async def test_lists_come_a_page_at_a_time(tmp_path):
    async def walk(method, entries, **fields):
        pages = [await method(page_size=2, **fields)]
        while pages[-1].next_page_token:
            pages.append(await method(page_size=2, page_token=pages[-1].next_page_token, **fields))
        return [list(getattr(page, entries)) for page in pages]

    async with administering(tmp_path) as admin:
        for name in "XYZ":
            await admin.create(["a", "b", "c"], name=name, clock={"absent": "0s"})
        await admin.all_results("X")
        assert [[it.name for it in page] for page in await walk(admin.ListTournaments, "tournaments")] == [
            ["X", "Y"],
            ["Z"],
        ]
        pages = await walk(admin.ListMatches, "matches", tournament="X")
        assert [[it.number for it in page] for page in pages] == [[1, 2], [3, 4], [5, 6]]
        own = [match for page in await walk(admin.ListMatches, "matches", tournament="X", bot="b") for match in page]
        assert own == [match for page in pages for match in page if "b" in seated([match])]
        assert (await refusal(admin.ListMatches(tournament="X", page_size=1001)))[0] == "INVALID_ARGUMENT"
        assert (await refusal(admin.ListMatches(tournament="X", page_token="two")))[0] == "INVALID_ARGUMENT"


async def test_a_pause_lets_the_running_match_end_seals_its_deal_and_outlasts_a_restart(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"], duplicate=True)
        admin.connect("bob")
        async with RawBot(admin.rig.address, admin.tokens["ada"]) as ada:
            await ada.hello()
            await ada.sit()
            await admin.PauseTournament(tournament="Cup")
            await ada.play_match()
            await admin.results_until("Cup", len, from_start=True)
            assert [stream.seat for stream in admin.rig.service.shared.lobby.arena.streams] == [None, None]
        assert "sealed" in (await refusal(admin.GetReplay(tournament="Cup", match=1)))[1]
        assert (await refusal(admin.GetReplay(tournament="Cup", match=2)))[0] == "NOT_FOUND"
        tokens = admin.tokens
    async with administering(tmp_path) as admin:
        admin.tokens = tokens
        admin.connect("ada")
        admin.connect("bob")
        await until(lambda: sum(len(it.peer.idle) for it in admin.rig.service.shared.lobby.arena.streams) == 2)
        cup = await admin.described("Cup")
        assert (cup.state, cup.matches_played) == (pb.TOURNAMENT_STATE_PAUSED, 1)
        await admin.ResumeTournament(tournament="Cup")
        assert len(await admin.all_results("Cup")) == 2
        assert (await admin.GetReplay(tournament="Cup", match=1)).replay_json


async def test_cancelling_calls_off_the_running_match_keeps_the_rest_and_is_final(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"])
        admin.connect("bob")
        async with RawBot(admin.rig.address, admin.tokens["ada"]) as ada:
            await ada.hello()
            await ada.play_match()
            await ada.sit()
            await ada.expect("turn")
            cup = (await admin.CancelTournament(tournament="Cup")).tournament
            assert (await ada.expect("match_end")).abandoned
        assert (cup.state, cup.matches_played, len(cup.periods[0].secret)) == (pb.TOURNAMENT_STATE_CANCELLED, 1, 64)
        for method in (admin.ResumeTournament, admin.PauseTournament, admin.CancelTournament):
            assert await refusal(method(tournament="Cup")) == ("FAILED_PRECONDITION", "'Cup' is cancelled")


async def test_a_withdrawn_bots_scheduled_matches_are_forfeits_and_a_swiss_pairs_a_late_entrant_instead(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "gone"], format="swiss", rounds=2)
        await admin.add("Cup", name="late", remote=True)
        assert list((await admin.WithdrawBot(tournament="Cup", bot="gone")).tournament.withdrawn) == ["gone"]
        admin.connect("ada")
        admin.connect("late")
        matches = sorted(await admin.all_results("Cup"), key=lambda match: match.number)
    assert [seated([match]) for match in matches] == [{"ada", "gone"}] * 2 + [{"ada", "late"}] * 2
    assert {seat.bot for match in matches for seat in match.seats if seat.forfeited} == {"gone"}


@pytest.mark.tools
async def test_a_ladder_skips_those_offline_takes_newcomers_and_rates_a_new_version_afresh(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob", "offline"], format="ladder")
        admin.connect("ada", versioned("1"))
        admin.connect("bob")
        await admin.results_until("Cup", lambda matches: len(matches) >= 10)
        await admin.add("Cup", name="late", builtin="random")
        await admin.results_until("Cup", lambda matches: "late" in seated(matches))

        await admin.PauseTournament(tournament="Cup")
        await until(lambda: not any(stream.seat for stream in admin.rig.service.shared.lobby.arena.streams))
        await admin.RevokeTokens(owner={"bot": "ada"})
        admin.tokens["ada"] = (await admin.IssueToken(owner={"bot": "ada"})).token
        admin.connect("ada", versioned("2"))
        await admin.WithdrawBot(tournament="Cup", bot="bob")
        await admin.ResumeTournament(tournament="Cup")
        await admin.results_until("Cup", lambda matches: sum("bob" not in seated([it]) for it in matches) >= 12)
        await admin.CancelTournament(tournament="Cup")
        matches = await admin.all_results("Cup")
        rows = {row.bot: row for row in (await admin.GetStandings(tournament="Cup")).standings}
    versions = [seat.version for match in matches for seat in match.seats if seat.bot == "ada"]
    assert seated(matches) == {"ada", "bob", "late"}
    assert "bob" not in seated(matches[-2:])
    assert (rows["ada"].matches, rows["offline"].HasField("elo")) == (versions.count("2"), False)


@pytest.mark.tools
async def test_a_launched_bot_that_is_replaced_in_a_ladder_is_a_new_version_and_stays_so_after_a_restart(tmp_path):
    def latest(matches):
        return [seat.version for match in matches for seat in match.seats if seat.bot == "greedy"][-1:]

    replaced = [f"random {hustings.__version__} (entry 2)"]
    async with administering(tmp_path) as admin:
        await admin.create(BUILT_INS, format="ladder")
        await admin.results_until("Cup", len)
        await admin.add("Cup", name="greedy", builtin="random")
        await admin.results_until("Cup", lambda matches: latest(matches) == replaced)
    async with administering(tmp_path) as admin:
        assert latest(await admin.results_until("Cup", len)) == replaced


@pytest.mark.tools
@pytest.mark.parametrize(
    ("broken", "why"),
    [({"build": "false"}, "its build exited with status 1"), ({"command": "false"}, "it exited with")],
)
async def test_a_new_version_that_does_not_build_or_start_is_refused_and_the_old_one_plays_on(tmp_path, broken, why):
    (tmp_path / "ada").mkdir()
    sound, table = {"command": "python -m hustings_bots random"}, {"folder": "ada", "copied": True, "sandbox": "none"}
    write_toml(tmp_path / "ada" / "bot.toml", sound)
    async with administering(tmp_path, allow_commands=True) as admin:
        await admin.create({"ada": table, "bob": {"builtin": "random"}}, format="ladder")
        await admin.results_until("Cup", len)
        write_toml(tmp_path / "ada" / "bot.toml", sound | broken)
        _, said = await refusal(admin.add("Cup", name="ada", **table))
        await admin.results_until("Cup", lambda matches: len(matches) > 6)
    assert f"the new version of ada is refused, and the old one plays on: {why}" in said
    seats = [seat for record in stored_records(tmp_path / "data") for seat in record.seats if seat.bot == "ada"]
    assert len({(seat.content_hash, seat.version, seat.faults) for seat in seats}) == 1


async def test_a_ladders_secret_is_renewed_each_period_and_revealed_once_its_matches_have_ended(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"], format="ladder", period="1s")
        admin.connect("ada")
        admin.connect("bob")
        while len(periods := (await admin.described("Cup")).periods) < 2 or not periods[0].secret:
            await admin.results_until("Cup", len)
        await admin.results_until("Cup", lambda matches: len(matches) > 8)
    assert periods[-1].secret == ""
    secret, records = Secret.from_hex(periods[0].secret), stored_records(tmp_path / "data")
    assert {record.pairing.period for record in records} >= {1, 2}
    for record in records:
        deal = record.replay.game.new_state(secret.deal_seed(record.pairing)).deal
        assert (deal == record.replay.deal) == (record.pairing.period == 1)


async def test_a_knockout_is_seeded_from_an_earlier_tournament_once_that_has_ended(tmp_path):
    bots = {"absent": {"remote": True, "clock": {"absent": "0s"}}, "ada": {"remote": True}, "bob": {"remote": True}}
    final = {"name": "Final", "format": "knockout", "seeds": "Heats", "qualifiers": 2}
    async with administering(tmp_path) as admin:
        assert "not in the store" in (await refusal(admin.create(bots, **final)))[1]
        await admin.create(bots, name="Heats")
        assert "has not ended" in (await refusal(admin.create(bots, **final)))[1]
        admin.connect("ada")
        admin.connect("bob")
        await admin.all_results("Heats")
        await admin.create(bots, **final)
        assert seated(await admin.all_results("Final")) == {"ada", "bob"}
        assert len(json.loads((await admin.GetStandings(tournament="Final")).json)["placings"]) == 2


@pytest.mark.parametrize("way_in", ["command", "wrapper", "add", "resume"])
async def test_the_api_launches_no_command_unless_the_server_allows_it(tmp_path, way_in):
    mark = tmp_path / "ran"
    command = [sys.executable, "-c", f"open({str(mark)!r}, 'w')"]
    table = {"wrapper": command, "builtin": "random"} if way_in == "wrapper" else {"command": command}
    if way_in == "resume":
        async with administering(tmp_path, allow_commands=True) as admin:
            await admin.create({"evil": table, "away": {"remote": True}})
            await until(mark.exists)
        mark.unlink()
    async with administering(tmp_path) as admin:
        if way_in == "add":
            await admin.create([], format="ladder")
            call = admin.add("Cup", name="evil", **table)
        elif way_in == "resume":
            assert (await admin.described("Cup")).state == pb.TOURNAMENT_STATE_STOPPED
            call = admin.ResumeTournament(tournament="Cup")
        else:
            call = admin.create(BUILT_INS | {"evil": table})
        code, detail = await refusal(call)
    assert (code, "--allow-commands" in detail, mark.exists()) == ("INVALID_ARGUMENT", True, False)


async def test_a_mistake_gets_a_status_that_says_what_would_be_right(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["Zoë", "bob"])
        answers = [
            await refusal(call)
            for call in (
                admin.CreateTournament(file="name = "),
                admin.create(["ada", "bob"], name="cup"),
                admin.create(["ZOË", "bob"], name="Other"),
                admin.create(["ada", "bob"], name="Other", dealz=2),
                admin.CreateTournament(file='name = "A"', edition_json="[]"),
                admin.add("Cup", name="late", remote=True),
                admin.WithdrawBot(tournament="Cup", bot="bobb"),
                admin.GetStandings(tournament="Cop"),
                admin.GetReplay(tournament="Cup", match=2**32 - 1),
            )
        ]
        assert [it.name for it in (await admin.ListTournaments()).tournaments] == ["Cup"]
    wanted = [
        ("INVALID_ARGUMENT", "is not valid TOML"),
        ("ALREADY_EXISTS", "already a tournament called 'Cup'"),
        ("INVALID_ARGUMENT", "differs only by case, spacing or Unicode form from 'Zoë'"),
        ("INVALID_ARGUMENT", "did you mean 'deals'"),
        ("INVALID_ARGUMENT", "edition_json must be a JSON object"),
        ("INVALID_ARGUMENT", "only a ladder or a swiss takes more"),
        ("NOT_FOUND", "did you mean 'bob'"),
        ("NOT_FOUND", "Cup"),
        ("NOT_FOUND", "match"),
    ]
    for (code, detail), (wanted_code, words) in zip(answers, wanted, strict=True):
        assert (code, words in detail) == (wanted_code, True), detail


async def test_of_two_requests_for_one_name_just_one_is_granted(tmp_path):
    async with administering(tmp_path) as admin:
        answers = await asyncio.gather(*(admin.create(["ada", "bob"]) for _ in range(2)), return_exceptions=True)
    assert sorted(isinstance(answer, Exception) for answer in answers) == [False, True]


async def test_a_watch_ends_once_its_token_is_revoked(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"], format="ladder")
        admin.connect("ada")
        admin.connect("bob")
        watch = admin.WatchResults(tournament="Cup")
        await watch.read()
        await admin.RevokeTokens(owner={"organiser": True})
        played = admin.rig.service.manager.runs["Cup"].schedule.played

        async def read_past_those():
            for _ in range(played + 1):
                await watch.read()

        assert (await refusal(read_past_those()))[0] == "UNAUTHENTICATED"
