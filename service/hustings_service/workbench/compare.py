"""Playing one bot against another until it is known which is stronger."""

import asyncio
import contextlib
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import structlog
from rich import progress
from rich.console import Console

import hustings
from hustings import Replay
from hustings.errors import quote
from hustings_service.errors import PlayError, SetupError
from hustings_service.folders import logs_folder
from hustings_service.launch.output import MATCH, end_of_log, quoted
from hustings_service.library import play_in_a_thread
from hustings_service.options import Options
from hustings_service.schedule.run import TournamentRun
from hustings_service.server import Server
from hustings_service.workbench.lineup import NamedBot, bot_table, tournament_of
from hustings_tournament.comparison import DEFAULT_TEST, MOST_DEALS, NEW, OLD, Comparison, Lineup, Scorer
from hustings_tournament.formats import MOST_MATCHES
from hustings_tournament.names import file_name
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.spec import checks
from hustings_tournament.sprt import Sprt
from hustings_tournament.tournament import Tournament

_SEEDS = 2**53  # as many whole numbers as any reader of JSON holds exactly

MATCHES_PER_CORE = 4
"""How many may be scheduled beyond the deal that is next to be judged, so that a long match idles no other core."""

DEALS_PER_LOG_LINE = 10

# A level of its own, since the command hides the server's line for every match.
log = structlog.wrap_logger(None, wrapper_class=structlog.make_filtering_bound_logger("info"))


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The arguments of `compare`, as they were given."""

    game: str
    new: NamedBot
    old: NamedBot
    players: int | None
    field: Sequence[NamedBot]
    new_params: Mapping[str, Any] | None
    old_params: Mapping[str, Any] | None
    elo0: float
    elo1: float
    alpha: float
    beta: float
    deals: int | None
    max_deals: int | None
    clock: Mapping[str, str] | None
    seed: int | None
    cores: int | None
    edition: str | os.PathLike[str] | Mapping[str, Any] | None

    def prepare(self) -> tuple[Tournament, Scorer]:
        """Return what to play and what judges it. Every mistake raises `SetupError`."""
        try:
            test = Sprt(self.elo0, self.elo1, self.alpha, self.beta)
            game = hustings.load(self.game, players=self.players, edition=self.edition)
        except (ValueError, hustings.UnknownGameError) as error:
            raise SetupError(str(error)) from None
        if isinstance(self.field, str | os.PathLike):
            raise SetupError(f"field must be a list of bots, such as [{quote(os.fspath(self.field))}]")
        field = {f"field-{number}": bot for number, bot in enumerate(self.field, 1)}
        lineup = Lineup(game.players, tuple(field))
        most_deals = self._most_deals(lineup)
        seed = secrets.randbelow(_SEEDS) if self.seed is None else self.seed
        bots = [
            bot_table(NEW, self.new, self.new_params, game),
            bot_table(OLD, self.old, self.old_params, game),
            *(bot_table(name, bot, None, game) for name, bot in field.items()),
        ]
        # A name of its own, so that comparisons can share a data folder and none resumes another.
        name = f"compare-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        tournament = replace(
            tournament_of(name, game, bots, seed=seed, cores=self.cores, clock=self.clock or {}),
            format="gauntlet",
            period=None,
            challengers=lineup.sides,
            matches_per_bot=most_deals * game.players,
            source="",
        )
        return tournament, Scorer(lineup, test, most_deals=most_deals, sequential=self.deals is None, seed=seed)

    def _most_deals(self, lineup: Lineup) -> int:
        if self.deals is not None and self.max_deals is not None:
            raise SetupError("give a fixed number of deals or the most that the test may take, and not both")
        most = next(count for count in (self.deals, self.max_deals, MOST_DEALS) if count is not None)
        try:
            return checks.whole(1, MOST_MATCHES // lineup.matches_per_deal)(most)
        except ValueError as error:
            raise SetupError(f"the number of deals {error}") from None


@dataclass(frozen=True, slots=True)
class Loss:
    """A match that NEW did not win."""

    replay: Replay
    seat: int
    deficit: int
    """How far its score was behind the best."""


@dataclass(frozen=True, slots=True)
class FirstFault:
    """A bot's first fault, with the end of what it printed in that match."""

    match: int
    fault: Fault
    output: str = ""


