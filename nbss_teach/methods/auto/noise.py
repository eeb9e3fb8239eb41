"""One model of the noise, for the count, the damage and the fit.

The deviation of the noise in reading (i, k) is ``level · row_scale[i] · column_scale[k]``. That
covers unequal channels, and nearly covers photon counts. Dividing rows and columns by positive
numbers keeps both ``X = A S`` and the signs of A and S, so the fit may work where the noise is
even. The noise is measured off the n leading directions, and as much lies along them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from ...arrays import Array, column_lengths
from ...geometry.subspace import signal_subspace
from ...rank import SourceCount, check_rank
from . import diagnostics
from .count import Floor, check_source_limit, find_floor
from .diagnostics import WEAK, correlation_length, even_out
from .principal import blocks, columns_at, mean_squares, principal, survey, wide

FLAT = 0.005  # a signal that varies by less than this share is a constant
DARKEST = 0.01  # of the mean variance: no observation is trusted more than that
PRIOR_READINGS = 8  # the weight of the trend, against an observation's own residual


@dataclass(frozen=True, eq=False)
class Noise:
    """The noise in X, and the n directions that stand above it."""

    count: SourceCount
    kind: str  # "measured"; "none" if spare mixtures show that X is exact; "unseen" without any
    level: float
    row_scale: Array  # this and the next have a root mean square of one
    column_scale: Array
    U: Array  # the n leading directions of the scaled X
    s: Array  # their singular values
    correlation_length: float  # how many neighbouring samples share one draw of the noise
    misfit: float  # the strongest leftover pattern that is no noise, over the weakest one kept
    notes: tuple[str, ...]  # what else the user should know, such as a constant offset

    @property
    def n(self) -> int:
        """The number of sources."""
        return self.count.n

    @property
    def unit(self) -> float:
        """The root mean square of the samples along the strongest direction."""
        return float(self.s[0] / np.sqrt(len(self.column_scale)))

    @property
    def projection(self) -> Array:
        """The rows that give each sample's n coordinates, in that unit."""
        return self.U.T / self.row_scale / self.unit


def estimate_noise(
    X: Array, n_sources: int | None = None, sound: Array | bool = True, ignored: int = 0
) -> Noise:
    """Count the sources, and measure what they leave.

    Only the observations in the mask `sound` are learned from: columns of X, or rows if it has
    more of those. `ignored` is the number of mixtures that were left out, for the evidence.
    """
    Y, tall = wide(X), len(X) > X.shape[1]
    seen = survey(Y, sound)
    floor = find_floor(some := columns_at(Y, seen))
    count = floor.count(n_sources, len(X), ignored)
    (p, N), n = some.shape, count.n
    check_source_limit(n)
    check_rank(n, floor.rank)
    rows, columns = (x / np.sqrt(np.mean(x**2)) for x in _scales(Y, seen, floor, n))
    even, spectrum, level, length = some, floor.spectrum, 0.0, 1.0
    if np.ptp(rows) or np.ptp(columns):
        spectrum = principal(even := some / np.outer(rows, columns[seen]))
    U = spectrum.U[:, :n]
    if n < floor.rank:
        level = float(np.sqrt(spectrum.leftover(n).sum() / (p - n) * N / max(N - n, 1)))
        residual = blocks(even)[0] - U @ (U.T @ blocks(even)[0])
        length = correlation_length((residual.T if tall else residual).ravel())
    elif floor.photons:  # the variance of a count is its mean
        level = float(np.sqrt(np.mean(even / np.outer(rows, columns[seen]))))

    # One power step brings in the observations that were not surveyed.
    Z = (U.T / rows) @ Y
    Z *= sound / columns**2
    U = np.linalg.qr(Y @ Z.T / rows[:, None])[0]
    np.matmul(U.T / rows, Y, out=Z)
    Z /= columns
    within = signal_subspace(Z)
    U, s = U @ within.directions, within.strengths * np.sqrt(Y.shape[1])
    if tall:
        rows, columns, U = columns, rows, Z.T @ within.directions / s
    kind = "measured" if level else "none" if n < min(p, N) or tall else "unseen"
    misfit, notes = _misfit(some, floor, n), _describe_background(some, floor, tall)
    return Noise(count, kind, level, rows, columns, U, s, length, misfit, notes)


