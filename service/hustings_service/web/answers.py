"""What the runner tells the pages' process, and does for it. A team's forms lead to the same code as its commands."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hustings_api.v1.submissions_pb2 import WatchSubmissionResponse
from hustings_service.access.tokens import TokenRegistry
from hustings_service.api.practice import Practice
from hustings_service.api.sign_ups import SignUps
from hustings_service.api.submissions import Submissions
from hustings_service.schedule.manager import TournamentManager
from hustings_service.schedule.resources import SharedResources
from hustings_service.web.entry import ContestNews, Entry


@dataclass(frozen=True, slots=True, kw_only=True)
class PageAnswers:
    """The parts of a server that its pages reach."""

    addresses: Sequence[str]
    fingerprint: str | None
    manager: TournamentManager
    shared: SharedResources
    tokens: TokenRegistry
    sign_ups: SignUps
    submissions: Submissions
    practice: Practice

    def by_name(self) -> dict[str, Callable[..., Any]]:
        """Return each answer. The pages have already made sure of the team that any of them names."""
        return {
            "metrics": self.shared.metrics.scrape,
            "news": self._news,
            "entry": self._entry,
            "sign_up": self.sign_ups.sign_up,
            "replace_token": self.tokens.replace,
            "history": self.submissions.history,
            "expect": self.submissions.expect,
            "take": self.submissions.take,
            "restore": self.submissions.restore,
            "submission": self._submission,
            "practise": self.practice.begin,
            "is_practising": self.practice.is_playing,
            "practice_result": self.practice.result,
        }

    def _news(self, known: Sequence[tuple[int, int]]) -> dict[str, Any]:
        """Return what the pages cannot read in the store."""
        return {
            "played": [run.schedule.id for run in self.manager.runs.values()],
            "connected": [bot for bot, it in self.shared.lobby.peers.items() if it.streams],
            "matches": self.shared.live_matches.matches(),
            "moves": self.shared.live_matches.moves(dict(known)),
            "entry": self._entry(),
        }

    def _entry(self) -> Entry:
        contests = {
            run.name: ContestNews(it.stage.value, len(it.queue.places), 60 * round(it.seconds_left / 60))
            for run in self.manager.runs.values()
            if (it := run.contest)
        }
        return Entry(self.addresses, self.fingerprint, self.sign_ups.takes_teams, contests)

    async def _submission(self, team: str, tournament: str, number: int) -> WatchSubmissionResponse:
        async with contextlib.aclosing(self.submissions.watch(team, tournament, number)) as news:
            return await anext(news)
