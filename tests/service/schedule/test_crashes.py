"""A runner that dies at any moment, and the same command after it."""

import itertools
import json
import random
import time

import pytest

from hustings_tournament.store import Store
from tests.service.command import hustings, started, stored_records, write_cup
from tests.service.raw_bot import RawBot
from tests.service.rig import running

FORMATS = {
    "round-robin": {"players": 4},
    "balanced": {"players": 3, "matches_per_bot": 6},
    "gauntlet": {"format": "gauntlet", "challengers": ["a"]},
    "swiss": {"format": "swiss", "rounds": 3},
    "knockout": {"format": "knockout"},
    "ladder": {"format": "ladder", "matches": 8},
}
NAMES = "abcde"
WRITES = ("create_tournament", "next_attempt", "add_pairings", "add_match", "set_state")


def results(data):
    return [(record.pairing, record.replay) for record in stored_records(data)]


def check_all_counts_once(data):
    with Store.open(data / "hustings.db") as store:
        cup = store.find_tournament("Cup")
        numbers = [summary.number for summary in store.summaries(cup.id)]
        assert numbers == [pairing.number for pairing in store.pairings(cup.id)] == list(range(1, len(numbers) + 1))
        assert (cup.state, [period.revealed for period in store.periods(cup.id)]) == ("finished", [True])


async def play(folder, keys):
    """The bots are in this process, which makes a run cheap enough to repeat many times."""
    folder.mkdir(exist_ok=True)
    async with running(folder, list(NAMES), seed=1, cards=10, **keys) as rig:
        if not rig.run.schedule.has_ended:
            for name in NAMES:
                rig.connect(name, patience=0)
        await rig.finish()


@pytest.mark.parametrize("name", [it if it == "swiss" else pytest.param(it, marks=pytest.mark.tools) for it in FORMATS])
async def test_dying_after_each_write_to_the_store_in_turn_gives_the_results_of_an_unbroken_run(
    tmp_path, monkeypatch, name
):
    await play(tmp_path / "whole", FORMATS[name])
    alive, deaths = [True], 0

    def mortal(method):
        def write(store, *arguments):
            if not alive[0]:
                raise RuntimeError("dead")
            result = method(store, *arguments)
            # Each run counts an attempt before anything else, so dying there every time would never get further.
            if method.__name__ != "next_attempt" and not (method.__name__ == "set_state" and arguments[1] == "running"):
                alive[0] = False
                raise RuntimeError("dead")
            return result

        return write

    with monkeypatch.context() as patch:
        for method in WRITES:
            patch.setattr(Store, method, mortal(getattr(Store, method)))
        for deaths in itertools.count():  # noqa: B007
            alive[0] = True
            try:
                await play(tmp_path / "broken", FORMATS[name])
                break
            except RuntimeError as error:
                if str(error) != "dead":
                    raise
    check_all_counts_once(tmp_path / "broken" / "data")
    assert deaths > len(results(tmp_path / "broken" / "data")) > 5
    if name != "ladder":  # Its tables depend on who is free at the moment.
        assert results(tmp_path / "broken" / "data") == results(tmp_path / "whole" / "data")


@pytest.mark.parametrize("duplicate", [False, True])
async def test_a_match_that_was_cut_short_is_played_on_other_cards_unless_play_is_duplicate(tmp_path, duplicate):
    hands = []
    for _ in range(2):
        async with (
            running(tmp_path, ["ada", "bob"], duplicate=duplicate) as rig,
            RawBot(rig.address, rig.token("ada")) as ada,
        ):
            rig.connect("bob", patience=0)
            await ada.hello()
            await ada.sit()
            hands.append((await ada.expect("turn")).view)
    assert (hands[0] == hands[1]) is duplicate


@pytest.mark.tools
@pytest.mark.parametrize("name", FORMATS)
def test_after_kill_9_at_any_moment_the_same_command_ends_with_the_standings_of_an_unbroken_run(tmp_path, name):
    bots = {bot: {"builtin": "greedy", "params": {"mistakes": 0.2 * place}} for place, bot in enumerate(NAMES)}
    cup = write_cup(tmp_path, bots, seed=1, deals=4, **FORMATS[name] | ({"matches": 48} if name == "ladder" else {}))
    whole = hustings("run", cup, "--json", "--data", tmp_path / "whole")
    dice, kills = random.Random(name), 0
    for moment in ("tournament started", "match finished", "match finished", "match finished"):
        with started(tmp_path, "run", cup) as server:
            server.wait_for_log(moment, "tournament finished")
            time.sleep(dice.uniform(0, 0.02))
            kills += server.process.poll() is None
    broken = hustings("run", cup, "--json")
    check_all_counts_once(tmp_path / "hustings-data")
    assert kills > 1
    if name != "ladder":
        assert json.loads(broken.stdout) == json.loads(whole.stdout)
