"""Plays the policy that train.py saved, from nothing but its view."""

import network

from hustings.learning import Observer
from hustings_bots import Bot, Turn, run


class Learner(Bot):
    def start(self) -> None:
        self.observer = Observer(self.game)
        self.weights = network.load(self.observer)

    def move(self, turn: Turn) -> int:
        probabilities = network.forward(self.weights, *self.observer.batch([turn.view]))[2][0]
        return self.random.choices(turn.moves, [probabilities[move] for move in turn.moves])[0]


if __name__ == "__main__":
    if not network.SAVED.exists():
        raise SystemExit(f"there is no {network.SAVED} yet; run train.py first")
    run(Learner)
