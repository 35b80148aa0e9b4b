"""Every starter, handed in as it is, and built and played under the default settings."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hustings_bots import starters
from tests.service.command import HUSTINGS, hustings, stored_records
from tests.starters.workshop import BUILD_SECONDS

LANGUAGES = [language.name for language in starters.LANGUAGES]
pytestmark = [pytest.mark.tools, pytest.mark.timeout(2 * BUILD_SECONDS)]


def test_all_six_build_offline_in_the_sandbox_and_play_there_in_turn(tmp_path, tool, starter):
    tool("bwrap")
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(starter, LANGUAGES))  # That fills each one's cache, as the guide tells an organiser to.
    for language in LANGUAGES:
        assert hustings("new", language, tmp_path / "in" / language).returncode == 0
    file = 'name = "Cup"\ngame = "london"\nfolders = "in/*"\nmatches_per_bot = 4\nclock = { move = "20s" }\n'
    (tmp_path / "class.toml").write_text(file)
    done = subprocess.run(
        [*HUSTINGS, "run", tmp_path / "class.toml", "--json"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    rows = {
        row["bot"]: (row["status"], row["strikes"], row["forfeits"]) for row in json.loads(done.stdout)["standings"]
    }
    assert rows == dict.fromkeys(LANGUAGES, ("played", 0, 0)), done.stderr
    seats = [seat for record in stored_records(tmp_path / "hustings-data") for seat in record.seats]
    assert {seat.outages for seat in seats} == {()}
    assert {seat.bot for seat in seats if seat.cpu_seconds} == set(LANGUAGES)
