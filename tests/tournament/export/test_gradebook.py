import csv
import json
from dataclasses import replace
from functools import partial

import pytest

from hustings_tournament.export import gradebook, writer
from hustings_tournament.formats import History, next_round
from hustings_tournament.formats.leaderboard import leaderboard_of
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.secret import Secret
from tests.tournament.export.test_audit import edited, failed
from tests.tournament.formats.events import event, ranking
from tests.tournament.formats.test_places import play_without
from tests.tournament.formats.test_standings import duels
from tests.tournament.played import play, play_match, ruling_maker, short_cup
from tests.tournament.samples import builtins

BOTS = ("=cmd|x", "house", "broken", "Zoë")
export = partial(writer.export, private=True)


def course(**keys):
    tournament = short_cup(bots=builtins(*BOTS), seed=5, deals=2, **keys)
    bots = (replace(bot, failure="-1 is no command") if bot.name == "broken" else bot for bot in tournament.bots)
    return replace(tournament, bots=tuple(bots))


def marks(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["bot"]: row for row in csv.DictReader(file)}


def test_each_entrant_has_a_row_against_each_baseline(store, tmp_path):
    stored = play(store, course(baselines=["house"]))
    export(store, stored, tmp_path / "out")
    table = standings_of(stored.tournament, History((), store.summaries(stored.id)))
    rows, rated = marks(tmp_path / "out"), [row for row in table.rows if row.bot in ("=cmd|x", "Zoë")]
    assert list(rows) == [*(row.bot.replace("=", "'=") for row in rated), "broken"]
    for rank, (row, mark) in enumerate(zip(rated, rows.values(), strict=False), 1):
        chance = table.pairs.chance_better(row.bot, "house")
        assert (mark["rank"], mark["status"], mark["matches"]) == (str(rank), "played", "8")
        assert [float(mark[key]) for key in ("elo", "low", "high")] == pytest.approx(
            [row.elo, row.low, row.high], abs=0.05
        )
        assert float(mark["chance better than house"]) == pytest.approx(chance, abs=0.0005)
        assert (0.025 < chance < 0.975, mark["beat house"]) == (True, "")
    assert {key: cell for key, cell in rows["broken"].items() if cell not in ("", "0")} == {
        "bot": "broken",
        "status": "did not build",
        "failure": "'-1 is no command",
    }


def test_baselines_can_be_chosen_afterwards_and_one_that_never_played_settles_nothing(store, tmp_path):
    export(store, play(store, course()), tmp_path / "out", ("broken",))
    assert [row["beat broken"] for row in marks(tmp_path / "out").values()] == [""] * 3
    assert failed(tmp_path / "out") == {}


@pytest.mark.parametrize("keys", [{}, {"format": "swiss", "rounds": 2}, {"format": "knockout"}], ids=str)
def test_a_bot_that_did_not_build_comes_last_seeds_nothing_and_passes_the_audit(store, tmp_path, keys):
    stored = play(store, course(**keys))
    export(store, stored, tmp_path / "out")
    assert [bool(row["rank"]) for row in marks(tmp_path / "out").values()] == [True, True, True, False]
    last = json.loads((tmp_path / "out/standings.json").read_text())["placings"][-1]
    assert (last["bot"], last["place"]) == ("broken", None)
    assert "broken" not in ranking(stored.tournament, History(store.pairings(stored.id), store.summaries(stored.id)))
    assert failed(tmp_path / "out") == {}


@pytest.mark.parametrize("keys", [{}, {"format": "knockout"}], ids=str)
def test_a_bot_that_built_and_never_started_is_not_drawn_and_says_so(store, tmp_path, keys):
    tournament = course(**keys)
    stored = play(store, replace(tournament, bots=tuple(replace(bot, did_build=True) for bot in tournament.bots)))
    export(store, stored, tmp_path / "out")
    rows = marks(tmp_path / "out")
    assert [row["status"] for row in rows.values()] == ["played"] * 3 + ["did not start"]
    assert (rows["broken"]["matches"], rows["broken"]["failure"]) == ("0", "'-1 is no command")
    assert "broken" not in ranking(stored.tournament, History(store.pairings(stored.id), store.summaries(stored.id)))


