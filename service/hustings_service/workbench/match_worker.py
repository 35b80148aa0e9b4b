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
"""So many characters of what a bot printed go with its mishap."""


class _Found(BaseException):
    """A script has called `run` with this class. No `except Exception` of its own will stop this."""


class _Home:
    """A script's folder and own modules, which take turns with another's, since two versions use the same names."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._source = script.folder if script.is_module else (script.folder / script.target).parent
        self._modules: dict[str, ModuleType] = {}
        self._others: set[str] = set()

    def enter(self) -> None:
        """Make its folder and modules this process's."""
        os.chdir(self._script.folder)
        sys.path.insert(0, str(self._source))
        sys.modules.update(self._modules)

    def leave(self) -> None:
        """Take them away again, with any of its own that it has imported meanwhile."""
        if len(sys.modules) != len(self._others) + len(self._modules):
            new = sys.modules.keys() - self._others - self._modules.keys()
            self._modules |= {name: sys.modules[name] for name in new if self._owns(name)}
            self._others = sys.modules.keys() - self._modules.keys()
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.path.remove(str(self._source))

    def load(self) -> type[Bot]:
        """Run the script as far as its call of `run`, and return the class that it gives."""
        script, self._others = self._script, set(sys.modules)
        sys.argv = [script.target, *script.arguments]
        try:
            if script.is_module:
                runpy.run_module(script.target, run_name="__main__", alter_sys=True)
            else:
                runpy.run_path(str(script.folder / script.target), run_name="__main__")
        except _Found as found:
            kind: type[Bot] = found.args[0]
            return kind
        raise ValueError(f"{script.target} ended without calling hustings_bots.run")

    def _owns(self, name: str) -> bool:
        module, top = sys.modules[name], str(self._source / name.partition(".")[0])
        places = [getattr(module, "__file__", None), *getattr(module, "__dict__", {}).get("__path__", ())]
        return any(place == top or str(place).startswith((f"{top}.", top + os.sep)) for place in places)


class _Host:
    """The bots, of which one at a time is running."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._homes = {name: _Home(it) for name, it in table.bots.items() if isinstance(it, Script)}
        self._kinds: dict[str, type[Bot]] = {}
        self._running = ""

    def play(self, match: Match) -> Replay | Mishap:
        """Play it, loading any bot that has not played yet."""
        game, output = self._table.game, io.StringIO()
        state, bots, when = game.new_state(match.deal_seed), [], "as it started"
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                for seat, name in enumerate(match.bots):
                    params = json.loads(self._table.params[name])
                    bots.append(seated(self._kind(name), game, seat, params, match.bot_seeds[seat]))
                when = ""
                play_out(state, bots, lambda seat: self._hand_over(match.bots[seat]))
        except (Exception, SystemExit) as error:
            when = when or f"at move {state.move_number} of match {match.number}"
            what = f"failed {when}, with {traceback.format_exception_only(error)[-1].strip()}"
            return Mishap(self._running, what, output.getvalue()[-LAST_OUTPUT:] + traceback.format_exc(limit=-5))
        return Replay.of(state)

    def _kind(self, name: str) -> type[Bot]:
        self._hand_over(name)
        if name not in self._kinds:
            source = self._table.bots[name]
            kind = pickle.loads(source) if isinstance(source, bytes) else self._homes[name].load()
            check_kind(kind)
            if kind.games and self._table.game.name not in kind.games:
                raise ValueError(f"it plays only {', '.join(kind.games)}")
            self._kinds[name] = kind
        return self._kinds[name]

    def _hand_over(self, name: str) -> None:
        if name != self._running:
            if self._running in self._homes:
                self._homes[self._running].leave()
            self._running = name
            if name in self._homes:
                self._homes[name].enter()


def _give_up(bot: type[Bot], **_: object) -> NoReturn:
    raise _Found(bot)


def main() -> None:
    """Answer until the parent hangs up."""
    parent = Parent()
    # A bot that reads its input must not be given the parent's messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    hustings_bots.run = client.run = _give_up
    table: Table = parent.receive()
    sys.path += [place for place in table.path if place not in sys.path]
    host = _Host(table)
    while True:
        parent.send([host.play(match) for match in parent.receive()])


if __name__ == "__main__":
    main()
