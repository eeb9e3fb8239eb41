"""The feasible set: every pair of nonnegative factors with one product, and a walk through it.

The shear ``sᵢ += α sⱼ, aⱼ -= α aᵢ`` keeps ``A S``. As α falls, source i reaches zero somewhere,
and as it rises, column j of A does. Chemists call this freedom rotational ambiguity.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ...arrays import Array, Seed
from ...progress import progress
from .factors import MANY_SOURCES

Score = Callable[[Array], Array]  # from signals (..., samples) to a log-density for each (...)

CHAINS, SWEEPS, KEPT = 12, 40, 8  # walks side by side, tries of each shear, draws kept of a walk
CLOSEST = 1e-3  # of its length: how near a step may come to the end of its interval


def removable(y: Array, other: Array) -> Array:
    """The largest multiple of `other` that can be taken from y before y goes negative."""
    tiny = 1e-12 * y.max(axis=-1, keepdims=True)  # so that a zero of both signals is no obstacle
    return 1 / (other / np.maximum(y, tiny)).max(axis=-1)


def no_preference(signals: Array) -> Array:
    """The score that makes every feasible answer equally likely."""
    return np.zeros(signals.shape[:-1])


def feasible_draws(
    A: Array | None,
    S: Array,
    rng: Seed = 0,
    source_score: Score = no_preference,
    mixing_score: Score = no_preference,
) -> Array:
    """Random matrices T, (draws, n, n), for which ``T @ S`` and ``A @ inv(T)`` are nonnegative.

    This is the Metropolis algorithm, for the density ``exp(Σ scores)``. Each step pairs the
    sources off and tries one shear a pair. If A is None it may have any signs, and nothing in
    the data ends the interval; a source may then gain as much of another as it has of its own.
    """
    rng, n = np.random.default_rng(rng), len(S)
    sources = np.tile(np.asarray(S, dtype=float), (CHAINS, 1, 1))
    columns = np.tile(np.ones((n, 1)) if A is None else np.asarray(A.T, float), (CHAINS, 1, 1))
    source_scores, mixing_scores = source_score(sources), mixing_score(columns)
    sweeps = SWEEPS if n <= MANY_SOURCES else SWEEPS // 2
    steps, back, draws = sweeps * n * (n - 1) // (n // 2), np.linalg.pinv(S), []
    kept = np.linspace(steps / 2, steps - 1, KEPT).astype(int)  # the first half forgets the start
    for step in progress(range(steps), "Exploring the feasible set"):
        i, j = rng.permutation(n)[: n - n % 2].reshape(2, -1)
        s_i, s_j, a_i, a_j = sources[:, i], sources[:, j], columns[:, i], columns[:, j]
        lowest = -removable(s_i, s_j)
        length = s_i.sum(-1) / s_j.sum(-1) + lowest if A is None else removable(a_j, a_i) - lowest

        # Zeros lie at the ends of the interval, so try those often, and correct for doing so.
        old = np.clip(-lowest / length, CLOSEST, 1 - CLOSEST)
        new = expit(np.log(CLOSEST) * rng.uniform(-1, 1, old.shape))
        alpha = (lowest + new * length)[..., None]
        s_i, a_j = s_i + alpha * s_j, a_j if A is None else a_j - alpha * a_i
        ours, theirs = source_score(s_i), mixing_score(a_j)
        gain = ours - source_scores[:, i] + theirs - mixing_scores[:, j]
        gain += np.log(new * (1 - new) / (old * (1 - old)))

        taken = chain, pair = np.nonzero(np.log(rng.random(gain.shape)) < gain)
        sources[chain, i[pair]], source_scores[chain, i[pair]] = s_i[taken], ours[taken]
        columns[chain, j[pair]], mixing_scores[chain, j[pair]] = a_j[taken], theirs[taken]
        if step in kept:
            draws.append(sources @ back)
    return np.concatenate(draws)
