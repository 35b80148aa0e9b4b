"""Where one seat lost most in a match, judged by playing on from what it knew at each move.

The best of many rough figures is mostly the luckiest. So each step measures, in worlds of its own, only what the step
before has picked out.
"""

import math
import statistics
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import Any

from hustings import Move, Replay
from hustings.phrases import counted
from hustings_service.launch.cores import count_cores
from hustings_service.workbench.judges import ChampionJudge, Judge, judge_for

TO_MEASURE, TO_CONFIRM = 64, 256
"""How many worlds find the best move's gain over the one made, and then that again for the few largest."""
SHOWN = 5
_Z95 = 1.96


@dataclass(frozen=True, slots=True)
class Gain:
    """A gain, in points of the final lead over the best rival."""

    mean: float
    margin: float
    """Half of its 95% interval."""

    @property
    def is_clear(self) -> bool:
        """Whether the whole interval is above zero."""
        return self.mean > self.margin

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.margin:.1f}"


@dataclass(frozen=True, slots=True)
class Slip:
    """A move, and another that did better."""

    number: int
    made: Move
    better: Move
    gain: Gain


@dataclass(frozen=True, slots=True)
class Habit:
    """All the slips with the same two verbs, and their mean gain."""

    made: str
    better: str
    times: int
    gain: Gain


@dataclass(frozen=True, slots=True)
class Review:
    """The costliest of each come first, and none is listed that chance could explain."""

    seat: int
    choices: int
    slips: tuple[Slip, ...]
    habits: tuple[Habit, ...]


def review(replay: Replay, seat: int) -> Review:
    """Return the same for the same replay every time. Raises `ReplayError` if a move is against the rules."""
    replay.verify()
    game, judge, choices = replay.game, judge_for(replay.game), {}
    by_champion = isinstance(judge, ChampionJudge)
    for text, state in zip(replay.moves, replay.walk(), strict=False):
        if state.seat == seat and len(state.legal_moves()) > 1:
            events = state.events(seat) if by_champion else []
            choices[state.move_number] = state.view(seat), events, game.parse_move(text)

    def slip_at(number: int) -> Slip | None:
        view, events, made = choices[number]
        best = judge.best(view, events, number)
        return None if best == made else _measured(judge, view, number, made, best, TO_MEASURE)

    def confirm(slip: Slip) -> Slip:
        return _measured(judge, choices[slip.number][0], slip.number, slip.made, slip.better, TO_CONFIRM)

    # A network plays on for long without the GIL. Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(count_cores() if by_champion else 1) as threads:
        slips = [slip for slip in threads.imap(slip_at, choices) if slip]
        # A chance that is missed once is often missed again and again, and that is one lesson.
        by_better = {slip.better: slip for slip in sorted(slips, key=lambda it: it.gain.mean)}
        confirmed = list(threads.imap(confirm, sorted(by_better.values(), key=lambda it: -it.gain.mean)[: 2 * SHOWN]))
    worst = sorted((it for it in confirmed if it.gain.is_clear), key=lambda it: -it.gain.mean)
    return Review(seat, len(choices), tuple(worst[:SHOWN]), tuple(_habits(slips)[:SHOWN]))


def in_words(found: Review, replay: Replay) -> Iterator[str]:
    """Yield its lines."""
    yield from _preamble(found, replay)
    if not found.slips:
        yield "\nNo other move does clearly better at any of them."
        return
    marks = dict.fromkeys(replay.referee_moves, " (by the referee)")
    yield "\nThe costliest moves:"
    yield from _table(
        ("Move", "Made", "Better", "Gain"),
        [(it.number, it.made.text + marks.get(it.number, ""), it.better.text, it.gain) for it in found.slips],
    )
    if found.habits:
        yield "\nThe costliest habits:"
        yield from _table(("Times", "Made", "Better", "Gain each time"), _habit_rows(found))


class PendingReview:
    """A review for the viewer. It takes seconds, so it is made on a thread, and only once it is asked for."""

    def __init__(self, replay: Callable[[], Replay], seat: int) -> None:
        self._replay, self._seat = replay, seat
        self._made: Future[dict[str, Any]] | None = None

    def __call__(self) -> dict[str, Any] | None:
        """Return it as a reel holds it, or `None` until it is ready."""
        if self._made is None:
            self._made = Future()
            # An executor's thread would hold up Ctrl-C.
            threading.Thread(target=self._make, args=(self._made, self._replay()), daemon=True).start()
        return self._made.result() if self._made.done() else None

    def _make(self, made: Future[dict[str, Any]], replay: Replay) -> None:
        try:
            found = review(replay, self._seat)
        except Exception as error:
            made.set_exception(error)
            return
        slips = [[it.number, it.made.text, it.better.text, str(it.gain)] for it in found.slips]
        words = " ".join(_preamble(found, replay))
        made.set_result({"words": words, "slips": slips, "habits": _habit_rows(found)})


def _preamble(found: Review, replay: Replay) -> Iterator[str]:
    yield f"Seat {found.seat} had a choice at {counted(found.choices, 'move')}."
    yield f"A gain is in its final lead, if every seat then plays as {judge_for(replay.game).name} does."


def _habit_rows(found: Review) -> list[tuple[object, ...]]:
    return [
        (it.times, it.made, f"another {it.made}" if it.better == it.made else it.better, str(it.gain))
        for it in found.habits
    ]


def _measured(judge: Judge, view: Any, number: int, made: Move, better: Move, worlds: int) -> Slip:
    gains = [theirs - ours for ours, theirs in judge.leads(view, (made, better), number, worlds)]
    return Slip(number, made, better, Gain(statistics.fmean(gains), _Z95 * statistics.stdev(gains) / math.sqrt(worlds)))


def _habits(slips: Iterable[Slip]) -> list[Habit]:
    by_verbs = defaultdict[tuple[str, str], list[Gain]](list)
    for slip in slips:
        by_verbs[slip.made.verb, slip.better.verb].append(slip.gain)
    habits = [
        Habit(
            made,
            better,
            times,
            Gain(sum(it.mean for it in gains) / times, math.hypot(*(it.margin for it in gains)) / times),
        )
        for (made, better), gains in by_verbs.items()
        if (times := len(gains)) > 1
    ]
    return sorted((it for it in habits if it.gain.is_clear), key=lambda it: -it.gain.mean * it.times)


def _table(heading: tuple[str, ...], rows: Sequence[tuple[object, ...]]) -> Iterator[str]:
    lines = [tuple(map(str, row)) for row in (heading, *rows)]
    first, second, third, _ = (max(map(len, column)) for column in zip(*lines, strict=True))
    for number, made, better, gain in lines:
        yield f"  {number:>{first}}  {made:<{second}}  {better:<{third}}  {gain}"
