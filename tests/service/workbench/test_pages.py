"""The examples on the pages for `match`, `check`, `compare` and the simulator, with the Python starter as `mybot`."""

import shlex
import sys
from types import SimpleNamespace

import pytest

import hustings_service
from tests.service.command import hustings
from tests.service.rig import PATIENT, short_edition, write_toml
from tests.service.test_docs import blocks, first_block

pytestmark = pytest.mark.tools

UNDECIDED = 4


@pytest.fixture(autouse=True)
def mybot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_toml(tmp_path / "short.toml", short_edition(30))
    write_toml(tmp_path / "class.toml", {"name": "Class", "game": "london", "edition": "short.toml"})
    hustings("new", "python", "mybot")
    (tmp_path / "last_week.py").write_bytes((tmp_path / "mybot/bot.py").read_bytes())


@pytest.mark.parametrize(
    ("page", "more", "status"),
    [
        ("match", "", 0),
        ("check", "", 0),
        ("compare", "--max-deals 1 --cores 1 --edition short.toml", UNDECIDED),
        ("simulator", "", 0),
    ],
)
def test_a_pages_commands_run_in_order(page, more, status, tool):
    tool("bwrap")
    lines = "".join(blocks(f"docs/{page}.md", "sh")).replace("--matches 100", "--matches 2").splitlines()
    assert lines
    for line in lines:
        result = hustings(*shlex.split(f"{line} {more}")[1:])
        assert result.returncode == status, (line, result.stderr)


def test_the_tuning_example_gives_each_trial_an_elo(monkeypatch, capsys):
    """Optuna is no dependency, so a study of one trial stands in for it; and each comparison is cut to a short deal."""
    values, real = [], hustings_service.compare
    trial = SimpleNamespace(suggest_int=lambda name, low, high: high)
    study = SimpleNamespace(
        optimize=lambda objective, **_: values.append(objective(trial)), best_params={"reserve": 20}
    )
    monkeypatch.setitem(sys.modules, "optuna", SimpleNamespace(create_study=lambda direction: study))

    def short(*bots, **keys):
        clock = None if keys.get("in_process") else PATIENT
        return real(*bots, **keys | {"deals": 1}, edition=short_edition(), clock=clock)

    monkeypatch.setattr(hustings_service, "compare", short)
    exec(first_block("docs/compare.md", "python"), {})
    assert ([type(value) for value in values], capsys.readouterr().out.split()[-1]) == ([float], "undecided")
