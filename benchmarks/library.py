"""Times the library's calls that are not in a search's loop, and `compare` with and without a referee.

python -m benchmarks.library [calls] [compare]

The peer of a call is the nearest thing in OpenSpiel's C++ hearts, where there is one. All times are the processor's.
"""

import argparse
import os
import pickle
import random
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import hustings
from benchmarks.matches import row, table, title
from benchmarks.measures import take
from hustings_service import compare

TABLES = ("london:2", "london:4", "election:2", "election:4")
ROUNDS, CALLS = 15, 200
MOST_SECONDS_A_MATCH = 0.005

Calls = dict[str, Callable[[], object]]


def our_calls(game: hustings.Game[Any]) -> Calls:
    """Return the calls, on a match of `quick` that is half over."""
    state = game.new_state(1)
    for _ in range(state.clone().playout(1, "quick") // 2):
        state.apply(state.suggest("quick"))
    view = state.view(state.seat)
    plain, beliefs = view.to_dict(), game.infer(view, state.events(state.seat))
    return {
        "`new_state`": lambda: game.new_state(5),
        "Pickling a state, and back": lambda: pickle.loads(pickle.dumps(state)),
        "`view`": lambda: state.view(0),
        "`to_dict`": view.to_dict,
        "`parse_view`": lambda: game.parse_view(plain),
        "`events` of a clone": lambda: state.clone().events(0),
        "Another sample of one view": lambda: game.sample(view, 1),
        "The same, with the beliefs of `infer`": lambda: game.sample(view, 1, **beliefs),
    }


def hearts_calls() -> Calls:
    """Return those that hearts has."""
    game, dice = import_module("pyspiel").load_game("hearts"), random.Random(1)

    def deal() -> Any:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(dice.choice(state.legal_actions()))
        return state

    state = deal()
    for _ in range(32):
        state.apply_action(dice.choice(state.legal_actions()))
    return {
        "`new_state`": deal,
        "Pickling a state, and back": lambda: pickle.loads(pickle.dumps(state)),
    }


def microseconds(call: Callable[[], object]) -> float:
    """Return the time of one call, in its quickest round."""
    times = []
    for _ in range(ROUNDS):
        began = time.thread_time()
        for _ in range(CALLS):
            call()
        times.append(time.thread_time() - began)
    return 1e6 * min(times) / CALLS


def time_calls(_: argparse.Namespace) -> bool:
    """Print a row for each call."""
    games = list(map(table, TABLES))
    columns = [hearts_calls(), *map(our_calls, games)]
    print(row(["Microseconds", "hearts", *map(title, games)], heading=True))
    for name in columns[1]:
        print(row([name, *(f"{microseconds(calls[name]):.1f}" if name in calls else "" for calls in columns)]))
    return True


def seconds_a_match(game: str, deals: int, *, in_process: bool) -> float:
    """Return the time for each match of `greedy` against `quick`, with all the processes and their starts."""
    began = sum(os.times()[:4])
    compare(game, "greedy", "quick", deals=deals, seed=1, in_process=in_process)
    return (sum(os.times()[:4]) - began) / (2 * deals)


def time_compare(_: argparse.Namespace) -> bool:
    """Print a row for each game, and return whether matches in process are quick enough."""
    print(row(["Milliseconds a match", "Refereed", "In process", "Ratio"], heading=True))
    slowest = 0.0
    for game in ("london", "election"):
        slow, quick = seconds_a_match(game, 50, in_process=False), seconds_a_match(game, 1000, in_process=True)
        print(row([f"{game.title()} for 2", f"{1000 * slow:.0f}", f"{1000 * quick:.1f}", f"{slow / quick:.0f}×"]))
        slowest = max(slowest, quick)
    return slowest < MOST_SECONDS_A_MATCH


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    take(parser, {"calls": time_calls, "compare": time_compare})
