"""Saying what is wrong with a file, in our own words and not pydantic's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeGuard, TypeVar, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hustings.errors import hint, quote
from hustings_tournament.spec.tables import (
    BotFile,
    BotTable,
    BuildsTable,
    ClockTable,
    SubmissionsTable,
    TomlTable,
    TournamentFile,
)
from hustings_tournament.tournament import TournamentFileError

_T = TypeVar("_T", bound=TomlTable)

_UNKNOWN_KEY = ("extra_forbidden", "invalid_key")
# In TOML a key belongs to the last header above it, so one added at the end of a file lands in the wrong table.
_HOMES: dict[type[TomlTable], str] = {
    TournamentFile: "at the top of the tournament file, above the first [header]",
    ClockTable: "under [clock], or in a bot's own clock = { ... }",
    BotTable: "under a [[bots]] header in the tournament file",
    BuildsTable: "under [builds] in the tournament file",
    SubmissionsTable: "under [submissions] in the tournament file",
}


def validate(table: type[_T], content: Mapping[str, Any], source: str) -> _T:
    """Checks a file's content, and reports its first mistake."""
    try:
        return table.model_validate(content)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is what to fix.
        first = min(error.errors(), key=lambda mistake: mistake["type"] not in _UNKNOWN_KEY)
        raise TournamentFileError(f"{source}: {_describe(first, table, content)}") from None


@contextmanager
def within(place: str) -> Iterator[None]:
    """Puts a place, such as a file or a bot, before the message of any mistake."""
    try:
        yield
    except TournamentFileError as error:
        raise TournamentFileError(f"{place}: {error}") from None


def _describe(mistake: ErrorDetails, top: type[TomlTable], content: Mapping[str, Any]) -> str:
    match mistake["loc"]:
        case ("bots", int(index), *keys):
            bot = _bot_label(content["bots"][index], index)
            return f"{bot}{':' if keys else ''} {_problem(mistake, BotTable, list(map(str, keys)))}"
        case keys:
            return _problem(mistake, top, list(map(str, keys)))


def _bot_label(bot: object, index: int) -> str:
    name = bot.get("name") if isinstance(bot, Mapping) else None
    return f"bot {quote(name)}" if isinstance(name, str) and name else f"bot number {index + 1}"


def _problem(mistake: ErrorDetails, table: type[TomlTable], keys: list[str]) -> str:
    for outer in keys[:-1]:
        annotation = table.model_fields[outer].annotation
        table = next(kind for kind in (annotation, *get_args(annotation)) if _is_table(kind))
    key = ".".join(keys)
    match mistake["type"]:
        case kind if kind in _UNKNOWN_KEY:
            return f"unknown key {quote(key)}; {_advice(keys[-1], table)}"
        case "missing":
            examples = table.model_fields[keys[-1]].examples or ["..."]
            return f"{key} is missing; add a line such as {keys[-1]} = {examples[0]}"
        case "value_error":
            problem = str(mistake["ctx"]["error"])
        case "list_type":
            problem = f"must be tables, each under its own [[{key}]] header with double brackets"
        case _:  # Every single value has a check of our own, so only a table can fail one of pydantic's.
            problem = f"must be a table of keys and values, not {quote(mistake['input'])}"
    return f"{key} {problem}".lstrip()


def _is_table(annotation: object) -> TypeGuard[type[TomlTable]]:
    return isinstance(annotation, type) and issubclass(annotation, TomlTable)


def _advice(key: str, table: type[TomlTable]) -> str:
    # A key of a bot.toml that the top of a tournament file has too, such as `name`, is surely meant for the bot.
    tables: list[type[TomlTable]] = [BotTable, *_HOMES] if table is BotFile else [*_HOMES]
    home = next((_HOMES[other] for other in tables if key in other.model_fields), None)
    return f"it belongs {home}" if home else hint(key, table.model_fields)
