"""`hustings new`, and the Python starter, which needs no other program."""

import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hustings_bots.starters import LANGUAGES
from hustings_service.cli.app import app
from hustings_tournament.spec import read_tournament


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(*arguments):
    return CliRunner().invoke(app, ["new", "--", *arguments])


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda it: it.name)
def test_a_starter_comes_with_the_protocol_and_a_tournament(language):
    result, folder = new(language.name, "a/b/mybot"), Path("a/b/mybot")
    assert result.exit_code == 0
    assert f"hustings run {folder / 'cup.toml'}" in result.stdout
    assert [bot.name for bot in read_tournament(folder / "cup.toml").bots] == ["mybot", "greedy", "random"]
    assert (folder / language.strategy).is_file()
    assert "/.hustings/" in (folder / ".gitignore").read_text().split()
    assert len((folder / "README.md").read_text(encoding="utf-8").splitlines()) < 36
    assert not [path for path in folder.rglob("*") if "cache" in path.name]
    installed = {it.name: it.read_bytes() for it in files("hustings_api.v1").iterdir() if it.name.endswith(".proto")}
    copied = {path.name: path.read_bytes() for path in folder.glob("proto/hustings_api/v1/*")}
    assert copied.items() < installed.items()
    imports = set(re.findall(r'import "hustings_api/v1/(.*)"', b"".join(copied.values()).decode()))
    assert imports | {"arena.proto", "simulator.proto"} == set(copied)


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("my bot", "my bot"),
        ("it's $HOME", "it's $HOME"),
        ("机器人 {0}", "机器人 {0}"),
        ("-v", "-v"),
        ("~", "~"),
        ("human", "human"),
        ("greedy", "mine"),
        ("Random", "mine"),
        ("x" * 65, "mine"),
        *([] if os.name == "nt" else [('say "a\\b"', 'say "a\\b"'), ("two\nlines", "mine")]),
    ],
)
def test_an_awkward_folder_gets_a_good_name_and_commands_that_can_be_pasted(folder, name):
    _, run, cup, _, _, _, bot, _ = shlex.split(new("python", folder).stdout.partition("Next:")[2])
    assert run == "run"
    assert read_tournament(cup).bots[0].name == name
    assert Path(bot) == Path(folder)
    assert bot[0] not in "-~"
    assert bot not in ("human", "greedy")


def test_the_working_folder_will_do_and_keeps_what_it_had():
    Path("notes.txt").write_text("mine")
    assert new("go", ".").exit_code == 0
    assert Path("notes.txt").read_text() == "mine"
    assert read_tournament("cup.toml").bots[0].name == Path.cwd().name


@pytest.mark.parametrize("obstacle", ["bot/cup.toml", "bot/proto/hustings_api/v1/game.proto", "bot/proto", "bot"])
def test_nothing_is_written_if_a_file_is_in_the_way(obstacle):
    Path(obstacle).parent.mkdir(parents=True, exist_ok=True)
    Path(obstacle).write_text("mine")
    before, result = everything(), new("rust", "bot")
    assert (result.exit_code, everything()) == (2, before)
    assert Path(obstacle).name in result.stderr
    assert "nothing was written" in result.stderr


def test_the_folders_that_were_made_go_again_if_the_rest_cannot_be():
    result = new("go", "a/b/" + "x" * 300)
    assert (result.exit_code, everything()) == (2, {})
    assert "cannot write" in result.stderr


@pytest.mark.parametrize(("typed", "file"), [("JS", "strategy.js"), ("c++", "strategy.cc"), ("golang", "strategy.go")])
def test_a_language_goes_by_its_other_names_too(typed, file):
    assert new(typed, "bot").exit_code == 0
    assert Path("bot", file).is_file()


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("pyhton", "did you mean 'python'?"),
        ("TypeScript", "the nearest is javascript"),
        ("cobol", "go, rust, java, cpp"),
    ],
)
def test_an_unknown_language_gets_advice(typed, advice):
    result = new(typed, "bot")
    assert (result.exit_code, everything()) == (2, {})
    assert advice in result.stderr


def test_a_missing_toolchain_is_a_warning(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = new("java", "bot")
    assert result.exit_code == 0
    assert "javac, mvn" in result.stderr
    assert not new("python", "other").stderr


def test_the_python_starter_passes_its_own_tests():
    new("python", ".")
    result = subprocess.run([sys.executable, "-m", "unittest"], capture_output=True, text=True, check=False)
    assert "Ran 3 tests" in result.stderr
    assert result.returncode == 0, result.stderr
