import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from hustings import Replay
from hustings_service.workbench.compare import Request
from hustings_tournament.audit import NoExportError, audit
from hustings_tournament.export.layout import VERSION, replay_file
from hustings_tournament.export.writer import export
from hustings_tournament.formats import History, next_round
from hustings_tournament.secret import Secret
from hustings_tournament.store import TournamentState
from tests.tournament.played import play, play_match, short_cup
from tests.tournament.samples import builtins, cup

SECRET, OTHER = Secret.from_seed(987654321), Secret.from_seed(2)


def failed(folder, published=None):
    return {check.name: "\n".join(check.examples) for check in audit(folder, published or {}) if check.failures}


def unchecked(folder):
    return {check.name: check.unchecked for check in audit(folder, {}) if check.unchecked}


@contextmanager
def edited(path):
    text = path.read_text(encoding="utf-8")
    lines = path.suffix == ".jsonl"
    content = [json.loads(line) for line in text.splitlines()] if lines else json.loads(text)
    yield content
    path.write_text("".join(json.dumps(value) + "\n" for value in (content if lines else [content])))


def test_an_honest_export_passes_with_nothing_unchecked(folder):
    checks = {check.name: check for check in audit(folder, {1: SECRET.commitment})}
    assert [(check.examples, check.unchecked) for check in checks.values()] == [([], "")] * 9
    assert checks["deals"].passed.startswith("10 matches")
    assert checks["schedule"].passed.startswith("12 matches")


def test_other_words_for_the_same_figures_pass(folder):
    with edited(folder / "standings.json") as table:
        table["notes"] = ["Another release would have put it like this."]
        table["placings"][0]["note"] = "the best"
    sheet = folder / "standings.csv"
    sheet.write_bytes(re.sub(rb"[^,]+ Elo", b"the best", sheet.read_bytes(), count=1))
    assert failed(folder) == {}


@pytest.mark.parametrize(
    "keys",
    [
        {"format": "swiss", "rounds": 2, "fill": "greedy"},
        {"format": "knockout"},
        {"format": "gauntlet", "challengers": ["a"], "game": "election", "players": 3, "bots": builtins(*"abc")},
        {"format": "ladder", "matches": 6},
    ],
    ids=lambda keys: keys["format"],
)
@pytest.mark.parametrize("stop_after", [None, 3])
def test_every_format_passes_during_play_and_after(store, tmp_path, keys, stop_after):
    tournament = (cup if "game" in keys else short_cup)(**{"deals": 1, "bots": builtins(*"abc"), **keys})
    stored = play(store, tournament, stop_after=stop_after, mishaps={1: {"strikes": 1}, 2: {"absent": [1]}})
    export(store, stored, tmp_path / "out")
    assert failed(tmp_path / "out") == {}
    assert ("schedule" in unchecked(tmp_path / "out")) == (keys["format"] == "ladder")


def test_a_tournament_that_has_not_begun_passes(store, tmp_path):
    export(store, store.create_tournament(cup(), SECRET), tmp_path / "out")
    assert failed(tmp_path / "out") == {}


def test_what_is_still_hidden_is_reported_as_not_checked(store, tmp_path):
    export(store, play(store, short_cup(duplicate=True), stop_after=3, mishaps={1: {"strikes": 1}}), tmp_path / "out")
    assert unchecked(tmp_path / "out") == {
        "secrets": "1 secret not yet revealed, and 1 hash known only from the export (give --hash)",
        "deals": "2 whose secret is not yet revealed",
        "referee": "1 whose secret is not yet revealed",
        "replays": "1 still sealed",
        "results": "1 still sealed",
    }


def first(value):
    return lambda content: content[0].update(value)


def seat(match, place, **values):
    return lambda results: results[match - 1]["seats"][place].update(values)


def period(**values):
    return lambda manifest: manifest["periods"][0].update(values)


def rules(**values):
    return lambda manifest: manifest["tournament"].update(values)


def row(**values):
    return lambda table: table["standings"][0].update(values)


