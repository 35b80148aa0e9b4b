"""What one seat knows in London. Cards and boroughs go by their keys in `game.cards` and `game.boroughs`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from hustings.view import View


class Phase(StrEnum):
    """What the seat to move is deciding."""

    OPENING = "opening"
    """`repay` a loan, or make the turn's first draw."""
    CHOOSING = "choosing"
    """Which of the four actions to take."""
    DRAWING = "drawing"
    DEVELOPING = "developing"
    """`play` another card, or say `done`."""
    PAYING_TO_BUILD = "paying-to-build"
    PLACING = "placing"
    RUNNING = "running"
    """`activate` a building, `use-borough`, or say `done`."""
    PAYING_TO_ACTIVATE = "paying-to-activate"
    FLIPPING = "flipping"
    OVER_HAND_LIMIT = "over-hand-limit"
    OVER = "over"


class Action(StrEnum):
    """The action that the seat to move is in the middle of."""

    NONE = "none"
    DEVELOP = "develop"
    BUY_LAND = "buy-land"
    RUN_CITY = "run-city"
    DRAW_THREE = "draw-three"


@dataclass(frozen=True, slots=True)
class Stack:
    """The top of one stack in a city."""

    card: str
    face_up: bool = True
    busy: bool = False
    """Placed or used during the action in hand, so it cannot be covered or used again yet."""


@dataclass(frozen=True, slots=True)
class Player:
    """One seat's city and purse."""

    money: int
    loans: int
    poverty: int
    prestige: int
    """Gained so far. The buildings' own prestige is added at the end."""
    hand_size: int
    hand: tuple[str, ...]
    """The whole hand if it is the viewer's; otherwise just `shown`. Sorted."""
    shown: tuple[str, ...]
    """The cards that everyone knows to be in the hand, having seen them taken from the board. Sorted."""
    stacks: tuple[Stack, ...]
    """Oldest first."""
    covered: tuple[str, ...]
    """The buildings under the tops of the stacks. Sorted."""
    boroughs: tuple[str, ...]
    """In the order bought, so the last is the one whose abilities count."""


@dataclass(frozen=True, slots=True)
class LondonView(View):
    """All that one seat knows, and all that `game.sample` needs."""

    to_move: int | None
    """`None` once the match is over."""
    phase: Phase
    action: Action
    round: int
    """From 1."""
    turns_left: int | None
    """Once a turn has ended with the deck empty, how many remain, the present one included."""
    players: tuple[Player, ...]
    top_row: tuple[str, ...]
    bottom_row: tuple[str, ...]
    market: tuple[str, ...]
    """The boroughs for sale. Sorted."""
    deck_size: int
    gone: tuple[str, ...]
    """The cards that have left the game. Sorted."""
    building: str | None
    """The card that is being paid for or placed."""
    using: int | None
    """The place, among the mover's stacks, of the building that is being paid for or flipped."""
    draws: int
    """How many cards the mover has still to draw."""
    free_builds: int
    borough_used: bool
    """Whether the latest borough's effects have applied in this run."""

    @property
    def me(self) -> Player:
        """The viewer's own entry in `players`."""
        if self.seat is None:
            raise ValueError("a spectator has no seat; look in view.players")
        return self.players[self.seat]

    def edit(self, **changes: Any) -> Self:
        """Cards that come or go are taken from the deck or put back, and a face-up stack may be given as its key."""
        if isinstance(stacks := changes.get("stacks"), list | tuple):
            changes["stacks"] = [Stack(stack) if isinstance(stack, str) else stack for stack in stacks]
        return View.edit(self, **changes)  # `slots` makes a new class, which a bare `super` does not know

    def _recounted(self, before: Self, changed: Collection[str]) -> Self:
        players = list(self.players)
        if "hand" in changed and self.seat is not None:
            hand = tuple(sorted(self.me.hand))
            shown = tuple((Counter(self.me.shown) & Counter(hand)).elements())
            players[self.seat] = replace(self.me, hand=hand, hand_size=len(hand), shown=shown)
        view = replace(self, players=tuple(players))
        if "deck_size" in changed:
            return view
        return replace(view, deck_size=before.deck_size + before._count_drawn() - view._count_drawn())

    def _count_drawn(self) -> int:
        held = sum(player.hand_size + len(player.stacks) + len(player.covered) for player in self.players)
        return held + len(self.top_row) + len(self.bottom_row) + len(self.gone) + (self.building is not None)

    def __str__(self) -> str:
        lines = [
            self._headline(),
            f"Deck: {self.deck_size} cards. Boroughs for sale: {_names(self.market)}",
            f"Board, top row: {_names(self.top_row)}",
            f"Board, bottom row: {_names(self.bottom_row)}",
        ]
        for seat, player in enumerate(self.players):
            hidden = player.hand_size - len(player.hand)
            lines += [
                f"Seat {seat}{' (you)' if seat == self.seat else ''}: £{player.money}, loans {player.loans}, "
                f"poverty {player.poverty}, prestige {player.prestige}",
                f"  hand: {_names((*player.hand, f'{hidden} hidden') if hidden else player.hand)}",
                f"  stacks: {_names(tuple(self._stack(stack) for stack in player.stacks))}",
            ]
            if player.covered:
                lines.append(f"  covered: {_names(player.covered)}")
            lines.append(f"  boroughs, latest last: {_names(player.boroughs)}")
        if self.gone:
            lines.append(f"Out of the game: {_names(self.gone)}")
        return "\n".join(lines)

    @property
    def task(self) -> str:
        """What the seat to move has to do, in words that follow "is to"."""
        if self.to_move is None:
            return "do nothing more"
        used = "" if self.using is None else self.players[self.to_move].stacks[self.using].card
        return {
            Phase.OPENING: "draw a card, after repaying any loans",
            Phase.CHOOSING: "choose an action",
            Phase.DRAWING: f"draw a card ({self.draws} to go)",
            Phase.DEVELOPING: "play another card or say done",
            Phase.PAYING_TO_BUILD: f"discard a card to build {self.building}",
            Phase.PLACING: f"place {self.building}",
            Phase.RUNNING: "activate a building or say done",
            Phase.PAYING_TO_ACTIVATE: f"discard a card to activate {used}",
            Phase.FLIPPING: f"flip {used} or a stand-in",
            Phase.OVER_HAND_LIMIT: "discard down to the hand limit",
        }[self.phase]

    def _headline(self) -> str:
        if self.to_move is None:
            return f"London, round {self.round}. The match is over."
        notes = [
            f" Free builds: {self.free_builds}." if self.free_builds else "",
            " The borough has been used." if self.borough_used else "",
            "" if self.turns_left is None else f" Turns left in the match, with this one: {self.turns_left}.",
        ]
        return f"London, round {self.round}. Seat {self.to_move} is to {self.task}.{''.join(notes)}"

    def _stack(self, stack: Stack) -> str:
        if not stack.face_up:
            return f"{stack.card} (face down)"
        if stack.busy:
            return f"{stack.card} ({'new' if self.action is Action.DEVELOP else 'used'})"
        return stack.card


def _names(keys: tuple[str, ...]) -> str:
    return ", ".join(keys) or "none"
