"""One tournament's schedule and secrets: in memory only once they are in the store, and only until they are played."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import methodcaller
from typing import TypeVar

import structlog

from hustings_service.concurrency import Notifier
from hustings_service.store_thread import StoreThread
from hustings_tournament.elo import PROVISIONAL_BELOW
from hustings_tournament.formats import History
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.rulings import Ruling, RulingsInForce
from hustings_tournament.secret import Secret
from hustings_tournament.store import Store, StoredTournament, SubmissionState, TournamentState
from hustings_tournament.stored_matches import HistoryReader
from hustings_tournament.summary import latest_versions
from hustings_tournament.tournament import Tournament

_T = TypeVar("_T")

log = structlog.get_logger()


class StoredSchedule:
    """One tournament's field, schedule, secrets and rulings, which change in the store before they do in memory.

    A pairing is stored before it is played and a result before it counts, so a crash at any moment loses neither.
    What play depends on waits for a failing store. What the organiser asks for raises `StoreError` instead.
    """

    def __init__(self, store: Store, stored: StoredTournament, store_thread: StoreThread) -> None:
        """Read it all. This blocks, so it is for the store's thread."""
        self.id, self.state = stored.id, stored.state
        self.tournament: Tournament = stored.tournament
        self.withdrawn = stored.withdrawn
        history = HistoryReader(store, self.id).read()
        self.played = len(history.summaries)
        self.latest: Pairing | None = None
        """The last to have been scheduled."""
        self.drawn = Counter[str]()
        """The bots that have been scheduled to play, each with its number of deals."""
        self.rulings = history.rulings
        self.verdict = RulingsInForce(self.rulings)
        periods = store.periods(self.id)
        self.secrets = {period.number: period.secret for period in periods if not period.revealed}
        """By period, for those not yet revealed."""
        self._note(pairings := history.pairings)
        self.rematches = [it for it in pairings if it.number in self.verdict.rematches]
        # Never played are a rematch that was called off, and what a cancelled tournament left, whose secret is out.
        done = {summary.number for summary in history.summaries} | self.verdict.struck.keys()
        self.pending = {it.number: it for it in pairings if it.number not in done and it.period in self.secrets}
        self.period, self.period_began = periods[-1].number, periods[-1].began
        self.secret = periods[-1].secret
        uploads = (bot for bot in self.tournament.bots if bot.upload is not None)
        played_as = latest_versions(history.summaries) if self.tournament.submissions else {}
        self.untried = {bot.name: None for bot in uploads if played_as.get(bot.name) != bot.version("")}
        """The uploads that have not been drawn since they became their teams' bots, earliest first."""
        self.unchecked = [it for it in store.submissions(self.id) if it.state is SubmissionState.WAITING]
        """The submissions that were waiting when this was read."""
        self.played_on = float(store.setting(self._played_on_key) or 0)
        """The seconds for which a contest's frozen bots have played."""
        self._store_thread = store_thread
        self._attempt = store.next_attempt(self.id) if not self.has_ended else 0
        self.changed = Notifier()
        """Notified at each result, and any other change."""

    @property
    def has_ended(self) -> bool:
        """Whether this runner has no more to play."""
        return self.state.has_ended

    @property
    def kept_out(self) -> frozenset[str]:
        """The bots that are paired no more, and forfeit what is scheduled: the withdrawn and the disqualified."""
        return self.withdrawn.union(self.verdict.disqualified)

    def unproven(self) -> list[str]:
        """Return the uploads that could not yet be placed by their own code: the untried, and then the provisional."""
        uploads = (bot.name for bot in self.tournament.bots if bot.upload is not None)
        return [*self.untried, *(bot for bot in uploads if self.drawn[bot] < PROVISIONAL_BELOW)]

    async def pairings(self) -> list[Pairing]:
        """Read all that have been scheduled."""
        return await self._store_thread.call_with_retry(lambda store: store.pairings(self.id))

    async def history(self) -> History:
        """Read what a format works from."""
        reader = await self._store_thread.call_with_retry(lambda store: HistoryReader(store, self.id).read())
        return reader.everything(self.withdrawn)

    def left_over(self) -> list[Pairing]:
        """Return what earlier runs scheduled and did not finish. Bots may have seen those deals, so they get others."""
        return [self._redealt(pairing, self._attempt) for pairing in self.pending.values()]

    async def again(self, pairing: Pairing) -> Pairing:
        """Return the pairing to play in place of one that the referee failed at."""
        return self._redealt(
            pairing, await self._store_thread.call_with_retry(lambda store: store.next_attempt(self.id))
        )

    async def add(self, pairings: Sequence[Pairing]) -> list[Pairing]:
        """Commit to playing these on the latest secret, and return them as they are stored."""
        pairings = [it if it.period == self.period else dataclasses.replace(it, period=self.period) for it in pairings]
        await self._store_thread.call_with_retry(lambda store: store.add_pairings(self.id, pairings))
        self._note(pairings)
        for bot in pairings[0].bots if self.untried else ():
            self.untried.pop(bot, None)
        self.pending.update((it.number, it) for it in pairings)
        return pairings

    async def keep(self, record: MatchRecord) -> None:
        """Store a result."""
        await self._store_thread.call_with_retry(lambda store: store.add_match(self.id, record))
        self.played += 1
        del self.pending[record.pairing.number]
        self.changed.notify()

    async def rule(self, make: Callable[[Store], _T]) -> _T:
        """Have a ruling stored. Whatever comes of that, call `catch_up` before anything more is scheduled."""
        return await self._store_thread.call(make)

    async def catch_up(self) -> list[Pairing]:
        """Take in the rulings that have been stored, and return their rematches."""
        last = self.latest.number if self.latest else 0

        def read(store: Store) -> tuple[list[Ruling], list[Pairing]]:
            if rematches := store.pairings(self.id, after=last):
                # They were given the next attempt. Use it up, so that after a crash they get other cards.
                store.next_attempt(self.id)
            return store.rulings(self.id), rematches

        self.rulings, rematches = await self._store_thread.call_with_retry(read)
        self.verdict = RulingsInForce(self.rulings)
        self.rematches += rematches
        self._note(rematches)
        self.pending.update((it.number, it) for it in rematches)
        self.changed.notify()
        return rematches

    def call_off(self, numbers: Iterable[int]) -> None:
        """Wait no longer for these rematches, whose ruling has been reversed."""
        for number in numbers:
            del self.pending[number]
        self.changed.notify()

    async def renew_secret(self) -> None:
        """Begin the next period."""
        fresh, number = Secret.fresh(), self.period + 1
        period = await self._store_thread.call_with_retry(lambda store: store.add_period(self.id, number, fresh))
        self.period, self.period_began, self.secret = number, period.began, period.secret
        self.secrets[number] = period.secret
        log.info("secret renewed", period=number, secret_hash=period.secret.commitment)

    async def reveal_past_secrets(self) -> None:
        """Reveal each earlier period's, once all its matches have ended."""
        if len(self.secrets) > 1:
            for number in sorted(self.secrets.keys() - {self.period, *(it.period for it in self.pending.values())}):
                await self._store_thread.call_with_retry(methodcaller("reveal_period", self.id, number))
                log.info("secret revealed", period=number, secret=self.secrets.pop(number).reveal())

    async def set_state(self, state: TournamentState) -> None:
        """Pause, resume or cancel."""
        await self._store_thread.call(lambda store: store.set_state(self.id, state))
        # It may have finished while this waited its turn.
        self.state = self.state if self.has_ended else state
        self.changed.notify()

    async def finish(self) -> None:
        """Every match has been played. Like cancelling, that reveals every secret."""

        def end(store: Store) -> TournamentState:
            store.set_state(self.id, TournamentState.FINISHED)
            stored = store.find_tournament(self.tournament.name)
            assert stored is not None
            return stored.state

        # One that was cancelled and then reopened is cancelled once more.
        self.state = await self._store_thread.call_with_retry(end)
        self.changed.notify()

    async def set_field(self, tournament: Tournament, withdrawn: frozenset[str]) -> None:
        """Change who is in it."""

        def write(store: Store) -> None:
            store.update_tournament(self.id, tournament)
            store.set_withdrawn(self.id, withdrawn)

        await self._store_thread.call(write)
        self.tournament, self.withdrawn = tournament, withdrawn
        self.changed.notify()

    async def note_played_on(self, seconds: float) -> None:
        """Change `played_on`."""
        await self._store_thread.call(lambda store: store.set_setting(self._played_on_key, str(seconds)))
        self.played_on = seconds

    @property
    def _played_on_key(self) -> str:
        """It names the deadline, so that the count begins again if that is moved."""
        rules = self.tournament.submissions
        return f"seconds played in {self.tournament.name} since {rules and rules.closes}"

    def _note(self, pairings: Sequence[Pairing]) -> None:
        for pairing in pairings:
            counted = self.latest.bots if self.latest and self.latest.deal == pairing.deal else ()
            for bot in set(pairing.bots).difference(counted):
                self.drawn[bot] += 1
            self.latest = pairing

    def _redealt(self, pairing: Pairing, attempt: int) -> Pairing:
        """In duplicate play the other rotations need the same cards."""
        return pairing if self.tournament.duplicate else dataclasses.replace(pairing, attempt=attempt)
