"""Rulings through a running server."""

import json

import pytest
import typer

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.cli.admin.store_client import StoreClient
from hustings_tournament.audit import audit
from hustings_tournament.export.writer import export
from hustings_tournament.secret import Secret
from hustings_tournament.store import Store, StoreError
from tests.service.api.client import administering, refusal
from tests.service.raw_bot import RawBot
from tests.service.rig import until


def audit_failures(folder, name="Cup"):
    with Store.open(folder / "data" / "hustings.db") as store:
        export(store, store.find_tournament(name), folder / name)
    return [failure for check in audit(folder / name, {}) for failure in check.examples]


def live_elo(admin, bot):
    labels = {"tournament": "Cup", "bot": bot}
    return admin.rig.service.shared.metrics.registry.get_sample_value("hustings_rating_elo", labels)


def without_eve(matches):
    return [match.number for match in matches if "eve" not in {seat.bot for seat in match.seats}]


async def play_one_and_pause(admin, **keys):
    await admin.create(["ada", "bob"], **keys)
    admin.connect("bob")
    async with RawBot(admin.rig.address, admin.tokens["ada"]) as ada:
        await ada.hello()
        await ada.sit()
        await admin.PauseTournament(tournament="Cup")
        await ada.play_match()
        await admin.results_until("Cup", len, from_start=True)


def keep_and_fail(*arguments, add=Store.add_ruling):
    add(*arguments)
    raise StoreError("the connection was lost")


async def test_a_ruling_that_the_store_kept_before_it_failed_holds_from_the_next_result(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "add_ruling", keep_and_fail)
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"])
        admin.connect("bob")
        async with RawBot(admin.rig.address, admin.tokens["ada"]) as ada:
            await ada.hello()
            await ada.sit()
            await admin.PauseTournament(tournament="Cup")
            assert (await refusal(admin.DisqualifyBot(tournament="Cup", bot="ada", reason="why")))[0] == "UNAVAILABLE"
            await ada.play_match()
        await until(lambda: admin.rig.service.manager.runs["Cup"].schedule.kept_out == {"ada"})


async def test_rematches_during_play_count_once_even_if_the_store_fails_after_keeping_one(
    tmp_path, monkeypatch, capsys
):
    async with administering(tmp_path) as admin:
        await play_one_and_pause(admin, duplicate=True)
        told = json.loads((await admin.ExplainMatch(tournament="Cup", match=1, bot="ada")).json)
        assert (told["sealed"], told["seats"][0]["timing"]) == (True, None)
        with Store.open(tmp_path / "data" / "hustings.db") as store, pytest.raises(typer.Exit):
            StoreClient(store).call("VoidMatch", tournament="Cup", match=1, reason="behind its back")
        assert "another runner is playing" in capsys.readouterr().err

        await admin.OrderRematch(tournament="Cup", match=1, reason="a mistake")
        await admin.ReverseRuling(tournament="Cup", ruling=1, reason="as I said")
        with monkeypatch.context() as patch:
            patch.setattr(Store, "add_ruling", keep_and_fail)
            assert (await refusal(admin.OrderRematch(tournament="Cup", match=1, reason="lag")))[0] == "UNAVAILABLE"
        decision = (await admin.OrderRematch(tournament="Cup", match=1, reason="lag")).decision
        assert (decision.repeated, decision.ruling.rematches, decision.secret_hash) == (True, [4], "")

        admin.connect("ada")
        await admin.ResumeTournament(tournament="Cup")
        results = sorted((it.number, it.deal, it.struck_by, it.replaces) for it in await admin.all_results("Cup"))
        assert results == [(1, 1, 3, 0), (2, 1, 0, 0), (4, 1, 0, 1)]
        first = await admin.ListRulings(tournament="Cup", page_size=2)
        rest = await admin.ListRulings(tournament="Cup", page_token=first.next_page_token)
        assert [(it.kind, it.reversed_by) for it in (*first.rulings, *rest.rulings)] == [
            ("rematch", 2),
            ("reverse", 0),
            ("rematch", 0),
        ]
        for call, status in (
            (admin.VoidMatch(tournament="Cup", match=2), "INVALID_ARGUMENT"),
            (admin.VoidMatch(tournament="Cup", match=9, reason="why"), "NOT_FOUND"),
            (admin.VoidMatch(tournament="Cup", match=1, reason="why"), "FAILED_PRECONDITION"),
            (admin.ExplainMatch(tournament="Cup", match=1, bot="eve"), "NOT_FOUND"),
        ):
            assert (await refusal(call))[0] == status
    assert audit_failures(tmp_path) == []


