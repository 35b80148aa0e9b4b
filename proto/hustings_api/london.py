"""London's view and edition as typed messages."""

from dataclasses import asdict
from operator import attrgetter

from hustings.london import Action, London, LondonView, Phase, Player, Stack
from hustings_api.codec import Codec
from hustings_api.v1 import game_pb2, london_pb2
from hustings_api.wire import Form, attribute, itself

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
            london_pb2.LondonPlayer,
            *("money", "loans", "poverty", "prestige"),
            cards_in_hand=attribute("hand_size"),
            hand=attribute("hand", card),
            shown=attribute("shown", card),
            stacks=attribute("stacks", attrgetter("card"), card),
            stack_states=attribute("stacks", attrgetter("face_up", "busy"), _STATES.__getitem__),
            covered=attribute("covered", card),
            boroughs=attribute("boroughs", borough),
        )
        view = Form(
            london_pb2.LondonView,
            *("seat", "to_move", "round", "turns_left", "deck_size", "draws", "free_builds", "borough_used"),
            phase=attribute("phase", _PHASES.__getitem__),
            action=attribute("action", _ACTIONS.__getitem__),
            players=attribute("players", form=player),
            top_row=attribute("top_row", card),
            bottom_row=attribute("bottom_row", card),
            market=attribute("market", borough),
            gone=attribute("gone", card),
            building=attribute("building", card),
            using_stack=attribute("using"),
        )
        self.view_form = Form(game_pb2.View, london=itself(view))
        self._card_key = tuple(game.cards).__getitem__
        self._borough_key = tuple(game.boroughs).__getitem__

    def write_typed_edition(self, message: game_pb2.Edition) -> None:
        message.london.figures.CopyFrom(london_pb2.LondonFigures(**asdict(self.game.figures)))
        for card in self.game.cards.values():
            message.london.cards.add(**asdict(card))
        for borough in self.game.boroughs.values():
            message.london.boroughs.add(**asdict(borough))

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
