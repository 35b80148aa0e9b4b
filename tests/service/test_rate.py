import json

import pytest
from typer.testing import CliRunner

from hustings_service.cli.app import app


@pytest.fixture
def rate(tmp_path):
    """Runs the command on a file in which `a=b` beats `ada` three times in four."""
    path = tmp_path / "results.csv"
    rows = [f"{n};{n % 2};a=b;{int(n < 30)}\n{n};{1 - n % 2};ada;0,5\n" for n in range(40)]
    path.write_text("Match;Seat;Bot;Score\n" + "".join(rows), encoding="utf-16")
    return lambda *arguments, file=path: CliRunner().invoke(app, ["rate", str(file), *arguments])


def test_json_is_one_object_without_faults_and_notes_go_to_standard_error(rate):
    done = rate("--json", "--no-prior")
    printed = json.loads(done.stdout)
    assert (done.exit_code, printed["matches"]) == (0, 40)
    assert [(row["bot"], round(row["elo"], 2), row["matches"], row["wins"]) for row in printed["standings"]] == [
        ("a=b", 95.42, 40, 30),
        ("ada", -95.42, 40, 10),
    ]
    assert not {"strikes", "forfeits"} & printed["standings"][0].keys()
    assert [seat["elo"] for seat in printed["seats"]] == pytest.approx([0, 0], abs=1e-6)
    assert "the highest score wins" in done.stderr


def test_the_table_has_no_columns_for_faults(rate):
    lines = [" ".join(line.split()) for line in rate().stdout.splitlines()]
    assert {"results.csv: 40 matches", "# Bot Elo 95% interval > next Matches Wins"} <= set(lines)


@pytest.mark.parametrize(
    ("anchor", "elos"), [("ADA=1000", [1191, 1000]), ("ada", [191, 0]), ("a=b", [0, -191]), ("a=b=-9", [-9, -200])]
)
def test_an_anchor_is_a_name_with_or_without_an_elo(rate, anchor, elos):
    rows = json.loads(rate("--json", "--no-prior", "--anchor", anchor).stdout)["standings"]
    assert [round(row["elo"]) for row in rows] == elos


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--anchor", "adda"], "did you mean 'ada'"),
        (["--anchor", "ada=high"], "the Elo must be a number"),
        (["--anchor", "ada=nan"], "the Elo must be a number"),
        (["--decimal", "."], "results.csv: line 3: the score '0,5' is not a number"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(rate, arguments, message):
    done = rate(*arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_file_that_is_not_there_is_named(rate, tmp_path):
    done = rate(file=tmp_path / "lost.csv")
    assert done.exit_code == 2
    assert "lost.csv: cannot be read" in done.stderr


def test_a_header_alone_gives_an_empty_table(rate, tmp_path):
    (empty := tmp_path / "empty.csv").write_text("match,bot,rank\n")
    assert json.loads(rate("--json", file=empty).stdout)["standings"] == []
    assert "0 matches" in rate(file=empty).stdout
