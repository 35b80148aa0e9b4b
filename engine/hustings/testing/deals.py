"""Small changes to a deal that give another which the game could have dealt."""

import functools
from collections import Counter
from collections.abc import Collection
from itertools import groupby
from typing import Any, NamedTuple

from hustings._game import Game, Place
from hustings.chance import Chance
from hustings.errors import DealError, quote
from hustings.testing.places import changed, entries, spell
from hustings.testing.trial import Trial

_SHUFFLES = 60


class DealEditor:
    """Exchanges two entries of a deal, or replaces one.

    It puts at a place only what `shuffle` has been seen to put there, and keeps to any layers that a deck has.
    """

    def __init__(self, trial: Trial) -> None:
        self._game, self._chance = trial.game, trial.chance

    @property
    def places(self) -> list[Place]:
        """The places in a deal at which chance has a say."""
        return [place for place, values in _habits(self._game).values.items() if len(values) > 1]

    def edit(self, deal: dict[str, Any], place: Place, within: Collection[Place]) -> dict[str, Any] | None:
        """Return the deal with something else at that place and no change outside `within`, if one is found."""
        now, (seen, layers) = dict(entries(deal)), _habits(self._game)
        others = [value for value in seen.get(place, ()) if value != now.get(place)]
        if place not in now or not others:
            return None
        old, new = now[place], self._chance.choice(others)
        holders = [at for at, value in now.items() if value == new and old in seen.get(at, ()) and at in within]
        holders = [at for at in holders if at[0] != place[0] or layers[at] == layers[place]]
        neighbours = [at for at in holders if at[:-1] == place[:-1]]
        partners = [self._chance.choice(group) for group in (holders, neighbours) if group]
        for changes in [*({place: new, partner: old} for partner in partners), {place: new}]:
            edited = changed(deal, changes)
            try:
                self._game.start(edited)
            except DealError:
                continue
            return edited
        return None


def describe_edit(deal: dict[str, Any], edited: dict[str, Any]) -> str:
    """Return words for how one deal differs from another."""
    before = dict(entries(deal))
    changes = [f"{spell('deal', at)} = {quote(value)}" for at, value in entries(edited) if value != before[at]]
    return "with " + ", ".join(changes[:4]) + (f" and {len(changes) - 4} more changes" if changes[4:] else "")


class _Habits(NamedTuple):
    """What a game's `shuffle` has been seen to do."""

    values: dict[Place, list[Any]]
    layers: dict[Place, int]
    """A layer is a run of entries that always holds the same values, in some order."""


@functools.lru_cache(maxsize=1)
def _habits(game: Game[Any]) -> _Habits:
    deals = [dict(entries(game.shuffle(Chance(seed)))) for seed in range(_SHUFFLES)]
    places = dict.fromkeys(place for deal in deals for place in deal)
    values = {place: list(dict.fromkeys(deal[place] for deal in deals if place in deal)) for place in places}
    layers, layer = {}, 0
    for _, pile in groupby(places, key=lambda place: place[0]):
        so_far: list[Counter[Any]] = [Counter() for _ in deals]
        for place in pile:
            layers[place] = layer
            for counts, deal in zip(so_far, deals, strict=True):
                counts[deal.get(place)] += 1
            layer += all(counts == so_far[0] for counts in so_far)
    return _Habits(values, layers)
