"""Polyhedral cones and their duals (lessons 04 and 05).

``cone(X)`` is the set of nonnegative combinations of the columns of X. Its dual,
``{w : w X ≥ 0}``, holds the rows w that turn X into a nonnegative signal.
"""

from fractions import Fraction
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, signal_rows, unit_columns
from . import double_description as dd
from .hull import SAME_RAY, convex_hull, distinct
from .slices import ImproperConeError, Slice, slice_cone
from .subspace import signal_subspace

Engine = Literal["qhull", "cdd", "cdd-exact"]


def is_proper(X: ArrayLike) -> bool:
    """Whether cone(X) is proper: it fills its space, and holds no whole line.

    Examples
    --------
    >>> is_proper([[1, 1], [0, 1]]), is_proper([[1, 2], [1, 2]]), is_proper([[1, 0, -1], [0, 1, 0]])
    (True, False, False)
    """
    try:
        _whiten_and_slice(X)
    except ImproperConeError:
        return False
    return True


def extreme_samples(X: ArrayLike) -> Indices:
    """The indices of columns of X that generate cone(X), one for each extreme ray.

    The cone must hold no whole line. It may be flat.

    Examples
    --------
    >>> extreme_samples([[1, 1, 0], [0, 1, 1]]).tolist()
    [0, 2]
    """
    _, cut = _whiten_and_slice(X, may_be_flat=True)
    vertices, _ = _hull(cut, merge=not _is_rational(X))
    return np.sort(cut.samples[vertices])


def extreme_rays(X: ArrayLike) -> Array:
    """The extreme rays of cone(X), as unit columns. See `extreme_samples`."""
    return unit_columns(signal_rows(X, "X")[:, extreme_samples(X)])


def dual_cone(X: ArrayLike, engine: Engine = "qhull") -> Array:
    """The extreme rays of ``{w : w X ≥ 0}``, as unit columns, in a fixed order.

    Each is the inward normal of one facet of cone(X), which must be proper.

    Parameters
    ----------
    X : (d, K) array
        Integers and Fractions are taken as they are. Other numbers carry rounding errors,
        so directions less than 1e-5 apart, once whitened, count as one.
    engine : {"qhull", "cdd", "cdd-exact"}
        Qhull's convex hull of a slice, or pycddlib's double description in floating point
        or in exact arithmetic. Qhull runs first in any case, to drop the columns that are
        not extreme and to size up the job.

    Raises
    ------
    ConeTooLargeError
        Past 100,000 rays, times ``(7 / d)³`` in more than 7 dimensions. With pycddlib,
        past 10,000 rays, or 600 in exact arithmetic.

    Examples
    --------
    >>> dual_cone([[1, 3], [0, 4]]).round(6) + 0
    array([[ 0.8,  0. ],
           [-0.6,  1. ]])
    """
    if engine not in get_args(Engine):
        raise ValueError(f"Unknown engine {engine!r}. Choose from {get_args(Engine)}.")
    Q, cut = _whiten_and_slice(X)
    vertices, normals = _hull(cut, merge=not _is_rational(X))
    rays = Q.T @ normals  # duality: the facets' inward normals are the dual cone's rays

    # pycddlib finds the same rays from the half-spaces w·x ≥ 0, one for each vertex.
    if engine == "cdd-exact" and _is_rational(X):
        dd.check_size(len(vertices), rays.shape[1], exact=True)
        rays = dd.double_description(np.asarray(X)[:, cut.samples[vertices]], exact=True)[0]
    elif engine != "qhull":
        U = unit_columns(cut.points[:, vertices])
        rays = Q.T @ dd.checked_rays(U, rays.shape[1], exact=engine == "cdd-exact")  # w Z = (w Q) X
    rays = unit_columns(rays)
    return rays[:, np.lexsort(-rays.round(7)[::-1])]  # sorted, so that all engines list them alike


def _whiten_and_slice(X: ArrayLike, may_be_flat: bool = False) -> tuple[Array, Slice]:
    """Q, and the slice of cone(Q X). An invertible Q changes no face, and helps the numerics."""
    if np.ndim(X) != 2:
        raise ValueError(f"X has shape {np.shape(X)}. Give a matrix, one generator a column.")
    U = unit_columns(signal_rows(X, "X"))
    subspace = signal_subspace(U)
    rank = subspace.rank()
    if rank == 0 or (rank < len(U) and not may_be_flat):
        raise ImproperConeError(
            f"The cone is not proper: its generators span {rank} of {len(U)} dimensions, so its "
            "dual holds whole lines. Reduce X to its rank first, with geometry.subspace.whiten."
        )
    Q = subspace.whitener(rank)
    return Q, slice_cone(Q @ U)


def _hull(cut: Slice, merge: bool) -> tuple[Indices, Array]:
    """The vertices and facet normals of a slice, with near-duplicates merged if asked."""
    vertices, normals = convex_hull(cut)
    if not merge:
        return vertices, normals
    kept = vertices[distinct(unit_columns(cut.points[:, vertices]))]
    if len(kept) < len(vertices):
        again = slice_cone(cut.points[:, kept])
        vertices, normals = convex_hull(again)
        vertices = kept[again.samples[vertices]]
    return vertices, normals[:, distinct(normals, SAME_RAY)]


def _is_rational(X: ArrayLike) -> bool:
    """Whether X holds exact numbers: integers or Fractions."""
    X = np.asarray(X)
    if X.dtype == object:
        return all(isinstance(x, int | Fraction) for x in X.flat)
    return X.dtype.kind in "iub"
