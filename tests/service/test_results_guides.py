"""The examples on the pages about ratings, exports and the static site, run as they are written."""

import json
import shlex

import pytest

from hustings_tournament.spec import read_tournament
from hustings_tournament.store import Store
from tests.service.command import hustings
from tests.service.rig import short_edition, write_toml
from tests.service.test_docs import blocks, first_block
from tests.tournament.played import play
from tests.tournament.samples import builtins


def output_of(line, folder):
    done = hustings(*shlex.split(line, comments=True)[1:], cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_python_on_the_ratings_page_rates_and_judges(capsys):
    for block in blocks("docs/ratings.md", "python"):
        exec(block, {})
    first, *_, last = lines = capsys.readouterr().out.splitlines()
    assert first.startswith("ada ")
    assert any(line.startswith("linus 1000.0 ") for line in lines)
    assert last.startswith("stronger ")


@pytest.mark.tools
def test_the_file_on_the_ratings_page_is_rated(tmp_path):
    (tmp_path / "results.csv").write_text(first_block("docs/ratings.md", "csv"))
    rows = json.loads(output_of("hustings rate results.csv --json", tmp_path))["standings"]
    assert [(row["bot"], row["wins"], row["deals"]) for row in rows] == [("ada", 1, 1), ("linus", 0, 1)]


@pytest.mark.tools
def test_a_tournament_is_exported_audited_and_published_as_the_pages_say(tmp_path):
    write_toml(tmp_path / "short.toml", short_edition())
    keys = {"name": "Cup", "game": "london", "players": 2, "deals": 1, "edition": "short.toml"}
    cup = write_toml(tmp_path / "cup.toml", keys | {"bots": builtins("ada", "linus")})
    (tmp_path / "hustings-data").mkdir()
    with Store.open(tmp_path / "hustings-data/hustings.db") as store:
        stored = play(store, read_tournament(cup))

    export, audit = first_block("docs/export.md", "sh").replace("HASH", stored.secret.commitment).splitlines()
    output_of(export, tmp_path)
    assert "1 secret against the published hash" in output_of(audit, tmp_path)
    exported = json.loads((tmp_path / "results/standings.json").read_text())
    printed = json.loads(output_of("hustings run cup.toml --json", tmp_path))
    assert printed == exported | {"state": "finished", "build_logs": {}, "passed_over": []}

    (site,) = (block for block in blocks("docs/pages.md", "sh") if "--site" in block)
    output_of(site, tmp_path)
    assert "linus" in (tmp_path / "site/index.html").read_text(encoding="utf-8")
