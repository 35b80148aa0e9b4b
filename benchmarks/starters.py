"""How often the starters' strategy wins outright against a table of built-in bots: `python -m benchmarks.starters`.

It plays the Python one. The tests hold the other five to the same choices.
"""

import contextlib
import io

import hustings
import hustings_bots
from hustings_bots.starters.python.bot import Mine

TABLES = [("london", players) for players in (2, 3, 4)] + [("election", players) for players in (2, 3, 4, 5, 6)]
MATCHES = 50


def count_wins(name: str, players: int, rival: str, matches: int) -> int:
    """Each match has the next seed, and the next seat."""
    game, wins = hustings.load(name, players), 0
    for seed in range(matches):
        seat = seed % players
        table = [Mine if place == seat else rival for place in range(players)]
        with contextlib.redirect_stdout(io.StringIO()):
            ranks = hustings_bots.play(game, table, seed).outcome.ranks
        wins += ranks[seat] == 1 and ranks.count(1) == 1
    return wins


if __name__ == "__main__":
    for table in TABLES:
        counts = (f"{count_wins(*table, rival, MATCHES)} against {rival}" for rival in ("random", "greedy"))
        print("{} for {}:".format(*table), ", ".join(counts), f"of {MATCHES}", flush=True)
