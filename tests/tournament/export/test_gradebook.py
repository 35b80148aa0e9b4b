import csv
import json
from dataclasses import replace

import pytest

from hustings_tournament.export.writer import export
from hustings_tournament.formats import History
from hustings_tournament.formats.standings import standings_of
from tests.tournament.export.test_audit import edited, failed
from tests.tournament.formats.events import ranking
from tests.tournament.played import play, short_cup
from tests.tournament.samples import builtins

BOTS = ("=cmd|x", "house", "broken", "Zoë")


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
        assert mark["beat house"] == str(row.elo > next(it.elo for it in table.rows if it.bot == "house")).lower()
    assert {key: cell for key, cell in rows["broken"].items() if cell not in ("", "0")} == {
        "bot": "broken",
        "status": "did not build",
        "beat house": "false",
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
    assert [row["rank"] for row in marks(tmp_path / "out").values()] == ["1", "2", "3", ""]
    last = json.loads((tmp_path / "out/standings.json").read_text())["placings"][-1]
    assert (last["bot"], last["place"]) == ("broken", None)
    assert "broken" not in ranking(stored.tournament, History(store.pairings(stored.id), store.summaries(stored.id)))
    assert failed(tmp_path / "out") == {}


def test_the_audit_finds_a_changed_mark_a_changed_chance_and_another_copy(store, tmp_path):
    out = tmp_path / "out"
    export(store, play(store, course(baselines=["house"])), out)
    sheet = out / "gradebook.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"0,false,,", b"0,true,,"))
    assert failed(out)["files"].startswith("gradebook.csv, line 4")
    with edited(out / "standings.json") as table:
        table["baselines"]["house"]["Zoë"] += 0.01
    assert "baselines: house" in failed(out)["table"]
    with edited(out / "results.jsonl") as results:
        results[0]["seats"][0]["content_hash"] = "0" * 64
    assert "played from another copy" in failed(out)["results"]
