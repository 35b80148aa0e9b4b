"""Which of the teams' old copies and builds to clear away. `docs/public-contest.md` states the budget."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter

from hustings_service.launch.build_cache import build_key
from hustings_service.schedule.resources import SharedResources
from hustings_tournament.store import StoredSubmission, StoredTournament, SubmissionState
from hustings_tournament.tournament import Entrant

AFTER_THE_END = timedelta(days=1)
"""For how long a tournament's builds outlast it, so that its final is played by the very same ones."""


@dataclass(frozen=True, slots=True)
class Clearance:
    """What is no longer wanted."""

    copies_of: list[int]
    """The ids of the submissions that give up their copies, like `builds_of`."""
    builds_of: list[int]
    copies: set[str]
    """The hashes that nothing else wants either, like the keys of `builds`."""
    builds: set[str]


async def clear(shared: SharedResources) -> None:
    """Clear what can be. The disk goes first, so whatever a crash interrupts is done again."""
    async with shared.uploads.lock:
        stored = await shared.store_thread.call(lambda store: (store.submissions_on_disk(), store.tournaments()))
        in_play = list(shared.in_play)
        found = await shared.store_thread.call(lambda _: clearance(*stored, in_play, datetime.now(UTC)))
        await shared.uploads.clear(found.copies, found.builds)
        if found.copies_of or found.builds_of:
            await shared.store_thread.call(lambda store: store.note_cleared(found.copies_of, found.builds_of))


def indispensable(history: Sequence[StoredSubmission]) -> list[StoredSubmission]:
    """Return those of one team's submissions to one ladder that are never cleared: its bot, and any that wait."""
    passed = [it for it in history if it.state is SubmissionState.PASSED]
    return [*passed[-1:], *(it for it in history if it.state is SubmissionState.WAITING)]


def disk_of(submissions: Iterable[StoredSubmission]) -> int:
    """Return the bytes that their copies take."""
    return sum({it.content_hash: it.size for it in submissions}.values())


def clearance(
    on_disk: Sequence[StoredSubmission],
    tournaments: Sequence[StoredTournament],
    in_play: Collection[Entrant],
    now: datetime,
) -> Clearance:
    """Return what to clear. Teams that hand in the same code share its copy and its build."""
    allowed = {
        it.id: rules.disk for it in tournaments if (rules := it.tournament.submissions) and not it.state.has_ended
    }
    team = attrgetter("tournament_id", "bot")
    kept = {
        each.id
        for (ladder, _), history in groupby(sorted(on_disk, key=team), team)
        for each in _within([it for it in history if it.kept], allowed.get(ladder, 0))
    }
    busy = {bot.content_hash for bot in in_play}
    spare = [it for it in on_disk if it.kept and it.id not in kept and it.content_hash not in busy]
    entered = (bot for it in tournaments for bot in it.tournament.bots)
    wanted = {bot.content_hash for bot in entered} | {it.content_hash for it in on_disk if it.id in kept}

    recent = (it for it in tournaments if not (it.state.has_ended and it.ended and now - it.ended > AFTER_THE_END))
    built = {build_key(bot.cwd) for bot in (*in_play, *(bot for it in recent for bot in it.tournament.bots)) if bot.cwd}
    to_build = {
        it.content_hash for it in on_disk if it.state is SubmissionState.WAITING and it.tournament_id in allowed
    }
    idle = [it for it in on_disk if it.build and it.build not in built and it.content_hash not in to_build]
    return Clearance(
        copies_of=[it.id for it in spare],
        builds_of=[it.id for it in idle],
        copies={it.content_hash for it in spare} - wanted,
        builds={str(it.build) for it in idle},
    )


def _within(history: Sequence[StoredSubmission], allowed: int) -> Iterator[StoredSubmission]:
    """Yield what a team keeps: all that it must, and then the newest that passed, for as long as they fit."""
    yield from (needed := indispensable(history))
    sizes = {it.content_hash: it.size for it in needed}
    taken = sum(sizes.values())
    for each in reversed(history):
        if each.state is SubmissionState.PASSED:
            if each.content_hash not in sizes:
                if (taken := taken + each.size) > allowed:
                    continue
                sizes[each.content_hash] = each.size
            yield each
