"""Comparing two bots: who sits where, what a deal scores, and what the deals come to. See `docs/compare.md`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, TypeAlias

from hustings_tournament.records import FaultKind, MatchRecord, Pairing, SeatRecord
from hustings_tournament.sprt import Decision, Sprt, Verdict

NEW, OLD = "new", "old"
DEFAULT_TEST = Sprt(elo0=0, elo1=50)
MOST_DEALS = 5000
FORFEITED_DEALS = 3
"""A bot is broken if it forfeits in this many deals in a row, or in this many and more than `FORFEITED_SHARE`."""
FORFEITED_SHARE = 0.1

Conclusion: TypeAlias = Decision | Literal["undecided", "broken"]


@dataclass(frozen=True, slots=True)
class Lineup:
    """Who sits where: NEW has one seat and OLD the rest, or each in turn has one seat among the same field."""

    players: int
    field: tuple[str, ...] = ()

    @property
    def sides(self) -> tuple[str, ...]:
        """The bots that go round the table."""
        return (NEW, OLD) if self.field else (NEW,)

    @property
    def matches_per_deal(self) -> int:
        """One for each side in each seat."""
        return len(self.sides) * self.players

    def pairings(self, deal: int) -> list[Pairing]:
        """The matches of a deal, which counts from 1. Each deal moves one bot further along the field."""
        rivals = self.field or (OLD,)
        others = [rivals[(deal - 1 + place) % len(rivals)] for place in range(self.players - 1)]
        circles = [(side, *others) for side in self.sides]
        tables = [circle[turn:] + circle[:turn] for turn in range(self.players) for circle in circles]
        first = (deal - 1) * self.matches_per_deal + 1
        return [Pairing(number, bots, deal) for number, bots in enumerate(tables, first)]

    def score(self, matches: Sequence[MatchRecord]) -> float:
        """NEW's score on a whole deal, from 0 to 1. Between equals its mean is a half, whatever the seats are worth."""
        # Whole numbers until the end, so that deals which went alike have the very same score.
        halves = most = 0
        for match in matches:
            side = next(seat for seat in match.seats if seat.bot in self.sides)
            for rival in (seat for seat in match.seats if seat is not side):
                taken = (side.rank < rival.rank) + (side.rank <= rival.rank)
                halves += taken if side.bot == NEW else 2 - taken
                most += 2
        return halves / most

    def judge(self, test: Sprt, scores: Sequence[float]) -> Verdict:
        """The test's verdict, in Elo between NEW and OLD."""
        # A field stands between the sides, so that each is only half of their gap away from it.
        steps = len(self.sides)
        verdict = replace(test, elo0=test.elo0 / steps, elo1=test.elo1 / steps).judge(scores)
        return replace(verdict, elo=verdict.elo * steps, low=verdict.low * steps, high=verdict.high * steps)


@dataclass(frozen=True, slots=True)
class Conduct:
    """How one bot behaved."""

    bot: str
    """Its name here: "new", "old", or "field-1" and so on."""
    seats: int = 0
    """How many it had, over all the matches."""
    strikes: int = 0
    forfeits: int = 0

    def after(self, seat: SeatRecord) -> "Conduct":
        """The bot's conduct with one more seat counted."""
        return Conduct(self.bot, self.seats + 1, self.strikes + seat.strikes, self.forfeits + seat.forfeited)


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """What the deals so far show."""

    decision: Conclusion
    elo: float
    """NEW's lead."""
    low: float
    high: float
    """With `low`, a 95% interval, which does not allow for having stopped at a decision."""
    llr: float
    test: Sprt
    sequential: bool
    """False for a fixed number of deals, where the interval decides and `llr` does not."""
    deals: int
    """How many were scored."""
    void_deals: int
    """How many more were left out, because a bot other than NEW forfeited in them."""
    seed: int
    new: Conduct
    old: Conduct
    field: tuple[Conduct, ...]
    problem: str | None
    """Which bot is broken, and how."""

    def to_dict(self) -> dict[str, Any]:
        """The comparison as `--json` prints it. A broken bot's figures would mislead, so they are `None`."""
        content = asdict(self)
        content["test"] |= {"lower": self.test.lower, "upper": self.test.upper}
        content["field"] = list(content["field"])
        return content | dict.fromkeys(("elo", "low", "high", "llr") if self.problem else ())


