"""Data that may have no noise: ISM-QP's answer, whether to believe it, and how much noise fits.

With as many sources as mixtures, no direction is left in which to measure the noise. What
remains is an upper bound, since noise blurs every histogram and defeats every prediction.
"""

from contextlib import suppress
from warnings import catch_warnings

import numpy as np
from scipy.special import ndtr, ndtri

from ...arrays import Array, Indices, column_lengths, unit_columns
from ...geometry.slices import ImproperConeError
from ..ism_qp import core_ism_qp
from .damage import Mended
from .neighbours import POOL, is_ordered, on_grid, regress

ROUNDING = 1e-6  # a signal under this share of its sample's length is zero
DIM = 0.2  # of the usual length: a shorter sample may be all noise, and so pass for a pure one
FEW = 40  # fewer samples than this cannot show noise by the shape of a histogram
SCATTERED = 0.97  # of the radius of the inscribed ball


def exact_or_bounded(
    data: Mended, Z: Array, places: Indices, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[Array | None, float, bool]:
    """ISM-QP's rows and 0 if no noise shows; otherwise None, and the most noise that may hide.

    The last value says whether noise failed to show only because it had no way to.
    """
    telling, n = data.sound, len(Z)
    if data.noise.kind == "unseen" and (telling & data.X.all(axis=0)).sum() >= FEW:
        telling = telling & data.X.all(axis=0)  # a reading of zero may be noise that was cut off
    samples, hard = Z if telling.all() else Z[:, telling], None
    starts, sweeps = max(1, 15 // n), max(3, 60 // n)  # enough for exact data
    unfinished = catch_warnings(action="ignore", category=RuntimeWarning)
    with suppress(ImproperConeError, np.linalg.LinAlgError), unfinished:
        ascent = core_ism_qp(samples, n, restarts=starts, max_sweeps=sweeps, rng=rng)
        hard = samples.shape[1] * ascent.W
    if data.noise.kind == "none":
        return hard, 0.0, False
    if hard is not None:
        lengths = column_lengths(samples)
        Y = hard @ samples.compress(lengths > DIM * np.sqrt(np.mean(lengths**2)), axis=1)
        if len(lengths) < FEW or fits_exactly(Y) or stops_abruptly(Y):
            return hard, 0.0, len(lengths) < FEW

    surprises = regress(on_grid(Z, places, shape), places[telling])[1]
    variances, V = np.linalg.eigh(surprises @ surprises.T / surprises.shape[1])
    rows = V.T if hard is None else np.vstack([V.T, hard])
    some = samples[:, :: samples.shape[1] // POOL + 1]
    ceilings = noise_ceiling(V.T, surprises), noise_ceiling(rows, some)
    sigma = min(np.sqrt(abs(variances[0])), *ceilings)
    if hard is not None and n == 2 and may_be_pure(hard, samples, sigma):
        return hard, 0.0, True
    return None, sigma, False


def fits_exactly(Y: Array) -> bool:
    """Whether signals of mean one reach zero in a way that noise would have spoilt.

    Any n - 1 samples can be made to touch a facet. It takes exact zeros in the sources for
    more to touch each one, or for every edge of the cone to pass through a sample.
    """
    n, lengths = len(Y), column_lengths(Y)
    touching = ROUNDING * lengths > Y
    pure = touching.sum(axis=0) == n - 1
    if n != 2 and (pure & ~touching).any(axis=1).all():
        return True
    distinct = (np.unique(Y[:, row][:, :POOL].round(6), axis=1) for row in touching)
    return all(contacts.shape[1] >= n for contacts in distinct)


def stops_abruptly(Y: Array) -> bool:
    """Whether the samples crowd right up to the facets, instead of thinning out in a noisy tail.

    In a Gaussian tail the outermost k samples take over half of the room that the outermost 4k
    take, and at a sharp edge a quarter.
    """
    k = np.clip(Y.shape[1] // 50, 8, 30)
    ranks = np.minimum(len(Y) - 2 + np.array([k, 4 * k]), Y.shape[1] - 1)
    near, far = np.partition(Y / column_lengths(Y), ranks)[:, ranks].T
    return bool(np.mean(near / (far + ROUNDING)) < 0.35)


def may_be_pure(W: Array, Z: Array, sigma: float) -> bool:
    """Whether the two edges of a flat cone are best taken for pure samples.

    Both pass through a sample, with or without noise. Believe them if those samples are bright,
    and the bound `sigma` on the noise says little more than how wide the cloud is.
    """
    lengths, width = column_lengths(Z), np.sqrt(abs(np.linalg.eigvalsh(np.cov(Z))[0]))
    bright = lengths[(W @ Z / lengths).argmin(axis=1)].min() > DIM * lengths.mean()
    return bool(bright and sigma > width / 3 and not is_ordered(Z, sigma))


def is_scattered(Y: Array, rng: np.random.Generator) -> bool:
    """Whether signals of mean one look sufficiently scattered, as in lesson 08.

    Their samples must reach the inscribed ball in every direction. Checking all is NP-hard, so
    this tries those towards each edge and each facet, and some at random.
    """
    n, total = len(Y), Y.sum(axis=0)
    ways = np.hstack([np.eye(n), -np.eye(n), rng.standard_normal((n, 100))])
    ways = unit_columns(ways - ways.mean(axis=0))
    points = Y[:, total > ROUNDING] / total[total > ROUNDING]
    return all((way @ points).max() * np.sqrt(n * (n - 1)) >= SCATTERED for way in ways.T)


def noise_ceiling(rows: Array, Z: Array) -> float:
    """The most white noise that Z can hold, given the histograms of ``rows @ Z``.

    Noise blurs: after it, any two quantiles lie at least as far apart as those of the noise
    alone. So the sharpest peak or edge of any histogram bounds the noise. Each bound is
    widened by 2.5 standard errors, because the least of many is taken.
    """
    K = Z.shape[1]
    ranks = np.unique((K * ndtr(np.arange(-3.5, 2.1, 0.25))).astype(int).clip(min(len(Z), K - 1)))
    values = np.sort(rows @ Z, axis=1)[:, ranks] / np.linalg.norm(rows, axis=1, keepdims=True)
    p = (ranks + 1) / (K + 1)
    z = ndtri(p)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    shared = np.outer(p / density, (1 - p) / density) / K  # covariances of Gaussian quantiles
    low, high = np.triu_indices(len(z), 1)
    error = np.sqrt(shared[low, low] + shared[high, high] - 2 * shared[low, high])
    least = z[high] - z[low] - 2.5 * error
    sure = (least > 0) & (ranks[high] - ranks[low] >= FEW / 2)
    return float(((values[:, high] - values[:, low]) / least)[:, sure].min(initial=np.inf))
