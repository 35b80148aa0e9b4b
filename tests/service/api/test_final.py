import json
from pathlib import Path

import pytest

from hustings_bots import Bot
from hustings_service.errors import SetupError
from hustings_service.options import Options
from hustings_service.schedule import preparation
from hustings_tournament.spec import TournamentFileError, final_of, parse_tournament
from tests.service.api.calls import event
from tests.service.api.client import administering, refusal

BOTS = [
    {"name": "ada", "command": "python ada.py", "params": {"depth": 2}, "clock": {"bank": "1s"}},
    {"name": "bob", "remote": True},
    {"name": "cy", "remote": True},
    {"name": "greedy", "builtin": "greedy"},
]
CONTENT = {"name": "L" * 64, "game": "election", "format": "ladder", "max_strikes": 7, "fresh_process": True}
LADDER = parse_tournament(
    CONTENT | {"seed": 1, "clock": {"move": "3s", "absent": "48h"}, "bots": BOTS}, folder=Path(), source="ladder"
)


class Raising(Bot):
    def move(self, turn):
        raise ValueError


def elos_of(bots, table):
    """Equals are seeded in the order of the draw and listed by name, so seeds are compared by their ratings."""
    elos = {row.bot: round(row.elo, 3) for row in table.standings if row.HasField("elo")}
    return [elos[bot] for bot in bots]


def test_a_final_has_the_ladders_bots_and_settings_but_for_those_that_are_given():
    final = final_of(LADDER, {"ada", "bob", "greedy"}, {"deals": 3, "clock": {"bank": "9s", "absent": "1m"}})
    assert (final.name[-8:], len(final.name), final.format, final.seeds_from) == (
        "LL Final",
        64,
        "knockout",
        LADDER.name,
    )
    assert (final.game, final.max_strikes, final.fresh_process, final.deals, final.qualifiers) == (
        "election",
        7,
        True,
        3,
        2,
    )
    assert (final.seed, final.duplicate) == (None, False)
    ada, bob = final.bots
    assert (ada.command, ada.params, bob.kind) == (("python", "ada.py"), {"depth": 2}, "remote")
    assert (ada.clock.move, ada.clock.bank, bob.absent) == (3, 9, 60)
    assert final_of(LADDER, {"ada", "bob"}, {}).bots[1].absent == 300


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"qualifiers": 4}, "4 are to qualify, but .* has 3 that could"),
        ({"game": "london"}, "'game' cannot be set for a final"),
        ({"clock": {"move": 3}}, "needs a unit"),
        ({"players": 4}, "needs at least 4 bots"),
    ],
)
def test_a_mistake_in_a_final_is_named(keys, problem):
    with pytest.raises(TournamentFileError, match=problem):
        final_of(LADDER, LADDER.contenders, keys)


async def test_one_call_ends_the_ladder_and_seeds_the_final_but_a_mistake_leaves_it_running(tmp_path):
    async with event(tmp_path) as (admin, entrants):
        await admin.create([], format="ladder")
        await admin.create(["x", "y"], name="Taken")
        for name in ("red", "blue", "green", "absent"):
            await entrants.sign_up(name)
        for name in ("red", "blue", "green"):
            admin.connect(name)
        await admin.results_until("Cup", lambda done: len({seat.bot for it in done for seat in it.seats}) == 3)
        for fields in ({"keys_json": '{"name": "taken"}'}, {"keys_json": '{"qualifiers": 4}'}, {"min_matches": 10**6}):
            assert (await refusal(admin.StartFinal(tournament="Cup", **fields)))[0] in (
                "ALREADY_EXISTS",
                "INVALID_ARGUMENT",
            )
        assert "has not ended" in (await refusal(admin.StartFinal(tournament="Taken")))[1]
        assert not (await admin.described("Cup")).periods[0].secret

        answer = await admin.StartFinal(tournament="Cup", keys_json=json.dumps({"qualifiers": 2, "deals": 1}))
        table = await admin.GetStandings(tournament="Cup")
        assert elos_of(answer.seeds, table) == [round(row.elo, 3) for row in table.standings[:2]]
        assert (await admin.described("Cup")).periods[0].secret
        played = await admin.all_results("Cup Final")
        assert {seat.bot for match in played for seat in match.seats if not seat.forfeited} == set(answer.seeds)
        assert "playing no ladder" in (await refusal(entrants.sign_up("late")))[1]


async def test_a_bot_can_be_left_out_of_the_final_once_it_is_too_late_to_withdraw_it(tmp_path):
    async with administering(tmp_path) as admin:
        await admin.create(["red", "blue", "green"])
        for name in admin.tokens:
            admin.connect(name)
        await admin.all_results("Cup")
        table = await admin.GetStandings(tournament="Cup")
        best, *rest = [row.bot for row in table.standings]
        assert "--without" in (await refusal(admin.WithdrawBot(tournament="Cup", bot=best)))[1]
        assert "did you mean 'green'" in (await refusal(admin.StartFinal(tournament="Cup", without=["gren"])))[1]
        seeds = (await admin.StartFinal(tournament="Cup", without=[best])).seeds
        assert (set(seeds), elos_of(seeds, table)) == (set(rest), elos_of(rest, table))


async def test_a_bot_that_has_never_finished_a_match_does_not_qualify(tmp_path):
    away = {"remote": True, "clock": {"absent": "0s"}}
    async with administering(tmp_path) as admin:
        bots = {"red": {"remote": True}, "blue": {"remote": True}, "away": away, "wrong": {"remote": True}}
        await admin.create(bots, max_strikes=1)  # a short match may end before a bot has had more turns
        admin.connect("red")
        admin.connect("blue")
        admin.connect("wrong", Raising)
        await admin.all_results("Cup")
        assert sorted((await admin.StartFinal(tournament="Cup")).seeds) == ["blue", "red"]


def test_a_file_on_the_command_line_allows_the_commands_of_its_finals_and_of_no_other_knockout(tmp_path):
    options = Options(data=tmp_path, tokens=tmp_path)
    final = final_of(LADDER, {"ada", "bob"}, {})
    for allowed in (final, final_of(final, {"ada", "bob"}, {"name": "Encore"})):
        preparation.check_commands(allowed, options, [LADDER])
    content = {"name": "Other", "game": "election", "format": "knockout", "seeds": LADDER.name, "bots": BOTS}
    other = parse_tournament(content, folder=Path(), source="other")
    with pytest.raises(SetupError, match="'Other' launches commands"):
        preparation.check_commands(other, options, [LADDER])


@pytest.mark.tools
async def test_a_final_cannot_launch_what_its_ladder_may_not_and_the_ladder_goes_on(tmp_path, monkeypatch):
    async with administering(tmp_path) as admin:
        await admin.create(["red", "blue"], format="ladder")
        admin.connect("red")
        admin.connect("blue")
        await admin.results_until("Cup", len, from_start=True)
        monkeypatch.setattr(preparation, "launches_commands", lambda tournament: tournament.name == "Cup")
        code, detail = await refusal(admin.StartFinal(tournament="Cup"))
        assert (code, "--allow-commands" in detail) == ("INVALID_ARGUMENT", True)
        assert not (await admin.described("Cup")).periods[0].secret
