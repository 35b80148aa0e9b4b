"""A ladder takes over the server's teams, each with the bot that it had in the ladder before. These calls block."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime

import structlog

from hustings_service.schedule import claims
from hustings_service.schedule.clearing import indispensable
from hustings_service.schedule.preparation import is_a_command
from hustings_tournament.rulings import RulingsInForce
from hustings_tournament.spec import TournamentFileError, under_limits, with_entrants
from hustings_tournament.store import Origin, Store, StoredSubmission, StoredTournament
from hustings_tournament.tournament import Entrant

log = structlog.get_logger()


def take_over(store: Store, stored: StoredTournament, teams: Collection[str], *, may_launch: bool) -> StoredTournament:
    """Enter each team that a claimed ladder lacks, and return it as it is then. Only `may_launch` carries commands.

    A team that was withdrawn or disqualified last time stays out. Where the ladder takes submissions, a team's code
    is handed in for it, and so is checked on the new cards.
    """
    ladder, now = stored.tournament, datetime.now(UTC)
    if ladder.submissions and ladder.submissions.is_closed(now):
        return stored
    before = [it for it in store.tournaments() if it.id < stored.id and it.tournament.format == "ladder"]
    present = {*(bot.name for bot in ladder.bots), *(it.bot for it in store.submissions(stored.id))}
    bots = {team: Entrant(name=team, kind="remote") for team in teams if team not in present}
    code: dict[str, list[StoredSubmission]] = {}
    barred: set[str] = set()
    for earlier in before if bots else ():
        entered = {bot.name: bot for bot in earlier.tournament.bots if bot.name in bots}
        bots |= entered
        code |= {team: own for team, own in _code_in(store, earlier) if own}
        barred = (
            barred - entered.keys() | earlier.withdrawn | RulingsInForce(store.rulings(earlier.id)).disqualified.keys()
        )

    new, handed_in = [], list[StoredSubmission]()
    for team, bot in bots.items():
        if team in barred:
            continue
        if is_a_command(bot) and not may_launch:
            log.warning("a team's bot is not carried over, since that needs --allow-commands", bot=team)
        elif ladder.submissions and (bot.kind == "remote" or bot.upload is not None):
            handed_in += (it.again(stored.id, Origin.SEASON, now) for it in code.get(team, ()))
        else:
            new.append(replace(under_limits(bot, ladder.shared), joined=True, entry=1, failure=None))
    if handed_in:
        store.add_submissions(handed_in)
    if not new:
        return stored
    try:
        store.update_tournament(stored.id, with_entrants(ladder, new))
    except TournamentFileError as error:
        log.warning("the teams cannot be entered", tournament=stored.name, cause=str(error))
    return claims.find(store, stored.name)


def _code_in(store: Store, ladder: StoredTournament) -> Iterator[tuple[str, list[StoredSubmission]]]:
    histories = defaultdict[str, list[StoredSubmission]](list)
    for submission in store.submissions(ladder.id):
        histories[submission.bot].append(submission)
    return ((team, indispensable(history)) for team, history in histories.items())
