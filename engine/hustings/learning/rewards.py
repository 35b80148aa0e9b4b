"""What the end of a match is worth to each seat."""

from hustings.outcome import Outcome


def payoffs(outcome: Outcome) -> list[float]:
    """Return, by seat, the share of its rivals that it beat less the share that beat it.

    A sole winner gets 1 and a sole loser -1, and they always add up to 0.
    """
    ranks = outcome.ranks
    return [sum((own < other) - (own > other) for other in ranks) / max(1, len(ranks) - 1) for own in ranks]
