"""A network put to one position of a compiled game at a time, without the GIL, and with nothing allocated."""

from hustings import _native as native
from hustings import codes as c
from hustings._position import CompiledPosition
from hustings.encoding._features import CompiledFeatures, Inputs
from hustings.networks._forward import Forward

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class Player:
    """One thread's. The match must not be over in any position that it is given, but for `play_to_end`."""

    def __init__(self, features: CompiledFeatures, forward: Forward) -> None:
        self.features, self.forward, self.inputs = features, forward, Inputs()
        self.features.reserve(self.inputs)

    def weigh(self, position: CompiledPosition, sharpness: float) -> None:
        """Fill `forward.odds`, in the order of the legal moves."""
        self.inputs.clear()
        self.features.write_facts(position, False, self.inputs)
        self.features.write_moves(position, self.inputs)
        self.forward.see(self.inputs, 0)
        self.forward.weigh(self.inputs, 0, sharpness)

    def judge(self, position: CompiledPosition) -> None:
        """Fill `forward.values`."""
        self.inputs.clear()
        self.features.write_facts(position, True, self.inputs)
        self.forward.see(self.inputs, 0)
        self.forward.judge(self.inputs, 0)

    def choose(self, position: CompiledPosition, sharpness: float, stream: int) -> int:
        """Return a move, drawn by its odds."""
        position.list_legal(self.inputs.legal)
        if self.inputs.legal.count == 1:
            return self.inputs.legal.moves[0]
        self.weigh(position, sharpness)
        return self.inputs.legal.moves[self.forward.draw(self.inputs.legal.count, stream)]

    def play_to_end(self, position: CompiledPosition, sharpness: float, stream: int) -> None:
        """Make every seat's moves, in a position that no other thread has."""
        with cython.nogil:
            while position.seat != c.NO_SEAT:
                stream = native.advance(stream)
                position.step(self.choose(position, sharpness, stream))
