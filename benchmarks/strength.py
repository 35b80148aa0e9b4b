"""Measures how strong the built-in `search` is, in Elo with a 95% interval.

python -m benchmarks.strength clock [--move 100ms] [--rival greedy]
python -m benchmarks.strength thinking [--simulations 100]
python -m benchmarks.strength untimed [--simulations 100] [--rival greedy]

`clock` runs a real tournament, with no bank or grace, between one `search` and a table of rivals; give it an idle
machine. The others use no clock, so the machine does not matter: `thinking` gives one `search` four times the
simulations of a table of them, and `untimed` sets it against a table of rivals. Each deal is played once for each seat.
"""

import argparse
import functools
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import hustings
from benchmarks.matches import TABLES, Player, lead, mean, play, row, table, title
from hustings_service import SetupError, run_tournament
from hustings_tournament.ratings import Anchor, Result, rate
from hustings_tournament.spec import TournamentFileError

Deals = list[list[hustings.Outcome]]
"""By deal, and then by the seat of the one search that differs from the rest."""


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


def play_deal(game: hustings.Game[Any], one: Player, rest: Player, deal: str) -> list[hustings.Outcome]:
    """Return how a deal ends with the odd one out in each seat."""
    seats = range(game.players)
    return [play(game, [one if seat == place else rest for seat in seats], deal).outcome for place in seats]


def play_deals(game: hustings.Game[Any], options: argparse.Namespace) -> Deals:
    """Play one table's matches, on every core."""
    count = options.simulations
    is_thinking = options.measure == "thinking"
    one, rest = (
        ("search", 4 * count if is_thinking else count),
        ("search", count) if is_thinking else (options.rival, 0),
    )
    deals = [f"{options.seed} {deal}" for deal in range(-(-options.matches // game.players))]
    with ProcessPoolExecutor() as pool:
        return list(pool.map(functools.partial(play_deal, game, one, rest), deals))


def standing(deals: Deals) -> list[str]:
    """Return the cells for the odd one's matches, meetings and Elo."""
    results = [
        Result(["one" if seat == place else "rest" for seat in range(len(ends))], end.ranks, deal)
        for deal, ends in enumerate(deals)
        for place, end in enumerate(ends)
    ]
    rating = rate(results, anchor=Anchor("rest", 0)).by_bot["one"]
    gaps = [rank - it.ranks[it.bots.index("one")] for it in results for rank in it.ranks]
    ahead, behind = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    meetings = f"{ahead}–{len(gaps) - len(results) - ahead - behind}–{behind}"
    return [str(len(results)), meetings, _elo(rating.elo, rating.low, rating.high, rating.edge)]


def by_simulations(games: list[hustings.Game[Any]], options: argparse.Namespace) -> Iterator[list[str]]:
    """Yield a row for each table, and one for them all. Points mean different things at each, so that has no lead."""
    every_deal: Deals = []
    for game in games:
        deals = play_deals(game, options)
        every_deal += deals
        leads = [statistics.mean(lead(end, place) for place, end in enumerate(ends)) for ends in deals]
        yield [title(game), *standing(deals), mean(leads, places=2)]
    if len(games) > 1:
        yield ["All", *standing(every_deal), ""]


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
    games = options.tables or list(map(table, TABLES))
    rows = ([title(game), *on_the_clock(game, options)] for game in games) if timed else by_simulations(games, options)
    try:
        for cells in rows:
            print(row(cells), flush=True)
    except (SetupError, TournamentFileError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
