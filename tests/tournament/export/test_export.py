import csv
import errno
import json
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import hustings
from hustings.textfile import to_toml
from hustings_tournament.audit import audit
from hustings_tournament.export import writer
from hustings_tournament.export.writer import ExportError, FolderTakenError, export
from hustings_tournament.results import read_results
from hustings_tournament.secret import Secret
from hustings_tournament.spec import read_tournament
from hustings_tournament.standings import standings_of_results
from hustings_tournament.store import TournamentState
from tests.tournament.played import PRIVATE_WORDS, play, play_match, short_cup
from tests.tournament.samples import builtins, cup

FILE = """# The seed is 987654321.
name = "Cup"
game = "london"
players = 2
deals = 1
"seed" = 987_654_321
[[bots]]
name = "a"
command = "./a"
[[bots]]
name = "b"
builtin = "random"
[[bots]]
name = "c"
builtin = "random"
"""


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def everything_in(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.*"))


def replays_in(folder):
    return sorted(int(path.stem) for path in folder.glob("replays/*/*"))


def failures(folder):
    return [example for check in audit(folder, {}) for example in check.examples]


def test_it_says_what_was_played_with_what_and_on_what(folder):
    manifest, secret = load(folder / "export.json"), Secret.from_seed(987654321)
    assert [(period["hash"], period["secret"]) for period in manifest["periods"]] == [
        (secret.commitment, secret.reveal())
    ]
    assert manifest["bot_versions"] == {name: ["1.0"] for name in ("Zoë", "=1+1", "机器人")}
    assert manifest["runs"][0]["versions"]["hustings"] == hustings.__version__
    assert manifest["runs"][0]["hardware"]["memory"] > 0
    assert (manifest["rating"]["prior_sd_elo"], manifest["rating"]["confidence"]) == (1000, 0.95)
    assert (manifest["state"], manifest["matches"], manifest["tournament"]["seed"]) == ("finished", 12, 987654321)


def test_each_replay_opens_by_itself_and_its_moves_are_in_the_csv(folder):
    assert replays_in(folder) == [1, 2, 3, 4, 7, 8, 9, 10, 11, 12]
    replay = hustings.Replay.load(folder / "replays/000/000002.json")
    moves = [row for row in rows(folder / "moves.csv") if row["match"] == "2"]
    assert tuple(row["move"] for row in moves) == replay.moves
    assert [int(row["seat"]) for row in moves] == [state.seat for state in replay.walk()][:-1]
    assert tuple(int(row["move_number"]) for row in moves if row["by_referee"] == "true") == replay.referee_moves != ()


def test_rating_its_results_gives_its_table(folder):
    read = read_results(folder / "results.csv")
    again = {row.bot: (row.elo, row.low, row.high) for row in standings_of_results(read.results).rows}
    assert again == {
        row["bot"]: pytest.approx((row["elo"], row["low"], row["high"]))
        for row in load(folder / "standings.json")["standings"]
    }
    assert (len(read.results), read.seated, read.notes) == (10, True, ())


@pytest.mark.parametrize("name", ["standings.csv", "results.csv", "schedule.csv", "moves.csv"])
def test_a_spreadsheet_shows_every_name_as_text_with_its_accents(folder, name):
    assert (folder / name).read_bytes().startswith(b"\xef\xbb\xbf")
    assert {row["bot"] for row in rows(folder / name)} == {"Zoë", "'=1+1", "机器人"}


def test_a_swisss_sheet_is_in_the_order_of_its_points(store, tmp_path):
    export(store, play(store, short_cup(bots=builtins(*"abcde"), format="swiss", rounds=3)), tmp_path / "out")
    points = [float(row["points"]) for row in rows(tmp_path / "out/standings.csv")]
    assert (points, sum(points)) == (sorted(points, reverse=True), 3 * 2.5)


def test_a_bot_cannot_bring_a_formula_in_its_version(store, tmp_path):
    stored = play(store, cup(), stop_after=1)
    record = play_match(cup(), stored.secret, store.pairings(stored.id)[1])
    store.add_match(stored.id, replace(record, seats=tuple(replace(it, version="\t\r=A1") for it in record.seats)))
    export(store, stored, tmp_path / "out")
    assert {row["version"] for row in rows(tmp_path / "out/results.csv")} == {"1.0", "'=A1"}
    assert failures(tmp_path / "out") == []


def test_a_running_tournament_gives_nothing_away_until_it_ends(store, tmp_path):
    (tmp_path / "cup.toml").write_text(FILE)
    stored = play(store, read_tournament(tmp_path / "cup.toml"), stop_after=3, mishaps={3: {"strikes": 1}})
    store.add_token("digest-of-a-token", "a")
    early, late = tmp_path / "early", tmp_path / "late"
    assert export(store, stored, early, private=True).sealed == 1
    text = everything_in(early)
    for private in ("987654321", "987_654_321", stored.secret.reveal(), "digest-of", PRIVATE_WORDS, tmp_path.name):
        assert private not in text
    assert stored.secret.commitment in text
    assert replays_in(early) == [1, 2]
    assert {row["match"] for row in rows(early / "moves.csv")} == {"1", "2"}
    assert {row["match"] for row in rows(early / "results.csv")} == {"1", "2", "3"}
    assert tomllib.loads((early / "tournament.toml").read_text()) | {"seed": 987654321} == tomllib.loads(FILE)

    store.set_state(stored.id, TournamentState.CANCELLED)
    export(store, store.find_tournament("Cup"), late, private=True)
    assert (replays_in(late), (late / "tournament.toml").read_text()) == ([1, 2, 3], FILE)
    assert failures(early) == failures(late) == []


def test_a_ladder_shows_only_the_secrets_of_past_periods(store, tmp_path):
    stored = play(store, cup(format="ladder", deals=1), stop_after=4)
    export(store, stored, tmp_path / "out")
    past, present = store.periods(stored.id)
    shown = [(period["hash"], period["secret"]) for period in load(tmp_path / "out/export.json")["periods"]]
    assert shown == [(past.secret.commitment, past.secret.reveal()), (present.secret.commitment, None)]


def test_play_that_goes_on_during_an_export_is_left_out_of_all_of_it(store, tmp_path, monkeypatch):
    tournament = cup(duplicate=True)
    stored = play(store, tournament, stop_after=1)
    schedule, mark = store.pairings(stored.id), store.mark
    store.add_match(stored.id, play_match(tournament, stored.secret, schedule[2]))

    def then_play_on(key):
        found = mark(key)
        store.add_match(key, play_match(tournament, stored.secret, schedule[1]))
        return found

    monkeypatch.setattr(store, "mark", then_play_on)
    written = export(store, stored, tmp_path / "out")
    assert (written.manifest.matches, written.sealed, failures(tmp_path / "out")) == (2, 2, [])


def test_the_event_can_be_run_again_from_its_files_with_its_own_cards(store, tmp_path):
    content = hustings.load("london").edition.content | {"edition": "mine"}
    (tmp_path / "edition.toml").write_text(to_toml(content), encoding="utf-8")
    tournament = cup(tmp_path, edition="edition.toml", deals=1, bots=builtins("a", "b"))
    export(store, play(store, tournament), tmp_path / "out", private=True)
    assert read_tournament(tmp_path / "out/tournament.toml") == tournament
    assert failures(tmp_path / "out") == []


def test_it_reads_only_a_few_whole_records_at_a_time(store, tmp_path, monkeypatch):
    stored, records, sizes = play(store, cup(deals=1)), store.records, []
    monkeypatch.setattr(writer, "_RECORDS_AT_ONCE", 4)
    monkeypatch.setattr(store, "records", lambda *a, **k: sizes.append(len(found := records(*a, **k))) or found)
    export(store, stored, tmp_path / "out")
    assert (sizes, replays_in(tmp_path / "out")) == ([4, 2], [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize("target", ["", "export.json"])
def test_it_overwrites_nothing(store, folder, target):
    before = everything_in(folder)
    with pytest.raises(FolderTakenError, match="already exists"):
        export(store, store.create_tournament(cup(), Secret.fresh()), folder / target)
    assert everything_in(folder) == before


@pytest.mark.parametrize("existed", [False, True])
def test_a_full_disk_leaves_no_half_of_an_export(store, tmp_path, monkeypatch, existed):
    stored, out, real = play(store, cup(), stop_after=2), tmp_path / "out", Path.open
    if existed:
        out.mkdir()

    def full(path, *arguments, **options):
        if path.name == "export.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(ExportError, match="No space left"):
        export(store, stored, out)
    assert (out.exists(), list(out.glob("*"))) == (existed, [])
