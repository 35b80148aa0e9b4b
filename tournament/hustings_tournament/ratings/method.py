"""The method in a few words, as an export states it."""

from hustings_tournament.elo import ELO_PER_UNIT, PRIOR_SD, TAIL

RATING_METHOD = {
    "model": "Bradley-Terry, fitted to all the matches together",
    "pairs": "a match at a table of n is its pairs of different bots, each of weight 1/(n - 1); a tie is half a win",
    "elo_per_log_odds": ELO_PER_UNIT,
    "prior_sd_elo": round(PRIOR_SD * ELO_PER_UNIT),
    "interval": "a sandwich estimate clustered by deal, with Student's t",
    "confidence": 1 - 2 * TAIL,
    "forfeits": "a forfeit ranks last, and a match that every bot forfeited is not rated",
    "absences": "from scoring 2, a seat whose bot never sat down is not rated, and the table's others keep their order",
    "versions": "from scoring 2, a new version in a ladder has a normal prior round the version that played before it",
    "rulings": "a match that is struck out is not rated; without a disqualified bot, a table's others keep their order",
}
