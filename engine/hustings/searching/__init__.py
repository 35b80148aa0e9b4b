"""Information-set Monte Carlo tree search, for any game. `docs/search.md` says how it works."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from hustings._game import Game
from hustings.chance import Seed, seed_word
from hustings.errors import hint, quote
from hustings.searching.budget import MOST_SIMULATIONS, Deadline
from hustings.searching.model import Evaluate
from hustings.searching.result import Candidate, SearchResult
from hustings.searching.workers import SearchJob, run
from hustings.view import View

__all__ = ["Candidate", "SearchResult", "search"]

MOST_THREADS = 256
MOST_IN_A_BATCH = 4096
_MIB = 1 << 20


def search(
    game: Game[Any],
    view: View,
    *,
    seconds: float | None = None,
    simulations: int | None = None,
    threads: int = 1,
    seed: Seed | None = None,
    policy: str | Sequence[str] | None = None,
    beliefs: Mapping[str, Any] | None = None,
    evaluate: Evaluate | None = None,
    batch_size: int = 16,
    exploration: float = 3.0,
    memory: int = 64 * _MIB,
) -> SearchResult:
    """Find the best move for the seat whose view this is, which must be the seat to move.

    It stops after `seconds` or `simulations`, whichever comes first. Unless `seconds` cut it short, the same arguments
    and `seed` give the same result on any machine.

    `policy` is the one of `game.policies` that plays out and gives priors, by default `game.search_policy`. Of
    several, the first gives priors and plays the searcher's seat, and each simulation draws one for each rival.
    `beliefs` are keywords for `game.sample`.

    `evaluate(states)` takes up to `batch_size` sampled states, and returns `(priors, values)`: by state and move id,
    and by state and seat. A `hustings.networks.Network` is one. More `exploration` spreads the visits wider. The trees
    of all threads together take at most `memory` bytes, and then go on without growing.
    """
    if seconds is None and simulations is None:
        raise ValueError("a search needs a limit: give `seconds`, `simulations` or both")
    deadline = Deadline(None if seconds is None else _number(seconds, "seconds", math.inf))
    if simulations is None and deadline.left() == math.inf:
        raise ValueError("a search with no end to its `seconds` needs `simulations`")
    simulations = _whole(MOST_SIMULATIONS if simulations is None else simulations, "simulations", 0, MOST_SIMULATIONS)
    threads = _whole(threads, "threads", 1, MOST_THREADS)
    if evaluate is not None and not callable(evaluate):
        raise ValueError(f"evaluate must be a function of a list of states, not {quote(evaluate)}")
    if not isinstance(game, Game):
        raise ValueError(f"a search needs a game, as `hustings.load` gives, not {quote(game)}")
    beliefs = _checked_beliefs(game, view, beliefs)
    sampler = game.sampler(view, **beliefs)
    network = None if evaluate is None else _compiled_network(game, evaluate)

    job = SearchJob(
        game,
        view,
        beliefs,
        sampler,
        _policy_numbers(game, policy),
        evaluate if network is None else None,
        network,
        _whole(batch_size, "batch_size", 1, MOST_IN_A_BATCH),
        _number(exploration, "exploration", 100),
        _whole(memory, "memory", threads * _MIB // 16, 1 << 40) // threads,
        deadline,
    )
    return run(job, simulations, threads, seed_word(seed))


def _compiled_network(game: Game[Any], evaluate: Evaluate) -> object:
    """Return the model if it is a network for a compiled game, which a search can run without the GIL."""
    from hustings.networks import Network  # which needs numpy

    if type(evaluate) is not Network:
        return None
    if evaluate.game != game:
        raise ValueError(f"evaluate is a network for {evaluate.game!r}, but the search is of {game!r}")
    return evaluate if evaluate.is_compiled else None


def _checked_beliefs(game: Game[Any], view: View, beliefs: Mapping[str, Any] | None) -> dict[str, Any]:
    if beliefs is not None and not isinstance(beliefs, Mapping):
        raise ValueError(f"beliefs must be a mapping of keywords for `game.sample`, not {quote(beliefs)}")
    seat = game.sample(view, 0, **beliefs or {}).seat
    if seat is None:
        raise ValueError("the match is over, so there is no move to search for")
    if view.seat != seat:
        whose = "a spectator's" if view.seat is None else f"seat {view.seat}'s"
        raise ValueError(f"a search needs the view of the seat to move, which is seat {seat}, but this is {whose}")
    # The very copy that was just checked, so that the game's sampler is not made a second time.
    return dict(game._own_copy(dict(beliefs))) if beliefs else {}


def _policy_numbers(game: Game[Any], policy: str | Sequence[str] | None) -> tuple[int, ...]:
    policy = game.search_policy if policy is None else policy
    names = policy if isinstance(policy, list | tuple) and policy else [policy]
    for name in names:
        if name not in game.policies:
            raise ValueError(f"{game.name} has no policy {quote(name)}; {hint(name, game.policies)}")
    return tuple(map(game.policies.index, names))


def _whole(value: Any, name: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {quote(value)}")
    return int(value)


def _number(value: Any, name: str, most: float) -> float:
    if isinstance(value, bool) or not hasattr(value, "__float__") or not 0 <= value <= most:
        bounds = "that is not negative" if most == math.inf else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number {bounds}, not {quote(value)}")
    return float(value) if value < 1e300 else math.inf
