"""Making entrants from `[[bots]]` tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import hustings
from hustings.builtin_bots import advice, builtin_names
from hustings.errors import quote
from hustings_tournament.hand_ins import HandIn
from hustings_tournament.names import name_key
from hustings_tournament.spec.disk import existing_folder, read_bot_file
from hustings_tournament.spec.mistakes import within
from hustings_tournament.spec.tables import MOST_BOTS, BotTable, ClockTable, TournamentFile
from hustings_tournament.tournament import LADDER_ABSENT, Entrant, Shared, TournamentFileError


def shared_by(file: TournamentFile) -> Shared:
    """What the top of the file gives every bot."""
    shared = Shared(memory=file.memory, processes=file.processes, wrapper=file.wrapper or (), simulator=file.simulator)
    return _with_times(replace(shared, absent=LADDER_ABSENT) if file.format == "ladder" else shared, file.clock)


def entrant(bot: BotTable, shared: Shared, game: hustings.Game[Any], folder: Path) -> Entrant:
    """The bot with its folders found and its defaults filled in."""
    command, build, cwd, simulator = bot.command, None, None, shared.simulator
    original, protocol = None, bot.protocol
    own = _with_times(shared, bot.clock)
    with within(f"bot {quote(bot.name)}"):
        check_clock(own)
        if bot.builtin:
            _check_builtin("builtin", bot.builtin, game)
        if bot.command:
            cwd = existing_folder("cwd", folder, bot.cwd or ".")
        if bot.folder and bot.copied:
            original = existing_folder("folder", folder, bot.folder)
        elif bot.folder:
            cwd = existing_folder("folder", folder, bot.folder)
            with within("folder"):
                bot_file = read_bot_file(cwd)
            command, build, simulator = bot_file.command, bot_file.build, simulator or bot_file.simulator
            protocol = protocol or bot_file.protocol
    made = Entrant(
        name=bot.name,
        kind=bot.kinds[0],
        builtin=bot.builtin,
        command=command,
        build=build,
        cwd=cwd,
        params=bot.params,
        clock=own.clock,
        start=own.start,
        absent=own.absent,
        memory=None if bot.remote else bot.memory or shared.memory,
        processes=None if bot.remote else bot.processes or shared.processes,
        sandbox=bot.sandbox,
        env=bot.env,
        network=bot.network,
        wrapper=bot.wrapper or (command and shared.wrapper) or (),
        simulator=bool(command) and (simulator if bot.simulator is None else bot.simulator),
        protocol=protocol or (None if original else "grpc"),
    )
    if original is None:
        return made
    wanted = (simulator or None) if bot.simulator is None else bot.simulator
    return replace(made, original=original, wrapper=bot.wrapper or shared.wrapper, simulator=wanted)


def submitted(name: str, hand_in: HandIn, shared: Shared) -> Entrant:
    """The bot that `folders` enters. What is wrong with it is found when it is copied, and stops no other."""
    last = hand_in.parts[-1]
    return replace(_from_a_copy(name, last.path, shared), submission=last.written, hand_in=hand_in)


def _from_a_copy(name: str, original: Path, shared: Shared) -> Entrant:
    check_clock(shared)
    return Entrant(
        name=name,
        kind="folder",
        original=original,
        clock=shared.clock,
        start=shared.start,
        absent=shared.absent,
        memory=shared.memory,
        processes=shared.processes,
        wrapper=shared.wrapper,
        simulator=shared.simulator or None,
        protocol=None,
    )


def uploaded(team: str, upload: int, content_hash: str, copy: Path, shared: Shared) -> Entrant:
    """The bot that a team has handed in through the server. No key of the file takes it out of the sandbox."""
    bot = _from_a_copy(team, copy, replace(shared, wrapper=()))
    return replace(bot, content_hash=content_hash, upload=upload, sandbox="bubblewrap", joined=True)


def under_limits(bot: Entrant, shared: Shared) -> Entrant:
    """The bot with the times and the caps that the top of a file gives, in place of any that it had."""
    bot = replace(bot, clock=shared.clock, start=shared.start, absent=shared.absent)
    return bot if bot.kind == "remote" else replace(bot, memory=shared.memory, processes=shared.processes)


def filler(builtin: str, others: Sequence[BotTable], game: hustings.Game[Any]) -> BotTable:
    """The bot that `fill` asks for. It has the built-in's name, unless another bot has taken that."""
    _check_builtin("fill", builtin, game)
    taken = any(name_key(bot.name) == name_key(builtin) for bot in others)
    return BotTable(name=f"{builtin} (fill)" if taken else builtin, builtin=builtin)


def check_names(names: Sequence[str], uploads: int = 0) -> None:
    """Refuses too many bots, of which so many are uploads, and two that could be taken for each other."""
    if len(names) - uploads > MOST_BOTS:
        raise TournamentFileError(f"bots: there are {len(names):,}, and the limit is {MOST_BOTS:,}")
    taken: dict[str, str] = {}
    for name in names:
        key = name_key(name)
        if rival := taken.get(key):
            clash = "is given twice"
            if rival != name:
                clash = f"differs from {quote(rival)} only by case, spacing or Unicode form"
            raise TournamentFileError(f"bot {quote(name)}: name {clash}; give each bot a name of its own")
        taken[key] = name


def refuse_commands(file: TournamentFile, *, edition_given: bool = False) -> None:
    """Refuses each key that would have this machine run a program, or read a file or a variable."""
    asked = [
        f"bot {quote(bot.name)}: {key}"
        for bot in file.bots
        for key in ("command", "folder", "wrapper", "env")
        if getattr(bot, key)
    ]
    advice = "use remote or built-in bots, or name the file on the server's command line"
    asked += [key for key in ("wrapper", "folders", "roll", "mounts") if getattr(file, key)]
    asked += ["builds.packages"] if file.builds.packages else []
    asked += ["builds.network, with [submissions],"] if file.builds.network and file.submissions else []
    if not asked and file.edition and not edition_given:
        asked, advice = ["edition, as a path,"], "send the edition's content"
    if asked:
        raise TournamentFileError(f"{asked[0]} needs a server that was started with --allow-commands; or else {advice}")


def _check_builtin(key: str, builtin: str, game: hustings.Game[Any]) -> None:
    if builtin not in builtin_names(game):
        raise TournamentFileError(f"{key} cannot be {quote(builtin)}; {advice(builtin, game)}")


def check_clock(own: Shared) -> None:
    """Refuses one on which no move could be made."""
    if not own.clock.move and not own.clock.bank:
        raise TournamentFileError('clock.move and clock.bank are both "0s", so every move would be late; raise one')


def _with_times(shared: Shared, table: ClockTable) -> Shared:
    times = table.model_dump(exclude_none=True)
    start, absent = times.pop("start", shared.start), times.pop("absent", shared.absent)
    return replace(shared, clock=replace(shared.clock, **times), start=start, absent=absent)
