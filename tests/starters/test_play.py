"""The six starters as an entrant gets them, under the real referee."""

import json
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from benchmarks.starters import TABLES, count_wins
from hustings_bots.starters import LANGUAGES
from hustings_tournament.spec import read_bot_file
from tests.service.command import HUSTINGS, stored_records, write_cup
from tests.starters.workshop import BUILD_SECONDS, run_in

pytestmark = [pytest.mark.tools, pytest.mark.timeout(BUILD_SECONDS)]

ALL = [language.name for language in LANGUAGES]
EXAMPLE = Path(__file__).parents[2] / "examples/go-search"
SEARCHER = """
import { simulator } from "./plumbing.js";

export const version = "1";

export class Strategy {
  constructor(match) {
    this.match = match;
  }

  async choose(turn) {
    if (turn.moves.length === 1) return { move: turn.moves[0] };
    const { simulations } = this.match.params;
    const found = await simulator().search({ root: turn.root, seed: turn.seed, simulations });
    return { move: this.match.moves[found.candidates[0].move] };
  }
}
"""
STRICTLY = {
    "python": ["ruff format --check", "ruff check"],
    "javascript": ["npm install --no-audit --no-fund", "npm run lint", "npm test"],
    "go": ["sh -c '! gofmt -l *.go | grep .'", "go mod tidy -diff", "go vet", "go vet build.go", "go test"],
    "rust": ["cargo fmt --check", "cargo clippy --release --all-targets -- -D warnings", "cargo test --release"],
    "java": ["mvn --batch-mode --quiet spotless:check test -Dmaven.compiler.failOnWarning"],
    "cpp": [
        "sh -c 'clang-format --dry-run --Werror *.cc *.h'",
        "sh -c 'c++ -std=c++20 -fsyntax-only -Wall -Wextra -Werror -isystem build *.cc'",
        "cmake --build build -t strategy_test",
        "build/strategy_test",
    ],
}


def hustings(folder, *arguments):
    return json.loads(run_in(folder, [*HUSTINGS, *map(str, arguments), "--json"]))


@pytest.fixture
def entries(starter):
    """Each starter's `[[bots]]` table. They are built already, so these only start them."""
    return {name: {"command": read_bot_file(starter(name)).command, "cwd": starter(name)} for name in ALL}


@pytest.mark.parametrize("language", ALL)
def test_a_starter_is_formatted_and_linted_and_passes_its_unit_test(starter, tool, language):
    folder = starter(language)
    for program in {"python": ["ruff"], "rust": ["cargo-clippy"], "cpp": ["clang-format"]}.get(language, []):
        tool(program)
    if language == "java":
        # So that the compiler sees the sources again, now that a warning is an error.
        shutil.rmtree(folder / "target/classes")
    for command in STRICTLY[language]:
        run_in(folder, shlex.split(command))


@pytest.mark.parametrize("language", ALL)
def test_a_starter_passes_the_check(starter, language, tmp_path):
    assert hustings(tmp_path, "check", starter(language))["passed"]


@pytest.mark.parametrize(
    ("game", "players", "edition"), [("london", 4, "house-1"), ("election", 6, "house-1"), ("election", 6, "house-2")]
)
def test_all_six_play_a_tournament_with_no_strike_and_by_the_same_rules_of_thumb(
    entries, starter, tmp_path, game, players, edition
):
    bots = {name: table | {"params": {"noise": 0}} for name, table in entries.items()}
    cup = write_cup(
        tmp_path, bots, game=game, edition=edition, players=players, seed=1, duplicate=False, matches_per_bot=players
    )
    rows = hustings(tmp_path, "run", cup)["standings"]
    assert sorted(row["bot"] for row in rows if row["matches"] >= players) == sorted(ALL)
    assert not any(row["strikes"] or row["forfeits"] for row in rows)
    # Any slip in a language's naming of cards, parties or districts shows as a move that Python would not make.
    worth = runpy.run_path(str(starter("python") / "bot.py"))[f"{game}_worth"]
    for record in stored_records(tmp_path / "hustings-data"):
        notes = {note.move_number: note.text for seat in record.seats for note in seat.notes}
        for state, made, seconds in zip(record.replay.walk(), record.replay.moves, record.move_seconds, strict=False):
            if seconds is not None:
                view, moves = state.view(state.seat), [state.game.moves[move] for move in state.legal_moves()]
                worths = {move.text: worth(state.game, view, move) for move in moves}
                assert worths[made] == pytest.approx(max(worths.values()), abs=1e-9), record.seats[state.seat].bot
                assert float(notes[state.move_number].removeprefix("worth ")) == pytest.approx(worths[made], abs=0.06)


