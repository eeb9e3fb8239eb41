"""Which answer to give: the purest sources, the purest mixing, that of the edges, or the centre."""

import numpy as np

from ...arrays import Array
from .bounds import RESOLVED
from .edges import edge_draws
from .exact import ROUNDING, fits_exactly, is_scattered
from .extremes import CROWDED, NEAR, POLISH, SEARCH, SLACK, Cone, smallest_cone
from .factors import partner
from .problem import Problem
from .zeros import Zeros, posterior

BASELINE = 0.03  # of the peaks of its row and column: how negative a poor baseline makes a reading
DECISIVE = 100  # a gain in the sources' score of zeros that justifies negative weights
SNAP, SETTLED = 1.2, 2.0  # an extreme wins unless its error is this factor and these degrees larger


def find_extremes(problem: Problem, signs: str, rng: np.random.Generator) -> dict[str, Cone]:
    """The cones of the purest "sources" and, unless it may be negative, of the purest "mixing"."""
    sources, mixing, hard = problem.sources, problem.mixing, problem.hard
    if hard is None:
        free = smallest_cone(sources, None, rng)
    else:
        free = Cone(hard, sources.fewer(POLISH, rng, hard))
    if signs == "signed" or (signs == "auto" and has_negative_readings(problem, rng)):
        return {"sources": free}
    purest = free
    if mixing.negative_share(partner(free.W), excused=2) > (SLACK if problem.level else ROUNDING):
        purest, zeros = smallest_cone(sources, mixing, rng), Zeros(sources, free.W, rng)
        before, after = (zeros.score(zeros.signals(cone.W)).sum() for cone in (free, purest))
        if signs == "auto" and sources.is_noisy and before - after > DECISIVE:
            return {"sources": free}
    return {"sources": purest, "mixing": smallest_cone(mixing, sources, rng)}


def has_negative_readings(problem: Problem, rng: np.random.Generator) -> bool:
    """Whether X at rank n is negative by more than its noise and a poor baseline explain."""
    P, Z = problem.mixing.fewer(SEARCH // 4, rng).Z, problem.sources.fewer(4 * SEARCH, rng).Z
    X, noise = P.T @ Z, problem.sources.deviation(P.T)[:, None]
    peaks = X.max(axis=0).clip(0) + X.max(axis=1, keepdims=True).clip(0)
    return bool((X + 5 * noise + (BASELINE if problem.level else ROUNDING) * peaks < 0).any())


def unmixings(extremes: dict[str, Cone]) -> dict[str, Array]:
    """The W of each extreme."""
    return {side: partner(c.W) if side == "mixing" else c.W for side, c in extremes.items()}


def choose(
    problem: Problem, extremes: dict[str, Cone], rng: np.random.Generator
) -> tuple[str, Array, Array]:
    """What singles out an answer, its W, and the others that may be true."""
    ruler, starts = problem.ruler, unmixings(extremes)
    n, m = problem.mixing.Z.shape
    if n == 1:
        return "sources", starts["sources"], starts["sources"][None]
    if m == n:
        starts.pop("mixing", None)  # the purest square mixing is no mixing at all
    zeros = {side: Zeros(getattr(problem, side), cone.W, rng) for side, cone in extremes.items()}
    draws = posterior(list(starts.values()), zeros["sources"], zeros.get("mixing"), rng)
    distance, side = min((ruler.distance(W, draws), side) for side, W in starts.items())
    W, cone = starts[side], extremes[side]

    # Another start may have found a cone as small elsewhere, which no walk would reach.
    for k, rival in enumerate(map(partner, cone.rivals) if side == "mixing" else cone.rivals):
        if ruler.distance(W, rival[None]) > 2 * SETTLED:
            draws[k + 1 :: 10] = rival

    # Edges are no judge of crowded or exact zeros. Elsewhere they win, if they clearly differ.
    purest, settled = extremes["sources"], distance < SETTLED
    exact, signals = purest.W is problem.hard, purest.W @ purest.own.Z
    firm = (settled and cone.crowding().min() > CROWDED) or (exact and fits_exactly(signals))
    if problem.changes is not None and not firm:
        mixing = problem.mixing if "mixing" in extremes else None
        refits = edge_draws(problem.changes, W, problem.sources, mixing, rng)
        if refits is not None:
            best, spread = refits[0], ruler.distance(refits[0], refits[1:])
            if ruler.distance(best, W[None]) > RESOLVED + spread:
                return "edges", best, refits

    # Without noise, sufficiently scattered sources are the papers' answer, and so ours.
    if exact and not settled and is_scattered(signals, rng):
        return "sources", purest.W, draws

    # Error that could hide zeros is no sign that there are none.
    quiet, centre = cone.own.deviation(cone.W).max() < NEAR, ruler.centre(draws)
    if quiet and distance > SNAP * ruler.distance(centre, draws) + SETTLED:
        draws[::10] = W  # it stays a candidate, however sure the walk is
        return "centre", centre, draws
    return side, W, draws
