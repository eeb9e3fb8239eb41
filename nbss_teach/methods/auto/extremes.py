"""One extreme of the feasible set: the smallest cone around one factor's samples.

ISM-QP is maximum likelihood for exponential sources, whose density ``exp(-y)`` drops to nothing
at y = 0. Give that density a Gaussian tail of width τ below zero, and minus the log-likelihood
of the signals ``y = W z``, each of mean one, is

    -log|det W| + Σᵢ mean(min(yᵢ, 0)²) / (2 τᵢ²) + constant.

We call τ the softness of a facet. The other factor's negative values pay the same penalty.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ...arrays import Array
from ...progress import progress
from .factors import MANY_SOURCES, Factor, partner

HARDEST, FIRST = 1e-4, 0.3  # the least softness, and where it starts
VARIANCE_SHARE = 0.25  # a facet is no softer than this share of its signal's variance
SLACK = 0.005  # of its size: how negative the other factor may be, beyond twice its noise
STARTS, STEPS = 4, 60  # random starts, and the most Newton steps from each
CONVERGED = 1e-3  # a Newton step smaller than this ends a fit
SEARCH, POLISH = 1000, 12_000  # samples used to compare the starts, and to finish the best
TIE = 0.02  # cones whose log volumes differ by less than this, for each source, are rivals
NEAR, CROWDED = 0.1, 0.3  # a signal under a tenth of its mean is near its facet; so many crowd it


@dataclass(frozen=True, eq=False)
class Cone:
    """The rows W of a cone around `own`, which keep `other` nonnegative too unless it is None."""

    W: Array
    own: Factor
    other: Factor | None = None
    softness: Array | float = HARDEST
    other_softness: Array | float = HARDEST
    rivals: tuple[Array, ...] = ()  # the rows that each start found, if its cone is about as small

    def crowding(self) -> Array:
        """For each facet, the share of the samples that lie near it or behind it."""
        return (self.W @ self.own.Z < NEAR) @ self.own.weights

    def cost(self) -> float:
        """``-log|det W|``, plus the penalty on each factor's negative values."""

        def penalty(W: Array, factor: Factor, softness: Array | float) -> float:
            return np.sum(np.minimum(W @ factor.Z, 0) ** 2 @ factor.weights / (2 * softness**2))

        theirs = penalty(partner(self.W), self.other, self.other_softness) if self.other else 0
        return penalty(self.W, self.own, self.softness) + theirs - np.linalg.slogdet(self.W)[1]


