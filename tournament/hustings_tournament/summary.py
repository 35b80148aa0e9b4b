"""A match, cut down to what the table needs."""

from dataclasses import dataclass
from typing import Self

from hustings_tournament.records import MatchRecord


@dataclass(frozen=True, slots=True, order=True)
class MatchSummary:
    """Small, so that a whole tournament's can go to another process to be rated."""

    number: int
    deal: int
    bots: tuple[str, ...]
    """By seat, like the rest."""
    ranks: tuple[int, ...]
    strikes: tuple[int, ...]
    forfeits: tuple[bool, ...]
    versions: tuple[str, ...] = ()

    @classmethod
    def of(cls, record: MatchRecord) -> Self:
        """Summarises a finished match."""
        return cls(
            number=record.pairing.number,
            deal=record.pairing.deal,
            bots=record.pairing.bots,
            ranks=tuple(seat.rank for seat in record.seats),
            strikes=tuple(seat.strikes for seat in record.seats),
            forfeits=tuple(seat.forfeited for seat in record.seats),
            versions=tuple(seat.version for seat in record.seats),
        )

    @property
    def rated(self) -> bool:
        """Whether anyone played the match to its end."""
        return not all(self.forfeits)
