"""Elo ratings with honest intervals, fitted to all results at once. `docs/ratings.md` gives the method."""

from hustings_tournament.ratings.rating import rate
from hustings_tournament.ratings.values import Edge, Rating, Ratings, Result

__all__ = ["Edge", "Rating", "Ratings", "Result", "rate"]
