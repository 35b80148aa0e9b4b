import gzip
import json

import pytest
from typer.testing import CliRunner

import hustings
from hustings.playthrough import playthrough
from hustings_service.cli.app import app
from tests.service.rig import short_edition, write_toml


@pytest.mark.parametrize(
    "game", [hustings.load("london", 2, short_edition(30)), hustings.load("election", 3)], ids=repr
)
def test_a_playthrough_holds_all_that_a_port_needs_to_play_it_again(game):
    written = json.loads(json.dumps(playthrough(game, 3)))
    port = hustings.load(written["game"], written["players"], written["edition"]["content"])
    state, seats = port.new_state(deal=written["deal"]), range(port.players)
    for number, step in enumerate(written["steps"]):
        assert (step["seat"], step["forced"]) == (state.seat, state.forced)
        assert [port.parse_move(text) for text in step["legal"]] == state.legal_moves()
        assert step["views"] == [state.view(seat).to_dict() for seat in seats]
        state.apply(step["move"])
        for seat in seats:
            events = [
                hustings.Event(number, it["seat"], it["verb"], tuple(it["targets"])) for it in step["events"][seat]
            ]
            assert events == state.events(seat, number)
    assert written["views"] == [state.view(seat).to_dict() for seat in seats]
    assert hustings.Outcome(tuple(written["scores"]), tuple(written["ranks"])) == state.outcome


def test_the_command_writes_a_line_for_each_seed_and_overwrites_nothing(tmp_path):
    edition = write_toml(tmp_path / "short.toml", short_edition())
    words = (
        f"playthroughs london --matches 3 --seed 5 --views mover --edition {edition} -o {tmp_path}/all.jsonl.gz".split()
    )
    assert CliRunner().invoke(app, words).exit_code == 0
    again = CliRunner().invoke(app, words)
    assert (again.exit_code, "already exists" in again.stderr) == (2, True)
    lines = [json.loads(line) for line in gzip.decompress((tmp_path / "all.jsonl.gz").read_bytes()).splitlines()]
    game = hustings.load("london", edition=edition)
    assert lines == [playthrough(game, seed, views="mover") for seed in (5, 6, 7)]
    assert [view is None for view in lines[0]["steps"][0]["views"]] == [False, True]
