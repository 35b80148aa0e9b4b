"""A tournament with `hold = true`: what of it the public may know, and what the organiser can reveal next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hustings_tournament.records import Pairing
from hustings_tournament.rulings import Ruling


class RevealError(ValueError):
    """What was asked for cannot be revealed. The message says why."""


@dataclass(frozen=True, slots=True)
class Hold:
    """Whatever shows results to the public or to an entrant asks this first. Pairings are given in order."""

    revealed: frozenset[int] | None = None
    """The matches whose results are public once they have ended; `None` if nothing is held."""

    @property
    def is_on(self) -> bool:
        """Whether any result is held, or would be."""
        return self.revealed is not None

    def shows(self, match: int) -> bool:
        """Whether a match's result is public, once there is one."""
        return self.revealed is None or match in self.revealed

    def drawn(self, pairings: Sequence[Pairing]) -> Sequence[Pairing]:
        """The pairings of the rounds whose draw gives away no result that is held."""
        if self.revealed is None:
            return pairings
        first_held = min((it.round for it in pairings if not self.shows(it.number)), default=None)
        if first_held is None:
            return pairings
        # A Swiss may order a rematch in a round from which the next has already been shown.
        last = max([first_held, *(it.round for it in pairings if self.shows(it.number))])
        return [it for it in pairings if it.round <= last]

    def rulings(self, log: Iterable[Ruling], pairings: Sequence[Pairing]) -> list[Ruling]:
        """The rulings that speak of no match that is held, and of no bot's part in a round that is."""
        if self.revealed is None:
            return list(log)
        unseen = {it.number for it in pairings} - {it.number for it in self.drawn(pairings)}
        public: dict[int, Ruling] = {}
        for ruling in log:
            hidden = (
                not all(map(self.shows, ruling.struck))
                or (ruling.bot is not None and ruling.after in unseen)
                or (ruling.reverses is not None and ruling.reverses not in public)
            )
            if not hidden:
                public[ruling.number] = ruling
        return list(public.values())

    def next_match(self, pairings: Sequence[Pairing]) -> int:
        """The first that is held, in the earliest round that has any."""
        held = [it for it in pairings if not self.shows(it.number)]
        if not held:
            raise RevealError("every match that has been drawn so far is revealed already")
        return min(held, key=lambda it: it.round).number

    def to_reveal(self, wanted: Sequence[Pairing], pairings: Sequence[Pairing]) -> list[int]:
        """The numbers of those that are still held. They are of one round, and all earlier ones must be revealed."""
        fresh = [it for it in wanted if not self.shows(it.number)]
        if fresh and fresh[0] not in self.drawn(pairings):
            first = min(it.round for it in pairings if not self.shows(it.number))
            raise RevealError(
                f"who plays in round {fresh[0].round} would give away round {first}, which is still held; "
                "reveal that round first"
            )
        return [it.number for it in fresh]


def match_numbered(number: int, pairings: Sequence[Pairing]) -> Pairing:
    """The match of that number. Raises `RevealError` unless it has been drawn."""
    for pairing in pairings:
        if pairing.number == number:
            return pairing
    raise RevealError(f"there is no match {number}; {len(pairings):,} have been drawn so far")


def table_with(number: int, pairings: Sequence[Pairing]) -> list[Pairing]:
    """All the matches that the bots of one match play together in its round."""
    match = match_numbered(number, pairings)
    return [it for it in pairings if it.round == match.round and set(it.bots) == set(match.bots)]


def round_numbered(number: int, pairings: Sequence[Pairing]) -> list[Pairing]:
    """The matches of that round. Raises `RevealError` unless it has been drawn."""
    if found := [it for it in pairings if it.round == number]:
        return found
    last = max((it.round for it in pairings), default=0)
    raise RevealError(f"there is no round {number}; {last} {'has' if last == 1 else 'have'} been drawn so far")
