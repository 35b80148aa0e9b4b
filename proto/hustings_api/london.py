"""London's view and edition as typed messages."""

from dataclasses import asdict

from hustings.london import Action, London, LondonView, Phase, Player, Stack
from hustings_api.codec import Codec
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
        self._card_id = {key: number for number, key in enumerate(game.cards)}.__getitem__
        self._borough_id = {key: number for number, key in enumerate(game.boroughs)}.__getitem__
        self._card_key = tuple(game.cards).__getitem__
        self._borough_key = tuple(game.boroughs).__getitem__

    def write_typed_edition(self, message: game_pb2.Edition) -> None:
        message.london.figures.CopyFrom(london_pb2.LondonFigures(**asdict(self.game.figures)))
        for card in self.game.cards.values():
            message.london.cards.add(**asdict(card))
        for borough in self.game.boroughs.values():
            message.london.boroughs.add(**asdict(borough))

    def write_view(self, view: LondonView, message: game_pb2.View) -> None:
        card, borough = self._card_id, self._borough_id
        out = message.london
        out.phase = _PHASES[view.phase]  # type: ignore[assignment]
        out.action = _ACTIONS[view.action]  # type: ignore[assignment]
        out.round = view.round
        out.top_row.extend(map(card, view.top_row))
        out.bottom_row.extend(map(card, view.bottom_row))
        out.market.extend(map(borough, view.market))
        out.deck_size = view.deck_size
        out.gone.extend(map(card, view.gone))
        out.draws = view.draws
        out.free_builds = view.free_builds
        out.borough_used = view.borough_used
        if view.seat is not None:
            out.seat = view.seat
        if view.to_move is not None:
            out.to_move = view.to_move
        if view.turns_left is not None:
            out.turns_left = view.turns_left
        if view.building is not None:
            out.building = card(view.building)
        if view.using is not None:
            out.using_stack = view.using
        for player in view.players:
            out.players.add(
                money=player.money,
                loans=player.loans,
                poverty=player.poverty,
                prestige=player.prestige,
                cards_in_hand=player.hand_size,
                hand=map(card, player.hand),
                shown=map(card, player.shown),
                stacks=[card(stack.card) for stack in player.stacks],
                stack_states=[_STATES[stack.face_up, stack.busy] for stack in player.stacks],
                covered=map(card, player.covered),
                boroughs=map(borough, player.boroughs),
            )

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
