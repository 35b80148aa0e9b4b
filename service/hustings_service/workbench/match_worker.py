"""A child process that loads Python bots into itself, and plays their matches with no socket or clock.

It is sent a `Table`, and then lists of `Match`. It answers each list with their replays, or with a `Mishap`.
"""

import contextlib
import io
import json
import os
import pickle
import runpy
import sys
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import hustings_bots
from hustings import Replay
from hustings_bots import Bot, client
from hustings_bots.bot import check_kind, seated
from hustings_bots.local import play_out
from hustings_service.launch.child import Parent
from hustings_service.workbench.worker_messages import Match, Mishap, Script, Table

LAST_OUTPUT = 2000
"""So many bytes of what a bot printed go with its mishap."""


class _Found(BaseException):
    """A script has called `run`, with a class and from a main module. No `except Exception` of its own stops this."""


class _Printed(io.BytesIO):
    """What the bots print. A bot that wraps it in a stream of its own does not close it for the rest."""

    def close(self) -> None:
        pass


class _Home:
    """What a bot would have to itself in a process of its own: a working folder, `sys.path`, `sys.argv` and modules.

    Two versions of a bot have modules of the same names, so only one home at a time is entered.
    """

    def __init__(self, folder: Path, path: Sequence[str], arguments: Sequence[str] = ()) -> None:
        self._folder, self._own_path, self._shared_path = folder, path, sys.path[:]
        self._path, self._arguments = [*path, *sys.path], list(arguments) or [""]
        self.main = sys.modules["__main__"]
        self._modules: dict[str, ModuleType] = {}
        self._shared = set(sys.modules)

    def enter(self) -> None:
        """Make them this process's."""
        os.chdir(self._folder)
        sys.path, sys.argv = self._path, self._arguments
        if len(sys.modules) != len(self._shared):
            self._shared = set(sys.modules)
        sys.modules.update(self._modules, __main__=self.main)

    def leave(self) -> None:
        """Take its modules away again, with any that it has imported meanwhile."""
        self._path = sys.path
        if len(sys.modules) != len(self._shared) + len(self._modules):
            new = sys.modules.keys() - self._shared - self._modules.keys()
            self._modules |= {name: sys.modules[name] for name in new if self._owns(name)}
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.path = self._shared_path

    def _owns(self, name: str) -> bool:
        """Return whether a module came from a place on its own path or in its folder, and not from Python's own."""
        attributes, top = getattr(sys.modules[name], "__dict__", {}), name.partition(".")[0]
        places = [Path(it).absolute() for it in (attributes.get("__file__"), *attributes.get("__path__", ())) if it]

        def is_found_in(entries: Iterable[str]) -> bool:
            return any(
                place.is_relative_to(entry) and place.relative_to(entry).parts[0].partition(".")[0] == top
                for entry in (Path(it).absolute() for it in entries)
                for place in places
                if place != entry
            )

        if top in self._shared:
            return False
        if is_found_in(it for it in self._path if it in self._own_path or it not in self._shared_path):
            return True
        return not is_found_in(self._shared_path) and any(place.is_relative_to(self._folder) for place in places)


def _home_of(script: Script) -> _Home:
    source = script.folder if script.is_module else (script.folder / script.target).parent
    return _Home(script.folder, [str(source)], [script.target, *script.arguments])


def _load(script: Script, home: _Home) -> type[Bot]:
    """Run a script as far as its call of `run`, and return the class that it gives."""
    try:
        if script.is_module:
            runpy.run_module(script.target, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(str(script.folder / script.target), run_name="__main__")
    except _Found as found:
        kind: type[Bot] = found.args[0]
        sys.modules["__main__"] = home.main = found.args[1]
        return kind
    raise ValueError(f"{script.target} ended without calling hustings_bots.run")


class _Host:
    """The bots, of which one at a time is running."""

    def __init__(self, table: Table) -> None:
        self._table = table
        # Classes were all in the parent together, so they share its folder and path.
        callers = _Home(Path.cwd(), [place for place in table.path if place not in sys.path])
        self._homes = {name: _home_of(it) if isinstance(it, Script) else callers for name, it in table.bots.items()}
        self._kinds: dict[str, type[Bot]] = {}
        self._running = ""
        self._printed = _Printed()
        self._output = io.TextIOWrapper(self._printed, encoding="utf-8", errors="replace", write_through=True)

    def play(self, match: Match) -> Replay | Mishap:
        """Play it, loading any bot that has not played yet."""
        game = self._table.game
        state, bots, when = game.new_state(match.deal_seed), [], "as it started"
        self._printed.seek(0)
        self._printed.truncate()
        try:
            with contextlib.redirect_stdout(self._output), contextlib.redirect_stderr(self._output):
                for seat, name in enumerate(match.bots):
                    params = json.loads(self._table.params[name])
                    bots.append(seated(self._kind(name), game, seat, params, match.bot_seeds[seat]))
                when = ""
                play_out(state, bots, lambda seat: self._hand_over(match.bots[seat]))
        except (Exception, SystemExit) as error:
            when = when or f"at move {state.move_number} of match {match.number}"
            what = f"failed {when}, with {traceback.format_exception_only(error)[-1].strip()}"
            printed = self._printed.getvalue()[-LAST_OUTPUT:].decode(errors="replace")
            return Mishap(self._running, what, printed + traceback.format_exc(limit=-5))
        return Replay.of(state)

    def _kind(self, name: str) -> type[Bot]:
        self._hand_over(name)
        if name not in self._kinds:
            source = self._table.bots[name]
            kind = pickle.loads(source) if isinstance(source, bytes) else _load(source, self._homes[name])
            check_kind(kind)
            if kind.games and self._table.game.name not in kind.games:
                raise ValueError(f"it plays only {', '.join(kind.games)}")
            self._kinds[name] = kind
        return self._kinds[name]

    def _hand_over(self, name: str) -> None:
        before, self._running = self._homes.get(self._running), name
        if before is not self._homes[name]:
            if before is not None:
                before.leave()
            self._homes[name].enter()


def _give_up(bot: type[Bot], **_: object) -> NoReturn:
    raise _Found(bot, sys.modules["__main__"])


def main() -> None:
    """Answer until the parent hangs up."""
    parent = Parent()
    # A bot that reads its input must not be given the parent's messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    hustings_bots.run = client.run = _give_up
    host = _Host(parent.receive())
    while True:
        parent.send([host.play(match) for match in parent.receive()])


if __name__ == "__main__":
    main()
