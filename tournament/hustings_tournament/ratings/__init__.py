"""Elo ratings with honest intervals, fitted to all results at once. `docs/ratings.md` gives the method."""

from hustings_tournament.elo import Anchor
from hustings_tournament.ratings.pairs import Pairs, Record
from hustings_tournament.ratings.rating import Ratings, rate
from hustings_tournament.ratings.values import Bounded, Edge, Rating, Result, SeatAdvantage

__all__ = ["Anchor", "Bounded", "Edge", "Pairs", "Rating", "Ratings", "Record", "Result", "SeatAdvantage", "rate"]
