"""Small tournaments and matches for tests to vary."""

from datetime import UTC, datetime
from pathlib import Path

from hustings_tournament.records import Clock, MatchRecord, Pairing, SeatRecord
from hustings_tournament.spec import parse_tournament


def builtins(*names):
    return [{"name": name, "builtin": "random"} for name in names]


def cup(folder=Path(), **keys):
    """A tournament of three built-in bots, with these keys changed, or removed where they are `None`."""
    content = {"name": "Cup", "game": "london", "players": 2, "deals": 2, "bots": builtins("a", "b", "c"), **keys}
    given = {key: value for key, value in content.items() if value is not None}
    return parse_tournament(given, folder=folder, source="cup.toml")


def walkover(number, bots=("a", "b")):
    """A match that the first bot wins before a card is dealt."""
    seats = tuple(SeatRecord(bot, "", 2 if seat else 1, None, bool(seat), Clock()) for seat, bot in enumerate(bots))
    return MatchRecord(Pairing(number, bots, number), seats, None, (), datetime(2030, 1, 2, tzinfo=UTC), 0.5, 0.0)
