"""Student's t distribution, for any positive degrees of freedom.

The standard library has none, and SciPy would be a large and slow import for this one function.
"""

import math
from functools import lru_cache
from statistics import NormalDist

_TOLERANCE = 1e-10
_MAX_STEPS = 1000


@lru_cache(maxsize=4096)
def critical_value(tail: float, freedom: float) -> float:
    """The t that is exceeded with probability `tail`, which is under one half."""
    # The tail is convex and the normal's value lies below the root, so Newton's steps never overshoot.
    t = -NormalDist().inv_cdf(tail)
    for _ in range(_MAX_STEPS):
        density = _density(t, freedom)
        step = (_tail(t, freedom, density) - tail) / density
        t += step
        if step < _TOLERANCE * t:
            break
    return t


def _density(t: float, freedom: float) -> float:
    scale = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - math.log(freedom * math.pi) / 2
    return math.exp(scale - (freedom + 1) / 2 * math.log1p(t * t / freedom))


def _tail(t: float, freedom: float, density: float) -> float:
    """Half the incomplete beta function I(x; freedom / 2, 1 / 2), whose front factor is t times `density`."""
    a, x = freedom / 2, freedom / (freedom + t * t)
    if x < (a + 1) / (a + 2.5):
        return t * density / freedom * _beta_fraction(a, 0.5, x)
    return 0.5 - t * density * _beta_fraction(0.5, a, 1 - x)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    numerators, denominators, value = 1.0, 0.0, 1.0
    for step in range(1, _MAX_STEPS):
        m = step // 2
        term = x * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        numerators, denominators = 1 + term / numerators, 1 / (1 + term * denominators)
        value *= numerators * denominators
        if step % 2 and abs(numerators * denominators - 1) < _TOLERANCE**1.5:
            break
    return 1 / value
