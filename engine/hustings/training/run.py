"""One run of training, in a folder from which it can be resumed."""

import os
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from hustings._game import Game
from hustings.builtin_bots import CHAMPION, champion_file, usual_rival
from hustings.chance import Chance
from hustings.errors import NetworkError, quote
from hustings.learning.opponents import Opponent
from hustings.networks import Network, files
from hustings.networks.reading import features_of
from hustings.networks.weights import Weights
from hustings.training.experience import mean_payoff
from hustings.training.model import untrained
from hustings.training.trainer import Trainer

NETWORK = "network.npz"
CHECKPOINTS = "checkpoints"


@dataclass(frozen=True, slots=True)
class Plan:
    """What to train. A bot is a built-in's name, or the path of a network's file."""

    games: tuple[Game[Any], ...]
    """The tables, of one game and edition."""
    against: str | None
    """The bot in all the other seats; `None` for self-play."""
    start: str | None
    """The network to begin from; `None` for a new one of that `width`."""
    width: int
    seed: int

    def opponent(self, game: Game[Any]) -> Opponent | None:
        """Return `against`, as a batch takes it."""
        return Network.load(game, self.against) if self.against and self.against.endswith(".npz") else self.against

    def first_weights(self) -> Weights:
        """Return the weights that it begins with, or raise `NetworkError` if one network cannot play all its tables."""
        features = [features_of(game) for game in self.games]
        if len({(each.fact_count, each.cue_count, each.places) for each in features}) > 1:
            raise NetworkError(f"a network for {self.games[0].name} plays at one size of table; give one --players")
        if self.start is None:
            return untrained(features[0], self.width, Chance(self.seed).below(1 << 63))
        return files.read(self.start_file, self.games[0], any_table=True)

    @property
    def start_file(self) -> str:
        """The path of `start`, if there is one."""
        return champion_file(self.games[0]) if self.start == CHAMPION else str(self.start)

    def to_dict(self) -> dict[str, Any]:
        """Return what a run must have in common with this one to resume it."""
        game, tables = self.games[0], [game.players for game in self.games]
        own = {
            "--against": _whole(self.against),
            "--start": _whole(self.start),
            "--width": None if self.start else self.width,
            "--seed": self.seed,
        }
        return {"game": game.name, "--edition": game.edition.hash, "--players": tables, **own}


@dataclass(slots=True)
class Spent:
    """How much training a network has had."""

    moves: int = 0
    seconds: float = 0.0
    inherited: int = 0
    """The moves that the network which it began from had learnt from."""


class Run:
    """Trains by a plan, from wherever the folder says that it had got to. Raises `NetworkError` if that was another."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self._folder, self._state = plan, folder, folder / CHECKPOINTS / "state.pt"
        saved = self._read() if self._state.exists() else None
        self.spent = Spent(**saved["spent"]) if saved else Spent()
        arrays = saved["weights"] if saved else map(torch.from_numpy, plan.first_weights())
        if plan.start and not saved:
            self.spent.inherited = files.moves_learnt(plan.start_file)
        weights = Weights._make(table.clone().numpy() for table in arrays)
        self._opponents = [plan.opponent(game) for game in plan.games]
        # A resumed run must not meet the same deals again.
        seed = Chance(b"training %d %d" % (plan.seed, self.spent.moves)).below(1 << 64)
        tables = [
            (game, each)
            for game, given in zip(plan.games, self._opponents, strict=True)
            for each in ([given] if given else _self_play(game))
        ]
        self._trainer = Trainer(tables, weights, seed)
        if saved:
            self._trainer.optimiser.load_state_dict(saved["optimiser"])

    def update(self, done: float) -> None:
        """Train a little, when that share of the whole is done."""
        self.spent.moves += self._trainer.update(done, self.spent.inherited + self.spent.moves)

    def save(self) -> None:
        """Write the network, a copy of it that later ones leave alone, and all that resuming needs."""
        self._state.parent.mkdir(parents=True, exist_ok=True)
        weights, moves = self._trainer.weights, self.spent.moves
        for path in (self._folder / NETWORK, self._state.with_name(f"{moves:012}.npz")):
            files.write(path, self.plan.games, weights, self.spent.inherited + moves)
        state = {
            "plan": self.plan.to_dict(),
            "spent": asdict(self.spent),
            "optimiser": self._trainer.optimiser.state_dict(),
        }
        with files.replacing(self._state) as file:
            torch.save(state | {"weights": list(map(torch.from_numpy, weights))}, file)

    @property
    def rival(self) -> str:
        """The bot that `results` are against: the opponent, or after self-play the game's best policy."""
        game = self.plan.games[0]
        return self.plan.against or ("quick" if "quick" in game.policies else usual_rival(game))

    def results(self, matches: int) -> list[float]:
        """Return, by table, the share of its rivals that the network beats in that many matches on fresh deals."""
        seed = Chance(b"testing %d %d" % (self.plan.seed, self.spent.moves)).below(1 << 64)
        return [
            (1 + mean_payoff(Network(game, self._trainer.weights), opponent or self.rival, matches, seed)) / 2
            for game, opponent in zip(self.plan.games, self._opponents, strict=True)
        ]

    def _read(self) -> dict[str, Any]:
        try:
            saved: dict[str, Any] = torch.load(self._state, weights_only=True)
            plan = saved["plan"]
        except (RuntimeError, EOFError, KeyError, OSError, pickle.UnpicklingError):
            advice = f"train into another folder, with --start {self._folder / NETWORK}"
            raise NetworkError(f"{self._state} is damaged; {advice}") from None
        for key, value in self.plan.to_dict().items():
            if plan.get(key) != value:
                was = "" if key == "--edition" else f", {quote(plan[key]) if plan.get(key) is not None else 'left out'}"
                raise NetworkError(
                    f"{self._folder} holds a run with another {key}{was}; give the same, or another --out"
                )
        return saved


def _self_play(game: Game[Any]) -> list[Opponent | None]:
    """Return the opponents of equal shares of the matches.

    A network that meets only itself comes to count on habits that no other player has, most of all at a large table.
    """
    return [None, None, None, "quick"] if "quick" in game.policies else [None]


def _whole(bot: str | None) -> str | None:
    """Return a file's path in one spelling, and a built-in's name as it is."""
    return os.path.realpath(bot) if bot and bot.endswith(".npz") else bot
