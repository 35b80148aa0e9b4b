"""Small changes to a deal that give another which the game could have dealt."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

from hustings.chance import Chance
from hustings.errors import DealError, quote
from hustings.game import Game, Place
from hustings.testing.places import changed, entries, spell
from hustings.testing.trial import Trial

_SHUFFLES = 60


class DealEditor:
    """Exchanges two entries of a deal, or replaces one.

    It puts at a place only what `shuffle` has been seen to put there, and so keeps to any layers that a deck has.
    """

    def __init__(self, trial: Trial) -> None:
        self._game, self._chance = trial.game, trial.chance

    @property
    def places(self) -> list[Place]:
        """The places in a deal at which chance has a say."""
        return [place for place, values in _values_seen(self._game).items() if len(values) > 1]

    def edit(self, deal: dict[str, Any], place: Place, within: Collection[Place]) -> dict[str, Any] | None:
        """Return the deal with something else at that place and no change outside `within`, if one is found."""
        now, seen = dict(entries(deal)), _values_seen(self._game)
        others = [value for value in seen.get(place, ()) if value != now.get(place)]
        if place not in now or not others:
            return None
        old, new = now[place], self._chance.choice(others)
        holders = [at for at, value in now.items() if value == new and old in seen.get(at, ()) and at in within]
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


@functools.lru_cache(maxsize=1)
def _values_seen(game: Game[Any]) -> dict[Place, Sequence[Any]]:
    seen: dict[Place, dict[Any, None]] = {}
    for seed in range(_SHUFFLES):
        for place, value in entries(game.shuffle(Chance(seed))):
            seen.setdefault(place, {})[value] = None
    return {place: list(values) for place, values in seen.items()}
