"""Playing a seed again in fresh interpreters, whose hashing and global `random` differ from each other's."""

import os
import pickle
import random
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from hustings._game import Game
from hustings.testing.places import contrast
from hustings.testing.trial import ConformanceError

_PROMISE = "a seed gives the same match in another process"
_MOST_MOVES = 1000
_VIEW_EVERY = 50
_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from hustings.testing.process import answer; answer()"
)


def check_repeatable(tables: Sequence[Game[Any]], seed: int) -> None:
    """Raise `ConformanceError` if anything that the seed leads to depends on the process."""
    here = [_trace(game, seed) for game in tables]
    for hash_seed in (1, 2):
        for game, ours, theirs in zip(tables, here, _ask(tables, seed, hash_seed), strict=True):
            for (what, value), (_, other) in zip(ours, theirs, strict=False):
                if value != other:
                    message = (
                        f"{game.name} for {game.players} breaks the promise that {_PROMISE}: with seed={seed} and "
                        f"PYTHONHASHSEED={hash_seed}, {what} is {contrast(value, other)}.\n"
                        "Look for a loop over a set, a call of `hash`, or the global `random`."
                    )
                    raise ConformanceError(message, _PROMISE, seed)


def answer() -> None:
    """The other process's side: read the games and the seed, and write their traces."""
    # Whatever the game prints must not get into the answer.
    channel, sys.stdout = sys.stdout.buffer, sys.stderr
    tables, seed = pickle.load(sys.stdin.buffer)
    random.seed(os.environ["PYTHONHASHSEED"])
    pickle.dump([_trace(game, seed) for game in tables], channel)
    channel.flush()


def _ask(tables: Sequence[Game[Any]], seed: int, hash_seed: int) -> list[list[tuple[str, object]]]:
    try:
        question = pickle.dumps(sys.path) + pickle.dumps((list(tables), seed))
    except (AttributeError, pickle.PicklingError) as error:
        complaint = str(error)
    else:
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-c", _CHILD]
        done = subprocess.run(command, input=question, env=environment, capture_output=True, check=False)
        if done.returncode == 0:
            traces: list[list[tuple[str, object]]] = pickle.loads(done.stdout)
            return traces
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    message = (
        f"{tables[0].name} cannot be played in another process: {complaint}\n"
        "Define its class at the top of a module that can be imported, or pass other_process=False."
    )
    raise ConformanceError(message, _PROMISE, seed)


def _trace(game: Game[Any], seed: int) -> list[tuple[str, object]]:
    trace: list[tuple[str, object]] = [("the list of moves", [move.text for move in game.moves])]
    dealt = game.new_state(seed)
    trace.append(("the deal", dealt.deal))
    for name, state in {"the match": dealt, "a sample": game.sample(dealt.view(0), seed)}.items():
        for number in range(_MOST_MOVES):
            if number % _VIEW_EVERY == 0 or state.over:
                trace.append((f"the view before move {number} of {name}", state.view(state.seat).to_dict()))
            if state.over:
                trace.append((f"the outcome of {name}", state.outcome))
                break
            move = state.suggest(game.policies[number % len(game.policies)], number)
            trace.append((f"move {number} of {name}", game.move_name(move)))
            state.apply(move)
        trace.append((f"an event of {name}", [str(event) for event in state.events(0)]))
    return trace
