"""From half-spaces to rays by pycddlib's double description method (lesson 05)."""

from contextlib import suppress
from fractions import Fraction
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, unit_columns
from .hull import SAME_RAY, TOO_LARGE, ConeTooLargeError, distinct

HOW_TO_GET_CDD = (
    "pycddlib is not installed. On Linux and macOS `conda env create -f environment.yml` brings "
    "it, and on Windows `uv sync --python 3.12 --extra cdd` (see docs/installing.md)."
)
MAX_CDD_RAYS = {False: 10_000, True: 600}  # in floating point, and in exact arithmetic
TIGHT = 1e-8  # a unit ray this close to a wall lies on it


def have_cdd() -> bool:
    """Whether pycddlib is installed."""
    return find_spec("cdd") is not None


def double_description(X: ArrayLike, exact: bool = False) -> tuple[Array, Array]:
    """The rays and the lines of ``{w : w X ≥ 0}``, as unit columns, just as pycddlib finds them.

    Nothing is scaled, merged, checked or limited, and Ctrl-C cannot stop it: this is for
    small examples. `dual_cone` is the safe way in.
    """
    if not have_cdd():
        raise ImportError(f'{HOW_TO_GET_CDD} engine="qhull" works without it.')
    import cdd.gmp

    program, number = (cdd.gmp, Fraction) if exact else (cdd, float)
    columns = np.asarray(X).T.tolist()
    rows = [[0, *map(number, x)] for x in columns]  # [b, *a] stands for b + a·w ≥ 0
    matrix = program.matrix_from_array(rows, rep_type=cdd.RepType.INEQUALITY)
    found = program.copy_generators(program.polyhedron_from_matrix(matrix))
    rays: list[list[float]] = []
    lines: list[list[float]] = []
    for index, (is_point, *w) in enumerate(found.array):
        if not is_point:  # the cone {0} comes back as one point
            size = max(map(abs, w))
            (lines if index in found.lin_set else rays).append([float(v / size) for v in w])
    d = len(columns[0])
    return unit_columns(np.reshape(rays, (-1, d)).T), unit_columns(np.reshape(lines, (-1, d)).T)


def check_size(generators: int, rays: int, exact: bool) -> None:
    """Refuse a job that would keep pycddlib busy for more than seconds."""
    limit = MAX_CDD_RAYS[exact]
    if max(generators, rays) > limit:
        reason = (
            f"{generators:,} half-spaces make {rays:,} rays, and pycddlib's limit here is "
            f'{limit:,} of either (engine="qhull" goes further)'
        )
        raise ConeTooLargeError(TOO_LARGE.format(reason))


def checked_rays(U: Array, expected: int, exact: bool) -> Array:
    """The dual rays of rounded unit generators U, of which there should be about `expected`.

    Floating point can lose rays without a word, so an answer that fails a check is
    worked out again exactly. Exact arithmetic takes rounding errors for geometry, so rays
    that only those errors made extreme are dropped.
    """
    check_size(U.shape[1], expected, exact)
    if exact:
        rays = double_description(U, exact)[0]
        walls = (U[:, slack < TIGHT] for slack in rays.T @ U)
        rays = rays[:, [np.linalg.matrix_rank(w, tol=1e-11) >= len(U) - 1 for w in walls]]
        return rays[:, distinct(rays, SAME_RAY)]
    with suppress(RuntimeError):  # pycddlib noticed that its signs contradict each other
        rays, lines = double_description(U)
        kept = distinct(rays, SAME_RAY)
        if len(kept) == expected and not lines.size and (rays.T @ U).min() >= -TIGHT:
            return rays[:, kept]
    return checked_rays(U, expected, exact=True)
