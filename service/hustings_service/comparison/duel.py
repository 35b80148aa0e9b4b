"""A comparison while it is played."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from hustings_service.comparison.evidence import Evidence
from hustings_service.comparison.request import Request
from hustings_service.folders import logs_folder
from hustings_service.schedule.tournament_run import TournamentRun
from hustings_service.server.options import Options
from hustings_service.server.service import Service
from hustings_tournament.comparison import Comparison
from hustings_tournament.records import MatchRecord

MATCHES_PER_CORE = 4
"""How many may be scheduled beyond the deal that is next to be judged, so that a long match idles no other core."""


class Duel:
    """Run its `service`, and then read `scorer.result` and `evidence`."""

    def __init__(self, request: Request) -> None:
        """Raise `SetupError` at a mistake."""
        self._tournament, self.scorer = request.prepare()
        self.name, self.evidence = self._tournament.name, Evidence()
        self.on_deal: Callable[[Comparison], None] = lambda result: None
        """Called as each deal is judged. What it raises ends play, and is raised by the service."""

    @contextlib.contextmanager
    def service(self, data: str | os.PathLike[str] | None, ray: str | None = None) -> Iterator[Service]:
        """Yield a service that is yet to be opened. With no `data`, what it writes is deleted afterwards."""
        with contextlib.ExitStack() as stack:
            folder = Path(data or stack.enter_context(tempfile.TemporaryDirectory(prefix="hustings-compare-")))
            # Nothing resumes a comparison, so a signal need not wait for matches to end.
            yield Service(Options(data=folder, tokens=folder, drain=0.0, ray=ray), [self._tournament], plan=self._plan)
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
                await run.schedule(lineup.pairings(begun))
            self.evidence.add(record := await finished.get())
            for result in scorer.add(record):
                self.on_deal(result)
        if run.ledger.pending:
            run.cancel()
