"""What a server must have before it can play a tournament: bots that can be launched, and a sandbox."""

import os
from collections.abc import Iterable
from pathlib import Path

from hustings.errors import quote
from hustings_bots.builtin_bots import check_builtin
from hustings_service.errors import SetupError
from hustings_service.launch.sandbox import Sandbox
from hustings_service.server.options import Options
from hustings_tournament.tournament import Tournament


def check(tournament: Tournament, options: Options, others: Iterable[Tournament]) -> Sandbox | None:
    """Raise `SetupError` if it cannot be played here. Return its sandbox, which hides the `others`' bots as well."""
    game = tournament.load_game()
    for bot in tournament.bots:
        try:
            if bot.builtin:
                check_builtin(bot.builtin, game, bot.params)
            if unset := [name for name in bot.env if name not in os.environ]:
                raise ValueError(f"env names {unset[0]}, which is not set; set it before you run hustings")
        except ValueError as error:
            raise SetupError(f"tournament {quote(tournament.name)}: bot {quote(bot.name)}: {error}") from None
    if not any(map(tournament.confines, tournament.bots)):
        return None
    strangers = {path for each in (tournament, *others) for path in _code_of(each)}
    strangers -= {bot.cwd for bot in tournament.bots}
    private = [*options.private, *strangers]
    return Sandbox.find(tournament, filter(None, private))


def needs_tokens(tournament: Tournament) -> bool:
    """Return whether anyone will connect from outside: a remote bot, or an organiser to manage a ladder."""
    return tournament.format == "ladder" or any(bot.kind == "remote" for bot in tournament.bots)


def _code_of(tournament: Tournament) -> set[Path | None]:
    """Return where its bots' code lies, with all that was handed in. Copies are in the data folder."""
    paths = {bot.original or bot.cwd for bot in tournament.bots}
    return {*paths, *tournament.folders, *(passed.path for passed in tournament.passed_over)}
