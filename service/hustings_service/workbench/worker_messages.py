"""What passes between a comparison and its `match_worker`s."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hustings import Game, Seed


@dataclass(frozen=True, slots=True)
class Script:
    """A program that ends by calling `hustings_bots.run`, as `python` would be told to run it."""

    folder: Path
    """Its working folder."""
    target: str
    is_module: bool
    arguments: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Table:
    """All that is the same for every match."""

    game: Game[Any]
    bots: Mapping[str, Script | bytes]
    """By name: a program, or a pickled class."""
    params: Mapping[str, str]
    """By name, as JSON, so that a bot gets just what a referee would send it."""
    path: Sequence[str]
    """The parent's `sys.path`, on which a class's module is found."""


@dataclass(frozen=True, slots=True)
class Match:
    """One match's chance, and its bots' names by seat."""

    number: int
    bots: Sequence[str]
    deal_seed: Seed
    bot_seeds: Sequence[int]


@dataclass(frozen=True, slots=True)
class Mishap:
    """A bot raised an exception, or made an illegal move."""

    bot: str
    what: str
    """In words that follow the bot's name."""
    output: str
    """The end of what the bots printed in that match, and the traceback."""
