"""Measures how strong the built-in `search` is, in Elo with a 95% interval.

python -m benchmarks.strength clock [--move 100ms] [--rival greedy]
python -m benchmarks.strength thinking [--simulations 100]
python -m benchmarks.strength untimed [--simulations 100] [--rival greedy]

`clock` runs a real tournament, with no bank or grace, between one `search` and a table of rivals; give it an idle
machine. The others play in this process, so the machine does not matter: `thinking` gives one `search` four times the
simulations of a table of them, and `untimed` sets it against a table of rivals. Each deal is played once for each seat.
"""

import argparse
import statistics
from typing import Any

import hustings
from benchmarks.matches import lead, mean, play, row, table, title
from hustings_service import SetupError, run_tournament
from hustings_tournament.ratings import Anchor, Result, rate
from hustings_tournament.spec import TournamentFileError

TABLES = ("london:2", "london:4", "election:2", "election:4")


def on_the_clock(game: hustings.Game[Any], options: argparse.Namespace) -> list[str]:
    """Return the cells of a row for one tournament."""
    rival = options.rival
    times: list[float | None] = []
    standings = run_tournament(
        {
            "name": "strength",
            "game": game.name,
            "players": game.players,
            "deals": -(-options.matches // game.players),
            "seed": options.seed,
            "fill": rival,
            "anchor": {"bot": rival},
            "clock": {"move": options.move, "bank": "0s", "grace": "0s"},
            "bots": [{"name": "search", "builtin": "search"}],
        },
        on_match=lambda record: times.extend(record.move_seconds),
    ).to_dict()
    (own,) = (it for it in standings["standings"] if it["bot"] == "search")
    record = standings["head_to_head"]["search"][rival]
    meetings = f"{record['ahead']}–{record['tied']}–{record['behind']}"
    elo, longest = _elo(own["elo"], own["low"], own["high"], own["edge"]), max(filter(None, times))
    return [str(own["matches"]), meetings, elo, str(own["strikes"]), f"{1000 * longest:.0f} ms"]


def by_simulations(game: hustings.Game[Any], options: argparse.Namespace) -> list[str]:
    """Return the cells of a row for one comparison."""
    count = options.simulations
    one, rest = (4 * count, count) if options.measure == "thinking" else (count, options.rival)
    seats = range(game.players)
    results, leads_by_deal = [], []
    for deal in range(-(-options.matches // game.players)):
        ends = [
            play(game, [one if seat == place else rest for seat in seats], f"{options.seed} {deal}").outcome
            for place in seats
        ]
        for place, end in enumerate(ends):
            results.append(Result(["one" if seat == place else "rest" for seat in seats], end.ranks, deal))
        leads_by_deal.append(statistics.mean(lead(end, place) for place, end in enumerate(ends)))
    rating = rate(results, anchor=Anchor("rest", 0)).by_bot["one"]
    gaps = [rank - it.ranks[it.bots.index("one")] for it in results for rank in it.ranks]
    ahead, behind = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    meetings = f"{ahead}–{len(gaps) - len(results) - ahead - behind}–{behind}"
    elo = _elo(rating.elo, rating.low, rating.high, rating.edge)
    return [str(len(results)), meetings, elo, mean(leads_by_deal, places=2)]


def _elo(elo: float | None, low: float | None, high: float | None, edge: str | None) -> str:
    return f"{low:+.0f} or more" if edge == "unbeaten" else f"{elo:+.0f} ({low:+.0f} to {high:+.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["clock", "thinking", "untimed"])
    parser.add_argument("--tables", type=table, nargs="+", metavar="GAME:PLAYERS", help=f"default: {' '.join(TABLES)}")
    parser.add_argument("--matches", type=int, default=40, help="at each table (default: 40)")
    parser.add_argument("--move", default="100ms", help="the clock (default: 100ms)")
    parser.add_argument(
        "--rival",
        default="greedy",
        choices=["random", "greedy", "quick"],
        help="the built-in to play against (default: greedy)",
    )
    parser.add_argument("--simulations", type=int, default=100, help="a move; in `thinking`, the fewer (default: 100)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.matches < 1 or options.simulations < 1:
        parser.error("--matches and --simulations must be at least 1")
    timed = options.measure == "clock"
    heads = [
        "Table",
        "Matches",
        "Ahead–tied–behind",
        "Elo",
        *(["Strikes", "Longest move"] if timed else ["Lead in points"]),
    ]
    print(row(heads, heading=True))
    for game in options.tables or map(table, TABLES):
        try:
            cells = (on_the_clock if timed else by_simulations)(game, options)
        except (SetupError, TournamentFileError) as error:
            parser.error(str(error))
        print(row([title(game), *cells]), flush=True)


if __name__ == "__main__":
    main()
