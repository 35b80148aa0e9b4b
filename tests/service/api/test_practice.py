import asyncio

import pytest

from hustings import Replay
from hustings_bots import Bot
from hustings_service.api import practice
from tests.service.api.calls import event
from tests.service.api.client import refusal
from tests.service.raw_bot import RawBot
from tests.service.rig import until


class Noting(Bot):
    def move(self, turn):
        turn.note(f"move {turn.move_number}")
        return turn.suggest("random")


async def connected(admin, name, bot=Noting):
    admin.connect(name, bot)
    await until(lambda: admin.rig.service.shared.lobby.peer(name).streams)
    return admin.tokens[name]


async def test_a_practice_match_gives_its_replay_counts_for_nothing_and_is_limited(tmp_path, monkeypatch):
    async with event(tmp_path, practice=2) as (admin, entrants):
        await admin.create([], format="ladder", players=3)
        await entrants.sign_up("greedy")
        token = admin.tokens["greedy"]
        with monkeypatch.context() as patch:
            patch.setattr(practice, "TIME_TO_CONNECT", 0)
            assert "not connected" in (await refusal(entrants.practice(token)))[1]
        assert "did you mean 'random'" in (await refusal(entrants.practice(token, rival="randm")))[1]

        early = asyncio.ensure_future(entrants.practice(token, request_id="a"))
        assert not (await asyncio.wait([early], timeout=0.2))[0]
        admin.connect("greedy", Noting)
        answer = await early
        replay = Replay.from_json(answer.replay_json)
        assert (replay.verify().outcome.ranks, replay.referee_moves) == (tuple(answer.ranks), ())
        own = [it.move_number for it in replay.states() if it.seat == answer.seat and not it.forced]
        assert [(note.move_number, note.text) for note in answer.notes] == [(move, f"move {move}") for move in own]
        assert "greedy (built in)" in answer.explanation

        assert await entrants.practice(token, request_id="a") == answer
        assert (await entrants.practice(token, request_id="b")).replay_json != answer.replay_json
        assert (await refusal(entrants.practice(token, request_id="c")))[0] == "RESOURCE_EXHAUSTED"
        assert (await admin.described("Cup")).matches_played == 0


async def test_a_bot_that_the_ladder_keeps_busy_on_its_only_stream_still_gets_its_practice(tmp_path):
    async with event(tmp_path) as (admin, entrants):
        await admin.create([], format="ladder")
        for name in ("red", "blue"):
            await entrants.sign_up(name)
            token = await connected(admin, name)
        await admin.results_until("Cup", bool)
        before = (await admin.described("Cup")).matches_played
        assert (await entrants.practice(token)).replay_json
        assert (await admin.described("Cup")).matches_played - before < 10
        await admin.results_until("Cup", bool)


async def test_one_at_a_time_and_it_goes_on_when_the_caller_loses_the_connection(tmp_path):
    async with event(tmp_path) as (admin, entrants):
        await admin.create([], format="ladder")
        await entrants.sign_up("red")
        async with RawBot(admin.rig.address, token := admin.tokens["red"]) as bot:
            await bot.send(hello={})
            await bot.expect("welcome")
            call = entrants.practice(token, request_id="a")
            start = await bot.expect("match_start")
            call.cancel()
            assert "has yet to end" in (await refusal(entrants.practice(token, request_id="b")))[1]
            await bot.send(ready={"handle": start.handle})
            end = await bot.play_match()
            assert (await entrants.practice(token, request_id="a")).ranks == end.ranks != []


async def test_a_wait_that_goes_on_too_long_ends_and_leaves_the_lobby_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(practice, "LONGEST_WAIT", 0.05)
    async with event(tmp_path) as (admin, entrants):
        await admin.create([], format="ladder")
        await entrants.sign_up("red")
        token, lobby = await connected(admin, "red"), admin.rig.service.shared.lobby
        lobby.hold(True)
        queues = list(lobby.queues)
        assert (await refusal(entrants.practice(token)))[0] == "DEADLINE_EXCEEDED"
        assert lobby.queues == queues
        waiting = asyncio.ensure_future(refusal(entrants.practice(token)))
        monkeypatch.setattr(practice, "LONGEST_WAIT", 60)
        await until(lambda: len(lobby.queues) > len(queues))
        await admin.rig.service.practice.close()
        assert (await waiting, lobby.queues) == (("UNAVAILABLE", "the server is stopping"), queues)


@pytest.mark.tools
async def test_search_thinks_for_100_ms_on_a_core_which_it_gives_back(tmp_path, monkeypatch):
    records, explain = [], practice.explain
    monkeypatch.setattr(practice, "explain", lambda record, **how: records.append(record) or explain(record, **how))
    async with event(tmp_path, cores=1) as (admin, entrants):
        await admin.create([], format="ladder")
        await entrants.sign_up("red")
        answer = await entrants.practice(await connected(admin, "red"), rival="search", request_id="a")
        (record,) = records
        assert [seat.params for seat in record.seats if seat.bot == "search"] == [{"seconds": 0.1}]
        assert Replay.from_json(answer.replay_json).referee_moves == ()
        assert ": search, version search" in answer.explanation
        assert admin.rig.service.shared.lobby.free_cores == 1
