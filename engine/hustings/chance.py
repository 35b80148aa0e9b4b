"""Seeds, and the stream of chance that turns one into a deal."""

import os

from hustings._chance import WORDS, Chance, Seed, whole_seed

__all__ = ["Chance", "Seed", "seed_word"]


def seed_word(seed: Seed | None) -> int:
    """Return the 64 bits that start the fast generator of playouts and samples, which guards no secret."""
    if type(seed) is int and 0 <= seed < WORDS:
        return seed
    if seed is None:
        return int.from_bytes(os.urandom(8), "big")
    if isinstance(seed, bytes | bytearray) or not 0 <= whole_seed(seed) < WORDS:
        return Chance(seed).below(WORDS)
    return whole_seed(seed)
