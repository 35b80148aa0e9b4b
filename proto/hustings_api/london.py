"""London's view and edition as typed messages."""

from dataclasses import asdict

from hustings.london import Action, London, LondonView, Phase, Player, Stack
from hustings_api.codec import Codec
from hustings_api.forms import Form, columns, nested, packed, single
from hustings_api.v1 import game_pb2, london_pb2

_PHASES = {phase: london_pb2.LondonPhase.Value(f"LONDON_PHASE_{phase.name}") for phase in Phase}
_ACTIONS = {action: london_pb2.LondonAction.Value(f"LONDON_ACTION_{action.name}") for action in Action}
# By whether a stack is face up, and whether it is busy.
_STATES = {
    (True, False): london_pb2.LONDON_STACK_STATE_FACE_UP,
    (True, True): london_pb2.LONDON_STACK_STATE_BUSY,
    (False, False): london_pb2.LONDON_STACK_STATE_FACE_DOWN,
}
_PHASE_OF = {number: phase for phase, number in _PHASES.items()}
_ACTION_OF = {number: action for action, number in _ACTIONS.items()}
_STATE_OF = {number: state for state, number in _STATES.items()}


class LondonCodec(Codec):
    """Cards and boroughs travel as their places in the edition."""

    game: London

    view_field = "london"

    def __init__(self, game: London) -> None:
        super().__init__(game)
        card = {key: number for number, key in enumerate(game.cards)}.__getitem__
        borough = {key: number for number, key in enumerate(game.boroughs)}.__getitem__
        player = Form(
            money=single("money"),
            loans=single("loans"),
            poverty=single("poverty"),
            prestige=single("prestige"),
            hand_size=single("cards_in_hand"),
            hand=packed("hand", card),
            shown=packed("shown", card),
            stacks=columns(stacks=lambda it: card(it.card), stack_states=lambda it: _STATES[it.face_up, it.busy]),
            covered=packed("covered", card),
            boroughs=packed("boroughs", borough),
        )
        self._form = Form(
            seat=single("seat"),
            to_move=single("to_move"),
            phase=single("phase", _PHASES.__getitem__),
            action=single("action", _ACTIONS.__getitem__),
            round=single("round"),
            turns_left=single("turns_left"),
            players=nested("players", player),
            top_row=packed("top_row", card),
            bottom_row=packed("bottom_row", card),
            market=packed("market", borough),
            deck_size=single("deck_size"),
            gone=packed("gone", card),
            building=single("building", card),
            using=single("using_stack"),
            draws=single("draws"),
            free_builds=single("free_builds"),
            borough_used=single("borough_used"),
        )
        self._card_key = tuple(game.cards).__getitem__
        self._borough_key = tuple(game.boroughs).__getitem__

    def write_typed_edition(self, message: game_pb2.Edition) -> None:
        message.london.figures.CopyFrom(london_pb2.LondonFigures(**asdict(self.game.figures)))
        for card in self.game.cards.values():
            message.london.cards.add(**asdict(card))
        for borough in self.game.boroughs.values():
            message.london.boroughs.add(**asdict(borough))

    def write_view(self, view: LondonView, message: game_pb2.View, before: LondonView | None = None) -> None:
        self._form.write(message.london, view, before)

    def read_view(self, message: game_pb2.View) -> LondonView:
        card, view = self._card_key, message.london
        return LondonView(
            seat=view.seat if view.HasField("seat") else None,
            to_move=view.to_move if view.HasField("to_move") else None,
            phase=_PHASE_OF[view.phase],
            action=_ACTION_OF[view.action],
            round=view.round,
            turns_left=view.turns_left if view.HasField("turns_left") else None,
            players=tuple(map(self._read_player, view.players)),
            top_row=tuple(map(card, view.top_row)),
            bottom_row=tuple(map(card, view.bottom_row)),
            market=tuple(map(self._borough_key, view.market)),
            deck_size=view.deck_size,
            gone=tuple(map(card, view.gone)),
            building=card(view.building) if view.HasField("building") else None,
            using=view.using_stack if view.HasField("using_stack") else None,
            draws=view.draws,
            free_builds=view.free_builds,
            borough_used=view.borough_used,
        )

    def _read_player(self, player: london_pb2.LondonPlayer) -> Player:
        card = self._card_key
        tops = zip(player.stacks, player.stack_states, strict=True)
        return Player(
            money=player.money,
            loans=player.loans,
            poverty=player.poverty,
            prestige=player.prestige,
            hand_size=player.cards_in_hand,
            hand=tuple(map(card, player.hand)),
            shown=tuple(map(card, player.shown)),
            stacks=tuple([Stack(card(top), *_STATE_OF[state]) for top, state in tops]),
            covered=tuple(map(card, player.covered)),
            boroughs=tuple(map(self._borough_key, player.boroughs)),
        )
