"""The keys that commands print with `--json`, found by running them. Those that print a message are the protocol's."""

import json
import shlex
import sys
import tempfile
from pathlib import Path

from tests.service.command import hustings
from tests.service.rig import write_toml

ERRATIC = """
import os
from pathlib import Path

from hustings_bots import Bot, run


class Erratic(Bot):
    has_erred = False

    def move(self, turn):
        turn.note("why not")
        if not self.has_erred:
            self.has_erred = True
            raise ValueError("on purpose")
        if Path("fuse").exists():
            Path("fuse").unlink()
            os._exit(1)
        return turn.suggest("greedy")


run(Erratic)
"""
COMMAND = shlex.join([sys.executable, "erratic.py"])
CUP = {
    "name": "Cup",
    "game": "london",
    "players": 2,
    "deals": 1,
    "cores": 1,
    "anchor": {"bot": "bob"},
    "baselines": ["bob"],
    "folders": "submissions/*",
    "clock": {"move": "1m", "reconnect": "1s"},
    "bots": [{"name": "ada", "command": COMMAND}, {"name": "bob", "builtin": "random"}],
}
BOTS = {"ada", "bob", "unbuilt"}
RESULTS = "match,bot,rank,seat\n1,ada,1,0\n1,bob,2,1\n2,bob,1,0\n2,ada,2,1\n"


def describe():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _lay_out(folder)

        def keys(command, *arguments):
            done = hustings(*command.split(), *arguments, "--json", cwd=folder)
            assert done.stdout, done.stderr
            return [f"hustings {command}", *(f"    {path}" for path in sorted(set(paths(json.loads(done.stdout)))))]

        yield from keys("run --dry-run", "cup.toml")
        yield from keys("run", "cup.toml")
        hustings("admin", "void", "cup.toml", 1, "--reason", "A test", cwd=folder).check_returncode()
        yield from keys("admin standings", "cup.toml")
        yield from keys("admin explain", "cup.toml", 1)
        yield from keys("rate", "results.csv", "--anchor", "bob")
        yield from keys("match", "london", COMMAND, "random", "--seed", 1, "--no-clock")
        yield from keys("compare", "london", "greedy", "random", "--deals", 2, "--seed", 1)
        yield from keys("check", "random", "--game", "election", "--players", 2)


def paths(value, path=""):
    """The way to each value that is neither an object nor a list of them, such as `seats[].clock.move`."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from paths(inner, f"{path}.{'BOT' if key in BOTS else key}")
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        filled = {found for item in value for found in paths(item, f"{path}[]")}
        yield from (it for it in filled if not any(other.startswith((f"{it}.", f"{it}[")) for other in filled))
    else:
        yield path.removeprefix(".")


def _lay_out(folder):
    """So that no list is empty: a bot that errs and once crashes, one that does not build, and a stray file."""
    write_toml(folder / "cup.toml", CUP)
    (folder / "submissions" / "unbuilt").mkdir(parents=True)
    files = {
        "erratic.py": ERRATIC,
        "fuse": "",
        "results.csv": RESULTS,
        "submissions/unbuilt/bot.toml": "no command",
        "submissions/stray.txt": "",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