def _scales(Y: Array, seen: Array, floor: Floor, n: int) -> tuple[Array, Array]:
    """The size of the noise in each channel and in each observation."""
    some, p, spectrum = columns_at(Y, seen), len(Y), floor.spectrum
    rows = np.ones(p)
    if floor.photons:
        return diagnostics.photon_scales(Y)
    if n == floor.rank:
        return rows, np.ones(Y.shape[1])
    independent = len(seen) / correlation_length(spectrum.U[:, -1] @ some)
    if p - n >= 2 and not diagnostics.is_level(spectrum, n, p - n, independent):
        if diagnostics.can_tell_channels_apart(p, n) and floor.rank == len(spectrum.s):
            rows = spectrum.usual_misses()
            rows = rows * even_out(principal(some / rows[:, None]), n)[1]
        elif floor.start <= n:
            rows = even_out(spectrum, n)[1]
        spectrum = principal(some / rows[:, None])

    # An observation's variance follows its brightness t, with a constant part, one like photon
    # noise and one like a flickering lamp. Its own residual v counts if it varies beyond chance.
    t = column_lengths((spectrum.U[:, :n].T / rows) @ Y)
    v = np.abs(np.einsum("i,ik,ik->k", rows**-2, Y, Y) - t**2) + 1e-15 * t**2
    t, v, trend = t / t[seen].mean(), v / v[seen].mean(), np.ones(len(seen))
    powers = np.vander(t[seen], 3)
    for _ in range(4):  # the scatter of a variance grows with it, so weigh by the last fit
        weights = nnls(powers / trend[:, None], v[seen] / trend)[0] + [0, 0, DARKEST]
        trend = powers @ weights
    share = (p - n) / (p - n + PRIOR_READINGS) if np.var(v[seen] / trend) > 4 / (p - n) else 0
    trend = np.polyval(weights, t) if trend.std() > 2 * WEAK else np.ones(len(t))
    return rows, np.sqrt((1 - share) * trend + share * v)


def _describe_background(some: Array, floor: Floor, tall: bool) -> tuple[str, ...]:
    """A sentence on a constant that was added to X, if a sum of its leading directions is flat.

    If ``X = L + c``, and L has lower rank, then ``c = 1 / (1ᵀ X⁺ 1)``.
    """
    (p, N), n = some.shape, min(floor.start, floor.sources + 1)
    U, s = floor.spectrum.U[:, :n], floor.spectrum.s[:n] * np.sqrt(N)
    variance, V = floor.spectrum.leftover(n).sum() / max(p - n, 1), some.T @ U / s

    def is_flat(basis: Array) -> bool:
        weights = basis.sum(axis=0)
        by_noise = min(1.5 * variance * np.sum((weights / s) ** 2), WEAK)
        return 1 < n < len(basis) and np.mean((basis @ weights - 1) ** 2) < by_noise + FLAT**2

    if is_flat(U) and is_flat(V):
        offset = 1 / np.sum(U.sum(axis=0) * V.sum(axis=0) / s)
        return (
            f"X holds a constant offset of {offset:.4g}, which can pass for a source. "
            f"If it is the detector's, subtract it, and {n - 1} sources remain.",
        )
    if is_flat(U if tall else V):
        return (
            "One sum of the sources is flat. Either they are proportions, or the mixtures hold a "
            "constant background, which should be subtracted.",
        )
    return ()


def _misfit(some: Array, floor: Floor, n: int) -> float:
    """Direction n + 1, as far as it stands out or is smooth, over direction n."""
    if floor.start <= n:
        return 0.0
    spectrum, spare = floor.spectrum, len(some) - n
    noise = diagnostics.noise_edge(spare, some.shape[1]) * spectrum.leftover(n).sum() / spare
    z = spectrum.U[:, n : n + 1].T @ some
    smooth = 1 - mean_squares(np.diff(z))[0] / (2 * mean_squares(z)[0])
    share = max(1 - noise / spectrum.s[n] ** 2, smooth, 0)
    return float(np.sqrt(share) * spectrum.s[n] / spectrum.s[n - 1])
