"""Runs pytest on the engine as plain Python, with no Cython, on arrays that refuse any index outside them.

`test_uncompiled.py` starts it, with a copy of the package that has no extensions first on the path.
"""

import sys
import warnings
from array import array

import pytest


class StrictArray(array):
    """Python counts a negative index from the end; C would reach outside the array."""

    def __getitem__(self, index):
        if type(index) is slice:
            return StrictArray(self.typecode, array.__getitem__(self, index))
        if index < 0:
            raise IndexError(f"negative index {index}")
        return array.__getitem__(self, index)

    def __setitem__(self, index, value):
        if index < 0:
            raise IndexError(f"negative index {index}")
        array.__setitem__(self, index, value)

    def __mul__(self, count):
        return StrictArray(self.typecode, array.__mul__(self, count))


def main():
    sys.modules["cython"] = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import hustings
    assert not hustings.compiled
    assert "running its rules uncompiled" in str(caught[-1].message)
    hustings._native.array = StrictArray
    with pytest.raises(IndexError, match="negative index"):
        hustings._position.Choices().moves[:][-1]
    return pytest.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
