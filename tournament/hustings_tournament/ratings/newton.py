"""Newton's method, for a concave log-likelihood made of logistic terms."""

from collections.abc import Callable

import numpy as np

from hustings_tournament.ratings.arrays import Floats

# A Newton step on a logistic likelihood cannot lose ground while it moves no gap by more than 1.79, and a gap is the
# sum of at most four parameters.
_SAFE_STEP = 0.4
# The error after a step is about its square.
_SETTLED = 1e-4


def climb(slopes: Callable[[Floats], tuple[Floats, Floats]], start: Floats) -> tuple[Floats, Floats]:
    """The top, and the curvature there. `slopes` gives the gradient, and the Hessian with its sign made positive."""
    place = start
    gradient, curvature = slopes(place)
    while np.abs(step := np.linalg.solve(curvature, gradient)).max() > _SETTLED:
        gradient, curvature = slopes(place + step)
        # A long step stands only if the ground still rises at its end.
        while np.abs(step).max() > _SAFE_STEP and gradient @ step < 0:
            step /= 2
            gradient, curvature = slopes(place + step)
        place = place + step
    return place + step, curvature
