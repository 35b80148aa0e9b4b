"""The part of a tournament that decides its results, which must not change between one run and the next."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from hustings.errors import quote
from hustings_tournament.durations import format_duration
from hustings_tournament.store.values import StoredTournament
from hustings_tournament.tournament import OPEN_FORMATS, Entrant, Tournament

_PLAIN_KEYS = ("game", "players", "format", "deals", "duplicate", "max_strikes")
_FORMAT_KEYS = ("fill", "matches_per_bot", "challengers", "rounds", "seeds_from", "qualifiers", "advance", "period")
"""Stored only where they are set. A ladder's `matches` is not among them, so that it can be extended."""


def settings(tournament: Tournament) -> dict[str, Any]:
    """What is stored, as JSON holds it. Paths, commands and limits on waiting are left out, so that they may change."""
    game = tournament.load_game()
    return {
        **{key: getattr(tournament, key) for key in _PLAIN_KEYS},
        **{
            key: list(value) if isinstance(value, tuple) else value
            for key in (*_FORMAT_KEYS, "seeds")
            if (value := getattr(tournament, key))
        },
        "seed": tournament.seed,
        "rules_version": game.rules_version,
        "edition_hash": game.edition.hash,
        "edition": tournament.edition,
        "bots": [
            {"name": bot.name, "player": _player(bot), "params": dict(bot.params), "clock": asdict(bot.clock)}
            for bot in tournament.bots
        ],
    }


def changes(stored: StoredTournament, tournament: Tournament) -> list[str]:
    """Each difference that makes it unsafe to resume, in plain words; none if it is safe."""
    old, new = stored.settings, settings(tournament)
    keys = [*_PLAIN_KEYS, *_FORMAT_KEYS] if old["format"] == new["format"] else list(_PLAIN_KEYS)
    if "seeds" in old and "seeds" in new:
        keys.append("seeds")
    if old["format"] == "swiss" and tournament.could_remember and not tournament.duplicate:
        keys.remove("duplicate")  # A late entrant ends it.
    found = [
        _was(key.removesuffix("_from"), _shown(key, old.get(key)), _shown(key, new.get(key)))
        for key in keys
        if old.get(key) != new.get(key)
    ]
    if old["seed"] != new["seed"]:
        found.append(f"seed was {'added' if old['seed'] is None else 'removed' if new['seed'] is None else 'changed'}")
    if old["game"] == new["game"]:
        if old["rules_version"] != new["rules_version"]:
            found.append(_was("the version of the game's rules", old["rules_version"], new["rules_version"]))
        if old["edition_hash"] != new["edition_hash"]:
            found.append("the edition's cards or figures have changed")
    return [*found, *_field_changes(*_fields_to_compare(old, new))]


def _fields_to_compare(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The bots of each, by name, less the differences that the format allows."""
    before, after = (
        {bot["name"]: bot for bot in side["bots"] if bot["name"] != side.get("fill")} for side in (old, new)
    )
    if old["format"] == new["format"] in OPEN_FORMATS:
        after = {name: bot for name, bot in after.items() if name in before}
    if old["format"] == new["format"] == "ladder":  # A bot may bring a new version, but not more time.
        after = {name: bot | {"clock": after[name]["clock"]} for name, bot in before.items() if name in after}
    if ("seeds" in old) != ("seeds" in new) and "qualifiers" in old:  # Only one side is down to the qualifiers.
        seeds = old.get("seeds") or new["seeds"]
        before, after = ({name: bot for name, bot in side.items() if name in seeds} for side in (before, after))
    return before, after


def _field_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"bot {quote(name)} was removed" for name in old if name not in new)
    yield from (f"bot {quote(name)} was added" for name in new if name not in old)
    kept = [name for name in old if name in new]
    if kept != [name for name in new if name in old]:
        yield "the bots are in another order, which changes who plays each match"

    # A change to the shared clock reaches every bot, and is said once.
    bots_by_change: dict[str, list[str]] = {}
    for name in kept:
        for change in _bot_changes(old[name], new[name]):
            bots_by_change.setdefault(change, []).append(name)
    for change, names in bots_by_change.items():
        if len(names) == len(kept) > 1:
            yield f"every bot: {change}"
        else:
            yield from (f"bot {quote(name)}: {change}" for name in names)


def _bot_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    if old["player"] != new["player"]:
        yield _was("it", old["player"], new["player"])
    # As text, since Python takes 1, 1.0 and true to be equal, and a bot may not.
    if _json(old["params"]) != _json(new["params"]):
        yield _was("params", quote(old["params"]), quote(new["params"]))
    for key, seconds in old["clock"].items():
        if seconds != new["clock"][key]:
            yield _was(f"clock.{key}", format_duration(seconds), format_duration(new["clock"][key]))


def _player(bot: Entrant) -> str:
    if bot.kind == "builtin":
        return f"built-in {bot.builtin}"
    if bot.original is not None:
        return "launched from a copy"
    return "remote" if bot.kind == "remote" else "launched"


def _was(subject: str, old: object, new: object) -> str:
    return f"{subject} was {old}, and is now {new}"


def _shown(key: str, value: Any) -> str:
    if value is None:
        return "not set"
    return format_duration(value) if key == "period" else json.dumps(value, ensure_ascii=False)


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True)
