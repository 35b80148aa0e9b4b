"""A network's file: numpy's `.npz`, with the weights at half precision, and a label that says what they are for."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hustings._game import Game
from hustings.errors import NetworkError, listing, quote
from hustings.networks.reading import features_of
from hustings.networks.weights import BLOCK, Weights, shapes

FORMAT = 1
MOST_BYTES = 256 << 20
"""Of a file, unpacked."""
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    EOFError,
    MemoryError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


def write(path: Path, games: Sequence[Game[Any]], weights: Weights, moves: int) -> None:
    """Save a network for some tables of one game, that has learnt from so many moves."""
    label = _identity(games[0]) | {"players": [game.players for game in games], "moves_learnt": moves}
    tables: dict[str, Any] = {name: table.astype(np.float16) for name, table in weights._asdict().items()}
    with replacing(path) as file:
        np.savez_compressed(file, label=json.dumps(label), **tables)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes that one's place once it is whole."""
    unfinished = path.with_name(f".{path.name}.part")
    with unfinished.open("wb") as file:
        yield file
    unfinished.replace(path)


def read(path: str | os.PathLike[str], game: Game[Any], *, any_table: bool = False) -> Weights:
    """Return a file's weights, or raise `NetworkError` unless they were trained for this game, edition and table."""
    try:
        label, tables = _unpack(path)
        _check_label(label, game, any_table)
        check_shapes(game, {name: table.shape for name, table in tables.items()})
        if not all(np.isfinite(table).all() for table in tables.values()):
            raise NetworkError("some of its weights are not finite numbers")
    except NetworkError as error:
        raise NetworkError(f"{os.fspath(path)}: {error}") from None
    return Weights(**tables)


def moves_learnt(path: str) -> int:
    """Return how many moves the network in a file that `read` has taken has learnt from."""
    moves = _unpack(path)[0].get("moves_learnt")
    return moves if isinstance(moves, int) else 0


def check_shapes(game: Game[Any], found: Mapping[str, tuple[int, ...]]) -> None:
    """Raise `NetworkError` unless those are the shapes of a network for the game. Compiled code relies on it."""
    features, width = features_of(game), (BLOCK, *found["facts"])[-1]
    if not width or width % BLOCK or found != shapes(features.fact_count, features.cue_count, features.places, width):
        raise NetworkError(f"its weights do not have the shapes of a network for {game.name}")


def _unpack(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with Path(path).open("rb") as file, zipfile.ZipFile(file) as archive, np.lib.npyio.NpzFile(file) as saved:
            if sum(part.file_size for part in archive.infolist()) <= MOST_BYTES:
                return dict(json.loads(str(saved["label"]))), {it: saved[it].astype("f4") for it in Weights._fields}
    except OSError as error:
        raise NetworkError(error.strerror or str(error)) from None
    except _DAMAGE:
        raise NetworkError("it is damaged, or is not a network that `hustings train` wrote") from None
    raise NetworkError(f"it unpacks to more than {MOST_BYTES >> 20} MiB")


def _identity(game: Game[Any]) -> dict[str, Any]:
    versions = {"moves_version": game.moves_version, "features_version": features_of(game).version}
    return {"format": FORMAT, "game": game.name, "edition": game.edition.hash, **versions}


def _check_label(label: Mapping[str, Any], game: Game[Any], any_table: bool) -> None:
    differ = [key for key, value in _identity(game).items() if label.get(key) != value]
    if "format" in differ:
        raise NetworkError(f"it has format {quote(label.get('format'))}, and this Hustings reads format {FORMAT}")
    if "game" in differ:
        raise NetworkError(f"it was trained for {quote(label.get('game'))}, not for {game.name}")
    if "edition" in differ:
        raise NetworkError(f"it was trained on another edition of {game.name}")
    if differ:
        raise NetworkError(f"it was trained on another version of {game.name}'s moves or features; train it again")
    tables = label["players"] if isinstance(label.get("players"), list) else []
    if not any_table and game.players not in tables:
        raise NetworkError(f"it was trained for {listing(map(quote, tables))} players, not for {game.players}")
