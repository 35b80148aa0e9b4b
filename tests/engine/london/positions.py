"""London positions made to order."""

import dataclasses
import functools
from collections import Counter

import hustings
from hustings.london import Action, Phase, Stack

ACTIONS = {Phase.DEVELOPING: Action.DEVELOP, Phase.RUNNING: Action.RUN_CITY}


def edition(rules=(), **cards):
    """Return the house edition with those figures changed and those cards added."""
    content = hustings.load("london").edition.content
    content["rules"].update(rules)
    content["cards"].update({key: {"copies": {"A": 1}, **card} for key, card in cards.items()})
    return content


def down(card):
    return Stack(card, face_up=False)


def position(*seats, phase=Phase.CHOOSING, deck=None, edition=None, top_row=(), bottom_row=(), **turn):
    """Return a state in which each seat has just what its dict says, with seat 0 to move unless `to_move` is given.

    The cards that nothing names are the deck; if `deck` gives its size, the rest have left the game.
    """
    seats = [*seats, *[{}] * (2 - len(seats))]
    game = hustings.load("london", len(seats), edition)
    first = game.new_state(0).view(None)
    players = tuple(_player(first.players[0], **seat) for seat in seats)
    rest = Counter({key: sum(card.copies) for key, card in game.cards.items()})
    rest.subtract([*top_row, *bottom_row])
    for seat, player in zip(seats, players, strict=True):
        rest.subtract([*seat.get("hand", ()), *player.covered, *(stack.card for stack in player.stacks)])
    rest = sorted(rest.elements())
    deck = len(rest) if deck is None else deck
    sold = [key for player in players for key in player.boroughs]
    unsold = [key for key in dict.fromkeys([*first.market, *game.boroughs]) if key not in sold]
    view = dataclasses.replace(
        first,
        players=players,
        phase=phase,
        action=ACTIONS.get(phase, Action.NONE),
        top_row=tuple(top_row),
        bottom_row=tuple(bottom_row),
        market=tuple(sorted(unsold[:3])),
        deck_size=deck,
        gone=tuple(rest[deck:]),
        **turn,
    )
    return game.sample(view, 0, hands={number: seat.get("hand", []) for number, seat in enumerate(seats)})


def _player(blank, hand=(), stacks=(), covered=(), boroughs=(), **figures):
    return dataclasses.replace(
        blank,
        hand_size=len(hand),
        stacks=tuple(Stack(stack) if isinstance(stack, str) else stack for stack in stacks),
        covered=tuple(covered),
        boroughs=tuple(boroughs),
        **figures,
    )


def play(state, moves):
    """Make the moves, which have commas between, and return the view of the seat that made the first."""
    seat = state.seat
    for move in moves.split(", "):
        state.apply(move)
    return state.view(seat)


def ending(*seats, edition=None):
    """Return the outcome of a match that ends with the seats as they are."""
    return position(*seats, phase=Phase.OVER, to_move=None, turns_left=0, deck=0, edition=edition).outcome


@functools.cache
def in_every_phase(players=3):
    """Return states of real matches, a few for each phase, from early to late."""
    found = {phase: [] for phase in Phase}
    game = hustings.load("london", players)
    for seed in range(100):
        state, met = game.new_state(seed), {}
        while not state.over:
            state.apply(state.suggest("random" if seed % 2 else "greedy", state.move_number))
            met.setdefault(state.view(None).phase, []).append(state.clone())
        for phase, states in met.items():
            if len(found[phase]) < 4:
                found[phase].append(states[len(states) * (2 * len(found[phase]) + 1) // 8])
        if all(len(states) == 4 for states in found.values()):
            return found
    raise AssertionError("some phase was not reached")
