"""What a second start of the server remembers of the first."""

import contextlib
import shutil

import pytest
from structlog.contextvars import merge_contextvars
from structlog.testing import capture_logs

from hustings_service.arena.tokens import new_token
from hustings_service.errors import SetupError
from hustings_service.options import Address, Options
from hustings_service.server import Server
from hustings_tournament.records import Pairing
from hustings_tournament.spec import parse_tournament
from hustings_tournament.store import TournamentState
from tests.service.rig import cup, read_token_file, until

BOTS = {"ada": {"remote": True}, "bob": {"remote": True}}


@contextlib.asynccontextmanager
async def started(folder, *, stays, bots=BOTS, **options):
    given = [parse_tournament(cup(folder, bots), folder=folder, source="cup.toml")] if bots else []
    server = Server(Options(data=folder / "data", tokens=folder / "tokens", **options), given, stays=stays)
    async with server.open() as service:
        yield service


async def address_of(folder, **settings):
    async with started(folder, **settings) as service:
        return service.address


@pytest.mark.parametrize("stays", [False, True])
async def test_run_and_serve_take_up_each_others_port(tmp_path, stays):
    assert await address_of(tmp_path, stays=stays) == await address_of(tmp_path, stays=not stays)


async def test_remote_bots_are_not_left_behind_for_want_of_a_flag(tmp_path):
    last = await address_of(tmp_path, stays=True, self_signed=True)
    handed_out = (tmp_path / "tokens/organiser.env").read_text()
    with pytest.raises(
        SetupError, match=f"would forfeit; give --listen {last} --self-signed, as before, or --insecure"
    ):
        await address_of(tmp_path, stays=False)
    with last.bind("--listen"), pytest.raises(SetupError, match="as before, or another --listen if"):
        await address_of(tmp_path, stays=False, self_signed=True)
    assert (tmp_path / "tokens/organiser.env").read_text() == handed_out


async def test_a_service_starts_without_a_tournament_whose_bots_could_not_reach_it_unless_that_is_meant(tmp_path):
    await address_of(tmp_path, stays=False, self_signed=True)
    async with started(tmp_path, stays=True, bots=None) as service:
        assert not service.manager.runs
    async with started(tmp_path, stays=True, bots=None, insecure=True, listen=Address()) as service:
        assert list(service.manager.runs) == ["Cup"]


async def test_only_a_new_tournament_begins_paused(tmp_path):
    async with started(tmp_path, stays=True, paused=True) as service:
        run = service.manager.runs["Cup"]
        assert run.schedule.state is TournamentState.PAUSED
        await run.pause(False)
    async with started(tmp_path, stays=True, paused=True) as service:
        assert service.manager.runs["Cup"].schedule.state is TournamentState.RUNNING


async def test_a_run_that_is_refused_leaves_a_pause_in_place_and_one_that_starts_ends_it(tmp_path):
    await address_of(tmp_path, stays=True, paused=True, self_signed=True)
    with pytest.raises(SetupError, match="would forfeit"):
        await address_of(tmp_path, stays=False)
    for stays, state in ((True, TournamentState.PAUSED), (False, TournamentState.RUNNING)):
        async with started(tmp_path, stays=stays, self_signed=True) as service:
            assert service.manager.runs["Cup"].schedule.state is state


async def test_what_is_logged_while_seating_tables_names_no_match_that_happened_to_come_by(tmp_path):
    with capture_logs([merge_contextvars]) as logs:
        async with started(tmp_path, stays=False):
            waits = await until(lambda: [it for it in logs if it["event"] == "waiting for a remote bot to connect"])
    assert [(it["tournament"], it.get("match")) for it in waits] == [("Cup", None)] * 2


async def test_after_a_restore_what_is_drawn_later_is_dealt_from_the_new_secret_too(tmp_path):
    async with started(tmp_path, stays=True) as service:
        schedule = service.manager.runs["Cup"].schedule
        await until(lambda: schedule.pending)
        old = schedule.secret
    shutil.copytree(tmp_path / "data", tmp_path / "backup")
    async with started(tmp_path, stays=True) as service:
        assert service.manager.runs["Cup"].schedule.secret == old
        await service.tokens.revoke("ada")
    shutil.rmtree(tmp_path / "data")
    (tmp_path / "backup").rename(tmp_path / "data")
    revoked = read_token_file(tmp_path / "tokens/bot-ada.env")["HUSTINGS_TOKEN"]
    async with started(tmp_path, stays=True) as service:
        schedule = service.manager.runs["Cup"].schedule
        await schedule.add([Pairing(schedule.latest.number + 1, ("ada", "bob"), deal=99)])
        assert {schedule.secrets[it.period] for it in await schedule.pairings()} == {schedule.secret} != {old}
        assert service.shared.lobby.arena.tokens.owner([("authorization", f"Bearer {revoked}")]) is None


async def test_a_replaced_preset_is_stopped_even_by_a_run_that_hands_out_no_tokens(tmp_path):
    old, new = new_token()[0], new_token()[0]
    await address_of(tmp_path, stays=True, bots=None, presets={"organiser": old})
    bots = {name: {"builtin": "random"} for name in "ab"}
    async with started(tmp_path, stays=False, bots=bots, presets={"organiser": new}) as service:
        assert service.shared.lobby.arena.tokens.owner([("authorization", f"Bearer {old}")]) is None
