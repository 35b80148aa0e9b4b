"""Playing bots in this process, for their unit tests."""

from collections.abc import Mapping, Sequence
from typing import Any

from hustings import Chance, Game, Seed, State
from hustings_bots.bot import Bot, check_kind, seated
from hustings_bots.builtin import builtin
from hustings_bots.turn import Result, Turn


def play(
    game: Game[Any],
    bots: Sequence[type[Bot] | str],
    seed: Seed | None = None,
    *,
    params: Mapping[int, Mapping[str, Any]] | None = None,
) -> State:
    """Play one match, and return its last state. `bots` are classes or built-ins' names, and `params` are by seat.

    There is no server, clock or strike: an illegal move raises, and so does whatever a bot raises.
    """
    if len(bots) != game.players:
        raise ValueError(f"{game!r} needs {game.players} bots, not {len(bots)}")
    state, seeds = game.new_state(seed), Chance(seed)
    table = []
    for place, entry in enumerate(bots):
        kind = builtin(entry) if isinstance(entry, str) else entry
        check_kind(kind)
        table.append(seated(kind, game, place, (params or {}).get(place, {}), seeds.below(2**53)))
    told = [0] * game.players
    while (seat := state.seat) is not None:
        if state.forced:
            state.apply(state.legal_moves()[0])
            continue
        turn = _turn(state, table[seat], told[seat])
        told[seat] = state.move_number
        state.apply(table[seat].move(turn))
    outcome = state.outcome
    for bot in table:
        bot.end(Result(outcome.ranks, outcome, state.view(bot.seat), tuple(state.events(bot.seat, told[bot.seat]))))
    return state


def _turn(state: State, bot: Bot, since: int) -> Turn:
    view, events = state.view(bot.seat), tuple(state.events(bot.seat, since))
    moves = tuple(state.game.moves[move] for move in state.legal_moves())
    return Turn(state.game, moves, state.move_number, lambda: view, lambda: events, bot.random)
