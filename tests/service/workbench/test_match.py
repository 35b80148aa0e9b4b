import json
import re
import subprocess

import pytest
from typer.testing import CliRunner

import hustings as engine
import hustings_bots
from hustings_api.settings import read_settings
from hustings_service.cli.app import app
from hustings_service.workbench.lineup import label_of
from tests.service.command import HUSTINGS, hustings, wait_for
from tests.service.rig import short_edition, write_toml

NOTING = """
from hustings_bots import Bot, run

class Mine(Bot):
    def move(self, turn):
        turn.note(f"seat {self.seat} saw {len(turn.events)} events\\x1b[2J")
        if turn.move_number >= self.params.get("fail_at", 10**6):
            self.params = {}
            raise KeyError("no such card")
        if self.params.pop("debug", False):
            breakpoint()
        return turn.suggest("random")

run(Mine)
"""
MINE = "python mine.py"
PATIENT = ("--clock", "move=20s")


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(NOTING)
    return engine.load("london", 2, write_toml(tmp_path / "short.toml", short_edition(20)))


def match(*arguments, **settings):
    return hustings("match", "london", *arguments, "--edition", "short.toml", **settings)


def test_a_match_is_told_with_its_notes_and_saved_with_every_message(game, tmp_path):
    result = match(MINE, "greedy", "--seed", 5, "--transcript", "all.jsonl", *PATIENT)
    replay = engine.Replay.load(tmp_path / "hustings-data/matches/1/replay.json")
    assert replay.deal == game.new_state(5).deal
    told = [line for line in result.stdout.splitlines() if not line.startswith("  Note: ")]
    story = "\n".join(replay.tell(everything=True))
    assert story in "\n".join(told)
    assert re.search(r"\n\d+\. Seat 0 .*\n  Note: seat 0 saw \d+ events \[2J\n", result.stdout)
    assert re.search(r"Seat 0, python mine.py: \d+ moves, median", result.stdout)
    assert result.stdout.endswith("replay.json --review --seat 0\n")

    lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    kinds = [(line["from"], *line["message"]) for line in lines if line["seat"] == 0]
    assert kinds[:2] == [("bot", "hello"), ("referee", "welcome")]
    assert kinds[2:6] == [("referee", "match_start"), ("bot", "ready"), ("referee", "turn"), ("bot", "move")]
    assert kinds[-2:] == [("referee", "match_end"), ("referee", "goodbye")]
    assert not any("saw" in json.dumps(line) for line in lines if line["seat"] == 1 or line["from"] == "referee")


@pytest.mark.tools
def test_a_seed_gives_the_match_that_play_gives(game):
    result = json.loads(match("random", "greedy", "--seed", 5, "--json", *PATIENT).stdout)
    expected = hustings_bots.play(game, ["random", "greedy"], seed=5)
    assert engine.Replay.load(result["replay"]) == engine.Replay.of(expected)
    assert tuple(seat["rank"] for seat in result["seats"]) == expected.outcome.ranks


def test_a_bot_is_put_back_in_a_position_with_all_its_events_and_its_exception_is_shown(game):
    lost = engine.Replay.of(hustings_bots.play(game, ["random", "greedy"], seed=2), referee_moves=[1, 30])
    lost.save("lost.json")
    move = next(it.move_number for it in lost.states() if it.move_number > 9 and it.seat == 1 and not it.forced)
    arguments = "--from", "lost.json", "--move", move, "--param", f"1:fail_at={move}", "--save", "again.json"
    result = hustings("match", "london", MINE, *arguments, *PATIENT)
    assert "Seat 0 is greedy.\nSeat 1 is python mine.py." in result.stdout
    assert f"{move}. [The referee moves for seat 1.]" in result.stdout
    assert f"Note: seat 1 saw {len(lost.at(move).events(1))} events" in result.stdout
    assert re.search(r"\| Traceback.*mine.py\", line 9.*\| KeyError: 'no such card'", result.stdout, re.DOTALL)
    again = engine.Replay.load("again.json")
    assert (again.deal, again.moves[:move], again.referee_moves) == (lost.deal, lost.moves[:move], (1, move))
    assert again.verify().over


