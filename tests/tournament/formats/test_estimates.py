import json

import pytest

from hustings_tournament.formats import estimate
from tests.tournament.formats.events import event, matches_of, play
from tests.tournament.samples import builtins

# A seat can then take 10 seconds, however many moves there are.
BANK_ONLY = {"move": "0s", "bank": "9s", "grace": "0s", "ready": "1s", "reconnect": "0s"}


@pytest.mark.parametrize(
    ("format", "bots", "keys"),
    [
        ("round-robin", 5, {}),
        ("round-robin", 2, {"fill": "greedy"}),
        ("round-robin", 10, {"matches_per_bot": 12}),
        ("gauntlet", 6, {"challengers": ["b1", "b2"]}),
        ("gauntlet", 9, {"challengers": ["b1", "b2"], "matches_per_bot": 12}),
        ("gauntlet", 1, {"challengers": ["b1"], "fill": "greedy"}),
        ("swiss", 8, {}),
        ("swiss", 8, {"fill": "greedy"}),
        ("knockout", 9, {}),
    ],
)
def test_the_counts_are_those_of_the_tournament_when_it_is_played(format, bots, keys):
    tournament = event(format, bots, 3, clock=BANK_ONLY, **keys)
    pairings, foretold = play(tournament).pairings, estimate(tournament, 1)
    each = [matches_of(pairings)[bot] for bot in tournament.contenders]
    assert (foretold.matches, foretold.rounds) == (len(pairings), pairings[-1].round)
    assert foretold.matches_per_bot == (min(each), max(each))
    assert foretold.serial_seconds == foretold.parallel_seconds == 30 * len(pairings)


def test_more_cores_cannot_start_a_round_before_the_last_has_ended():
    assert estimate(event("knockout", 8, 2, clock=BANK_ONLY), 100).parallel_seconds == 3 * 20


def test_one_slow_bot_lengthens_only_its_own_matches():
    slow = {"name": "slow", "remote": True, "clock": {"bank": "99s"}}
    foretold = estimate(event("round-robin", 0, 2, clock=BANK_ONLY, bots=[*builtins("a", "b"), slow]), 1)
    assert (foretold.match_seconds, foretold.serial_seconds) == (110, 4 * 110 + 2 * 20)


def test_each_move_of_the_longest_playout_is_given_its_time():
    foretold = estimate(event("ladder", 0, 2, clock=BANK_ONLY | {"move": "2s"}), 1)
    assert foretold.moves > 20
    assert foretold.match_seconds == 20 + 2 * foretold.moves


def test_it_reads_as_text_and_as_json():
    foretold = estimate(event("swiss", 9, 2, deals=10, clock=BANK_ONLY), 8)
    assert str(foretold).splitlines()[:5] == [
        "320 matches in 4 rounds, 60 to 80 for each bot.",
        "If every bot uses all of its clock, they take at most:",
        "  20s for a match",
        "  1h 47m for all, one at a time",
        "  13m 20s for all, on 8 cores",
    ]
    assert "playouts" in str(foretold)
    assert json.loads(json.dumps(foretold.to_dict()))["matches_per_bot"] == {"fewest": 60, "most": 80}


def test_an_open_ladder_has_no_totals():
    foretold = estimate(event("ladder", 3, 2), 4)
    assert (foretold.matches, foretold.serial_seconds, foretold.parallel_seconds) == (None, None, None)
    assert str(foretold).startswith("No set number of matches.")
