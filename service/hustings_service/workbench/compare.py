"""Playing one bot against another until it is known which is stronger."""

import asyncio
import contextlib
import os
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

import hustings
from hustings import Replay
from hustings.errors import quote
from hustings_bots import Bot, builtin_names
from hustings_bots.bot import check_kind
from hustings_service.errors import PlayError, SetupError
from hustings_service.folders import logs_folder
from hustings_service.launch.output import MATCH, end_of_log, printable
from hustings_service.library import play_in_a_thread
from hustings_service.options import Options
from hustings_service.schedule.run import TournamentRun
from hustings_service.server import Server
from hustings_service.workbench.in_process import playing, table_of
from hustings_service.workbench.lineup import NamedBot, bot_table, tournament_of
from hustings_service.workbench.worker_messages import Mishap
from hustings_tournament.comparison import DEFAULT_TEST, MOST_DEALS, NEW, OLD, Comparison, Lineup, Scorer
from hustings_tournament.formats import MOST_MATCHES
from hustings_tournament.names import file_name
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.spec import checks
from hustings_tournament.sprt import Sprt
from hustings_tournament.tournament import Tournament

ComparedBot: TypeAlias = NamedBot | type[Bot]

_SEEDS = 2**53  # as many whole numbers as any reader of JSON holds exactly

MATCHES_PER_CORE = 4
"""How many may be scheduled beyond the deal that is next to be judged, so that a long match idles no other core."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The arguments of `compare`, as they were given."""

    game: str
    new: ComparedBot
    old: ComparedBot
    players: int | None
    field: Sequence[ComparedBot]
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
    data: str | os.PathLike[str] | None = None
    ray: str | None = None
    in_process: bool | None = None

    @property
    def bots(self) -> dict[str, ComparedBot]:
        """By their names in the comparison."""
        if isinstance(self.field, str | os.PathLike):
            raise SetupError(f"field must be a list of bots, such as [{quote(os.fspath(self.field))}]")
        return {NEW: self.new, OLD: self.old} | {f"field-{number}": bot for number, bot in enumerate(self.field, 1)}

    @property
    def classes(self) -> dict[str, type[Bot]]:
        """Those bots that are given as classes."""
        return {name: bot for name, bot in self.bots.items() if isinstance(bot, type)}

    def is_in_process(self, game: hustings.Game[Any]) -> bool:
        """Return whether to play with no referee. Raises `SetupError` if it is asked to, and for what only one has."""
        asked = [key for key, value in (("clock", self.clock), ("data", self.data), ("ray", self.ray)) if value]
        if self.in_process is None and not self.classes:
            return not asked and all(bot in builtin_names(game) for bot in self.bots.values())
        if self.in_process is False:
            if self.classes:
                raise SetupError("a class can only be played in process; to have it refereed, give its folder")
            return False
        if asked:
            raise SetupError(f"in process there is no clock, store or cluster; leave out {asked[0]}")
        return True

    def prepare(self) -> tuple[Tournament, Scorer]:
        """Return what to play and what judges it. Every mistake raises `SetupError`."""
        try:
            test = Sprt(self.elo0, self.elo1, self.alpha, self.beta)
            game = hustings.load(self.game, players=self.players, edition=self.edition)
        except (ValueError, hustings.UnknownGameError) as error:
            raise SetupError(str(error)) from None
        lineup = Lineup(game.players, tuple(self.bots)[2:])
        most_deals = self._most_deals(lineup)
        seed = secrets.randbelow(_SEEDS) if self.seed is None else self.seed
        params, in_process = {NEW: self.new_params, OLD: self.old_params}, self.is_in_process(game)
        bots = [_table(name, bot, params.get(name), game, in_process=in_process) for name, bot in self.bots.items()]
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


