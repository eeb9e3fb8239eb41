"""Where samples resemble their neighbours, average some of the noise away.

Samples lie on a grid, (n, height, width). Along a line the height is one.
"""

import numpy as np
from scipy.ndimage import uniform_filter

from ...arrays import Array, Indices
from ...progress import progress

POOL = 8000  # samples that a filter is learnt from, and that are filtered at a time
BANDS = 6  # dim and bright regions differ in texture, so each band of brightness has a filter
UNUSUAL = 25  # a squared surprise this far above its mean, in variances, is a narrow line
PREDICTABLE = 0.3  # order matters when a neighbour explains this share of the signal


def on_grid(Z: Array, places: Indices, shape: tuple[int, ...]) -> Array:
    """The samples in their places, with gaps bridged by straight lines."""
    K = int(np.prod(shape))
    if Z.shape[1] < K:
        Z = np.array([np.interp(np.arange(K), places, z) for z in Z])
    return Z.reshape(len(Z), -1, shape[1] if len(shape) == 2 else row_length(Z[0]))


def row_length(signal: Array) -> int:
    """The width of the image that `signal` was flattened from, or else its whole length.

    One row down, an image bends where it bent before.
    """
    K = len(signal)
    bends = np.sign(np.diff(signal[max(K // 2 - 4 * POOL, 0) : K // 2 + 4 * POOL], 2))

    def echo(lag: int) -> float:
        return float((bends[lag:] @ bends[:-lag]) ** 2 / (bends @ bends + 1))

    widths = [w for w in range(max(int(K**0.5 / 4), 16), int(4 * K**0.5)) if K % w == 0]
    echoes = {w: echo(w - 1) + echo(w) + echo(w + 1) for w in widths if 8 * w < len(bends)}
    return max((w for w in echoes if echoes[w] > 60), key=echoes.__getitem__, default=K)


def is_ordered(Z: Array, sigma: float) -> bool:
    """Whether neighbours are alike in two directions; one may be their shared brightness."""
    if Z.shape[1] < 30 * len(Z):
        return False
    variance, of_steps = np.transpose([(z.var(), np.diff(z).var()) for z in Z])
    alike = variance - of_steps / 2 > PREDICTABLE * np.maximum(variance - sigma**2, 0.2 * variance)
    return bool(alike.sum() >= min(2, len(Z)))


def around(grid: Array, at: Indices) -> tuple[Array, Array]:
    """The mean of each ring of neighbours, n rows a ring, then ones; and the noise in each row."""
    (n, height, w), Z = grid.shape, grid.reshape(len(grid), -1)
    line = [[1], [2], [3, 4], range(5, 9), range(9, 17), range(17, 33)]
    image = [[1], [w], [w - 1, w + 1], [2, 2 * w], [w - 2, w + 2, 2 * w - 1, 2 * w + 1]]
    halves = (image if min(height, w) > 2 else line)[: max(1, Z.shape[1] // (30 * n))]
    rings = [[*half, *np.negative(half)] for half in halves]
    means = [sum(Z.take(at + d, axis=1, mode="clip") for d in ring) / len(ring) for ring in rings]
    variances = np.repeat([1 / len(ring) for ring in rings], n)
    return np.vstack([*means, np.ones(len(at))]), np.append(variances, 0)


def regress(grid: Array, among: Indices) -> tuple[Array, Array]:
    """B that best predicts samples from those `around` them, and the surprises that it leaves."""
    pool = among[np.linspace(0, len(among) - 1, min(len(among), POOL)).astype(int)]
    Z, near = grid.reshape(len(grid), -1)[:, pool], around(grid, pool)[0]
    B = np.linalg.lstsq(near @ near.T, near @ Z.T, rcond=1e-14)[0].T
    return B, (Z - B @ near) * np.sqrt(len(pool) / max(len(pool) - len(near), 1))


def smooth(grid: Array, places: Indices, weights: Array, sigma: float) -> tuple[Array, Array]:
    """A Wiener filter, learnt from the data. Returns the samples at `places`, and their noise.

    A sample's surprise r is what its neighbours fail to predict. If r has covariance P, of which
    σ² I is noise, the expected noise in that sample is ``σ² P⁻¹ r``. The covariance of the noise
    that gets through is a mean with the samples' `weights`. Those of no weight stay as they are.
    """
    n, Z = len(grid), grid.reshape(len(grid), -1).take(places, axis=1)
    live, noise = np.flatnonzero(weights), np.zeros((n, n))
    blurred = uniform_filter(grid[0], 15)  # widely, or the bands would sort the noise
    brightness = blurred.ravel()[places[live]]
    bands = np.array_split(live[np.argsort(brightness)], np.clip(len(live) // (120 * n), 1, BANDS))
    for band in progress(bands, "Smoothing"):
        B, usual = regress(grid, places[band])
        variance, V = np.linalg.eigh(usual @ usual.T / usual.shape[1])
        share = V * np.minimum(sigma**2 / np.maximum(variance, sigma**2), 0.999) @ V.T
        for block in np.array_split(np.sort(band), len(band) // POOL + 1):
            near, variances = around(grid, places[block])
            surprise = Z[:, block] - B @ near
            expected = share @ surprise
            Z[:, block] -= expected * ((surprise * expected).sum(axis=0) < (n + UNUSUAL) * sigma**2)
        own, borrowed = np.eye(n) - share, share @ B
        noise += weights[band].sum() * (own @ own + borrowed * variances @ borrowed.T)
    return Z, sigma**2 * noise / weights.sum()
