"""The results against the schedule, and the schedule against the format."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from hustings.errors import quote
from hustings.phrases import counted
from hustings_tournament.audit.findings import Check
from hustings_tournament.audit.rulings import after_the_end
from hustings_tournament.comparison import NEW, OLD, Lineup
from hustings_tournament.export.layout import TOURNAMENT, Manifest, MatchResult
from hustings_tournament.formats import MOST_MATCHES, History, count_matches, next_round
from hustings_tournament.records import Pairing
from hustings_tournament.rulings import Ruling, RulingsInForce
from hustings_tournament.summary import MatchSummary


class ScheduleChecklist:
    """Ticks off each result against the schedule."""

    def __init__(
        self, manifest: Manifest, schedule: Iterable[Pairing], rulings: Sequence[Ruling], check: Check
    ) -> None:
        self._manifest, self._rulings, self._check = manifest, rulings, check
        self._verdict = RulingsInForce(rulings)
        self._scheduled: dict[int, Pairing] = {}
        self._played: dict[int, MatchSummary] = {}
        self._attempts: dict[int, int] = {}
        self._periods: dict[int, int] = {}
        self._redealt = 0
        tournament = manifest.tournament
        entrants = {bot.name for bot in tournament.bots}
        periods = {period.number for period in manifest.periods}
        last, rounds = Pairing(0, (), 0), 0
        for pairing in schedule:
            if pairing.number != last.number + 1:
                check.fail(f"the schedule has it after match {last.number}", pairing.number)
            # The formats keep a list for each round, so a wild number must not reach them.
            if not 1 <= pairing.round <= rounds + 1:
                check.fail(f"the schedule goes from round {rounds} to round {pairing.round}", pairing.number)
                continue
            if len(pairing.bots) != tournament.players or not entrants.issuperset(pairing.bots):
                check.fail(f"{quote(list(pairing.bots))} is not a table of this tournament's bots", pairing.number)
            if pairing.period not in periods:
                check.fail(f"it is scheduled for period {pairing.period}, which has no hash", pairing.number)
            self._scheduled[pairing.number] = last = pairing
            rounds = max(rounds, pairing.round)

    @property
    def history(self) -> History:
        """The tournament's history, with the first result for each number."""
        scheduled, played = list(self._scheduled.values()), list(self._played.values())
        return History(scheduled, played, self._manifest.withdrawn, self._rulings)

    def add(self, result: MatchResult) -> None:
        """Checks one result."""
        number, played = result.number, result.pairing
        if number in self._played:
            self._check.fail("it has a second result", number)
            return
        self._played[number] = result.summary
        due = self._scheduled.get(number)
        if due is None:
            self._check.fail("it has a result, but was never scheduled", number)
            return
        if difference := _difference(played, due):
            self._check.fail(f"it was played {difference} as scheduled", number)
        if played.period != due.period:
            self._check.fail(f"it was scheduled for period {due.period}, but played in {played.period}", number)
        first = self._attempts.setdefault(played.deal, played.attempt)
        if self._manifest.tournament.duplicate and played.attempt != first:
            self._check.fail(f"it was played on other cards than the rest of deal {played.deal}", number)
        # A restored backup deals what is left from a new secret, even in the middle of a duplicate deal.
        is_split = self._periods.setdefault(played.deal, played.period) != played.period
        self._redealt += played.attempt != due.attempt or is_split

    def close(self) -> None:
        """Checks what can be known only when every result is in."""
        manifest, check = self._manifest, self._check
        unplayed = [pairing for number, pairing in self._scheduled.items() if number not in self._played]
        withdrawn = set(manifest.withdrawn)
        for pairing in unplayed if manifest.state == "finished" else ():
            if withdrawn.isdisjoint(pairing.bots) and pairing.number not in self._verdict.struck:
                check.fail("it was scheduled, but has no result", pairing.number)
        if manifest.matches != len(self._played):
            check.fail(f"there are results for {len(self._played):,} matches, and should be for {manifest.matches:,}")
        check.passed = f"{counted(len(self._played), 'match')} played once each, as scheduled"
        if unplayed:
            check.passed += f"; {len(unplayed):,} not played"
        if self._redealt:
            check.passed += f"; {self._redealt:,} dealt afresh, as after a restart"
        if not check.failures:
            self._check_draw()

    def _check_draw(self) -> None:
        manifest, check = self._manifest, self._check
        if manifest.tournament.format == "ladder":
            check.unchecked = "the choice of a ladder's tables, which depends on who was connected"
            return
        try:
            stray = next(self._strays(), None)
        except (ValueError, LookupError, ArithmeticError) as error:
            check.fail(f"the tournament cannot be drawn: {error}")
            return
        if stray is None:
            return
        # An export does not say when a bot joined or left.
        if manifest.withdrawn or manifest.tournament.format == "swiss":
            check.unchecked = f"the draw from match {stray[0]} on, which differs as it would if a bot joined or left"
        else:
            check.fail(stray[1], stray[0])

    def _strays(self) -> Iterator[tuple[int, str]]:
        """Draws each round again from the results and the rulings before it."""
        tournament, scheduled = self._manifest.tournament, list(self._scheduled.values())
        if (count_matches(tournament) or 0) > MOST_MATCHES:
            raise ValueError(f"it has more than {MOST_MATCHES:,} matches")
        done = 0
        while done < len(scheduled) or self._manifest.state == "finished":
            if done < len(scheduled) and scheduled[done].number in self._verdict.rematches:
                done += 1
                continue
            drawn = self._draw(scheduled[:done], goes_on=done < len(scheduled))
            if not drawn and done == len(scheduled):
                return
            for due, found in zip_longest(drawn, scheduled[done : done + max(len(drawn), 1)]):
                if due is None:
                    yield found.number, f"it is scheduled, but a {tournament.format} has no such match"
                elif found is None:
                    yield due.number, f"a {tournament.format} has this match, but it is not scheduled"
                elif difference := _difference(found, due):
                    yield due.number, f"it is scheduled {difference} as the {tournament.format} is drawn"
            done += len(drawn)

    def _draw(self, before: list[Pairing], *, goes_on: bool) -> list[Pairing]:
        manifest, done = self._manifest, len(before)
        if lineup := _lineup(manifest):
            # A comparison stops as soon as its test has a verdict.
            return lineup.pairings(done // lineup.matches_per_deal + 1) if goes_on else []
        # Nothing is drawn after the end, whatever is ruled then.
        known = [it for it in self._rulings if it.after <= done and (goes_on or not after_the_end(it, manifest))]
        earlier = [summary for number, summary in self._played.items() if number <= done]
        return next_round(manifest.tournament, History(before, earlier, rulings=known))


def _lineup(manifest: Manifest) -> Lineup | None:
    """What `hustings compare` stores as a gauntlet with no file, though it lays the matches out in its own way."""
    tournament = manifest.tournament
    lineup = Lineup(tournament.players, tuple(tournament.contenders[2:]))
    is_comparison = tournament.contenders[:2] == [NEW, OLD] and tournament.challengers == lineup.sides
    return lineup if is_comparison and not (manifest.had_file or TOURNAMENT in manifest.files) else None


def _difference(found: Pairing, due: Pairing) -> str | None:
    if found.bots != due.bots:
        return f"with {quote(list(found.bots))}, and not {quote(list(due.bots))}"
    if found.deal != due.deal:
        return f"on deal {found.deal}, and not {due.deal}"
    return f"in round {found.round}, and not {due.round}" if found.round != due.round else None
