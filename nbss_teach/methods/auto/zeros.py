"""Which factor has the zeros: a posterior over the feasible set.

A fitted facet always touches n - 1 samples, so that proves nothing. The evidence for a facet is
that more independent samples rest on it. Each factor gives an answer W the score

    PULL · L · log|det W|  +  Σ over signals and samples of  weight · ½ log(1 + (CLOSE / d)²).

L is the factor's number of independent samples, and the weights add up to WEIGHT · L. The first
term is ISM-QP's likelihood, discounted. The second rewards each sample whose distance d from a
facet, as a share of its brightness, is small. Noise adds to d, and to CLOSE three times as much.
What n - 1 samples would earn is taken off each facet's reward, down to the share DOUBTED of it.
"""

import math

import numpy as np
from scipy.special import softmax

from ...arrays import Array, column_lengths
from .factors import Factor, partner, thin
from .feasible import CLOSEST, feasible_draws

CLOSE = 0.04  # the distance from a facet at which the reward begins
BLURRED = 0.15  # no more noise than this is allowed for, or every sample would count as a zero
NEW = 0.25  # of the usual length: a sample this far from an earlier one is independent of it
MOST_INDEPENDENT = 1000  # more samples are no more convincing, since the model is never exact
PULL = 0.06  # sources are not exponential, so only this share of that likelihood is believed
WEIGHT, PURE = 3, 12  # of an independent sample; and at most of a pure one
DOUBTED = 0.4  # the share of a reward that counts, where the fit may have arranged it
TEMPERATURE = 0.6  # for each shear: how far the logarithm of a walk's mass may be off
EXAMINED, SCORED = 3000, 250  # samples that are looked at, and that stand for those in the walk
DRAWS = 100  # from the posterior


def independent_samples(Y: Array, noise: Array) -> int:
    """How often the columns of Y, in their order, move on by more than `NEW` and their noise.

    That is every sample if they have no order, and a dozen or two along a few broad bands.
    """
    n = len(Y)
    reach = (NEW * column_lengths(Y).mean()) ** 2 * np.eye(n) + 4 * n * noise
    count, (anchor, *later) = 1, np.linalg.solve(np.linalg.cholesky(reach), Y).T.tolist()
    for y in later:
        if math.dist(y, anchor) > 1:
            count, anchor = count + 1, y
    return count


class Zeros:
    """One factor's score, from the samples that lie nearest the facets of its own extreme W."""

    def __init__(self, factor: Factor, W: Array, rng: np.random.Generator) -> None:
        seen, deviation = factor.fewer(EXAMINED, rng, W).Z, factor.deviation(W)
        Y = np.maximum(W @ seen, 0)
        (n, N), brightness = Y.shape, Y.mean(axis=0) + 1e-12
        self.factor, self.variance = factor, min(np.mean(deviation**2), BLURRED**2)
        count = independent_samples(Y, W @ factor.noise @ W.T)
        self.count = min(count, MOST_INDEPENDENT)
        weights = np.full(N, WEIGHT * self.count / N)
        self.arranged = (n - 1) * weights[0] * math.log(CLOSE / CLOSEST)

        # A cone whose every edge passes through a sample is a coincidence too, the more so the
        # more samples it holds. It is none if they follow a curve, which has corners of its own.
        zero = 2 * deviation[:, None] + CLOSE / 4 * brightness > Y
        on_edge = ~zero & (zero.sum(axis=0) == n - 1) & (brightness > 10 * deviation.max())
        if n > 2 and count > N / 2 and on_edge.any(axis=1).all():
            pure = np.clip(WEIGHT * (count - n) / n, 0, PURE)
            weights += pure * (on_edge / on_edge.sum(axis=1, keepdims=True)).sum(axis=0)

        importance = self.closeness(Y, brightness).sum(axis=0) + CLOSEST
        weights = thin(weights * importance, SCORED, rng) / importance
        kept = np.union1d(np.flatnonzero(weights), np.argsort(W @ seen)[:, :n])
        self.Z = np.column_stack([seen[:, kept], factor.Z @ factor.weights])
        self.weights, self.brightness = weights[kept], brightness[kept]

    def closeness(self, Y: Array, brightness: Array) -> Array:
        """What each sample adds to the score of a signal of mean one."""
        squared_distance = (Y**2 + self.variance) / brightness**2 + CLOSEST**2
        return 0.5 * np.log1p((CLOSE**2 + 9 * self.variance) / squared_distance)

    def signals(self, W: Array) -> Array:
        """The signals at the scored samples, and lastly their means, made positive for the walk.

        A sample behind a facet counts as lying equally far inside, and none as exactly on it.
        """
        return np.maximum(np.abs(W @ self.Z), self.factor.deviation(W)[:, None] / 2)

    def score(self, signals: Array) -> Array:
        """Each signal's part of the score. A shear keeps det W, but for the signal's scale."""
        mean = signals[..., -1:]
        near = self.closeness(signals[..., :-1] / mean, self.brightness) @ self.weights
        reward = np.maximum(near - self.arranged, DOUBTED * near)
        return reward - PULL * self.count * np.log(mean[..., 0])

    def total(self, T: Array, W: Array) -> Array:
        """The whole score of each answer ``T @ W``."""
        volume = PULL * self.count * np.linalg.slogdet(T @ W)[1]
        return self.score(T @ self.signals(W)).sum(axis=-1) + volume


def posterior(
    extremes: list[Array], sources: Zeros, mixing: Zeros | None, rng: np.random.Generator
) -> Array:
    """Draws of W, from a walk that starts at each extreme.

    A walk seldom leaves a well supported answer, however much better another one is. So each
    gives draws by its mass: its typical score, plus the logarithm of the volume that it explores.
    That is only roughly known, and so tempered.
    """
    n, walks, masses = len(sources.Z), [], []
    for W in map(sources.factor.unit_mean, extremes):
        S, V = sources.signals(W), partner(W)
        if mixing:
            T = feasible_draws(mixing.signals(V).T, S, rng, sources.score, mixing.score)
        else:
            T = feasible_draws(None, S, rng, sources.score)
        scores = sources.total(T, W) + (mixing.total(partner(T), V) if mixing else 0)
        spread = (T / T.sum(axis=-1, keepdims=True)).std(axis=0)[~np.eye(n, dtype=bool)]
        walks.append(T @ W)
        masses.append(np.median(scores) + np.log(spread + CLOSEST).sum())
    counts = np.round(DRAWS * softmax(np.array(masses) / (TEMPERATURE * n * (n - 1)))).astype(int)
    return np.concatenate([rng.choice(*pair) for pair in zip(walks, counts, strict=True)])
