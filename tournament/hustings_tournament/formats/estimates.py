"""How large a tournament is, and how long it could take."""

import math
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from hustings_tournament.formats.schedule import count_matches, plan
from hustings_tournament.tournament import Entrant, Tournament

_PLAYOUTS = 20
"""For each of the game's built-in bots."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """What to expect if nobody joins or withdraws. A ladder with no end has `None` for each total."""

    matches: int | None
    rounds: int | None
    """`None` for any ladder."""
    matches_per_bot: tuple[int, int] | None
    """The fewest and the most; `None` for any ladder."""
    moves: int
    """In the longest of some seeded playouts. The rules allow longer matches."""
    playouts: int
    match_seconds: float
    """For a match of that many moves, if the slowest bots use all their time."""
    serial_seconds: float | None
    """For all the matches, one at a time."""
    cores: int
    parallel_seconds: float | None
    """For all the matches, one on each core, with each round waiting for the one before."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        each = self.matches_per_bot and dict(zip(("fewest", "most"), self.matches_per_bot, strict=True))
        return asdict(self) | {"matches_per_bot": each}

    def __str__(self) -> str:
        size = "No set number of matches" if self.matches is None else f"{self.matches:,} matches"
        if self.rounds and self.rounds > 1:
            size += f" in {self.rounds} rounds"
        if self.matches_per_bot:
            fewest, most = self.matches_per_bot
            size += f", {most:,} for each bot" if fewest == most else f", {fewest:,} to {most:,} for each bot"
        times = [f"{_rounded_up(self.match_seconds)} for a match"]
        if self.serial_seconds is not None:
            times.append(f"{_rounded_up(self.serial_seconds)} for all, one at a time")
        if self.parallel_seconds is not None and self.cores > 1:
            times.append(f"{_rounded_up(self.parallel_seconds)} for all, on {self.cores:,} cores")
        return "\n".join(
            [
                f"{size}.",
                "If every bot uses all of its clock, they take at most:",
                *(f"  {time}" for time in times),
                f"That is for {self.moves:,} moves a match, the most in {self.playouts} playouts by built-in bots; "
                "the rules allow more.",
                "Building bots, and waiting for remote ones, come on top.",
            ]
        )


def estimate(tournament: Tournament, cores: int) -> Estimate:
    """Sizes up a tournament without scheduling it."""
    game, seats, each = tournament.load_game(), tournament.players, tournament.matches_per_table
    lengths = [game.new_state(seed).playout(seed, policy) for policy in game.policies for seed in range(_PLAYOUTS)]
    moves, rounds, matches = max(lengths), plan(tournament), count_matches(tournament)

    # A ladder's empty seats will go to bots on the shared clock.
    shared = tournament.shared
    newcomer = Entrant(name="", kind="command", clock=shared.clock, start=shared.start)
    bots = [*tournament.bots, *[newcomer] * (seats - len(tournament.contenders)) * (tournament.format == "ladder")]
    slowest = sorted(((_seat_seconds(tournament, bot, moves), bot.name) for bot in bots), reverse=True)
    tables = _tables_for_each(tournament, rounds)

    def longest(count: int, most: dict[str, int]) -> float:
        """The time for one match at each of some tables, with the slowest bots that could have their seats."""
        left, total = count * seats, 0.0
        for seconds, bot in slowest:
            held = min(left, count * (seats - 1) if bot == tournament.fill else most.get(bot, count))
            left, total = left - held, total + held * seconds
        return total

    match = longest(1, {})
    serial = each * longest(sum(rounds), {bot: most for bot, (_, most) in tables.items()})
    in_step = sum(math.ceil(count * each / cores) for count in rounds) * match
    # A core is idle only while the last matches of a round end.
    packed = (serial + len(rounds) * (cores - 1) * match) / cores
    fewest, most = zip(*tables.values(), strict=True) if tables else ((), ())
    return Estimate(
        matches=matches,
        rounds=None if tournament.format == "ladder" else len(rounds),
        matches_per_bot=(each * min(fewest), each * max(most)) if tables else None,
        moves=moves,
        playouts=len(lengths),
        match_seconds=match,
        serial_seconds=serial if matches else None,
        cores=cores,
        parallel_seconds=min(serial, in_step, packed) if matches else None,
    )


def _seat_seconds(tournament: Tournament, bot: Entrant, moves: int) -> float:
    """A seat makes an equal share of the moves, on average over the rotations."""
    clock = bot.clock
    launch = bot.start if tournament.fresh_process and bot.kind != "remote" else 0
    thinking = moves / tournament.players * (clock.move + clock.increment + clock.grace) + clock.bank
    return launch + clock.ready + clock.reconnect + thinking


def _tables_for_each(tournament: Tournament, rounds: list[int]) -> dict[str, tuple[int, int]]:
    """The fewest and the most tables at which each bot could sit."""
    bots, tables, seats = tournament.contenders, sum(rounds), tournament.players

    def share(places: int, among: int) -> tuple[int, int]:
        return min(places // among, tables), min(math.ceil(places / among), tables)

    match tournament.format:
        case "ladder":
            return {}
        case "knockout":
            return dict.fromkeys(bots, (1, len(rounds)))
        case "swiss" if tournament.fill:
            return dict.fromkeys(bots, (len(rounds), len(rounds)))
        case "gauntlet":
            challengers = len(tournament.challengers)
            faced = tables // challengers
            spans = dict.fromkeys(tournament.challengers, (faced, faced))
            for bot in set(bots) - spans.keys():
                fewest, most = share(faced * (seats - 1), len(bots) - challengers)
                spans[bot] = (challengers * min(fewest, faced), challengers * min(most, faced))
            return spans
        case _:
            return dict.fromkeys(bots, share(tables * seats, len(bots)))


def _rounded_up(seconds: float) -> str:
    """A duration in the two largest units that it needs."""
    units = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
    for (large, whole), (small, part) in pairwise(units):
        if seconds >= whole:
            count, rest = divmod(math.ceil(seconds / part), whole // part)
            return f"{count:,}{large} {rest}{small}" if rest else f"{count:,}{large}"
    return f"{math.ceil(seconds)}s"
