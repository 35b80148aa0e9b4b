"""One game's values to and from messages. By default a view travels as JSON; a built-in game has a typed one."""

import json
from collections.abc import Iterable
from typing import Any

from hustings import Event, Game
from hustings_api.v1 import arena_pb2, game_pb2
from hustings_api.wire import Form, Source

EVENT = Form(game_pb2.Event, "move_number", "seat", "verb", "targets")


class Codec:
    """One game's writer and reader. Writers fill in a part of a message that the caller has."""

    view_field = "json"
    """Which of `View`'s fields it uses."""
    view_form = Form(game_pb2.View, json=Source(lambda view: json.dumps(view.to_dict(), separators=(",", ":"))))

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self._description: arena_pb2.MatchStart | None = None

    def write_view(self, view: Any, message: game_pb2.View) -> None:
        """Fill in an empty message."""
        message.MergeFromString(self.view_form.encode(view))

    def read_view(self, message: game_pb2.View) -> Any:
        """Return the engine's own view, equal to the one that was written."""
        return self.game.parse_view(json.loads(message.json))

    def write_typed_edition(self, message: game_pb2.Edition) -> None:
        """Fill in the edition's typed form, if the game has one."""

    def write_game(self, message: arena_pb2.MatchStart) -> None:
        """Fill in all that is the same for every match of this game: its name, edition and moves."""
        if self._description is None:
            game = self.game
            description = arena_pb2.MatchStart(
                game=game.name,
                players=game.players,
                rules_version=game.rules_version,
                moves_version=game.moves_version,
                edition=game_pb2.Edition(hash=game.edition.hash, json=game.edition.json),
                moves=[game_pb2.MoveInfo(id=it, text=it.text, verb=it.verb, targets=it.targets) for it in game.moves],
            )
            self.write_typed_edition(description.edition)
            self._description = description
        message.MergeFrom(self._description)

    @staticmethod
    def read_events(messages: Iterable[game_pb2.Event]) -> tuple[Event, ...]:
        """Return the engine's own events."""
        return tuple(
            Event(it.move_number, it.seat if it.HasField("seat") else None, it.verb, tuple(it.targets))
            for it in messages
        )
