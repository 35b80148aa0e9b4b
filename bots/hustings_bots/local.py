"""Playing bots in this process, with no referee: for their unit tests, and for quick comparisons."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any, overload

from hustings import Chance, Game, Move, Seed, State, View
from hustings._position import CompiledPosition
from hustings.errors import quote
from hustings_bots.bot import Bot, check_kind, seated
from hustings_bots.builtin_bots import builtin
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
    params = params or {}
    _check_table(game, bots, params)
    state = game.new_state(seed)
    table = [
        seated(_kind(entry), game, place, params.get(place, {}), bot_seed(seed, place))
        for place, entry in enumerate(bots)
    ]
    play_out(state, table)
    return state


def play_out(state: State, table: Sequence[Bot], hand_over: Callable[[int], None] = lambda seat: None) -> None:
    """Have seated bots play a match to its end, in place. `hand_over` is told of each seat before its bot is called."""
    told, asked = [0] * len(table), None
    while (seat := state.seat) is not None:
        if state.forced:
            state.apply(state.legal_moves()[0])
            continue
        if seat != asked:
            hand_over(asked := seat)
        turn = _turn(state, table[seat], told[seat])
        told[seat] = state.move_number
        state.apply(table[seat].move(turn))
    outcome = state.outcome
    for bot in table:
        if type(bot).end is not Bot.end:  # which spares working out the events
            hand_over(bot.seat)
            bot.end(Result(outcome.ranks, outcome, state.view(bot.seat), tuple(state.events(bot.seat, told[bot.seat]))))


def bot_seed(seed: Seed | None, seat: int) -> int:
    """Return the seed of a seat's own dice. `hustings match` takes the same, so that the two play the same match."""
    chance = Chance(seed)
    return [chance.below(2**53) for _ in range(seat + 1)][-1]


@overload
def ask(
    bot: type[Bot] | str, position: State, /, *, params: Mapping[str, Any] | None = None, seed: int = 0
) -> Move: ...
@overload
def ask(
    bot: type[Bot] | str,
    game: Game[Any],
    view: View | Mapping[str, Any],
    /,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Move: ...
def ask(
    bot: type[Bot] | str,
    position: State | Game[Any],
    view: View | Mapping[str, Any] | None = None,
    /,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Move:
    """Return the move that a new bot makes in one position: a state, such as `replay.at(57)`, or a game and a view.

    From a state the bot is given all the events so far, and from a view none. An illegal move raises, and so does a
    view that no match could give.
    """
    if isinstance(position, State) and view is None:
        state = position.clone()
    elif isinstance(position, Game) and view is not None:
        known = position.parse_view(view.to_dict() if isinstance(view, View) else view)
        state = position.sample(known, seed)
        if state.seat not in (known.seat, None):
            raise ValueError(f"it is seat {state.seat} that is to move, so give its view and not {known.seat}'s")
    else:
        raise TypeError("give a State, or else a game and one of its views")
    if state.seat is None:
        raise ValueError("the match is over, so there is no move to ask for")
    player = seated(_kind(bot), state.game, state.seat, params or {}, seed)
    move = state.game.parse_move(player.move(_turn(state, player, 0)))
    state.apply(move)
    return move


def _check_table(game: object, bots: object, params: object) -> None:
    if not isinstance(game, Game):
        raise TypeError(f'expected a game, such as hustings.load("london"), not {quote(game)}')
    if isinstance(bots, str) or not isinstance(bots, Sized):
        raise TypeError(f"bots must be a list with one for each seat, not {quote(bots)}")
    if len(bots) != game.players:
        raise ValueError(f"{game!r} needs {game.players} bots, not {len(bots)}")
    if not isinstance(params, Mapping) or not all(
        seat in range(game.players) and isinstance(own, Mapping) for seat, own in params.items()
    ):
        raise ValueError(
            f'params are by seat, from 0 to {game.players - 1}, as in {{0: {{"mistakes": 0.1}}}}, not {quote(params)}'
        )


def _kind(bot: type[Bot] | str) -> type[Bot]:
    kind = builtin(bot) if isinstance(bot, str) else bot
    check_kind(kind)
    return kind


def _turn(state: State, bot: Bot, since: int) -> Turn:
    """The view and the events are made only if they are read, and are those of now even if that is later."""
    game, seat, number, now = state.game, bot.seat, state.move_number, state.clone()
    table = game.moves
    return Turn(
        game,
        tuple([table[move] for move in state.legal_moves()]),
        number,
        lambda: now.view(seat),
        lambda: tuple([event for event in state.events(seat, since) if event.move_number < number]),
        bot.random,
        seed=bot._seed + number,
        _state=now if isinstance(now._position, CompiledPosition) else None,
    )
