"""The two factors of ``X ≈ A S``, each as a cloud of samples in n dimensions.

At rank n, ``X ≈ Pᵀ Z``, and every answer is one n × n matrix W: the sources are ``W Z`` and
the columns of the mixing matrix are the rows of ``W⁻ᵀ P``. We call either kind of row a signal.
A signal is zero on one facet of the cone, and negative behind it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array

MANY_SOURCES = 10  # with more sources than this, every search is made half as long


@dataclass(frozen=True, eq=False)
class Factor:
    """The samples of one factor, in the order in which they were recorded."""

    Z: Array  # (n, N)
    weights: Array  # how much each sample counts in a fit; they sum to one
    noise: Array  # the covariance of a sample's noise
    misfit: Array  # and that of its departure from the model X = A S

    @property
    def is_noisy(self) -> bool:
        """Whether noise is most of the error, so that it falls equally on both sides of a facet."""
        return bool(self.misfit.trace() <= self.noise.trace())

    def unit_mean(self, W: Array) -> Array:
        """W, scaled so that each signal has mean one."""
        return W / (W @ (self.Z @ self.weights))[..., None]

    def size(self, W: Array) -> Array:
        """The root mean square of each signal."""
        return np.sqrt(np.array([(w @ self.Z) ** 2 @ self.weights for w in W]))

    def error(self, W: Array) -> Array:
        """The covariance of the error in the signals."""
        return W @ (self.noise + self.misfit) @ W.T

    def deviation(self, W: Array) -> Array:
        """The standard deviation of the error in each signal."""
        return np.sqrt(np.abs(np.diag(self.error(W))))

    def overshoot(self, W: Array) -> Array:
        """The deviation of a noise that would overshoot zero as far as each signal does.

        It goes by the mean negative value, since a few wild ones would decide the mean square.
        """
        behind = np.maximum(-W @ self.Z, 0)
        return np.sqrt(np.pi / 2) * (behind @ self.weights) / ((behind > 0) @ self.weights + 1e-300)

    def negative_share(self, W: Array, excused: float = 1) -> float:
        """The most of a signal's size that is negative, beyond `excused` times its error."""
        negative = np.sqrt([np.minimum(w @ self.Z, 0) ** 2 @ self.weights for w in W])
        return float(np.max((negative - excused * self.deviation(W)) / self.size(W)))

    def fewer(self, size: int, rng: np.random.Generator, W: Array | None = None) -> "Factor":
        """About `size` samples that stand for all, with the outermost at each facet of W."""
        weights = thin(self.weights, size, rng)
        if W is not None:
            at = np.array([np.argpartition(w @ self.Z, len(W) - 1)[: len(W)] for w in W])
            weights[at] = np.maximum(weights[at], self.weights[at])
        kept = np.flatnonzero(weights)
        return replace(self, Z=self.Z[:, kept], weights=weights[kept] / weights.sum())


def partner(W: Array) -> Array:
    """The rows that give the other factor's signals, when W gives this one's: ``W⁻ᵀ``."""
    return np.linalg.inv(W).swapaxes(-1, -2)


def thin(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """New weights that stand for these and have the same sum. At most `size` are not zero."""
    if np.count_nonzero(weights) <= size:
        return weights.copy()
    total = np.cumsum(weights)
    marks = (np.arange(size) + rng.random(size)) / size * total[-1]
    return np.bincount(np.searchsorted(total, marks), minlength=len(weights)) * (total[-1] / size)


def nearest_nonnegative(Y: Array, covariance: Array, sweeps: int = 12) -> Array:
    """The likeliest S ≥ 0, if each column of ``Y - S`` is Gaussian with this covariance.

    The errors in the signals are strongly correlated, so a negative value in one tells of
    the error in the others; clipping would waste that. This is nonnegative least squares,
    by coordinate descent on its dual: ``S = Y + covariance @ push``, with push ≥ 0.

    Examples
    --------
    >>> nearest_nonnegative(np.array([[-1.0], [3.0]]), np.array([[1, -0.5], [-0.5, 1]]))
    array([[0. ],
           [2.5]])
    """
    S = np.maximum(Y, 0)
    outside = np.flatnonzero((Y < 0).any(axis=0))
    if covariance.any():
        start, push = Y[:, outside], np.zeros((len(Y), len(outside)))
        for _ in range(sweeps):
            for i, row in enumerate(covariance):
                push[i] = np.maximum(push[i] - (start[i] + row @ push) / row[i], 0)
        S[:, outside] = np.maximum(start + covariance @ push, 0)
    return S
