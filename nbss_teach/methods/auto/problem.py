"""From the mended mixtures to two factors in n dimensions, each with its noise."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Indices, column_lengths
from .bounds import Ruler
from .damage import Mended
from .edges import differences
from .exact import ROUNDING, exact_or_bounded
from .factors import Factor
from .neighbours import is_ordered, on_grid, smooth

CLEAR = 30  # directions this many times stronger than the noise count alike in a sample's weight


@dataclass(frozen=True, eq=False)
class Problem:
    """X at rank n, in units that give its strongest direction a root mean square of one."""

    Z: Array  # every sample's n coordinates, with some of the noise averaged away
    sources: Factor
    mixing: Factor
    ruler: Ruler
    level: float  # the deviation of the noise, or its upper bound
    hard: Array | None  # ISM-QP's answer, if no noise shows
    untested: bool  # whether that is only because it had no way to show
    changes: Array | None  # between neighbours, if the order of the samples means something


def reduce(
    data: Mended, places: Indices, shape: tuple[int, ...], rng: np.random.Generator
) -> Problem:
    """Bound the noise if it was not measured, and average some of it away."""
    noise, (m, K), identity = data.noise, data.X.shape, np.eye(data.noise.n)
    s, Z = noise.s / noise.unit, noise.projection @ data.X
    level, hard, untested = noise.level / noise.unit, None, False
    if noise.kind != "measured":
        hard, level, untested = exact_or_bounded(data, Z, places, shape, rng)

    # Noise is taken at the size that it has in bright samples. Averaging removes its white part.
    weights = column_lengths(Z) / noise.column_scale * data.sound
    typical = np.sqrt(np.average(noise.column_scale**2, weights=weights))
    white = level * typical / noise.correlation_length
    if noise.kind == "unseen" and hard is None and not any((x % 1).any() for x in data.X):
        level = max(level, 1 / np.sqrt(12) / noise.unit)  # the rounding of whole numbers
    changes, left = None, white**2 * identity
    if is_ordered(Z, white):
        grid = on_grid(Z, places, shape)
        if white:
            Z, left = smooth(grid, places, weights, white)
        changes = differences(Z, grid.shape[2], rng)
    left = left + ((level * typical) ** 2 - white**2) * identity

    # Samples that are noisier than the typical one are scaled down to match it.
    noisiness = noise.column_scale / typical
    samples = Z / np.maximum(noisiness, 1) if np.ptp(noisiness) else Z
    pattern = (noise.misfit * s[-1]) ** 2 / noise.n  # as if the n directions shared the leftover
    weights = weigh(samples, s, K * level**2 + pattern, data.sound)
    if np.linalg.norm(samples @ weights) < ROUNDING:
        raise ValueError(
            "X averages zero, as no mixture of nonnegative sources does. Was it centred?"
        )
    left *= weights @ np.minimum(noisiness, 1) ** 2
    sources = Factor(samples, weights, left, pattern / K * identity)

    # The mixtures are samples too. In exact data so are copies: a pure stretch consists of them.
    P, inverse = (noise.U if level else data.copies @ noise.U).T, np.diag(s**-2.0)
    weights = weigh(s[:, None] * P, s, m * level**2 + pattern, True)
    variance = level**2 * noise.correlation_length
    mixing = Factor(P, weights, variance * inverse, pattern / m * inverse)
    ruler = Ruler(*(np.linalg.cholesky(M @ M.T) for M in (Z, noise.U.T * noise.row_scale)))
    return Problem(Z, sources, mixing, ruler, level, hard, untested, changes)


def weigh(Z: Array, s: Array, error: float, sound: Array | bool) -> Array:
    """Weights by each sample's length, since noise decides the direction of a dim one.

    Z has singular values s, and a squared `error` in each direction. The length is taken after
    whitening the directions that stand clear of that, so that a pale source counts too.
    """
    lengths = np.sqrt(np.einsum("i,ik,ik->k", 1 / (s**2 + CLEAR**2 * error), Z, Z)) * sound
    return lengths / lengths.sum()
