"""Checking what a team has handed in: it is built, and plays trial matches at the ladder's table and clock."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from hustings.builtin_bots import usual_rival
from hustings_service.launch import launcher
from hustings_service.launch.copies import as_reason
from hustings_service.launch.jobs import BUILD_LOG, START_LOG
from hustings_service.launch.output import MATCH
from hustings_service.launch.sandbox import Sandbox
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.unrated import builtin_rival, unrated_table
from hustings_tournament.appeals.explanation import explain
from hustings_tournament.appeals.wording import FAULT_WORDS, tell_seats
from hustings_tournament.records import MatchRecord
from hustings_tournament.tournament import Entrant, Tournament


@dataclass(frozen=True, slots=True)
class Verdict:
    """What came of a check."""

    bot: Entrant
    """As it is to be launched, or with the `failure` for which it is not to be."""
    log: str


async def check(
    bot: Entrant,
    tournament: Tournament,
    sandbox: Sandbox | None,
    shared: SharedResources,
    trials: int,
    on_stage: Callable[[str], None],
) -> Verdict:
    """Check it on the core that the caller has. It passes unless it forfeits. The machine's faults are raised."""
    rival = builtin_rival(tournament, usual_rival(tournament.load_game()), bot.name)
    records: list[MatchRecord] = []
    async with unrated_table(shared, tournament, sandbox, bot, rival) as table:
        on_stage("it is being built")
        (table.team,) = await table.launcher.prepare([bot])
        failure = table.team.failure
        while failure is None and (number := len(records) + 1) <= trials:
            on_stage(f"it is playing trial match {number} of {trials}")
            seat = (number - 1) % tournament.players
            records.append(await table.play(number, seat, None))
            if (own := records[-1].seats[seat]).forfeited:
                fault = own.faults[-1]
                failure = as_reason(f"it forfeited trial match {number}: {fault.detail or FAULT_WORDS[fault.kind]}")
                await asyncio.sleep(launcher.DOUBT)  # A crash may be the first sign of a shutdown.
        await table.launcher.close()
        start = table.output(START_LOG)
        is_repeated = start in table.output(f"{MATCH}1")
        parts = {"Its build": table.output(BUILD_LOG), "Its start": "" if is_repeated else start}
        for number, record in enumerate(records, start=1):
            parts[f"Trial match {number}"] = tell_seats(explain(record, sealed=False, owner=bot.name))
            parts[f"What it printed in trial match {number}"] = table.output(f"{MATCH}{number}")
    log = "".join(f"[hustings] {heading}\n{text}\n\n" for heading, text in parts.items() if text)
    return Verdict(replace(table.team, failure=failure), log)
