import json
import sys
from pathlib import Path

import pytest

import hustings as engine
from hustings_service.workbench import advice
from hustings_service.workbench.check import Trials
from hustings_service.workbench.lineup import open_launcher, tournament_of
from tests.service.command import hustings
from tests.service.rig import PATIENT, short_edition, write_toml

BOT = Path(__file__).with_name("flawed_bot.py")
LONDON, DROP, EXPIRED = "london for 2", "a dropped connection", "an expired turn"
IN_A_ROW, EXIT = "matches in a row", "a clean exit"
IN_PLAY = [LONDON, DROP, EXPIRED, IN_A_ROW, EXIT]


async def check(folder, flaw="", *, keys=None, games=(), **clock):
    games = [engine.load("london", 2, short_edition(30)), *games]
    table = {"name": "bot", **(keys or {"command": [sys.executable, str(BOT), flaw]})}
    tournament = tournament_of("check", games[0], [table], clock=PATIENT | clock, max_crashes=1)
    async with open_launcher(tournament, {game.name for game in games}, folder / "logs", folder) as launcher:
        return {it.name: it async for it in Trials(launcher, tournament.bots[0], games, whole=False).run()}


def failures(points):
    return [name for name, point in points.items() if not point.passed]


async def test_a_sound_bot_passes_every_point_with_its_move_times(tmp_path):
    points = await check(tmp_path)
    assert (list(points), failures(points)) == (["starts", *IN_PLAY], [])
    assert all(0 < points[name].times.median <= points[name].times.longest for name in IN_PLAY)
    assert points[DROP].remarks[0].startswith("rejoined in")
    assert points[EXPIRED].times.moves == 4


@pytest.mark.tools
@pytest.mark.parametrize(
    ("flaw", "failed", "problem", "lesson", "output"),
    [
        ("no start", ["starts"], "exited with status 1 before it had connected", advice.START, "model.bin"),
        ("chess", ["starts"], "this server plays london, which is not in Hello.games", advice.START, "Traceback"),
        ("illegal", [LONDON], "move ids run from 0", "one of the ids in Turn.legal_moves", ""),
        ("no move", [LONDON], "answered without a move", "Set Move.move", "thinking"),
        ("turn id", [LONDON], "no Turn has had that id", "one Move for each Turn", "FAILED_PRECONDITION"),
        ("no reconnect", [DROP], "exited with status 1", advice.RECONNECT, "UNAVAILABLE"),
        ("no rejoin", [DROP], "did not ask for its seat back", advice.REJOIN, "thinking"),
        ("events seen", [DROP], "and so missed some", advice.EVENTS_SEEN, ""),
        ("strikes", [EXPIRED], "exited with status 1", advice.EXPIRED, "my own move was not the one made"),
        ("one match", [IN_A_ROW], "exited with status 0 between two matches", advice.NEXT_MATCH, "ranked"),
        ("called off", [IN_A_ROW], "exited with status 1 between two matches", advice.CALLED_OFF, "IndexError"),
        ("stays", [EXIT], "was still running 2s after Goodbye", advice.EXIT, "ranked"),
        ("bad exit", [EXIT], "exited with status 3", advice.EXIT, "ranked"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 13 else "",
)
async def test_a_flaw_fails_its_own_points_and_is_told_what_to_change(tmp_path, flaw, failed, problem, lesson, output):
    points = await check(tmp_path, flaw)
    assert failures(points) == failed
    first = points[failed[0]]
    assert problem in first.remarks[0]
    assert lesson in first.advice
    assert first.output
    assert output in first.output
    assert "\x1b" not in first.output


@pytest.mark.tools
@pytest.mark.parametrize(
    ("flaw", "clock", "lesson"),
    [("silent", {"move": "100ms"}, "Answer every Turn"), ("not ready", {"ready": "100ms"}, "with a Ready")],
)
async def test_a_bot_that_does_not_answer_is_told_so_and_tried_no_further(tmp_path, flaw, clock, lesson):
    points = await check(tmp_path, flaw, **clock)
    assert (list(points), failures(points)) == (["starts", LONDON], [LONDON])
    assert lesson in points[LONDON].advice


@pytest.mark.tools
async def test_a_game_that_a_bot_cannot_play_fails_alone_unless_the_bot_says_so(tmp_path):
    election = engine.load("election", 2)
    points = await check(tmp_path, "london only", games=[election])
    assert failures(points) == ["election for 2"]
    assert advice.OTHER_GAME in points["election for 2"].advice
    assert list(await check(tmp_path, "declares", games=[election])) == ["starts", *IN_PLAY]


@pytest.mark.tools
async def test_a_slow_bot_plays_only_the_beginning_of_a_match_and_is_told_of_its_bank(tmp_path, monkeypatch):
    monkeypatch.setattr("hustings_service.workbench.check.SECONDS_A_MATCH", 0.5)
    points = await check(tmp_path, "slow", move="300ms", bank="30s")
    assert failures(points) == []
    assert points[LONDON].times.moves <= 2
    assert points[LONDON].remarks == ("the rest were made for it; --whole has it play them all", "drew on its bank")


async def test_a_build_that_fails_is_shown_and_nothing_else_is_tried(tmp_path):
    build = [sys.executable, "-c", "raise SystemExit('main.go:3: undefined: x')"]
    write_toml(tmp_path / "bot.toml", {"build": build, "command": "./bot"})
    (point,) = (await check(tmp_path, keys={"folder": str(tmp_path)})).values()
    assert (point.passed, point.advice) == (False, advice.BUILD)
    assert "undefined: x" in point.output


@pytest.mark.tools
def test_the_command_tries_every_game_and_table_size_of_the_python_client():
    result = hustings("check", "greedy", "--json", "--clock", "move=20s")
    report = json.loads(result.stdout)
    assert (result.returncode, report["passed"]) == (0, True)
    sizes = [f"election for {size}" for size in range(2, 7)] + [f"london for {size}" for size in range(2, 5)]
    assert [point["name"] for point in report["points"]][1:-4] == sizes


def test_the_command_exits_with_1_and_shows_the_advice_and_the_output():
    result = hustings("check", f'"{sys.executable}" "{BOT}" "no start"')
    assert result.returncode == 1
    assert "FAILED  starts" in result.stdout
    assert "What to change: Connect to $HUSTINGS_ADDRESS" in result.stdout
    assert "| could not open model.bin" in result.stdout
