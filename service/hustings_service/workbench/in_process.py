"""Playing Python bots in a `match_worker` on each core. By seed they make the moves that they would with a referee."""

import contextlib
import itertools
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import cloudpickle

from hustings import Replay
from hustings.errors import quote
from hustings_bots import Bot, builtin
from hustings_service.errors import PlayError, SetupError
from hustings_service.launch.child import Child, ChildEndedError, share_out
from hustings_service.launch.cores import count_cores
from hustings_service.workbench.worker_messages import Match, Mishap, Script, Table
from hustings_tournament.records import MatchRecord, Pairing, SeatRecord
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant, Tournament

_PYTHON = re.compile(r"python[\d.]*(\.exe)?|py", re.IGNORECASE)


def table_of(tournament: Tournament, classes: Mapping[str, type[Bot]]) -> Table:
    """Return what the workers need, with those classes in place of the bots of their names. Raises `SetupError`."""
    bots: dict[str, Script | bytes] = {}
    for bot in tournament.bots:
        kind = classes.get(bot.name) or (bot.builtin and builtin(bot.builtin))
        try:
            bots[bot.name] = cloudpickle.dumps(kind) if kind else _script_of(bot)
        except Exception as error:  # Pickling runs the class's own code.
            raise SetupError(f"{bot.name} cannot be played in process: {error}") from None
    params = {bot.name: json.dumps(dict(bot.params)) for bot in tournament.bots}
    return Table(tournament.load_game(), bots, params, [str(Path(place).absolute()) for place in sys.path])


def _script_of(bot: Entrant) -> Script:
    if bot.protocol == "stdio":
        raise ValueError("it plays on standard input and output, and so needs a process of its own")
    program, *words = bot.command or ("",)
    words = list(itertools.dropwhile(lambda word: word in ("-u", "-B"), words))
    is_module = words[:1] == ["-m"]
    target, *arguments = words[is_module:] or [""]
    if not (_PYTHON.fullmatch(os.path.basename(program)) and target and not target.startswith("-")):  # noqa: PTH119
        raise ValueError(f"its command is {quote(' '.join(bot.command or ()))}, and not one such as 'python bot.py'")
    if bot.build or bot.simulator:
        raise ValueError(f"it needs {'a build' if bot.build else 'the simulator'}")
    return Script(bot.cwd or Path.cwd(), target, is_module, tuple(arguments))


@contextlib.contextmanager
def playing(
    tournament: Tournament, table: Table, batches: Iterable[Sequence[Pairing]]
) -> Iterator[Iterator[MatchRecord | Mishap]]:
    """Yield the matches' records, in order, while the workers play ahead. Leaving ends the workers at once."""
    with contextlib.ExitStack() as stack:
        workers = []
        for _ in range(min(tournament.cores or sys.maxsize, count_cores())):
            workers.append(
                worker := stack.enter_context(contextlib.closing(Child("hustings_service.workbench.match_worker")))
            )
            worker.send(table)
        yield _records(tournament, workers, batches)


def _records(
    tournament: Tournament, workers: Sequence[Child], batches: Iterable[Sequence[Pairing]]
) -> Iterator[MatchRecord | Mishap]:
    assert tournament.seed is not None
    secret, bots = Secret.from_seed(tournament.seed), {bot.name: bot for bot in tournament.bots}
    try:
        for batch, answers in share_out(workers, batches, lambda batch: [_match(secret, it) for it in batch]):
            for pairing, answer in zip(batch, answers, strict=True):
                yield answer if isinstance(answer, Mishap) else _record(pairing, answer, bots)
    except ChildEndedError as ending:
        raise PlayError(
            f"the process that played the bots {ending}; to see which bot is at fault, have them refereed"
        ) from None


def _match(secret: Secret, pairing: Pairing) -> Match:
    seeds = [secret.bot_seed(pairing, seat) for seat in range(len(pairing.bots))]
    return Match(pairing.number, pairing.bots, secret.deal_seed(pairing), seeds)


def _record(pairing: Pairing, replay: Replay, bots: Mapping[str, Entrant]) -> MatchRecord:
    assert replay.outcome is not None
    ends = zip(pairing.bots, replay.outcome.ranks, replay.outcome.scores, strict=True)
    seats = tuple(SeatRecord(name, "", rank, score, False, bots[name].clock) for name, rank, score in ends)
    return MatchRecord(pairing, seats, replay, (), datetime.now(UTC), 0.0, 0.0)
