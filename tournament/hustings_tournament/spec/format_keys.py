"""The keys that belong to one format or another, and whether the bots are enough for it."""

from collections.abc import Sequence
from dataclasses import replace

from hustings.builtin_bots import usual_rival
from hustings.errors import hint, quote
from hustings_tournament.formats import MOST_MATCHES, count_matches, seeded
from hustings_tournament.names import name_key
from hustings_tournament.spec.tables import TournamentFile
from hustings_tournament.tournament import ONE_ROUND_FORMATS, Format, Submissions, Tournament, TournamentFileError

DEFAULT_PERIOD = 3600.0

_OWNERS: dict[str, tuple[Format, ...]] = {
    "matches_per_bot": ONE_ROUND_FORMATS,
    "challengers": ("gauntlet",),
    "rounds": ("swiss",),
    "seeds": ("knockout",),
    "qualifiers": ("knockout",),
    "advance": ("knockout",),
    "period": ("ladder",),
    "matches": ("ladder",),
    "submissions": ("ladder",),
}


def default_deals(file: TournamentFile) -> int:
    """One where the tables are a sample, since more rivals tell more than more deals with the same ones."""
    return 1 if file.format == "ladder" or file.matches_per_bot else 10


def with_format(tournament: Tournament, file: TournamentFile) -> Tournament:
    """The tournament with its format's own keys checked, and their defaults filled in."""
    for key, owners in _OWNERS.items():
        if getattr(file, key) is not None and file.format not in owners:
            formats = " or ".join(f'"{owner}"' for owner in owners)
            raise TournamentFileError(
                f'{key} is only for format = {formats}, and the format is "{file.format}"; remove it, or change that'
            )
    if file.format == "ladder":
        given = {key: value for key, value in file.submissions or () if value is not None}
        rules = Submissions(**given) if file.submissions else None
        if rules and rules.knockout and file.hold:
            raise TournamentFileError(
                "submissions.knockout would give away the results that hold keeps back, by its seeds; leave it out, "
                "and start the final with `hustings admin final`"
            )
        return replace(tournament, period=file.period or DEFAULT_PERIOD, matches=file.matches, submissions=rules)

    bots, seats = len(tournament.contenders), tournament.players
    if tournament.fill and not bots:
        raise TournamentFileError("bots: there are none for fill to play against; give each its own [[bots]] header")
    _check_enough(
        tournament,
        bots >= seats,
        f"bots: a table of {seats} players needs at least {seats} bots, and the file has {bots}; "
        "give each its own [[bots]] header",
    )
    match file.format:
        case "gauntlet":
            return _gauntlet(tournament, file)
        case "swiss":
            return replace(tournament, rounds=file.rounds or (bots - 1).bit_length() or 1)
        case "knockout":
            return _knockout(tournament, file)
        case _:
            return replace(tournament, matches_per_bot=file.matches_per_bot)


def check_length(tournament: Tournament) -> None:
    """Refuses more matches than could be listed. A ladder's never are."""
    matches = count_matches(tournament) or 0
    if matches <= MOST_MATCHES or tournament.format == "ladder":
        return
    cause = f"deals = {tournament.deals}"
    if most_deals := MOST_MATCHES // (matches // tournament.deals):
        fix = f"set deals to {most_deals} or less"
    else:
        fix = "set matches_per_bot, enter fewer bots, or seat fewer players"
    if tournament.matches_per_bot:
        cause, fix = f"matches_per_bot = {tournament.matches_per_bot} and {cause}", "lower them"
    raise TournamentFileError(
        f"{cause} with {len(tournament.contenders)} bots at tables of {tournament.players} makes "
        f"{matches:,} matches, and the limit is {MOST_MATCHES:,}; {fix}"
    )


def named_bots(key: str, written: Sequence[str], bots: Sequence[str]) -> tuple[str, ...]:
    """The bots that a key names, spelt as in their own tables."""
    known = {name_key(bot): bot for bot in bots}
    found: list[str] = []
    for name in written:
        bot = known.get(name_key(name))
        if bot is None:
            raise TournamentFileError(f"{key} cannot be {quote(name)}; {hint(name, bots)}")
        if bot in found:
            raise TournamentFileError(f"{key} has {quote(bot)} twice; give each bot once")
        found.append(bot)
    return tuple(found)


def _check_enough(tournament: Tournament, enough: bool, shortfall: str) -> None:
    if not enough and not tournament.fill:
        builtin = usual_rival(tournament.load_game())
        raise TournamentFileError(f'{shortfall}, or set fill = "{builtin}" to supply the rest')


def _gauntlet(tournament: Tournament, file: TournamentFile) -> Tournament:
    written = file.challengers or [bot.name for bot in tournament.bots if bot.submission]
    if not written:
        raise TournamentFileError(f'challengers is missing; add a line such as challengers = ["{file.bots[0].name}"]')
    challengers = named_bots("challengers", written, tournament.contenders)
    field, rivals = len(tournament.contenders) - len(challengers), tournament.players - 1
    _check_enough(
        tournament,
        field >= rivals,
        f"challengers: each needs a field of {rivals} or more bots that are not challengers, and there are {field}; "
        "enter more",
    )
    return replace(tournament, challengers=challengers, matches_per_bot=file.matches_per_bot)


def _knockout(tournament: Tournament, file: TournamentFile) -> Tournament:
    seats = tournament.players
    if file.advance and file.advance >= seats:
        raise TournamentFileError(f"advance must be less than the {seats} players at a table, not {file.advance}")
    if file.qualifiers:
        if file.qualifiers > len(tournament.contenders):
            raise TournamentFileError(
                f"qualifiers is {file.qualifiers}, but the file has {len(tournament.contenders)} bots; "
                "give each that could qualify its own [[bots]] header"
            )
        _check_enough(
            tournament, file.qualifiers >= seats, f"qualifiers is too few for a table of {seats} players; raise it"
        )
    tournament = replace(tournament, advance=file.advance or seats // 2, qualifiers=file.qualifiers)
    if not isinstance(file.seeds, str):
        listed = named_bots("seeds", file.seeds or (), tournament.contenders)
        return seeded(replace(tournament, seeded_by_draw=not listed), [*listed, *tournament.contenders])
    if name_key(file.seeds) == name_key(file.name):
        raise TournamentFileError("seeds is this tournament's own name; give an earlier one's, or a list of bots")
    return replace(tournament, seeds_from=file.seeds)