TAMPERING = {
    "another secret": ("export.json", period(secret=OTHER.reveal()), "secrets", "does not have the hash"),
    "another secret and hash": (
        "export.json",
        period(secret=OTHER.reveal(), hash=OTHER.commitment),
        "deals",
        "match 1",
    ),
    "a secret held back": ("export.json", period(secret=None), "secrets", "the secret is not given"),
    "a secret that is none": ("export.json", period(secret="zz"), "secrets", "is not a secret"),
    "no period": ("export.json", lambda it: it["periods"].clear(), "secrets", "not numbered"),
    "another seed": ("export.json", rules(seed=1), "secrets", "not that of the tournament's seed"),
    "more deals": ("export.json", rules(deals=3), "schedule", "match 13: a round-robin has this match"),
    "fewer deals": ("export.json", rules(deals=1), "schedule", "match 7: it is scheduled, but"),
    "endless deals": ("export.json", rules(deals=10**15), "schedule", "cannot be drawn"),
    "a bot left out": ("export.json", lambda it: it["tournament"]["bots"].pop(), "schedule", "not a table of"),
    "a harsher limit": ("export.json", rules(max_strikes=2), "results", "match 2: seat 0 did not forfeit"),
    "an anchor": ("export.json", rules(anchor={"bot": "Zoë", "elo": 9}), "table", "elo is"),
    "a bot's version": ("export.json", lambda it: it["bot_versions"].update(Zoë=["2"]), "files", "versions"),
    "a rank": ("results.jsonl", seat(1, 0, rank=7), "results", "match 1: its ranks"),
    "a score": ("results.jsonl", seat(1, 0, score=999), "results", "match 1: its scores"),
    "a forfeit for no fault": ("results.jsonl", seat(1, 0, forfeited=True), "results", "do not bear out"),
    "a forfeit forgiven": ("results.jsonl", seat(3, 0, forfeited=False, faults=[]), "results", "its forfeits"),
    "strikes forgiven": ("results.jsonl", seat(2, 0, faults=[]), "referee", "seat 0 had not failed to"),
    "a strike made up": (
        "results.jsonl",
        seat(1, 0, faults=[{"kind": "late", "move_number": 0}]),
        "referee",
        "has a strike",
    ),
    "a walkover reversed": ("results.jsonl", seat(5, 1, rank=1), "results", "match 5: forfeits settled it"),
    "a result given away": ("results.jsonl", seat(1, 0, bot="nobody"), "schedule", "match 1: it was played with"),
    "a result dropped": ("results.jsonl", lambda it: it.pop(3), "schedule", "match 4: it was scheduled, but has no"),
    "a result twice": ("results.jsonl", lambda it: it.append(it[4]), "schedule", "match 5: it has a second result"),
    "a result added": ("results.jsonl", lambda it: it.append(it[4] | {"number": 13}), "schedule", "never scheduled"),
    "another deal": ("results.jsonl", first({"deal": 2}), "schedule", "match 1: it was played on deal 2"),
    "another round": ("results.jsonl", first({"round": 2}), "schedule", "match 1: it was played in round 2"),
    "another attempt": ("results.jsonl", first({"attempt": 1}), "deals", "match 1"),
    "an unknown period": ("results.jsonl", first({"period": 2}), "schedule", "but played in 2"),
    "a replay denied": ("results.jsonl", first({"replay": "none"}), "results", "more than one bot was there"),
    "a replay sealed": ("results.jsonl", first({"replay": "sealed"}), "replays", "match 1: its replay is held back"),
    "times dropped": ("results.jsonl", first({"move_seconds": []}), "results", "times for 0 moves"),
    "a seat dropped": ("results.jsonl", lambda it: it[0]["seats"].pop(), "results", "it has 1 seats"),
    "a result misshapen": ("results.jsonl", first({"seats": 3}), "results", "results.jsonl, line 1: 'seats'"),
    "a gap in the schedule": ("schedule.jsonl", lambda it: it.pop(3), "schedule", "match 5: the schedule has it after"),
    "seats swapped": ("schedule.jsonl", lambda it: it[0]["bots"].reverse(), "schedule", "match 1: it was played with"),
    "a period with no hash": ("schedule.jsonl", first({"period": 2}), "schedule", "period 2, which has no hash"),
    "a wild round": ("schedule.jsonl", first({"round": 10**12}), "schedule", "to round 1000000000000"),
    "an illegal move": (replay_file(1), lambda it: it["moves"].insert(0, "nap"), "replays", "move 0 of the replay"),
    "an outcome": (replay_file(1), lambda it: it["outcome"].update(scores=[9, 999]), "replays", "but its moves give"),
    "a match cut short": (replay_file(1), lambda it: it.update(moves=[], outcome=None), "replays", "stops before"),
    "a mark removed": (replay_file(2), lambda it: it["referee_moves"].pop(), "referee", "did not make for it"),
    "a forfeit's mark removed": (replay_file(3), lambda it: it["referee_moves"].pop(), "referee", "had forfeited"),
    "a mark added": (replay_file(1), lambda it: it.update(referee_moves=[0]), "referee", "the referee made move 0"),
    "an Elo": ("standings.json", lambda it: row(elo=it["standings"][0]["elo"] + 0.1)(it), "table", "elo is"),
    "an Elo that is no number": ("standings.json", row(elo=float("nan")), "table", "elo is nan"),
    "the wins": ("standings.json", row(wins=99), "table", "wins is 99"),
    "the order": ("standings.json", lambda it: it["standings"].reverse(), "table", "standings 1 is"),
    "the placings": ("standings.json", lambda it: it["placings"].reverse(), "table", "placings 1 is"),
    "a row dropped": ("standings.json", lambda it: it["standings"].pop(), "table", "has 2 items"),
}


