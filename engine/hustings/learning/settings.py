"""The check on a caller's whole-number settings."""

import numpy as np

from hustings.errors import quote


def check_setting(value: int, name: str, low: int, high: int) -> int:
    """Return a whole number within those bounds, or raise `ValueError`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {quote(value)}")
    return int(value)