@pytest.mark.tools
async def test_a_ladder_goes_on_round_its_rulings_and_a_rematch_after_its_end_outlasts_a_restart(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob", "eve"], format="ladder")
        for bot in admin.tokens:
            admin.connect(bot)
        played = await admin.results_until("Cup", lambda it: 1 < len(without_eve(it)) < len(it), from_start=True)
        fair = without_eve(played)
        (again,) = (await admin.OrderRematch(tournament="Cup", match=fair[0], reason="lag")).decision.ruling.rematches
        assert live_elo(admin, "eve") is not None
        await admin.DisqualifyBot(tournament="Cup", bot="eve", reason="it cheated")
        assert (live_elo(admin, "eve"), live_elo(admin, "ada") is None) == (None, False)
        assert "is disqualified" in (await refusal(admin.add("Cup", name="eve", remote=True)))[1]
        schedule = admin.rig.service.manager.runs["Cup"].schedule
        last = schedule.rulings[-1].after
        await until(lambda: schedule.latest.number > last and not {again, last + 1} & schedule.pending.keys())
        await admin.CancelTournament(tournament="Cup")
        tokens = admin.tokens
    async with administering(tmp_path) as admin:
        mistake = (await admin.OrderRematch(tournament="Cup", match=fair[1], reason="a mistake")).decision.ruling
        await admin.ReverseRuling(tournament="Cup", ruling=mistake.number, reason="as I said")
        await until(lambda: not admin.rig.service.manager.runs)
        assert (await admin.described("Cup")).state == pb.TOURNAMENT_STATE_CANCELLED
        decision = (await admin.OrderRematch(tournament="Cup", match=fair[1], reason="lag")).decision
        assert (await admin.described("Cup")).state == pb.TOURNAMENT_STATE_REOPENED
        assert "but for its rematches" in (await refusal(admin.CancelTournament(tournament="Cup")))[1]
    async with administering(tmp_path) as admin:
        admin.tokens, before = tokens, (await admin.described("Cup")).matches_played
        admin.connect("ada")
        admin.connect("bob")
        assert len(await admin.all_results("Cup")) == before + 1
        cup = await admin.described("Cup")
        assert (cup.state, cup.disqualified) == (pb.TOURNAMENT_STATE_CANCELLED, ["eve"])
        assert decision.secret_hash == f"3={Secret.from_hex(cup.periods[2].secret).commitment}"
    assert audit_failures(tmp_path) == []


@pytest.mark.tools
async def test_a_pause_holds_the_next_draw_for_an_appeal(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["ada", "bob"], format="swiss", rounds=2)
        admin.connect("bob")
        async with RawBot(admin.rig.address, admin.tokens["ada"]) as ada:
            await ada.hello()
            await ada.sit()
            await ada.play_match()
            await ada.sit()
            await admin.PauseTournament(tournament="Cup")
            await ada.play_match()
            await admin.results_until("Cup", lambda matches: len(matches) == 2, from_start=True)
        assert (await admin.OrderRematch(tournament="Cup", match=2, reason="lag")).decision.ruling.rematches == [3]
        admin.connect("ada")
        await admin.ResumeTournament(tournament="Cup")
        assert len(await admin.all_results("Cup")) == 5
    assert audit_failures(tmp_path) == []
