"""A seat's final score, in its parts."""

from typing import NamedTuple

from hustings.outcome import ScorePart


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

    @property
    def parts(self) -> list[ScorePart]:
        """The terms of `total`, for people."""
        return [
            ScorePart("Prestige", self.prestige, "gained in play"),
            ScorePart("Buildings", self.buildings, "covered or not"),
            ScorePart("Money", self.money, "after repaying"),
            ScorePart("Loans", -self.loan_penalty, f"{self.loans} unpaid"),
            ScorePart("Poverty", -self.poverty_penalty, f"{self.poverty} above the least"),
        ]
