"""The shape of a knockout: how many tables a round has, and how many bots come back to complete the next."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Bracket:
    """A field is *full* if it comes down to one final table with no more byes than whole tables force."""

    seats: int
    advance: int
    """How many go through from each table."""

    def tables(self, bots: int) -> int:
        """How many tables a round has: as few as leave a full field, so that byes come early. A final has one."""
        if bots <= self.seats:
            return 1
        below, _ = self._full_fields_around(bots)
        return min(-((below - bots) // self._out), bots // self.seats)

    def recalled(self, bots: int) -> int:
        """How many losers join that many survivors, where whole tables have put out more than they had to."""
        if bots <= self.seats:
            return self.seats - bots
        _, above = self._full_fields_around(bots)
        return above - bots if above - bots < self._out else 0

    def plan(self, bots: int) -> list[int]:
        """The number of tables in each round."""
        rounds = []
        while bots > self.seats:
            rounds.append(self.tables(bots))
            bots -= rounds[-1] * self._out
            bots += self.recalled(bots)
        return [*rounds, 1]

    @property
    def _out(self) -> int:
        return self.seats - self.advance

    def _full_fields_around(self, bots: int) -> tuple[int, int]:
        below = above = self.seats
        while above < bots:
            tables, byes = divmod(above, self.advance)
            below, above = above, tables * self.seats + byes
        return below, above
