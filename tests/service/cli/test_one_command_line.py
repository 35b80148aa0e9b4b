"""What holds for every command: its help, its examples and the guides', its flags' meanings, and its statuses."""

import re
import shlex
import subprocess
import sys
from collections import defaultdict

import pytest
import typer
from typer.testing import CliRunner

from hustings_service.cli.app import app
from tests.service.test_docs import PAGES, blocks

ROOT = typer.main.get_command(app)


def walk(command, path=()):
    yield path, command
    for name, under in getattr(command, "commands", {}).items():
        yield from walk(under, (*path, name))


COMMANDS = {" ".join(path): command for path, command in walk(ROOT)}
LEAVES = {name: command for name, command in COMMANDS.items() if not hasattr(command, "commands")}


def invoke(name, *words):
    return CliRunner().invoke(app, [*name.split(), *words], prog_name="hustings")


def calls_in(script):
    """The words after each `hustings` that a shell would run."""
    for line in script.replace("\\\n", " ").splitlines():
        for call in re.findall(
            r"(?:^|&& |exec |[A-Z]=\S+ )hustings (?!hustings )(.*?)(?= &| [>|#]|\)|$)", line.strip()
        ):
            yield shlex.split(call)


def parse(words):
    """Return the name of the command that they call, once it has taken them. It is not run."""
    depth = 0
    while " ".join(words[:depth]) not in LEAVES:
        depth += 1
        assert " ".join(words[:depth]) in COMMANDS, words
    name, rest = " ".join(words[:depth]), words[depth:]
    LEAVES[name].make_context(name, [word for word in rest if word != "--help"], resilient_parsing="--help" in rest)
    return name


def options_of(command):
    return [each for each in command.params if each.param_type_name == "option"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_that_its_command_takes(name):
    result = invoke(name, "--help")
    assert (result.exit_code, result.stdout) == (0, invoke(name, "-h").stdout)
    _, examples = re.split(r"\n  Examples?:\n", result.stdout)
    called = [parse(words) for words in calls_in(examples)]
    assert len(called) >= len(examples.splitlines()) > 0
    assert called[0].startswith(name)
    assert "None" not in result.stdout


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - LEAVES.keys()))
def test_no_summary_in_a_list_of_commands_is_cut_short(name):
    listed = CliRunner().invoke(app, [*name.split(), "--help"], terminal_width=78).stdout.partition("Commands:")[2]
    assert (bool(listed), "..." in listed) == (True, False)


def test_the_first_help_puts_every_command_under_one_purpose():
    lines = re.findall(r"^  \w[\w ]+:  +(.*)", invoke("", "--help").stdout, re.MULTILINE)
    assert ", ".join(lines).split(", ") == list(ROOT.commands)


@pytest.mark.parametrize("name", LEAVES)
def test_every_argument_and_flag_is_explained(name):
    for each in LEAVES[name].params:
        assert re.match(r"[^\[].*\.( +\[default: .*\])?$", each.help), each.name
        assert each.metavar or each.is_flag, each.name


def test_every_command_in_the_guides_is_one_that_would_be_taken():
    called = {parse(words) for page in PAGES for block in blocks(page, "sh") for words in calls_in(block)}
    assert called >= {"run", "serve", "bot", "admin final", "my matches"}


def test_a_misspelt_example_would_be_noticed():
    assert parse(["run", "cup.toml", "--json"]) == "run"
    with pytest.raises(Exception, match="No such option"):
        parse(["run", "cup.toml", "--jsno"])


def test_help_loads_neither_the_engine_nor_any_slow_library():
    script = f"""
import sys
from hustings_service.cli.app import app
for name in {list(COMMANDS)}:
    app([*name.split(), "--help"], standalone_mode=False)
print(*{{name.partition(".")[0] for name in sys.modules}}, file=sys.stderr)
"""
    loaded = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )
    slow = "asyncio google grpc hustings hustings_api hustings_tournament numpy rich scipy sqlalchemy structlog"
    assert "typer" in loaded
    assert not loaded.intersection(slow.split())