def _table(
    name: str, bot: ComparedBot, params: Mapping[str, Any] | None, game: hustings.Game[Any], *, in_process: bool
) -> dict[str, Any]:
    """Return a bot's `[[bots]]` table. In process it may also be a class, or a file of Python."""
    keys: dict[str, Any]
    if isinstance(bot, type):
        try:
            check_kind(bot)
        except TypeError as error:
            raise SetupError(f"{name}: {error}") from None
        keys = {"remote": True}
    elif in_process and isinstance(bot, str | os.PathLike) and str(bot).endswith(".py") and os.path.isfile(bot):  # noqa: PTH113
        keys = {"command": [sys.executable, str(path := Path(bot).absolute())], "cwd": str(path.parent)}
    else:
        return bot_table(name, bot, params, game)
    return {"name": name, "params": {} if params is None else params, **keys}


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
    output: str = ""
    """In process, what was printed in the match in which a bot failed, and the traceback."""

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
    """A comparison while it is played. Run its `server` or `play_in_process`, and then read its `scorer`."""

    def __init__(self, request: Request) -> None:
        """Raise `SetupError` at a mistake."""
        self._tournament, self.scorer = request.prepare()
        self.name, self.evidence, self._request = self._tournament.name, Evidence(), request
        self.is_in_process = request.is_in_process(self._tournament.load_game())
        self.on_deal: Callable[[Comparison], None] = lambda result: None
        """Called as each deal is judged. What it raises ends play, and is raised by the server."""

    def play_in_process(self) -> None:
        """Play it all with no referee. A bot's first exception or illegal move ends it with no verdict."""
        scorer, table = self.scorer, table_of(self._tournament, self._request.classes)
        deals = map(scorer.lineup.pairings, range(1, scorer.most_deals + 1))
        with playing(self._tournament, table, deals) as records:
            while not scorer.is_over:
                if isinstance(record := next(records), Mishap):
                    scorer.break_off(_printable(f"{record.bot} {record.what}"))
                    self.evidence.output = _printable(record.output)
                else:
                    self._judge(record)

    def _judge(self, record: MatchRecord) -> None:
        self.evidence.add(record)
        for result in self.scorer.add(record):
            self.on_deal(result)

    @contextlib.contextmanager
    def server(self) -> Iterator[Server]:
        """Yield a server that is yet to be opened. With no `data`, what it writes is deleted afterwards."""
        data, ray = self._request.data, self._request.ray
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
            self._judge(await finished.get())
        if run.schedule.pending:
            run.cancel()


def _printable(text: str) -> str:
    return printable(text.encode(errors="replace")).strip()


class BrokenBotError(PlayError):
    """A bot cannot start or keeps forfeiting, so there is no verdict. `result` has each bot's faults."""

    def __init__(self, result: Comparison) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return str(self.result.problem)


def compare(
    game: str,
    new: ComparedBot,
    old: ComparedBot,
    *,
    players: int | None = None,
    field: Sequence[ComparedBot] = (),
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
    in_process: bool | None = None,
    on_deal: Callable[[Comparison], None] | None = None,
) -> Comparison:
    """Do what `hustings compare` does. It works in a notebook and from several threads, and Ctrl-C stops it cleanly.

    A bot may also be a subclass of `Bot`, which is played in process.
    `on_deal` is given the result so far, on the referee's thread if there is one. What it raises ends play, and is
    raised here. A mistake raises `SetupError`, and a bot that cannot start or keeps failing `BrokenBotError`.
    """
    request = Request(
        game=game, new=new, old=old, players=players, field=field, new_params=new_params, old_params=old_params,
        elo0=elo0, elo1=elo1, alpha=alpha, beta=beta, deals=deals, max_deals=max_deals, clock=clock, seed=seed,
        cores=cores, edition=edition, data=data, ray=ray, in_process=in_process,
    )  # fmt: skip
    comparison = ComparisonRun(request)
    if on_deal is not None:
        comparison.on_deal = on_deal
    if comparison.is_in_process:
        comparison.play_in_process()
    else:
        with comparison.server() as server:
            play_in_a_thread(server)
    if comparison.scorer.result.decision == "broken":
        error = BrokenBotError(comparison.scorer.result)
        if comparison.evidence.output:
            error.add_note(comparison.evidence.output)
        raise error
    return comparison.scorer.result
