import json
import pickle
import random
import subprocess
import sys
from dataclasses import replace

from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.standings import Anchor, MatchSummary, standings
from tests.tournament.samples import walkover


def match(number, bots, ranks, *, deal=None, strikes=None, forfeits=""):
    strikes = strikes or (0,) * len(bots)
    return MatchSummary(number, deal or number, tuple(bots), ranks, strikes, tuple(bot in forfeits for bot in bots))


def counts(table):
    return {row.bot: (row.matches, row.wins, row.strikes, row.forfeits) for row in table.rows}


def test_a_summary_counts_only_the_faults_that_are_strikes_and_survives_pickling():
    record = walkover(7)
    faults = (Fault(FaultKind.LATE, 1, ""), Fault(FaultKind.ILLEGAL, 2, ""), Fault(FaultKind.CRASHED, 3, ""))
    summary = MatchSummary.of(replace(record, seats=(record.seats[0], replace(record.seats[1], faults=faults))))
    expected = MatchSummary(7, 7, ("a", "b"), (1, 2), (0, 2), (False, True), ("", ""))
    assert pickle.loads(pickle.dumps(summary)) == expected


def test_rows_come_best_first_with_their_matches_wins_and_faults():
    played = [
        match(1, "ab", (2, 1), strikes=(1, 0)),
        match(2, "ba", (1, 2), strikes=(2, 3), forfeits="a"),
        match(3, "ab", (1, 2)),
    ]
    table = standings(played, ["a", "b", "idle"])
    assert table.matches == 3
    assert list(counts(table).items()) == [("b", (3, 2, 2, 0)), ("a", (3, 1, 4, 1)), ("idle", (0, 0, 0, 0))]


def test_a_shared_first_place_is_a_win_unless_the_whole_table_shares_it():
    table = standings([match(1, "abc", (1, 1, 3)), match(2, "abc", (1, 1, 1))], "abc")
    assert {row.bot: row.wins for row in table.rows} == {"a": 1, "b": 1, "c": 0}


def test_a_bot_in_two_seats_has_one_match_and_the_strikes_of_both():
    table = standings([match(1, "aab", (1, 1, 3), strikes=(1, 2, 0))], "ab")
    assert counts(table)["a"] == (1, 1, 3, 0)


def test_a_match_that_every_bot_forfeited_counts_for_faults_only():
    table = standings([match(1, "ab", (1, 1), strikes=(3, 0), forfeits="ab")], [])
    assert counts(table) == {"a": (1, 0, 3, 1), "b": (1, 0, 0, 1)}
    assert [row.elo for row in table.rows] == [None, None]
    assert table.notes == ("Not rated, because every bot forfeited: 1 of 1 matches.",)


def test_the_figures_are_identical_in_any_order():
    dice = random.Random(1)
    played = [
        match(n, dice.sample("abcdefg", 4), tuple(dice.sample(range(1, 5), 4)), deal=n // 4) for n in range(4, 200)
    ]
    assert standings(dice.sample(played, len(played)), "gfedcba") == standings(played, "abcdefg")


def test_the_json_object_has_the_count_and_a_line_for_each_bot():
    table = standings([match(1, "ab", (1, 2))], "abc")
    printed = json.loads(json.dumps(table.to_dict(), allow_nan=False))
    assert printed.keys() == {"matches", "standings", "anchor", "seats", "head_to_head", "notes"}
    assert [line["edge"] for line in printed["standings"]] == ["unbeaten", "winless", None]
    assert printed["standings"][-1] == {
        "bot": "c",
        **dict.fromkeys(["elo", "low", "high", "better_than_next", "edge", "bounded", "group"]),
        **dict.fromkeys(["matches", "wins", "strikes", "forfeits", "deals", "absences"], 0),
        "stayed_away": False,
        "provisional": True,
        "status": "did not play",
        "failure": None,
    }


def test_head_to_head_is_in_the_json_for_a_small_field_or_on_request():
    played = [match(1, "ab", (1, 2)), match(2, "ba", (1, 1))]
    records = {"a": {"b": {"ahead": 1, "tied": 1, "behind": 0}}, "b": {"a": {"ahead": 0, "tied": 1, "behind": 1}}}
    assert standings(played, "ab").to_dict()["head_to_head"] == records
    assert standings(played, "abcdefghi").to_dict()["head_to_head"] is None
    assert standings(played, "abcdefghi").to_dict(head_to_head=True)["head_to_head"]["a"] == records["a"]


def test_the_table_names_its_anchor_only_once_that_has_played():
    played = [match(1, "ab", (1, 2))]
    assert standings(played, "abc", anchor=Anchor("b", 1000)).to_dict()["anchor"] == {"bot": "b", "elo": 1000}
    assert standings(played, "abc", anchor=Anchor("c", 1000)).to_dict()["anchor"] is None


def test_the_light_modules_import_no_heavy_library():
    script = (
        "import sys; from hustings_tournament import durations, formats, names, records, secret, summary, tournament;"
        "from hustings_tournament import sprt;"
        "print(sorted({'numpy', 'scipy', 'sqlalchemy', 'pydantic'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
