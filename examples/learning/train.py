"""Trains a policy for London against `random` by advantage actor-critic, and saves it for bot.py."""

import argparse
from collections import deque

import network
import numpy as np
from network import Array, Weights

import hustings
from hustings.learning import BatchEnv

MATCHES, STEPS = 128, 16  # an update learns from this many steps of this many matches
RATE, TRACE = 0.002, 0.95  # the first update's size, and how far back a surprise is credited


def choose(probabilities: Array, dice: np.random.Generator) -> Array:
    """Draw a move for each row. One of probability 0, as every illegal one is, is never drawn."""
    running = probabilities.cumsum(axis=1)
    moves: Array = (running > dice.random((len(running), 1)) * running[:, -1:]).argmax(axis=1)
    return moves


def train(env: BatchEnv, updates: int, seed: int) -> Weights:
    dice = np.random.default_rng(seed)
    weights = network.new_weights(env.observer, dice)
    squares = {name: np.zeros_like(array) for name, array in weights.items()}
    results = deque[float](maxlen=500)
    step = env.reset(seed)
    for update in range(1, updates + 1):
        played = []
        for _ in range(STEPS):
            inputs, hidden, probabilities, values = network.forward(weights, step.observations, step.masks)
            moves = choose(probabilities, dice)
            step = env.step(moves)
            played.append((inputs, hidden, probabilities, values, moves, step.rewards, step.dones))
            results.extend(step.rewards[step.dones])
        inputs, hidden, probabilities, values, moves, rewards, dones = map(np.concatenate, zip(*played, strict=True))

        # How much better than expected each move turned out: generalised advantage estimation, from the last step back.
        values = np.concatenate([values, network.forward(weights, step.observations, step.masks)[3]])
        advantages = rewards + ~dones * values[MATCHES:] - values[:-MATCHES]
        by_step, goes_on = advantages.reshape(STEPS, MATCHES), ~dones.reshape(STEPS, MATCHES)
        for earlier in reversed(range(STEPS - 1)):
            by_step[earlier] += TRACE * goes_on[earlier] * by_step[earlier + 1]

        # Make the better moves likelier and the values truer, by RMSprop at a falling rate.
        scaled = (advantages - advantages.mean()) / (advantages.std() + 0.05)
        by_output = np.column_stack([-probabilities * scaled[:, None], advantages * 5])
        by_output[np.arange(len(moves)), moves] += scaled
        for name, gradient in network.backward(weights, inputs, hidden, by_output / len(moves)).items():
            squares[name] += (gradient**2 - squares[name]) / min(update, 100)
            weights[name] += RATE * (1 - update / updates) * gradient / (np.sqrt(squares[name]) + 1e-5)
        if update % 100 == 0 and results:
            print(f"{update * STEPS * MATCHES:>9,} steps: mean payoff {np.mean(results):+.2f}", flush=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    env = BatchEnv(hustings.load("london", players=2), MATCHES, opponents="random")
    network.save(env.observer, train(env, options.updates, options.seed))
    print(f"Saved {network.SAVED}. Now: hustings run {network.SAVED.with_name('cup.toml')}")


if __name__ == "__main__":
    main()
