"""`match` and `check` under an event's conditions."""

import json

import pytest

from tests.service.command import hustings
from tests.service.launch.scripts import submission
from tests.service.rig import cup, write_toml

pytestmark = pytest.mark.tools

LOOK = "turn.note(json.dumps([os.path.exists({!r}), len(os.sched_getaffinity(0)) == 1]))"


@pytest.fixture
def event(tmp_path, tool):
    """An organiser's file, as an entrant has it: without the submissions, mounts and bots that it names."""
    tool("bwrap")
    keys = {"players": 3, "memory": "128MiB", "folders": "submissions/*", "mounts": ["tools"], "clock": {"move": "7s"}}
    return write_toml(tmp_path / "event.toml", cup(tmp_path, {"staff": {"folder": "staff"}}, **keys))


def test_a_match_under_an_events_conditions_has_its_table_its_sandbox_and_one_core(tmp_path, event):
    submission(tmp_path, "ada", move=LOOK.format(str(event)))
    done = hustings("match", "london", "in/ada", "--event", event, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    seats = json.loads(done.stdout)["seats"]
    assert len(seats) == 3
    assert {note["text"] for seat in seats for note in seat["notes"]} == {"[false, true]"}


def test_a_bot_that_passes_check_alone_can_fail_it_under_an_events_conditions(tmp_path, event):
    submission(tmp_path, "ada", before="held = b'x' * (150 << 20); time.sleep(0.3)")
    confined = hustings("check", "in/ada", "--sandbox", "--game", "london", "--players", 2, cwd=tmp_path)
    assert (confined.returncode, "All 6 points passed" in confined.stdout) == (0, True), confined.stdout
    limited = hustings("check", "in/ada", "--event", event, cwd=tmp_path)
    assert (limited.returncode, "over its limit of 128 MiB" in limited.stdout) == (1, True)
    assert "at 7s a move" in limited.stderr
    assert f"the event also has the folder {tmp_path / 'tools'}, which is not here" in limited.stderr


def test_the_sandbox_tells_an_entrant_of_a_package_that_the_event_would_not_have(tmp_path, event):
    submission(tmp_path, "ada", files={"requirements.txt": "openings"})
    done = hustings("match", "london", "in/ada", "--sandbox", cwd=tmp_path)
    assert (done.returncode, "needs the package openings" in done.stderr) == (1, True)


def test_an_event_of_another_game_is_refused(event):
    done = hustings("match", "election", "greedy", "--event", event)
    assert (done.returncode, "is an event of london, not election" in done.stderr) == (2, True)
