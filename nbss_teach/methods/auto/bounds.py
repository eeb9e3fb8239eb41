"""How wrong the answer may be: three causes of error, each as a set of other answers.

The error of a component is the larger of two angles, that of its source and that of its column
of the mixing matrix. The walk of `zeros` gives the answers that the ambiguity allows. Noise
and the error of the model each turn an answer W into ``W @ G``, for some G near the identity.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...arrays import Array
from ...metrics import row_angles
from .extremes import SEARCH, Cone, shrink
from .factors import MANY_SOURCES, partner
from .zeros import DRAWS

COVERED = 0.95  # the share of the other answers that lie within a bound
SOFTENINGS = (0.4, 1.8, 0.4, 1.8)  # how wrong a tuned softness may be; one refit for each
RESOLVED = 1.0  # degrees: noisy data cannot tell answers apart that are closer than this


@dataclass(frozen=True, eq=False)
class Ruler:
    """Measures angles between answers, from square roots of ``Z Zᵀ`` and of ``P Pᵀ``."""

    sources: Array
    mixing: Array

    def compare(self, W: Array, draws: Array) -> tuple[Array, Array]:
        """The draws with their rows in W's order, and each row's angle to W's, in degrees."""
        tables = np.maximum(
            row_angles(W @ self.sources, draws @ self.sources),
            row_angles(partner(W) @ self.mixing, partner(draws) @ self.mixing),
        )
        order = np.array([linear_sum_assignment(table)[1] for table in tables])
        draw = np.arange(len(draws))[:, None]
        return draws[draw, order], tables[draw, np.arange(len(W)), order]

    def distance(self, W: Array, draws: Array) -> float:
        """The mean error of W, if each draw is as likely to be the truth."""
        return float(self.compare(W, draws)[1].mean())

    def centre(self, draws: Array) -> Array:
        """The mean of the draws, with their sources matched and of one length."""
        draws = draws / np.linalg.norm(draws @ self.sources, axis=-1, keepdims=True)
        W = draws[0]
        for _ in range(3):
            W = self.compare(W, draws)[0].mean(axis=0)
        return W

    def bounds(
        self, W: Array, draws: Array, noisy: Array, wrong: Array
    ) -> tuple[dict[str, Array], Array]:
        """The bounds for each cause alone and for all at once, and the answers within the last."""
        together = np.resize(draws, wrong.shape) @ np.resize(noisy, wrong.shape) @ wrong
        causes = {"total": together, "ambiguity": draws, "noise": W @ noisy, "model": W @ wrong}
        bounds = {
            cause: np.minimum(np.quantile(self.compare(W, others)[1], COVERED, axis=0), 90)
            for cause, others in causes.items()
        }
        together, angles = self.compare(W, together)
        return bounds, np.where((angles <= bounds["total"])[..., None], together, W)


def noise_changes(cone: Cone, rng: np.random.Generator) -> Array:
    """The G that refits give, with the samples reweighted (a bootstrap) and other softness."""
    base, changes = shrink(replace(cone, own=cone.own.fewer(3 * SEARCH, rng))), []
    for softening in SOFTENINGS[: 2 if len(base.W) > MANY_SOURCES else None]:
        weights = base.own.weights * rng.exponential(size=len(base.own.weights))
        reweighted = replace(base.own, weights=weights / weights.sum())
        refit = shrink(replace(base, own=reweighted, softness=softening * base.softness))
        T = refit.W @ np.linalg.inv(base.W)
        changes.append(np.linalg.solve(base.W, T / np.diag(T)[:, None] @ base.W))
    return np.array(changes)


def model_changes(misfit: float, strengths: Array, rng: np.random.Generator) -> Array:
    """The G of random patterns among the n directions, as strong as the one left outside them.

    `strengths` are the n singular values, and `misfit` that pattern's over the last of them.
    """
    n = len(strengths)
    sizes = misfit * strengths[-1] / np.maximum.outer(strengths, strengths) / np.sqrt(n)
    return np.eye(n) + sizes * (1 - np.eye(n)) * rng.standard_normal((DRAWS, n, n))
