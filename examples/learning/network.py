"""A policy and a value, from one hidden layer."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.learning import Observer

Array = NDArray[Any]
Weights = dict[str, Array]
HIDDEN = 64
SAVED = Path(__file__).with_name("policy.npz")


def new_weights(observer: Observer, dice: np.random.Generator) -> Weights:
    """The last output is the value. All outputs start at zero, so it starts by playing at random."""
    outputs = observer.game.move_count + 1
    return {
        "first": dice.standard_normal((observer.layout.size, HIDDEN), np.float32) / 10,
        "first_bias": np.zeros(HIDDEN, np.float32),
        "second": np.zeros((HIDDEN, outputs), np.float32),
        "second_bias": np.zeros(outputs, np.float32),
    }


def forward(weights: Weights, observations: Array, masks: Array) -> tuple[Array, Array, Array, Array]:
    """Return the inputs and the hidden layer, and for each row the moves' probabilities and the value."""
    inputs = np.sqrt(observations) / 2  # they are raw counts, and money runs into the hundreds
    hidden = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
    outputs = hidden @ weights["second"] + weights["second_bias"]
    logits = np.where(masks, outputs[:, :-1], np.float32(-np.inf))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return inputs, hidden, odds / odds.sum(axis=1, keepdims=True), outputs[:, -1]


def backward(weights: Weights, inputs: Array, hidden: Array, by_output: Array) -> Weights:
    """Return each weight's gradient, given each output's."""
    by_hidden = (by_output @ weights["second"].T) * (hidden > 0)
    return {
        "first": inputs.T @ by_hidden,
        "first_bias": by_hidden.sum(axis=0),
        "second": hidden.T @ by_output,
        "second_bias": by_output.sum(axis=0),
    }


def save(observer: Observer, weights: Weights) -> None:
    arrays: dict[str, Any] = {"signature": observer.signature, **weights}
    np.savez(SAVED, **arrays)


def load(observer: Observer) -> Weights:
    with np.load(SAVED) as saved:
        if saved["signature"] != observer.signature:
            raise ValueError(f"{SAVED} was trained on {saved['signature']}, but this is {observer.signature}")
        return {name: saved[name] for name in saved if name != "signature"}