@pytest.mark.parametrize("game", ["london", "election"])
def test_each_starter_beats_random(entries, tmp_path, game):
    bots = entries | {"random": {"builtin": "random"}}
    cup = write_cup(tmp_path, bots, game=game, format="gauntlet", challengers=ALL, deals=3, seed=1, duplicate=False)
    rows = hustings(tmp_path, "run", cup)["standings"]
    assert {row["bot"]: (row["wins"], row["strikes"]) for row in rows} == dict.fromkeys(ALL, (6, 0)) | {
        "random": (0, 0)
    }


@pytest.mark.parametrize(("game", "players"), TABLES)
def test_the_strategy_beats_a_table_of_random_at_every_size(game, players):
    assert count_wins(game, players, "random", 12) >= 9


def test_a_strategy_takes_its_chances_from_the_seed_and_its_noise_from_the_params(entries, tmp_path):
    def play(name, noise):
        bots = {language: table | {"params": {"noise": noise}} for language, table in entries.items()}
        (tmp_path / name).mkdir()
        hustings(tmp_path, "run", write_cup(tmp_path / name, bots, game="election", players=6, seed=1))
        return stored_records(tmp_path / name / "hustings-data")

    first, second = play("first", 1000), play("second", 1000)
    assert [record.replay.moves for record in first] == [record.replay.moves for record in second]
    assert all(any(float(note.text.split()[1]) > 200 for note in seat.notes) for seat in first[0].seats)


@pytest.fixture(scope="session")
def searcher(workshop):
    folder = workshop.home / "searcher"
    run_in(workshop.home, [*HUSTINGS, "new", "go", folder])
    return shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)


@pytest.mark.parametrize("game", ["london", "election"])
def test_the_example_that_searches_beats_its_own_starter(starter, searcher, tmp_path, game):
    bots = {"searcher": {"folder": searcher}, "starter": {"folder": starter("go")}}
    rows = hustings(tmp_path, "run", write_cup(tmp_path, bots, game=game, deals=3, seed=1, duplicate=False))[
        "standings"
    ]
    assert [(row["bot"], row["strikes"]) for row in rows] == [("searcher", 0), ("starter", 0)]
    assert rows[0]["wins"] >= 4
    for command in STRICTLY["go"]:
        run_in(searcher, shlex.split(command))


@pytest.mark.parametrize("players", [2, 4])
def test_a_starter_that_calls_search_plays_the_same_matches_as_the_built_in(starter, tmp_path, players):
    folder = shutil.copytree(starter("javascript"), tmp_path / "searcher", symlinks=True)
    (folder / "strategy.js").write_text(SEARCHER)

    def play(name, table):
        """Return the moves of each match, by the searcher's seat."""
        bots = {f"rival {place}": {"builtin": "greedy"} for place in range(1, players)}
        bots["searcher"] = table | {"params": {"simulations": 50}}
        (here := tmp_path / name).mkdir()
        cup = write_cup(here, bots, game="election", players=players, seed=1, duplicate=True)
        assert not any(row["strikes"] or row["forfeits"] for row in hustings(here, "run", cup)["standings"])
        records = stored_records(here / "hustings-data")
        return {[seat.bot for seat in record.seats].index("searcher"): record.replay.moves for record in records}

    theirs = play("built-in", {"builtin": "search"})
    assert sorted(theirs) == list(range(players))
    assert play("starter", {"command": read_bot_file(folder).command, "cwd": folder, "simulator": True}) == theirs