@pytest.mark.parametrize(("name", "change", "check", "words"), TAMPERING.values(), ids=TAMPERING)
def test_tampering_with_the_json_is_found(folder, name, change, check, words):
    with edited(folder / name) as content:
        change(content)
    assert words in failed(folder).get(check, "")


@pytest.mark.parametrize("name", ["results.csv", "standings.csv", "schedule.csv", "moves.csv", "tournament.toml"])
@pytest.mark.parametrize(
    "change",
    [lambda data: data.replace("Zoë".encode(), b"Zoe", 1), lambda data: data + b"1,2\r\n", lambda data: data + b"\xff"],
    ids=["changed", "longer", "not text"],
)
def test_tampering_with_any_other_file_is_found(folder, name, change):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    ((check, words),) = failed(folder).items()
    assert (check, words.count(name)) == ("files", 1)


@pytest.mark.parametrize("name", ["results.jsonl", "schedule.jsonl", "standings.json", "moves.csv", replay_file(4)])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    assert f"{name}: is missing" in "".join(failed(folder).values())


def test_a_replay_from_another_match_or_game_or_for_no_match_is_found(folder):
    shutil.copy(folder / replay_file(12), folder / replay_file(1))
    shutil.copy(folder / replay_file(12), folder / replay_file(13))
    state = cup(players=3).load_game().new_state(1)
    state.playout(1)
    Replay.of(state).save(folder / replay_file(4))
    found = failed(folder)
    assert found["deals"].startswith("match 1:")
    assert "match 4: replays/000/000004.json: it is of another game" in found["replays"]
    assert "000013.json' is the replay of no result" in found["replays"]


def test_a_whole_event_played_again_on_another_secret_is_found_only_by_the_published_hash(folder):
    assert failed(folder, {1: OTHER.commitment}).keys() == {"secrets"}
    assert "period 2: its hash was published" in failed(folder, {2: OTHER.commitment})["secrets"]


def test_only_the_first_few_failures_are_kept(folder):
    shutil.rmtree(folder / "replays")
    (check,) = [check for check in audit(folder, {}) if check.failures]
    assert (check.name, check.failures, len(check.examples)) == ("replays", 10, 5)


def test_another_machines_rounding_is_no_failure(folder):
    with edited(folder / "standings.json") as table:
        table["standings"][0]["elo"] += 1e-7
    assert failed(folder) == {}


