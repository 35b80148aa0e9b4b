import json
import shutil
import sys

import pytest
from typer.testing import CliRunner

from hustings_service.cli.app import app
from hustings_tournament.store import Store
from tests.service import command
from tests.tournament.played import play
from tests.tournament.samples import cup


def hustings(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("event")
    (folder / "cup.toml").write_text('name = "Zoë/Cup"', encoding="utf-8")
    with Store.open(folder / "hustings-data" / "hustings.db") as store:
        return folder, play(store, cup(name="Zoë/Cup", duplicate=True), stop_after=3)


@pytest.fixture
def stored(original, tmp_path, monkeypatch):
    """Three matches into a duplicate tournament, whose file and data are in the current folder."""
    monkeypatch.chdir(shutil.copytree(original[0], tmp_path, dirs_exist_ok=True))
    return original[1]


@pytest.mark.parametrize("wanted", ["cup.toml", "Zoë/Cup", "ZOE\u0308/cup"])
def test_a_tournament_is_exported_by_file_or_name_to_a_folder_named_after_it(stored, tmp_path, wanted):
    result = hustings("export", wanted)
    assert result.exit_code == 0
    assert "sealed replays, 1" in result.stdout
    assert json.loads((tmp_path / "Zoë%2FCup-export/export.json").read_bytes())["matches"] == 3


def test_an_audit_gives_a_line_for_each_check_and_fails_on_a_wrong_hash(stored):
    hustings("export", "cup.toml", "--out", "out")
    good = hustings("audit", "out", "--hash", stored.secret.commitment.upper())
    assert (good.exit_code, [line.split()[0] for line in good.stdout.splitlines()]) == (0, ["ok"] * 9)
    bad = hustings("audit", "out", "--hash", "1=" + "0" * 64)
    assert bad.exit_code == 1
    assert bad.stdout.startswith("FAILED  secrets   1 wrong:\n          period 1: the export's hash is not")


def test_a_sealed_replay_is_neither_told_nor_saved(stored, tmp_path):
    assert hustings("replay", "Zoë/Cup", "--match", 2).exit_code == 0
    for flags in ([], ["--spectator"], ["--save", "match.json"]):
        result = hustings("replay", "cup.toml", "--match", 3, *flags)
        assert (result.exit_code, result.stdout) == (2, "")
        assert "match 3 is sealed" in result.stderr
    assert not (tmp_path / "match.json").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["export", "Zoe/Cup"], "did you mean 'Zoë/Cup'?"),
        (["export", "x" * 5000], "has no tournament called"),
        (["export", "gone.toml"], "gone.toml: cannot be read"),
        (["export", "cup.toml", "--data", "elsewhere"], "there is no store"),
        (["export", "cup.toml", "--store", "typo.db"], "there is no such store"),
        (["export", "cup.toml", "--out", "."], "choose another folder with --out"),
        (["replay", "cup.toml", "--match", 10**30], "has no match"),
        (["audit", "."], "is not an export"),
        (["audit", "cup.toml"], "is not an export"),
        (["audit", ".", "--hash", "abc"], "64 hexadecimal digits"),
        (["audit", ".", "--hash", "0" * 64, "--hash", "1" * 64], "twice for period 1"),
    ],
)
def test_a_mistake_is_explained_and_makes_nothing(stored, tmp_path, arguments, words):
    result = hustings(*arguments)
    assert result.exit_code == 2
    assert words in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"cup.toml", "hustings-data"}


@pytest.mark.tools
def test_a_tournament_on_postgresql_is_exported_and_passes_its_audit(postgres, tmp_path):
    url = postgres.new_store()
    with Store.open(url) as store:
        play(store, cup(deals=1), mishaps={1: {"strikes": 3}})
    assert hustings("export", "Cup", "--store", url, "--out", tmp_path).exit_code == 0
    assert hustings("audit", tmp_path).exit_code == 0
    missing = hustings("replay", "Plate", "--store", url, "--match", 1)
    assert "has no tournament called" in missing.stderr
    assert postgres.password not in missing.stderr


@pytest.mark.tools
@pytest.mark.parametrize("keys", [{"format": "knockout"}, {"format": "ladder", "matches": 8}], ids=str)
def test_a_real_run_with_a_bot_that_never_starts_passes_its_audit(tmp_path, keys):
    bots = {name: {"builtin": "random"} for name in "abc"} | {"broken": {"command": [sys.executable, "-c", "pass"]}}
    file = command.write_cup(tmp_path, bots, players=3, deals=1, **keys)
    ran = command.hustings("run", file, "--json")
    assert hustings("export", file, "--out", tmp_path / "out", "--private").exit_code == 0
    audited = hustings("audit", tmp_path / "out")
    assert audited.exit_code == 0, audited.stdout
    assert (
        json.loads((tmp_path / "out/standings.json").read_bytes())["standings"] == json.loads(ran.stdout)["standings"]
    )
