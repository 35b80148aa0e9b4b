"""A tournament that is read from its file again keeps the rules that it began with, and its copies of bots."""

from dataclasses import replace

from hustings_tournament.names import free_name, name_key
from hustings_tournament.tournament import OPEN_FORMATS, Entrant, PassedOver, Tournament

LATE = "it came after the draw"


def with_copies(earlier: Tournament, now: Tournament) -> Tournament:
    """`now`, with the scoring and house edition of `earlier`, and each bot's copy and whether it built."""
    if now.edition_by_default and now.game == earlier.game and not earlier.load_game().edition.custom:
        now = replace(now, edition=earlier.edition)
    # A newcomer can change which of two clashing names gets a number, so a submission is known by its path.
    before = {(bot.submission, bot.submission or bot.name): bot for bot in earlier.bots}
    bots = (_carried(before.get((bot.submission, bot.submission or bot.name)), bot) for bot in now.bots)
    return replace(now, bots=tuple(bots), scoring=earlier.scoring)


def as_drawn(earlier: Tournament, now: Tournament) -> Tournament:
    """`with_copies`, and with the submissions that `earlier` had, whatever has come or gone since.

    One that is new joins a ladder or a Swiss. Any other format passes it over.
    """
    found = {bot.submission: bot for bot in now.bots if bot.submission}
    if not found:
        return with_copies(earlier, now)
    pattern = next(iter(found.values()))
    kept = [bot for bot in earlier.bots if bot.submission]
    same = {bot.name: found.pop(str(bot.submission), None) for bot in kept}
    new = {bot.name: bot for bot in found.values()}
    field = [bot for bot in now.bots if not bot.submission and bot.name != now.fill]
    for bot in kept:
        place = same[bot.name] or new.pop(bot.name, bot)  # It may have moved, or been unpacked.
        field.append(replace(pattern, name=bot.name, submission=bot.submission, original=place.original))

    passed_over = now.passed_over
    for bot in new.values():
        if now.format in OPEN_FORMATS:
            taken = {name_key(other.name) for other in (*field, *now.bots[len(now.contenders) :])}
            field.append(replace(bot, name=free_name(bot.name, taken)))
        elif bot.submission and bot.original:
            passed_over += (PassedOver(bot.submission, bot.original, LATE),)
    drawn = replace(now, bots=(*field, *now.bots[len(now.contenders) :]), passed_over=passed_over)
    if drawn.contenders != now.contenders:  # By default these follow from who is entered.
        drawn = replace(drawn, seeds=earlier.seeds, challengers=earlier.challengers)
    return with_copies(earlier, drawn)


def _carried(old: Entrant | None, bot: Entrant) -> Entrant:
    if old is None or old.joined:
        return bot
    bot = replace(bot, failure=old.failure, did_build=old.did_build)
    if bot.original is None or old.original is None:
        return bot
    return replace(bot, content_hash=old.content_hash, cwd=old.cwd)
