"""The convex hull of a cone's slice, by Qhull, with a bound on the work."""

from math import comb

import numpy as np
from scipy.linalg import null_space
from scipy.spatial import ConvexHull, KDTree, QhullError

from ..arrays import Array, Indices, unit_columns
from .slices import Slice

MAX_RAYS = 100_000  # each costs about d³, so past 7 dimensions the limit falls
TOO_LARGE = (
    "The dual cone is too large to enumerate: {}. "
    "Use ISM-QP (nb.ism_qp with its defaults), which never lists the rays."
)
MERGE_TOLERANCE = 1e-5  # between unit vectors, in whitened coordinates
SAME_RAY = 1e-9  # computed rays this close differ by rounding alone


class ConeTooLargeError(ValueError):
    """The dual cone has too many extreme rays to list."""


def convex_hull(cut: Slice) -> tuple[Indices, Array]:
    """Which of the slice's points are vertices, and the cone's inward facet normals (columns).

    Qhull cannot be interrupted, and facets multiply fast with the dimension. So the points
    go in by batches, in a scrambled order, each batch small enough for the hull to stay
    near the limit on facets at worst. Past that number the job is refused. Qhull cuts a facet
    with many vertices into simplices, slowly, so each such extra piece counts as three.
    """
    d, total = cut.points.shape
    limit = int(MAX_RAYS * min(1, 7 / d) ** 3)
    if total == d:
        return np.arange(d), unit_columns(np.linalg.inv(cut.points).T)
    plane = null_space(cut.axis[None])
    flat = cut.points.T @ plane
    queue = np.concatenate([np.arange(d), d + np.random.default_rng(0).permutation(total - d)])
    vertices, facets, done = queue[:d], d, d
    while done < total:
        end = _batch_end(done, total, d - 1, growth=3 * limit / facets)
        batch = np.concatenate([vertices, queue[done:end]])
        hull = _qhull(flat[batch])
        pieces = (hull.equations[1:] == hull.equations[:-1]).all(axis=1).sum()
        vertices, facets, done = batch[hull.vertices], len(hull.equations) + 2 * pieces, end
        if facets > limit:
            reason = f"in {d} dimensions the data cone passed the limit of {limit:,} facets"
            raise ConeTooLargeError(TOO_LARGE.format(reason))
    equations = np.unique(hull.equations, axis=0)  # Qhull repeats a facet that it triangulated
    normals = -(plane @ equations[:, :-1].T + np.outer(cut.axis, equations[:, -1]))
    return np.sort(vertices), unit_columns(normals)


def distinct(U: Array, tolerance: float = MERGE_TOLERANCE) -> Indices:
    """Indices of the unit columns that are left when near-duplicates are merged."""
    tree = KDTree(U.T)
    kept = np.ones(U.shape[1], dtype=bool)
    nearest = tree.query(U.T, k=[2], distance_upper_bound=tolerance)[0][:, 0]
    for column in np.flatnonzero(np.isfinite(nearest)):
        if kept[column]:
            kept[tree.query_ball_point(U[:, column], tolerance)] = False
            kept[column] = True
    return np.flatnonzero(kept)


def _qhull(points: Array) -> ConvexHull:
    try:  # C-: facets that agree but for rounding errors are one facet
        return ConvexHull(points, qhull_options="Q12 C-1e-11")
    except QhullError:  # too nearly flat to merge: jog the points by a hair instead
        return ConvexHull(points, qhull_options="QJ")


def _batch_end(done: int, total: int, dimension: int, growth: float) -> int:
    """How many points the hull may reach for its worst case to grow by at most `growth`."""
    allowed = int(growth * _most_facets(done, dimension))
    end = done + 1
    while end < total and _most_facets(end + 1 + end // 50, dimension) <= allowed:
        end += 1 + end // 50
    return min(end, total)


def _most_facets(vertices: int, dimension: int) -> int:
    """The most facets that a polytope can have (McMullen's upper bound theorem)."""
    low, high = dimension // 2, (dimension + 1) // 2
    return comb(vertices - high, low) + comb(vertices - low - 1, high - 1)
