"""Odds on which party each rival backs: those that a caller gives, and those that its play suggests."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from hustings.checks import check_keys, check_number
from hustings.election.edition import Box
from hustings.errors import ViewError, quote
from hustings.events import Event

Leanings: TypeAlias = Mapping[int, Mapping[str, int]]

MOST_ODDS = 1_000_000
_MOST_FAVOURS = 99


def check_leanings(box: Box, players: int, leanings: object) -> Leanings:
    """Return the leanings, or raise `ViewError`."""
    if not isinstance(leanings, Mapping) or not all(isinstance(odds, Mapping) for odds in leanings.values()):
        example = {1: {next(iter(box.parties)): 10}}
        raise ViewError(f"`leanings` is a mapping by seat and then by party, as in {example}, not {quote(leanings)}")
    for seat, odds in leanings.items():
        where = f"leanings[{check_number(seat, 'a seat in `leanings`', 0, players - 1)}]"
        check_keys(tuple(odds), where, box.parties)
        for party, number in odds.items():
            check_number(number, f"{where}[{party!r}]", 1, MOST_ODDS)
    return leanings


def infer_leanings(box: Box, viewer: int | None, events: Sequence[Event]) -> Leanings:
    """Return odds that grow as the cube of the favours that a rival has done a party.

    A favour is to move its militants or to vote on it, unless the card turns out to be negative, which counts against.
    """
    favours: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for event in events:
        if event.seat is None or event.seat == viewer:
            continue
        if event.verb == "pick":
            favours[event.seat][event.targets[0]] += 1
        elif event.verb == "vote":
            favours[event.seat][event.targets[1]] += 1
        elif event.verb == "reveal" and box.cards[event.targets[0]].value < 0:
            favours[event.seat][event.targets[1]] -= 2
    return {
        seat: {party: (1 + min(count, _MOST_FAVOURS)) ** 3 for party, count in counts.items() if count > 0}
        for seat, counts in favours.items()
    }
