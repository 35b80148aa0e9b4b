import asyncio
import itertools
import weakref
from functools import partial

import pytest

from hustings_service.access.join_code import JoinCode
from hustings_service.api.sign_ups import _network_of, host_of
from hustings_service.arena.tokens import new_token
from hustings_service.rate_limit import RateLimiter
from tests.service.api.calls import event
from tests.service.api.client import refusal


async def test_a_team_enters_each_ladder_once_however_often_it_asks_and_is_still_there_after_a_restart(tmp_path):
    token = new_token()[0]
    async with event(tmp_path) as (admin, entrants):
        assert "playing no ladder" in (await refusal(entrants.sign_up("Zoë")))[1]
        await admin.create([], format="ladder")
        await admin.create(["ada", "bob"], name="Closed")
        answers = await asyncio.gather(*(entrants.sign_up("Zoë", "PIZZA-2026", token) for _ in range(3)))
        assert {(it.bot, *it.tournaments) for it in answers} == {("Zoë", "Cup")}
        assert not (await admin.UpdateSignUps(open=False)).open
    async with event(tmp_path) as (admin, entrants):
        assert (await entrants.sign_up("another name", "wrong", token)).bot == "Zoë"
        assert await refusal(entrants.sign_up("late")) == ("FAILED_PRECONDITION", "the organiser has closed sign-ups")
        assert (await admin.UpdateSignUps(open=True)).teams == ["Zoë"]
        await entrants.sign_up("late")
        assert (await admin.described("Cup")).bots == ["Zoë", "late"]
        admin.connect("Zoë")
        admin.connect("late")
        (match,) = await admin.results_until("Cup", bool, from_start=True)
        assert {seat.bot for seat in match.seats} == {"Zoë", "late"}


async def test_a_name_must_be_new_to_the_whole_server_and_places_are_capped(tmp_path):
    async with event(tmp_path, max_teams=2, allow_commands=True) as (admin, entrants):
        await admin.create({"greedy": {"builtin": "greedy"}}, format="ladder")
        await admin.create(["ada", "bob"], name="Another")
        for name in ("GREEDY", "ada", " ada"):
            assert (await refusal(entrants.sign_up(name)))[0] == (
                "INVALID_ARGUMENT" if " " in name else "ALREADY_EXISTS"
            )
        assert (await refusal(entrants.sign_up("a\x1b[2J")))[0] == "INVALID_ARGUMENT"
        assert (await refusal(entrants.sign_up("weak", token="hustings_1234")))[0] == "INVALID_ARGUMENT"
        code, detail = await refusal(entrants.sign_up("thief", token=admin.tokens["ada"]))
        assert (code, str(tmp_path) in detail) == ("FAILED_PRECONDITION", False)

        tries = await asyncio.gather(*map(entrants.sign_up, ["red", "Red", "blue", "green"]), return_exceptions=True)
        assert sum(not isinstance(it, Exception) for it in tries) == 2
        assert "all 2 places are taken" in (await refusal(entrants.sign_up("pink")))[1]
        first, second = (await admin.UpdateSignUps()).teams
        launched = {second: {"command": "true"}, "greedy": {"builtin": "greedy"}}
        assert "a team has signed up under that name" in (await refusal(admin.create(launched, name="Class")))[1]
        (tmp_path / "handed-in").mkdir()
        (tmp_path / "handed-in" / f"{second}.zip").touch()
        marking = admin.create({"greedy": {"builtin": "greedy"}}, name="Class", folders="handed-in/*")
        assert f"would open this bot's logs; rename handed-in/{second}.zip" in (await refusal(marking))[1]
        await admin.RevokeTokens(owner={"bot": first})
        await entrants.sign_up("pink")


@pytest.fixture
def no_time_passes(monkeypatch):
    monkeypatch.setattr("hustings_service.api.sign_ups.RateLimiter", partial(RateLimiter, clock=lambda: 0.0))


async def test_after_ten_wrong_codes_even_the_right_one_waits(tmp_path, no_time_passes):
    async with event(tmp_path) as (admin, entrants):
        await admin.create([], format="ladder")
        codes = [(await refusal(entrants.sign_up("red", f"guess-{number}")))[0] for number in range(11)]
        assert codes == ["PERMISSION_DENIED"] * 10 + ["RESOURCE_EXHAUSTED"]
        assert (await refusal(entrants.sign_up("red")))[0] == "RESOURCE_EXHAUSTED"
        assert (await admin.UpdateSignUps()).teams == []


async def test_wrong_codes_from_many_addresses_are_limited_too(tmp_path, monkeypatch, no_time_passes):
    addresses = map(str, itertools.count())
    monkeypatch.setattr("hustings_service.api.sign_ups._network_of", lambda peer: next(addresses))
    async with event(tmp_path) as (_, entrants):
        codes = [(await refusal(entrants.sign_up("red", f"guess-{number}")))[0] for number in range(101)]
    assert codes == ["PERMISSION_DENIED"] * 100 + ["RESOURCE_EXHAUSTED"]


async def test_a_server_with_no_code_takes_no_team(tmp_path):
    async with event(tmp_path, join_code=None) as (admin, entrants):
        await admin.create([], format="ladder")
        assert "takes no sign-ups" in (await refusal(entrants.sign_up("red", "")))[1]
        assert "no --join-code" in (await refusal(admin.UpdateSignUps(open=True)))[1]


class Key:
    pass


def test_a_rate_limit_comes_back_with_time_for_each_key_and_forgets_those_that_are_whole():
    now = [0.0]
    allowance = RateLimiter(2, 10.0, lambda: now[0])
    for _ in range(2):
        assert allowance.wait("a") == 0
        allowance.spend("a")
    assert (allowance.wait("a"), allowance.wait("b")) == (10, 0)
    now[0] = 10
    allowance.spend("a")
    assert allowance.wait("a") == 10
    allowance.spend(key := Key())
    kept, now[0] = weakref.ref(key), 1000
    del key
    allowance.spend("b")
    assert kept() is None


@pytest.mark.parametrize(
    ("peer", "network"),
    [
        ("ipv4:10.0.0.7:4000", "10.0.0.7"),
        ("ipv6:%5B::ffff:10.0.0.7%5D:4000", "10.0.0.7"),
        ("ipv6:%5B2001:db8::1:2:3:4%5D:4000", "2001:db8::/64"),
    ],
)
def test_wrong_codes_are_counted_by_what_a_caller_cannot_change(peer, network):
    assert _network_of(host_of(peer)) == network


def test_a_code_is_read_as_people_copy_it_from_a_slide():
    right = JoinCode("pizza-2026", "7f3k-90xd-m2c8-t5vb-h1ra")
    assert JoinCode.read(str(right)) == JoinCode.read(" Pizza\N{EN DASH}2026.7F3K 9OXD M2C8T5VB-HlRA\n") == right
    for wrong, problem in (("pizza", "6 to 64"), ("pizza-2026.7f3k-90xd", "five groups of four")):
        with pytest.raises(ValueError, match=problem):
            JoinCode.read(wrong)