def test_a_flag_takes_the_same_kind_of_value_in_every_command():
    forms = defaultdict(set)
    for command in LEAVES.values():
        for each in options_of(command):
            for spelling in each.opts:
                forms[spelling].add((max(each.opts, key=len), each.metavar, each.multiple))
    differ = {flag: {metavar for _, metavar, _ in found} for flag, found in forms.items() if len(found) > 1}
    assert differ == {
        "--out": {"FILE", "DIR"},
        "-o": {"FILE", "DIR"},
        "--bot": {"NAME"},  # Only `fetch` takes several.
        "--players": {"N"},  # Only `train` takes several.
        "--param": {"KEY=VALUE", "SEAT:KEY=VALUE"},  # A match has several bots.
        "--listen": {"HOST:PORT", "ADDRESS"},  # The simulator can also listen on a unix socket.
    }


@pytest.mark.parametrize("name", LEAVES)
def test_flags_that_go_together_come_together_and_a_variable_has_its_flags_name(name):
    flags = {max(each.opts, key=len): each for each in options_of(LEAVES[name])}
    assert "--address" not in flags or {"--token", "--tls"} <= flags.keys()
    assert "--store" not in flags or "--data" in flags
    assert ("--web" in flags) == ("--no-open" in flags)
    for flag, each in flags.items():
        assert each.envvar in (None, "HUSTINGS" + flag[1:].replace("-", "_").upper())


@pytest.mark.parametrize("name", COMMANDS)
def test_an_unknown_flag_exits_with_2_and_prints_no_result(name):
    result = invoke(name, "--nonesuch")
    assert (result.exit_code, result.stdout) == (2, "")


def needs(command):
    """Enough for each argument and flag that it cannot do without."""
    for each in command.params:
        if each.required:
            yield from each.opts[:1] * (each.param_type_name == "option")
            yield {"TOURNAMENT": "gone.toml", "FILE": "gone.toml"}.get(each.metavar, "1")


@pytest.mark.parametrize("name", [name for name, it in LEAVES.items() if it.params[0].metavar == "TOURNAMENT"])
def test_a_tournament_can_always_be_given_by_its_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HUSTINGS_ADDRESS", f"unix://{tmp_path}/socket")
    monkeypatch.setenv("HUSTINGS_TOKEN", "unused")
    result = invoke(name, *needs(LEAVES[name]))
    assert result.exit_code == 2
    assert re.fullmatch(r"error: .*gone\.toml.*\n", result.stderr)


TIMED = {
    "run": ["cup.toml", "--drain", "{}"],
    "serve": ["--drain", "{}"],
    "match": ["london", "random", "random", "--clock", "move={}"],
    "check": ["random", "--clock", "move={}"],
    "compare": ["london", "random", "random", "--clock", "move={}"],
}


def test_no_command_takes_a_time_that_is_not_tried():
    timed = {name for name, it in LEAVES.items() if any("TIME" in (each.metavar or "") for each in it.params)}
    assert timed == {*TIMED, "admin add-bot", "admin final"}  # Those two leave it to the server's check of a file.
    assert not [each.name for it in LEAVES.values() for each in it.params if "SECONDS" in (each.metavar or "")]


@pytest.mark.parametrize("name", TIMED)
def test_a_time_needs_a_unit_in_every_command(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cup.toml").write_text('name = "Cup"\ngame = "london"\nformat = "ladder"')
    result = invoke(name, *(word.format("5") for word in TIMED[name]))
    assert result.exit_code == 2
    assert re.fullmatch(r"error: .*needs a unit.*\n", result.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["cup.toml"]


@pytest.mark.parametrize("name", LEAVES)
def test_an_option_that_takes_one_value_is_refused_if_it_is_given_twice(name):
    for each in options_of(LEAVES[name]):
        if not each.multiple and (each.secondary_opts or not each.is_flag):
            twice = (
                [each.opts[0], *each.secondary_opts]
                if each.is_flag
                else [each.opts[0], "1", f"{max(each.opts, key=len)}=2"]
            )
            result = invoke(name, *twice)
            assert (result.exit_code, "is given twice" in result.stderr) == (2, True), twice


@pytest.mark.parametrize(
    "line",
    [
        "match london random random --clock move=1s --clock move=2s",
        "admin final Cup --deals 2 --set deals=3",
        "admin final Cup --clock move=1s --set clock.move='2s'",
        "admin add-bot Cup ada --param depth=1 --set params.depth=2",
        "admin add-bot Cup ada --set name='bob'",
    ],
)
def test_a_key_that_is_given_twice_is_refused(line):
    result = invoke(line)
    assert (result.exit_code, "twice" in result.stderr) == (2, True)