@dataclass(slots=True)
class Evidence:
    """The little that is kept of the matches, in any order: NEW's heaviest loss, and each bot's first fault."""

    loss: Loss | None = None
    faults: dict[str, FirstFault] = field(default_factory=dict)
    """By bot."""

    def add(self, record: MatchRecord) -> None:
        """Keep whatever this match shows."""
        best = max(seat.score or 0 for seat in record.seats)
        for place, seat in enumerate(record.seats):
            # Why a bot is absent is told with the verdict.
            if seat.faults and seat.faults[0].kind is not FaultKind.ABSENT:
                self.faults.setdefault(seat.bot, FirstFault(record.pairing.number, seat.faults[0]))
            if seat.bot == NEW and seat.rank > 1 and record.replay is not None:
                loss = Loss(record.replay, place, best - (seat.score or 0))
                if self.loss is None or loss.deficit > self.loss.deficit:
                    self.loss = loss

    def read_logs(self, logs: Path) -> None:
        """Call this once the bots have ended, and before their logs are deleted."""
        for bot, first in self.faults.items():
            self.faults[bot] = replace(first, output=end_of_log(logs / file_name(bot) / f"{MATCH}{first.match}.log"))


class ComparisonRun:
    """A comparison while it is played. Run its `server`, and then read `scorer.result` and `evidence`."""

    def __init__(self, request: Request) -> None:
        """Raise `SetupError` at a mistake."""
        self._tournament, self.scorer = request.prepare()
        self.name, self.evidence = self._tournament.name, Evidence()
        self.on_deal: Callable[[Comparison], None] = lambda result: None
        """Called as each deal is judged. What it raises ends play, and is raised by the server."""

    @contextlib.contextmanager
    def server(self, data: str | os.PathLike[str] | None, ray: str | None = None) -> Iterator[Server]:
        """Yield a server that is yet to be opened. With no `data`, what it writes is deleted afterwards."""
        with contextlib.ExitStack() as stack:
            folder = Path(data or stack.enter_context(tempfile.TemporaryDirectory(prefix="hustings-compare-")))
            # Nothing resumes a comparison, so a signal need not wait for matches to end.
            yield Server(Options(data=folder, tokens=folder, drain=0.0, ray=ray), [self._tournament], plan=self._plan)
            self.evidence.read_logs(logs_folder(folder, self.name))

    async def _plan(self, run: TournamentRun) -> None:
        scorer, lineup = self.scorer, self.scorer.lineup
        finished: asyncio.Queue[MatchRecord] = asyncio.Queue()
        run.on_match = finished.put_nowait
        begun = 0
        while not scorer.is_over:
            in_hand = 1 + -(-MATCHES_PER_CORE * run.cores // lineup.matches_per_deal)
            while begun < min(scorer.judged + in_hand, scorer.most_deals):
                begun += 1
                await run.add(lineup.pairings(begun))
            self.evidence.add(record := await finished.get())
            for result in scorer.add(record):
                self.on_deal(result)
        if run.schedule.pending:
            run.cancel()


class BrokenBotError(PlayError):
    """A bot cannot start or keeps forfeiting, so there is no verdict. `result` has each bot's faults."""

    def __init__(self, result: Comparison) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return str(self.result.problem)


def compare(
    game: str,
    new: NamedBot,
    old: NamedBot,
    *,
    players: int | None = None,
    field: Sequence[NamedBot] = (),
    new_params: Mapping[str, Any] | None = None,
    old_params: Mapping[str, Any] | None = None,
    elo0: float = DEFAULT_TEST.elo0,
    elo1: float = DEFAULT_TEST.elo1,
    alpha: float = DEFAULT_TEST.alpha,
    beta: float = DEFAULT_TEST.beta,
    deals: int | None = None,
    max_deals: int | None = None,
    clock: Mapping[str, str] | None = None,
    seed: int | None = None,
    cores: int | None = None,
    edition: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    data: str | os.PathLike[str] | None = None,
    ray: str | None = None,
    on_deal: Callable[[Comparison], None] | None = None,
) -> Comparison:
    """Do what `hustings compare` does. It works in a notebook and from several threads, and Ctrl-C stops it cleanly.

    `on_deal` is called on the referee's thread with the result so far; what it raises ends play and is raised here.
    A mistake raises `SetupError`, and a bot that cannot start or keeps forfeiting `BrokenBotError`.
    """
    request = Request(
        game=game, new=new, old=old, players=players, field=field, new_params=new_params, old_params=old_params,
        elo0=elo0, elo1=elo1, alpha=alpha, beta=beta, deals=deals, max_deals=max_deals, clock=clock, seed=seed,
        cores=cores, edition=edition,
    )  # fmt: skip
    comparison = ComparisonRun(request)
    if on_deal is not None:
        comparison.on_deal = on_deal
    with comparison.server(data, ray) as server:
        play_in_a_thread(server)
    if comparison.scorer.result.decision == "broken":
        raise BrokenBotError(comparison.scorer.result)
    return comparison.scorer.result


def log_progress(result: Comparison) -> None:
    """Log the first deal, and every so many after it."""
    judged = result.deals + result.void_deals
    if result.deals and (judged == 1 or judged % DEALS_PER_LOG_LINE == 0):
        content = result.to_dict()
        figures = {key: content[key] for key in ("llr", "elo", "low", "high") if content[key] is not None}
        figures |= {"lower": result.test.lower, "upper": result.test.upper}
        log.info("comparing", deals=result.deals, **{key: round(it, 2) for key, it in figures.items()})


@contextlib.contextmanager
def progress_bar(comparison: ComparisonRun, terminal: Console) -> Iterator[None]:
    """Show where the LLR is between its bounds, or how many of a fixed number of deals are done."""
    columns = (progress.BarColumn(bar_width=14), progress.TextColumn("{task.description}"))
    with progress.Progress(
        *columns, console=terminal, refresh_per_second=5, redirect_stdout=False, transient=True
    ) as bar:
        task = bar.add_task("starting the bots", total=1)

        def show(result: Comparison) -> None:
            test, scorer = result.test, comparison.scorer
            if result.sequential:
                share, lead = (result.llr - test.lower) / (test.upper - test.lower), f"{_llr(result)}  {result.deals:,}"
            else:
                share, lead = scorer.judged / scorer.most_deals, f"{scorer.judged:,}/{scorer.most_deals:,}"
            bar.update(task, completed=share, description=f"{lead} deals  Elo {_elo(result)}")

        comparison.on_deal = show
        yield


def summary(result: Comparison, *, stopped: bool) -> str:
    """Return the decision, the figures behind it, and each bot's faults."""
    void = f", and {result.void_deals:,} void" if result.void_deals else ""
    lines = ["Stopped before a decision." if stopped else _headline(result)]
    if result.deals and not result.problem:
        lines.append(f"Elo      {_elo(result)}{', by way of the field' if result.field else ''}")
        if result.sequential:
            lines.append(f"Test     {_llr(result)}, for {result.test.elo1:+g} Elo against {result.test.elo0:+g}")
    lines += [f"Deals    {result.deals:,}{void}", f"Seed     {result.seed}", ""]
    lines.append(f"{'Bot':9}{'Seats':>7}{'Strikes':>9}{'Forfeits':>10}")
    lines += [
        f"{it.bot:9}{it.seats:7,}{it.strikes:9,}{it.forfeits:10,}" for it in (result.new, result.old, *result.field)
    ]
    return "\n".join(lines)


def first_faults(evidence: Evidence) -> Iterator[str]:
    """Yield each bot's, with what it printed."""
    for bot, first in evidence.faults.items():
        what = f"{first.fault.kind} at move {first.fault.move_number}: {first.fault.detail}"
        yield f"The first fault of {bot} was in match {first.match}, {what}"
        if first.output:
            yield quoted(first.output)


def _headline(result: Comparison) -> str:
    test = result.test
    match result.decision:
        case "broken":
            return f"No verdict: {result.problem}"
        case "stronger":
            return f"NEW leads OLD by more than {test.elo0:+g} Elo." if test.elo0 else "NEW is stronger."
        case "not-stronger":
            return f"NEW is not stronger: its lead is under {test.elo1 if result.sequential else test.elo0:+g} Elo."
        case "undecided":
            return "Undecided: it would take more deals to tell."


def _llr(result: Comparison) -> str:
    return f"LLR {result.llr:+.2f} ({result.test.lower:+.2f}, {result.test.upper:+.2f})"


def _elo(result: Comparison) -> str:
    return f"{result.elo:+z.0f} ({result.low:+z.0f} to {result.high:+z.0f})"