def smallest_cone(own: Factor, other: Factor | None, rng: np.random.Generator) -> Cone:
    """The smallest cone around `own` that several starts find."""
    n, N = own.Z.shape
    if n == N:  # the samples themselves are the edges
        return Cone(own.unit_mean(np.linalg.inv(own.Z)), own)
    few, other = own.fewer(max(SEARCH, 200 * n), rng), other and other.fewer(SEARCH, rng)
    starts = progress(range(STARTS if n <= MANY_SOURCES else STARTS // 2), f"Fitting {n} sources")
    cones = [shrink(first_cone(few, other, rng), tune=True) for _ in starts]
    volumes = np.array([np.linalg.slogdet(cone.W)[1] for cone in cones]).round(3)
    best, rivals = cones[volumes.argmax()], compress(cones, volumes > volumes.max() - TIE * n)

    # If the noise is stronger than it measures, the facets harden and retreat to the few samples
    # that it threw farthest. Then prefer soft facets that the samples crowd.
    soft = shrink(replace(best, softness=FIRST / 2))
    if soft.crowding().mean() > max(CROWDED, 1.5 * best.crowding().mean()):
        return soft
    best = shrink(replace(best, own=own.fewer(POLISH, rng, best.W)), tune=True)
    return replace(harden(best) if own.is_noisy else best, rivals=tuple(c.W for c in rivals))


def harden(cone: Cone) -> Cone:
    """Harden the facets that no zeros rest on.

    The tuning is right for a signal that is often exactly zero, whose noise falls equally on
    both sides of the facet. A signal that only dwindles has more samples just inside than
    behind, and the tuning leaves its facet too far in.
    """
    Y, deviation = cone.W @ cone.own.Z, cone.own.deviation(cone.W)[:, None]
    behind, inside = np.array([Y < 0, (Y >= 0) & (2 * deviation > Y)]) @ cone.own.weights
    harder = np.interp(behind / (inside + 1e-30), [0.4, 0.8], [0.4, 1])
    return shrink(replace(cone, softness=harder * cone.softness))


def first_cone(own: Factor, other: Factor | None, rng: np.random.Generator) -> Cone:
    """Uncorrelated signals of equal mean, turned at random about the mean sample."""
    n = len(own.Z)
    U, s, _ = np.linalg.svd(own.Z * np.sqrt(own.weights), full_matrices=False)
    Q = U / s @ U.T

    def frame(first: Array) -> Array:
        axes, R = np.linalg.qr(np.column_stack([first, rng.standard_normal((n, n - 1))]))
        return axes * np.where(np.diag(R) < 0, -1, 1)

    W = own.unit_mean(frame(np.ones(n)) @ frame(Q @ own.Z @ own.weights).T @ Q)
    return Cone(W, own, other, FIRST, FIRST * other.size(partner(W)) if other else FIRST)


def shrink(cone: Cone, tune: bool = False) -> Cone:
    """Take Newton steps until neither the cone nor, if it is tuned, its softness changes."""
    cone = replace(cone, W=cone.own.unit_mean(cone.W))
    for step in range(STEPS if len(cone.W) <= MANY_SOURCES else STEPS // 2):
        before, moved = newton_step(cone)
        cone = tuned(before) if tune and step >= 3 else before  # the first steps find the cloud
        ratios = cone.softness / before.softness, cone.other_softness / before.other_softness
        if step >= 3 and max(moved, np.abs(np.log(np.hstack(ratios))).max() / 20) < CONVERGED:
            break
    return cone


def tuned(cone: Cone) -> Cone:
    """Move each softness towards that at which the signal overshoots by as much as its noise.

    A source that is zero gives a signal of pure noise. A larger overshoot means that the facet
    cuts into the data, and a smaller one that it has room to spare. A source that is seldom zero
    leaves that room however far in the facet moves, so its small variance sets a limit.
    """

    def nudged(softness: Array | float, allowed: Array, overshoot: Array) -> Array:
        return softness * np.sqrt(np.clip(allowed / (overshoot + 1e-30), 0.4, 1.5))

    W, V, own, other = cone.W, partner(cone.W), cone.own, cone.other
    limit = VARIANCE_SHARE * (own.size(W) ** 2 - 1)
    softness = np.minimum(nudged(cone.softness, own.deviation(W), own.overshoot(W)), limit)
    cone = replace(cone, softness=np.maximum(softness, HARDEST))
    if other:
        size = other.size(V)
        allowed = 2 * other.deviation(V) + SLACK * size
        softness = nudged(cone.other_softness, allowed, other.overshoot(V))
        cone = replace(cone, other_softness=np.clip(softness, HARDEST * size, FIRST * size))
    return cone


def penalty_slopes(W: Array, factor: Factor, softness: Array | float) -> tuple[Array, Array]:
    """The penalty's gradient (n, n) and curvature (n, n, n, n) in E, as W becomes ``W + E W``."""
    Y, curvature = W @ factor.Z, np.zeros(2 * W.shape)
    for i, tau in enumerate(np.broadcast_to(softness, len(W))):
        k = np.flatnonzero(Y[i] < 0)
        behind = Y.take(k, axis=1)
        curvature[i, :, i] = behind * factor.weights[k] @ behind.T / tau**2
    return np.einsum("iiij->ij", curvature), curvature


def newton_step(cone: Cone) -> tuple[Cone, float]:
    """One damped Gauss-Newton step down the cost: the new cone, and the size of the step."""
    W, n = cone.W, len(cone.W)
    gradient, curvature = penalty_slopes(W, cone.own, cone.softness)
    gradient = gradient - np.eye(n)  # from -log|det W|
    if cone.other:  # as W gains E W, its partner V loses Eᵀ V
        slope, bend = penalty_slopes(partner(W), cone.other, cone.other_softness)
        gradient, curvature = gradient - slope.T, curvature + bend.transpose(1, 0, 3, 2)

    # Each signal keeps its mean: what row i of E adds of the others, it takes from signal i.
    gradient = gradient - np.diag(gradient)[:, None]
    curvature -= np.einsum("iikl->ikl", curvature)[:, None].copy()
    curvature -= np.einsum("ijkk->ijk", curvature)[..., None].copy()
    damped = curvature.reshape(n * n, -1) + np.eye(n * n)
    E = -np.linalg.solve(damped, gradient.ravel()).reshape(n, n)
    E -= np.diag(E.sum(axis=1))

    now = cone.cost()
    for _ in range(20):
        trial = replace(cone, W=W + E @ W)
        if trial.cost() <= now:
            return trial, float(np.abs(E).max())
        E /= 2
    return cone, 0.0
