"""The tournaments that a service is playing: taking each on, and seeing it through."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import structlog

from hustings.errors import quote
from hustings_service.errors import PlayError, SetupError
from hustings_service.launch.sandbox import Sandbox
from hustings_service.schedule import claims
from hustings_service.schedule.ledger import Ledger
from hustings_service.schedule.plans import Plan
from hustings_service.schedule.tournament_run import TournamentRun
from hustings_service.server import prerequisites, whereabouts
from hustings_tournament.formats import count_matches, seeded
from hustings_tournament.provenance import facts
from hustings_tournament.store import State, Store, StoredTournament, StoreError
from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from hustings_service.server.service import Service

log = structlog.get_logger()


class Roster:
    """Each tournament is claimed in the store before it is played, and released afterwards."""

    def __init__(self, service: "Service", given: Sequence[Tournament], plan: Plan | None) -> None:
        """`given` are those whose files were on the command line."""
        self._service, self._given, self._plan = service, given, plan
        self.runs: dict[str, TournamentRun] = {}
        """Those being played, by name."""
        self.failed: set[str] = set()
        """Those that could not go on, until they are taken up again."""
        self.last_has_ended = False
        """Whether the one that was last put down is over, and not just stopped."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None

    async def create(self, tournament: Tournament) -> TournamentRun:
        """Begin a new tournament."""
        sandbox = await self.check(tournament)
        return self.launch(await self.enter(tournament, new=True), sandbox)

    async def take_up(self, stored: StoredTournament) -> TournamentRun:
        """Go on with a tournament just as the store has it."""
        self.check_commands(stored)
        sandbox = await self.check(stored.tournament)
        return self.launch(await self._open_ledger(lambda store: claims.claim(store, stored.name)), sandbox)

    def check_commands(self, stored: StoredTournament) -> None:
        """Raise `SetupError` if it would launch a command that no file on the command line, and no flag, allows."""
        given = {tournament.name for tournament in self._given}
        is_given = stored.name in given or stored.tournament.bots_from in given
        if not (self._service.options.allow_commands or is_given) and claims.launches_commands(stored.tournament):
            raise SetupError(
                f"{quote(stored.name)} launches commands; give `hustings serve` its file, or --allow-commands"
            )

    async def check(self, tournament: Tournament) -> Sandbox | None:
        """Raise `SetupError` if this server cannot play it. Return its sandbox."""
        others = [run.ledger.tournament for run in self.runs.values()]
        return await asyncio.to_thread(prerequisites.check, tournament, self._service.options, others)

    async def restore(self) -> None:
        """Take up each of the store's unfinished tournaments that can be."""
        for stored in await self._service.store_thread.call(Store.tournaments):
            if not stored.state.has_ended and stored.name not in self.runs:
                try:
                    await self.take_up(stored)
                except (SetupError, StoreError, ValueError) as error:
                    log.warning("tournament not resumed", tournament=stored.name, cause=str(error))

    async def enter(self, tournament: Tournament, *, new: bool) -> Ledger:
        """Seed it and put it in the store, or unless it must be `new`, find it there."""
        if tournament.seeds_from is not None:
            seeding = await self._service.store_thread.call(partial(claims.find_seeding, tournament=tournament))
            ranking = seeding.ranking or (await self._service.rater.rate(seeding.tournament_id)).ranking
            tournament = seeded(tournament, ranking, seeding.barred)
        self._service.access.check_names(tournament)
        paused = self._service.options.paused and not new
        return await self._open_ledger(partial(claims.enter, tournament=tournament, new=new, begin_paused=paused))

    def launch(self, ledger: Ledger, sandbox: Sandbox | None) -> TournamentRun:
        """Play one that has been entered."""
        tournament = ledger.tournament
        self.failed.discard(tournament.name)
        with structlog.contextvars.bound_contextvars(tournament=tournament.name):
            run = self.runs[tournament.name] = TournamentRun(ledger, self._service.facilities, sandbox, self._plan)
            if self._service.is_stopping:
                run.stop(0)
            elif not ledger.has_ended:
                log.info(
                    "tournament resumed" if ledger.drawn else "tournament started",
                    matches=count_matches(tournament),
                    url=self._service.url,
                    address=str(self._service.address),
                    secret_hash=ledger.secret.commitment,
                )
                if ledger.state is State.PAUSED:
                    log.warning("it is paused, and waits for `hustings admin resume`")
            elif not self._service.stays:
                log.warning("it has been played already; to play it afresh, give it another name or another --data")
            task = asyncio.create_task(self._see_through(run))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._changed.set())
        return run

    async def wait(self) -> None:
        """Return once none is being played and no more can come. Raises what made a service's only one fail."""
        while self._tasks or (self._service.stays and not self._service.is_stopping):
            self._changed.clear()
            await self._changed.wait()
        if self._failure is not None:
            raise self._failure

    def stop(self, drain: float) -> None:
        """Start no more matches, and give those under way so many seconds."""
        self._changed.set()
        for run in self.runs.values():
            run.stop(drain)

    async def stopped(self) -> None:
        """Return once each has been put down, however it went."""
        await asyncio.gather(*self._tasks)

    async def _open_ledger(self, claim: Callable[[Store], StoredTournament]) -> Ledger:
        def read(store: Store) -> Ledger:
            stored = claim(store)
            with claims.released_on_failure(store, stored.name):
                if not stored.state.has_ended:
                    whereabouts.settle(store, stored, self._service.options, self._service.address)
                    store.add_run(stored.id, facts())
                    # `run` asks for it to be played, but a restart of `serve` is not meant to undo a pause.
                    stored = stored if self._service.stays else claims.set_state(store, stored, State.RUNNING)
                return Ledger(store, stored, self._service.store_thread)

        return await self._service.store_thread.call(read)

    async def _see_through(self, run: TournamentRun) -> None:
        try:
            await run.play()
        except Exception as error:
            if self._service.stays:
                self.failed.add(run.name)
                expected = isinstance(error, PlayError | StoreError)
                log.error("tournament stopped; resume it to try again", cause=str(error), exc_info=not expected)
            else:
                self._failure = error
        finally:
            self.last_has_ended = run.ledger.has_ended
            del self.runs[run.name]
            with contextlib.suppress(StoreError):
                await self._service.store_thread.call(lambda store: store.release(run.name))
