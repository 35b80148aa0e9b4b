"""A whole match written out step by step, to test a port of the rules by. `docs/simulator.md` gives the format."""

from typing import Any, Literal

from hustings._game import Game, State
from hustings.chance import Chance
from hustings.events import Event

FORMAT = "hustings-playthrough"
VERSION = 1
_SEEDS = 2**64


def playthrough(
    game: Game[Any], seed: int, policy: str | None = None, *, views: Literal["all", "mover", "none"] = "all"
) -> dict[str, Any]:
    """Return a match as JSON holds it. The same arguments give the same match.

    With no policy, each seat follows one of the game's and strays from it at random, at a rate of its own: good play
    and bad reach different rules.
    """
    state, chance = game.new_state(seed), Chance(f"playthrough {seed}".encode())
    habits = [(policy, 0) if policy else (chance.choice(game.policies), chance.below(50)) for _ in range(game.players)]
    seats = range(game.players)
    steps: list[dict[str, Any]] = []
    while (seat := state.seat) is not None:
        usual, strays = habits[seat]
        move = state.suggest("random" if chance.below(100) < strays else usual, chance.below(_SEEDS))
        step = {
            "seat": seat,
            "legal": [game.moves[legal].text for legal in state.legal_moves()],
            "forced": state.forced,
            "views": [state.view(it).to_dict() if _is_shown(it, state, views) else None for it in seats],
            "move": game.moves[move].text,
        }
        state.apply(move)
        steps.append(step | {"events": [[*map(_plain, state.events(it, len(steps)))] for it in seats]})
    return {
        "format": FORMAT,
        "version": VERSION,
        "game": game.name,
        "rules_version": game.rules_version,
        "players": game.players,
        "edition": {"hash": game.edition.hash, "content": game.edition.content},
        "seed": seed,
        "deal": state.deal,
        "steps": steps,
        "views": [state.view(it).to_dict() if views != "none" else None for it in seats],
        "scores": list(state.outcome.scores),
        "ranks": list(state.outcome.ranks),
    }


def _is_shown(seat: int, state: State, views: str) -> bool:
    return views == "all" or (views == "mover" and seat == state.seat)


def _plain(event: Event) -> dict[str, Any]:
    return {"seat": event.seat, "verb": event.verb, "targets": list(event.targets)}
