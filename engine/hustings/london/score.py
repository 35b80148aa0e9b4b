"""A seat's final score, in its parts."""

from typing import NamedTuple


class Score(NamedTuple):
    """What rule 8.3 adds up."""

    prestige: int
    buildings: int
    money: int
    """The prestige that money is worth, after repaying all the loans that it can."""
    loans: int
    """Left unpaid."""
    loan_penalty: int
    poverty: int
    """After rule 8.2."""
    poverty_penalty: int

    @property
    def total(self) -> int:
        """The score."""
        return self.prestige + self.buildings + self.money - self.loan_penalty - self.poverty_penalty