def test_a_person_is_asked_again_after_a_mistake_and_sees_nothing_of_a_rival(game):
    after_a_draw = game.new_state(3)
    after_a_draw.apply("draw")
    hand = after_a_draw.view(1).me.hand
    typed = ["99", "repay", "fly", "? conduit", "hint", "dr", *["1"] * 500]
    result = match("human", MINE, "--seed", 3, *PATIENT, input="\n".join(typed))
    for answer in ("Type a number from 1", "You cannot: ", "'fly' is not a move", "conduit: Conduit", "greedy would"):
        assert answer in result.stdout
    assert "  1  draw-three\n" in result.stdout
    assert "Note:" not in result.stdout
    opening = result.stdout.partition("your move")[0]
    assert not any(card in opening for card in set(hand) - set(after_a_draw.view(0).me.hand))
    replay = engine.Replay.load("hustings-data/matches/1/replay.json")
    assert (replay.verify().over, replay.moves[1], replay.referee_moves) == (True, "draw-three", ())


@pytest.mark.tools
def test_a_person_who_quits_can_go_on_from_there(game):
    result = match("human", "human", "--save", "half.json", input="1\n1\nquit\n")
    assert (result.returncode, "--from half.json" in result.stdout) == (0, True)
    half = engine.Replay.load("half.json")
    hustings("match", "london", "human", "human", "--from", "half.json", "--save", "more.json", input="1\n")
    more = engine.Replay.load("more.json")
    assert (half.outcome, more.moves[: len(half.moves)]) == (None, half.moves)
    assert len(more.moves) > len(half.moves) >= 2


@pytest.mark.tools
def test_with_no_clock_a_bot_has_the_terminal_for_its_debugger(game):
    result = match(MINE, "greedy", "--no-clock", "--param", "0:debug=true", input="p turn.seconds > 80_000, 6 * 7\nc\n")
    assert "(Pdb) (True, 42)" in result.stderr
    assert (result.returncode, "The referee moves" in result.stdout) == (0, False)


@pytest.mark.tools
def test_a_remote_seat_waits_for_a_bot_that_is_started_by_hand(game, tmp_path):
    words = [*HUSTINGS, "match", "london", "remote", "greedy", "--edition", "short.toml", "--no-clock", "--json"]
    file = tmp_path / "hustings-data/matches/seat-0.env"
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            settings = wait_for(lambda: file.exists() and read_settings(file))
            hustings_bots.run(hustings_bots.builtin("random"), address=settings["ADDRESS"], token=settings["TOKEN"])
            seats = json.loads(process.communicate(timeout=60)[0])["seats"]
        finally:
            process.kill()
    assert (seats[0]["version"].split()[0], seats[0]["faults"]) == ("random", [])


@pytest.mark.tools
def test_a_bot_that_cannot_start_is_shown_and_nothing_is_played(game):
    result = match("python nothing.py", "greedy")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.search(r"python nothing.py cannot play: it exited with status 2.*\n +\| .*can't open file", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("london gredy random", "seat 0: 'gredy' is no built-in bot, folder or command; did you mean 'greedy'?"),
        ("london random random --players 3", "the match is for 3, so give that many bots, or just one, and not 2"),
        ("london random random random random random", "london is for 2 to 4 players, not 5"),
        ("london random --move 3", "--move is a move of the replay that --from names"),
        ("london random --from whole.json", "say where to go on from with --move"),
        ("london random --from whole.json --move 9999", "the replay's moves are numbered from 0 to"),
        ("election random --from whole.json --move 3", "is a match of london, not election"),
        ("london random --from short.toml --move 3", "this is not a replay"),
        ("london random --save whole.json", "--save: whole.json already exists"),
        ("london random --transcript no/such.jsonl", "--transcript: there is no folder no"),
        ("london random --param depth=3", "such as 0:depth=3"),
        ("london random --param 2:depth=3", "the seats are 0 to 1"),
        ("london random --clock move=5", "needs a unit"),
        ("london human --json", "--json is for a match of bots"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(game, tmp_path, arguments, message):
    engine.Replay.of(hustings_bots.play(game, ["random", "random"], seed=1)).save("whole.json")
    result = CliRunner().invoke(app, ["match", *arguments.split()])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "hustings-data").exists()


@pytest.mark.parametrize(("bot", "label"), [(".", "./human"), ("..", "bots"), ("./", "./human"), ("../a", "../a")])
def test_the_working_folder_goes_by_its_name_and_is_not_taken_for_a_person(tmp_path, monkeypatch, bot, label):
    (tmp_path / "bots/human").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "bots/human")
    assert label_of(bot) == label
