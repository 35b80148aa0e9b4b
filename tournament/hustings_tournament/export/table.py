"""The standings as an export holds them, and the method behind them."""

from dataclasses import asdict
from typing import Any

from hustings_tournament.elo import ELO_PER_UNIT, PRIOR_SD, TAIL
from hustings_tournament.export.gradebook import chances
from hustings_tournament.formats import History
from hustings_tournament.formats.standings import placings, standings_of
from hustings_tournament.tournament import Tournament

RATING_METHOD = {
    "model": "Bradley-Terry, fitted to all the matches together",
    "pairs": "a match at a table of n is its pairs of different bots, each of weight 1/(n - 1); a tie is half a win",
    "elo_per_log_odds": ELO_PER_UNIT,
    "prior_sd_elo": round(PRIOR_SD * ELO_PER_UNIT),
    "interval": "a sandwich estimate clustered by deal, with Student's t",
    "confidence": 1 - 2 * TAIL,
    "forfeits": "a forfeit ranks last, and a match that every bot forfeited is not rated",
    "rulings": "a match that is struck out is not rated; without a disqualified bot, a table's others keep their order",
}


def published_table(tournament: Tournament, history: History) -> dict[str, Any]:
    """What `hustings run --json` prints, with the format's own order and the bots that are disqualified."""
    table = standings_of(tournament, history)
    order = [asdict(placing) for placing in placings(tournament, history, table)]
    disqualified = sorted(history.verdict.disqualified)
    return {**table.to_dict(), "placings": order, "disqualified": disqualified, "baselines": chances(tournament, table)}
