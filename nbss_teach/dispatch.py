"""The door: check the input, run a method, and build the result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from .arrays import Seed
from .geometry.cones import Engine
from .geometry.polytope import Solver
from .inputs import Mixtures, admit
from .methods.ism_qp import Constraints
from .runners import RUNNERS
from .separation import Separation, assemble


def _run(method: str, X: ArrayLike, n_sources: int | None = None, **options: Any) -> Separation:
    return _solve(method, admit(X, n_sources), **options)


def _solve(method: str, data: Mixtures, **options: Any) -> Separation:
    found = RUNNERS[method](data, **options)
    default = partial(_solve, "auto", replace(data, n_sources=len(found.unmixing)))
    return assemble(data, method, found, default)


METHODS: dict[str, Callable[..., Separation]] = {
    method: partial(_run, method) for method in RUNNERS
}


def separate(
    X: ArrayLike, n_sources: int | None = None, method: str = "auto", rng: Seed = 0, **options: Any
) -> Separation:
    """Recover nonnegative sources S from their mixtures ``X = A S``, without knowing A.

    Parameters
    ----------
    X : (m, K) or (m, height, width) array, or what `load` returns
        One mixture a row, or one an image. It is never changed.
    n_sources : int, optional
        Estimated from the singular values if omitted.
    method : str
        A key of `METHODS`.
    rng : int or Generator
        The only source of randomness.
    **options
        Passed on to the method. The default has one, `mixing`: "nonnegative" or "signed" says
        whether A may have negative weights, and "auto" allows them if X has negative readings,
        or if they give the sources far more zeros.

    Returns
    -------
    Separation
        The default's sources are nonnegative, and less noisy than ``unmixing @ X``. Its
        ``details["basis"]`` says what singled out the answer: "sources", "mixing", "edges" or
        "centre". ``details["mixing"]`` says which signs it allowed.

    Examples
    --------
    >>> import nbss_teach as nb
    >>> S = nb.datasets.fingerprints()
    >>> X = nb.simulate.mix(nb.simulate.mixing_matrix(5, 4, rng=0), S)
    >>> result = nb.separate(X)
    >>> result.sources.shape
    (4, 224, 240)
    >>> round(nb.c_coef(S, result.sources), 4)
    1.0
    """
    if method not in METHODS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[method](X, n_sources, rng=rng, **options)


def ism_qp(
    X: ArrayLike,
    n_sources: int | None = None,
    solver: Solver = "highs",
    *,
    constraints: Constraints = "generate",
    restarts: int = 5,
    max_sweeps: int = 50,
    reduce: bool = False,
    trim: bool = False,
    rng: Seed = 0,
) -> Separation:
    """Find the n nonnegative combinations of the mixtures with the largest D-measure.

    This is problem (6) of Yang et al.: maximise ``det(W X Xᵀ Wᵀ)`` over W with ``W X ≥ 0`` and
    a fixed sum for each row of ``W X``. `methods.ism_qp.core_ism_qp` holds the steps.

    Parameters
    ----------
    X : (m, K) or (m, height, width) array
        The mixtures. The mixing matrix may have any signs.
    n_sources : int, optional
        Estimated from the singular values if omitted.
    solver : {"highs", "cvxpy"}
        What solves the linear programs. cvxpy is the readable form, and slower.
    constraints : {"generate", "hull"}
        Find the samples that matter while solving, or beforehand by Quickhull, as the paper
        does. The answer is the same; the hull has the size limit of `dual_cone`.
    restarts : int
        The ascent has local optima. The best of this many random starts is kept.
    max_sweeps : int
        The most passes over the rows in one start. A start that needs more gives a warning.
    reduce : bool
        Project on n principal directions first. The paper keeps all that X has, and so does
        the default, within the bound of `runners.spare_directions`.
    trim : bool
        Fit the strong samples only. That happens anyway if noise has made the cone
        improper; ``result.set_aside["weak"]`` then lists the others.
    rng : int or Generator

    Returns
    -------
    Separation
        `history` holds each row update of the best start, and ``details["restarts"]`` the
        final ``log D`` of every start.

    Examples
    --------
    >>> import numpy as np
    >>> S = np.array([[1, 0, 2, 1], [0, 3, 1, 1]])
    >>> result = ism_qp(np.array([[2, 1], [1, 1], [1, 3]]) @ S)
    >>> (result.sources / result.sources[:, [3]]).round(6) + 0
    array([[0., 3., 1., 1.],
           [1., 0., 2., 1.]])
    """
    search = {"constraints": constraints, "restarts": restarts, "max_sweeps": max_sweeps}
    return _run("ism-qp", X, n_sources, solver=solver, reduce=reduce, trim=trim, rng=rng, **search)


def deds(
    X: ArrayLike,
    n_sources: int | None = None,
    engine: Engine = "qhull",
    *,
    trim: bool = False,
    rng: object = None,
) -> Separation:
    """List the extreme rays of the dual cone, and select the n least coherent signals.

    This is Function 1 of Naanaa and Nuzillard. `methods.deds.core_deds` holds the steps.

    Parameters
    ----------
    X : (m, K) or (m, height, width) array
        The mixtures. The mixing matrix may have any signs.
    n_sources : int, optional
        Estimated from the singular values if omitted.
    engine : {"qhull", "cdd", "cdd-exact"}
        What computes the dual cone. The paper uses the double description method, "cdd".
        `dual_cone` states how many rays each may list.
    trim : bool
        Fit the strong samples only. That happens anyway if noise has made the cone
        improper; ``result.set_aside["weak"]`` then lists the others.
    rng
        Ignored, since DEDS draws nothing at random. Every method takes it.

    Returns
    -------
    Separation
        `history` holds each pick and swap. ``details["candidates"]`` has one unmixing row
        for each ray, and ``details["chosen"]`` the indices of those held after each step.

    Examples
    --------
    >>> import numpy as np
    >>> S = np.array([[1, 0, 2, 1], [0, 3, 1, 1]])
    >>> result = deds(np.array([[2, -1], [1, 3]]) @ S)
    >>> (result.sources / result.sources[:, [3]]).round(6) + 0
    array([[0., 3., 1., 1.],
           [1., 0., 2., 1.]])
    """
    return _run("deds", X, n_sources, engine=engine, trim=trim)
