import ast
from pathlib import Path

import pytest

import hustings_api
import hustings_bots
import hustings_service
import hustings_tournament
from hustings_service.launch import linux, system

ONE_SYSTEMS = {
    *("fcntl", "resource", "select", "pwd", "grp", "pty", "termios", "tty", "ctypes", "msvcrt", "_winapi"),
    *("fork", "killpg", "setsid", "getpgid", "getuid", "waitpid", "set_blocking", "sched_getaffinity", "mkfifo"),
    *("SIGKILL", "SIGHUP", "SIGSTOP", "SIGCHLD", "AF_UNIX", "add_signal_handler", "start_new_session", "preexec_fn"),
}


def names_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom(module=name) | ast.keyword(arg=name):
                yield name
            case ast.Attribute(attr=name) if name != "select":
                yield name


def test_calls_that_only_some_systems_have_are_in_two_modules_but_for_those_that_cannot_import_them():
    packages = (hustings_api, hustings_bots, hustings_service, hustings_tournament)
    files = [path for package in packages for path in Path(package.__file__).parent.rglob("*.py")]
    found = {path: names for path in files if (names := ONE_SYSTEMS.intersection(names_in(path)))}
    assert found.pop(Path(system.__file__))
    assert found.pop(Path(linux.__file__))
    # The two scripts are run with only the standard library.
    apart = {"tether.py": {"ctypes"}, "confine.py": {"ctypes", "getuid", "resource"}}
    assert {path.name: names for path, names in found.items()} == apart


@pytest.mark.parametrize(
    ("program", "found"),
    [
        ("npm", "Program Files/npm.cmd"),
        ("npm.cmd", "Program Files/npm.cmd"),
        ("./gradlew", "bot/gradlew.bat"),
        ("gradlew", "bot/gradlew.bat"),
        ("target/bot", "bot/target/bot.exe"),
        ("./npm", None),
    ],
)
def test_on_windows_a_program_is_found_in_its_folder_or_on_the_path_with_its_ending(tmp_path, program, found):
    for name in ("Program Files/npm", "Program Files/npm.cmd", "bot/gradlew", "bot/gradlew.bat", "bot/target/bot.exe"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    variables = {"PATH": f'{tmp_path / "nowhere"};;"{tmp_path / "Program Files"}"', "PATHEXT": ".EXE;.BAT;.CMD"}
    command = system.locate([program, "start"], str(tmp_path / "bot"), variables, windows=True)
    assert command == [str(tmp_path / found) if found else program, "start"]