class Scorer:
    """Takes matches in any order, and judges whole deals in the order of their numbers."""

    def __init__(self, lineup: Lineup, test: Sprt, *, most_deals: int, sequential: bool, seed: int) -> None:
        """Unless it is `sequential`, only a broken bot ends it before `most_deals`."""
        self.lineup, self.most_deals = lineup, most_deals
        self.judged = 0
        """How many deals, void ones included."""
        self.is_over = False
        self._test, self._sequential, self._seed = test, sequential, seed
        self._waiting: dict[int, list[MatchRecord]] = {}
        self._scores: list[float] = []
        self._conduct = {bot: Conduct(bot) for bot in (NEW, OLD, *lineup.field)}
        self._sat_in, self._forfeited_in, self._in_a_row = Counter[str](), Counter[str](), Counter[str]()
        self._last_forfeit: dict[str, SeatRecord] = {}
        self.result = self._describe(lineup.judge(test, []), "undecided", None)

    def add(self, match: MatchRecord) -> list[Comparison]:
        """Returns the result after each deal that this match allows to be judged."""
        self._waiting.setdefault(match.pairing.deal, []).append(match)
        results = []
        while not self.is_over and len(self._waiting.get(self.judged + 1, ())) == self.lineup.matches_per_deal:
            self.judged += 1
            self._count(sorted(self._waiting.pop(self.judged), key=lambda it: it.pairing.number))
            self._judge()
            results.append(self.result)
        return results

    def break_off(self, problem: str) -> None:
        """Ends it with no verdict, because of a bot that is broken in that way."""
        self.is_over, self.result = True, replace(self.result, decision="broken", problem=problem)

    def _count(self, matches: Sequence[MatchRecord]) -> None:
        seats = [seat for match in matches for seat in match.seats]
        for seat in seats:
            self._conduct[seat.bot] = self._conduct[seat.bot].after(seat)
        forfeits = {seat.bot: seat for seat in seats if seat.forfeited}
        self._last_forfeit |= forfeits
        for bot in {seat.bot for seat in seats}:
            self._sat_in[bot] += 1
            self._forfeited_in[bot] += bot in forfeits
            self._in_a_row[bot] = self._in_a_row[bot] + 1 if bot in forfeits else 0
        # NEW pays for its own forfeits, and gains nothing by another's.
        if forfeits.keys() <= {NEW}:
            self._scores.append(self.lineup.score(matches))

    def _judge(self) -> None:
        verdict = self.lineup.judge(self._test, self._scores)
        decision = self._decide(verdict)
        is_last = decision is not None or self.judged == self.most_deals
        problems = [problem for bot in self._last_forfeit if (problem := self._problem(bot, is_last=is_last))]
        self.is_over = is_last or bool(problems)
        conclusion: Conclusion = "broken" if problems else decision or "undecided"
        self.result = self._describe(verdict, conclusion, "; ".join(problems) or None)

    def _decide(self, verdict: Verdict) -> Decision | None:
        if self._sequential:
            return verdict.decision
        if self.judged < self.most_deals or verdict.low <= self._test.elo0 <= verdict.high:
            return None
        return "stronger" if verdict.low > self._test.elo0 else "not-stronger"

    def _problem(self, bot: str, *, is_last: bool) -> str | None:
        fault = self._last_forfeit[bot].faults[-1]
        if fault.kind is FaultKind.ABSENT:
            return f"{bot} {fault.detail}"
        count, deals = self._forfeited_in[bot], self._sat_in[bot]
        is_often = count > FORFEITED_SHARE * deals and (is_last or count >= FORFEITED_DEALS)
        if is_often or self._in_a_row[bot] >= FORFEITED_DEALS:
            return f"{bot} forfeited in {count:,} of its {deals:,} deals (last fault, {fault.kind}: {fault.detail})"
        return None

    def _describe(self, verdict: Verdict, decision: Conclusion, problem: str | None) -> Comparison:
        new, old, *field = self._conduct.values()
        return Comparison(
            decision=decision,
            elo=verdict.elo,
            low=verdict.low,
            high=verdict.high,
            llr=verdict.llr,
            test=self._test,
            sequential=self._sequential,
            deals=verdict.deals,
            void_deals=self.judged - verdict.deals,
            seed=self._seed,
            new=new,
            old=old,
            field=tuple(field),
            problem=problem,
        )