def test_it_says_beat_or_did_not_only_on_decisive_evidence_and_equals_share_a_rank():
    won = {"b2": 20, "b3": 12, "b4": 12, "b5": 0}
    history = duels(*[(bot, "b1") if n < wins else ("b1", bot) for bot, wins in won.items() for n in range(20)])
    tournament = event("gauntlet", 6, 2, challengers=["b1"], baselines=["b1"])
    table = leaderboard_of(tournament, history).to_dict()
    rows = gradebook.rows(tournament, table, gradebook.ProcessorTimes(history.verdict))
    sheet = [dict(zip(gradebook.header(tournament), row, strict=True)) for row in rows]
    assert [(row["rank"], row["beat b1"]) for row in sheet] == [
        ("1", "true"),
        ("2", ""),
        ("2", ""),
        ("4", "false"),
        ("", ""),
    ]


def test_a_bot_that_stopped_while_it_was_ahead_is_not_said_to_have_beaten_a_baseline():
    tournament = event("round-robin", 2, 2, deals=20, baselines=["b2"])
    history = play_without(tournament, ["b1"], after=24)
    table = leaderboard_of(tournament, history).to_dict()
    (row,) = gradebook.rows(tournament, table, gradebook.ProcessorTimes(history.verdict))
    mark = dict(zip(gradebook.header(tournament), row, strict=True))
    assert (float(mark["chance better than b2"]) > 0.975, mark["beat b2"]) == (True, "")


def timed(store, seconds):
    """Plays a match for each item, in which the bots named there were measured. The others' deals stay open."""
    tournament, secret = short_cup(bots=builtins("ada", "bob"), deals=3, duplicate=True), Secret.from_seed(5)
    stored, schedule = store.create_tournament(tournament, secret), next_round(tournament, History((), ()))
    store.add_pairings(stored.id, schedule)
    for pairing, used in zip(schedule, seconds, strict=False):
        record = play_match(tournament, secret, pairing)
        seats = tuple(replace(seat, cpu_seconds=used.get(seat.bot)) for seat in record.seats)
        store.add_match(stored.id, replace(record, seats=seats))
    return stored


def test_the_mean_processor_time_leaves_out_what_is_unmeasured_struck_out_or_sealed(store, tmp_path):
    stored, out = timed(store, [{"ada": 1.25}, {"ada": 0.0}, {}, {"ada": 40.0}, {"ada": 9.0}]), tmp_path / "out"
    ruling_maker(store).void(4)
    export(store, stored, out)
    assert {bot: row["mean_cpu_seconds"] for bot, row in marks(out).items()} == {"ada": "0.625", "bob": ""}
    results = map(json.loads, (out / "results.jsonl").read_text().splitlines())
    published = [seat["cpu_seconds"] for it in results for seat in it["seats"] if seat["bot"] == "ada"]
    assert published == [1.25, 0.0, None, 40.0, None]
    assert failed(out) == {}


@pytest.mark.parametrize(
    ("name", "forged"), [("gradebook.csv", b"0.5"), ("results.jsonl", b"0.5"), ("results.jsonl", b"NaN")]
)
def test_the_audit_finds_a_changed_processor_time(store, tmp_path, name, forged):
    out = tmp_path / "out"
    export(store, timed(store, [{"ada": 7.125}, {}]), out)
    (out / name).write_bytes((out / name).read_bytes().replace(b"7.125", forged))
    assert failed(out)["files"].startswith("gradebook.csv, line")


def test_the_audit_finds_a_changed_mark_a_changed_chance_and_another_copy(store, tmp_path):
    out = tmp_path / "out"
    export(store, play(store, course(baselines=["house"])), out)
    sheet = out / "gradebook.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"0,,,", b"0,true,,"))
    assert failed(out)["files"].startswith("gradebook.csv, line 4")
    with edited(out / "standings.json") as table:
        table["baselines"]["house"]["Zoë"] += 0.01
    assert "baselines: house" in failed(out)["table"]
    with edited(out / "results.jsonl") as results:
        results[0]["seats"][0]["content_hash"] = "0" * 64
    assert "played from another copy" in failed(out)["results"]
