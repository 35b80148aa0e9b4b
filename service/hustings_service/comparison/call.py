"""Comparing two bots from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hustings_service.comparison.duel import Duel
from hustings_service.comparison.request import Request
from hustings_service.errors import PlayError
from hustings_service.launch.named_bots import NamedBot
from hustings_service.library import play_in_a_thread
from hustings_tournament.comparison import DEFAULT_TEST, Comparison


class BrokenBotError(PlayError):
    """A bot cannot start or keeps forfeiting, so there is no verdict. `result` has each bot's faults."""

    def __init__(self, result: Comparison) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return str(self.result.problem)


def compare(
    game: str,
    new: NamedBot,
    old: NamedBot,
    *,
    players: int | None = None,
    field: Sequence[NamedBot] = (),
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
    on_deal: Callable[[Comparison], None] | None = None,
) -> Comparison:
    """Do what `hustings compare` does. It works in a notebook and from several threads, and Ctrl-C stops it cleanly.

    `on_deal` is called on the referee's thread with the result so far; what it raises ends play and is raised here.
    A mistake raises `SetupError`, and a bot that cannot start or keeps forfeiting `BrokenBotError`.
    """
    request = Request(
        game=game, new=new, old=old, players=players, field=field, new_params=new_params, old_params=old_params,
        elo0=elo0, elo1=elo1, alpha=alpha, beta=beta, deals=deals, max_deals=max_deals, clock=clock, seed=seed,
        cores=cores, edition=edition,
    )  # fmt: skip
    duel = Duel(request)
    if on_deal is not None:
        duel.on_deal = on_deal
    with duel.service(data, ray) as service:
        play_in_a_thread(service)
    if duel.scorer.result.decision == "broken":
        raise BrokenBotError(duel.scorer.result)
    return duel.scorer.result
