"""What was asked for, checked and turned into a tournament."""

import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import hustings
from hustings.errors import quote
from hustings_service.errors import SetupError
from hustings_service.launch.named_bots import NamedBot, bot_table, tournament_of
from hustings_tournament.comparison import MOST_DEALS, NEW, OLD, Lineup, Scorer
from hustings_tournament.formats import MOST_MATCHES
from hustings_tournament.spec import checks
from hustings_tournament.sprt import Sprt
from hustings_tournament.tournament import Tournament

_SEEDS = 2**53  # as many whole numbers as any reader of JSON holds exactly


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