class TestACrookedReferee:
    """Every file agrees with every other, since the store itself is false."""

    @pytest.fixture
    def findings(self, store, tmp_path):
        def run(*, draw=list, match=play_match, withdrawn=(), **keys):
            tournament = short_cup(**{"deals": 1, "duplicate": True, **keys})
            key = store.create_tournament(tournament, SECRET).id
            schedule = draw(next_round(tournament, History()))
            store.add_pairings(key, schedule)
            store.set_withdrawn(key, withdrawn)
            for record in filter(None, (match(tournament, SECRET, pairing) for pairing in schedule)):
                store.add_match(key, record)
            store.set_state(key, TournamentState.FINISHED)
            export(store, store.find_tournament("Cup"), tmp_path / "out")
            return failed(tmp_path / "out")

        return run

    def test_stacking_one_deck_is_found(self, findings):
        found = findings(match=lambda event, secret, it: play_match(event, OTHER if it.number == 4 else secret, it))
        assert found == {"deals": "match 4: its cards are not those that the secret deals"}

    def test_choosing_a_bots_moves_is_found(self, findings):
        class Biased(Secret):
            def strike_seed(self, pairing):
                return b"a seed that suits"

        found = findings(match=lambda event, _, it: play_match(event, Biased.from_seed(987654321), it, strikes=3))
        assert found.keys() == {"referee"}
        assert "but the secret gives" in found["referee"]

    def test_dealing_again_for_one_side_of_a_duplicate_deal_is_found(self, findings):
        found = findings(match=lambda event, secret, it: play_match(event, secret, replace(it, attempt=it.number // 6)))
        assert found == {"schedule": "match 6: it was played on other cards than the rest of deal 3"}

    def test_dealing_afresh_after_a_restart_is_allowed_and_counted(self, findings, tmp_path):
        def restarted(event, secret, pairing):
            return play_match(event, secret, replace(pairing, attempt=pairing.number // 5))

        assert findings(match=restarted, duplicate=False) == {}
        assert "2 dealt afresh" in "".join(check.passed for check in audit(tmp_path / "out", {}))

    def test_fixing_the_draw_is_found(self, findings):
        found = findings(draw=lambda drawn: [replace(pairing, bots=("a", "b")) for pairing in drawn])
        assert found.keys() == {"schedule"}
        assert "as the round-robin is drawn" in found["schedule"]

    def test_ending_a_knockout_early_is_found(self, findings):
        assert findings(format="knockout") == {
            "schedule": "match 3: a knockout has this match, but it is not scheduled"
        }

    @pytest.mark.parametrize(("withdrawn", "expected"), [(["c"], set()), ([], {"schedule"})])
    def test_only_a_withdrawn_bots_matches_may_go_unplayed(self, findings, withdrawn, expected):
        def without_c(event, secret, pairing):
            return None if "c" in pairing.bots else play_match(event, secret, pairing)

        assert findings(match=without_c, withdrawn=withdrawn).keys() == expected


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda it: it.clear(), 'it has no "format"'),
        (lambda it: it.update(version=VERSION + 1), "upgrade Hustings"),
        (lambda it: it.pop("periods"), "'periods': field required"),
        (lambda it: it.update(rules_version=0), "other rules or cards"),
        (rules(game="whist"), "its game cannot be loaded"),
    ],
)
def test_what_cannot_be_audited_here_says_why(folder, change, words):
    with edited(folder / "export.json") as manifest:
        change(manifest)
    with pytest.raises(NoExportError, match=words):
        audit(folder, {})


@pytest.mark.parametrize("field", [[], ["random", "greedy"]])
def test_a_comparison_is_checked_against_its_own_lineup(store, tmp_path, field):
    arguments = dict.fromkeys(Request.__slots__) | {"elo0": 0, "elo1": 20, "alpha": 0.05, "beta": 0.05}
    arguments |= {"game": "london", "new": "greedy", "old": "random", "players": 3, "field": field}
    tournament, scorer = Request(**arguments | {"max_deals": 9, "seed": 1, "edition": short_cup().edition}).prepare()
    key = store.create_tournament(tournament, Secret.from_seed(1)).id
    for pairing in scorer.lineup.pairings(1) + scorer.lineup.pairings(2):
        store.add_pairings(key, [pairing])
        store.add_match(key, play_match(tournament, Secret.from_seed(1), pairing))
    store.set_state(key, TournamentState.FINISHED)
    export(store, store.find_tournament(tournament.name), tmp_path / "out")
    assert (failed(tmp_path / "out"), list(unchecked(tmp_path / "out"))) == ({}, ["secrets"])
    for name in ("schedule.jsonl", "results.jsonl"):
        with edited(tmp_path / "out" / name) as content:
            content[-1]["deal"] = 3
    assert "on deal 3, and not 2" in failed(tmp_path / "out")["schedule"]
