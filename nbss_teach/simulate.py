"""Sources, mixing matrices and noise for experiments. Each function is seeded by `rng`."""

from itertools import permutations
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Seed, real_array

MAX_DRAWS = 1_000_000


def mixing_matrix(
    m: int,
    n: int,
    kind: Literal["uniform", "normal", "half-normal"] = "uniform",
    *,
    determinant: tuple[float, float] | None = None,
    condition: tuple[float, float] | None = None,
    rng: Seed = 0,
) -> Array:
    """A random (m, n) mixing matrix, drawn again until it lies in the ranges asked for.

    Parameters
    ----------
    kind : {"uniform", "normal", "half-normal"}
        Entries uniform on [0, 1], as in the ISM-QP paper; standard normal, as for the DEDS
        paper's spectra; or the absolute values of those, as for its faces.
    determinant : (low, high), optional
        The range of ``|det A|``, or of ``√det(Aᵀ A)`` if A is not square.
    condition : (low, high), optional
        The range of the condition number.

    Examples
    --------
    >>> A = mixing_matrix(4, 4, "normal", determinant=(0.4, 0.6))
    >>> bool(0.4 <= abs(np.linalg.det(A)) <= 0.6)
    True
    """
    if kind not in ("uniform", "normal", "half-normal"):
        raise ValueError(f"Unknown kind {kind!r}. Choose 'uniform', 'normal' or 'half-normal'.")
    rng = np.random.default_rng(rng)
    batch = 256 if determinant or condition else 1
    for _ in range(MAX_DRAWS // batch):
        A = rng.random((batch, m, n)) if kind == "uniform" else rng.standard_normal((batch, m, n))
        A = np.abs(A) if kind == "half-normal" else A
        if determinant:
            volumes = np.abs(np.linalg.det(A)) if m == n else np.linalg.svdvals(A).prod(axis=1)
            A = A[(determinant[0] <= volumes) & (volumes <= determinant[1])]
        if condition:
            ratios = np.linalg.cond(A)
            A = A[(condition[0] <= ratios) & (ratios <= condition[1])]
        if len(A):
            return A[0]
    raise ValueError(f"None of {MAX_DRAWS:,} {kind} matrices was in range. Widen the range.")


def mix(A: ArrayLike, S: ArrayLike) -> Array:
    """``A S``. A stack of images gives a stack of images.

    Examples
    --------
    >>> mix(mixing_matrix(5, 3), np.ones((3, 20, 30))).shape
    (5, 20, 30)
    """
    A, S = real_array(A, "A"), real_array(S, "S")
    if A.ndim != 2 or S.ndim < 2 or A.shape[1] != len(S):
        raise ValueError(f"A is {A.shape} and S is {S.shape}. A needs one column for each source.")
    return np.tensordot(A, S, axes=1)


def add_noise(X: ArrayLike, snr_db: float, *, share: float = 1.0, rng: Seed = 0) -> Array:
    """X plus white Gaussian noise, of one variance in all mixtures.

    `snr_db` is ``10 log10`` of the ratio of signal power to noise power. With ``share < 1``
    only that share of each mixture's samples, chosen at random, gets noise, and the ratio
    is taken over those samples.

    Examples
    --------
    At 20 dB the noise is a tenth of the signal.

    >>> round(float(add_noise(np.ones((2, 10_000)), 20).std()), 2)
    0.1
    """
    if not 0 < share <= 1:
        raise ValueError(f"share is {share}. Give a fraction above 0 and at most 1.")
    X, rng = real_array(X, "X"), np.random.default_rng(rng)
    hit = np.ones((len(X), X[0].size), dtype=bool)
    if share < 1:
        hit[:, max(1, round(share * hit.shape[1])) :] = False
        hit = rng.permuted(hit, axis=1)
    hit = hit.reshape(X.shape)
    sigma = np.sqrt(np.mean(X[hit] ** 2) / 10 ** (snr_db / 10))
    return X + sigma * hit * rng.standard_normal(X.shape)


def running_example() -> tuple[Array, Array]:
    """The course's small example, ``(A, S)``: three sources, seven samples, none of them pure.

    Six samples hold two sources each, so the data cone has six facets. Three of them
    belong to the true sources, and both algorithms find those three.
    """
    A = np.array([[2, 1, 0], [0, 2, 1], [1, 0, 2]], dtype=float)
    S = np.array([[4, 1, 0, 0, 1, 5, 2], [1, 5, 4, 1, 0, 0, 2], [0, 0, 1, 5, 4, 1, 2]], dtype=float)
    return A, S


def hexagon(t: float) -> Array:
    """Three sources whose six samples are the permutations of ``(t, 1 - t, 0)``.

    At t = 0 the samples are pure. The best determinant marks the true sources only for t < 1/3.
    """
    return np.array(list(permutations([t, 1 - t, 0.0]))).T


def sparse_sources(n: int, samples: int, active: int, *, rng: Seed = 0) -> Array:
    """Sources of which exactly `active` are present in each sample, uniform on [0.2, 1].

    With ``1 < active < n`` no sample is pure, yet the samples lie on the faces of the orthant.
    """
    rng = np.random.default_rng(rng)
    present = rng.random((n, samples)).argsort(axis=0) < active
    return present * rng.uniform(0.2, 1, (n, samples))


def spectra(n: int, samples: int = 2000, *, own: int = 3, shared: int = 3, rng: Seed = 0) -> Array:
    """Spectra made of Lorentzian multiplets, as in NMR, each scaled to a maximum of one.

    Each has `own` multiplets of its own, and `shared` that all have in different amounts,
    which makes the sources dependent, as the spectra of related compounds are.
    """
    rng = np.random.default_rng(rng)
    x = np.linspace(0, 1, samples)
    count = n * own + shared
    multiplets = np.zeros((count, samples))
    centres = (
        rng.permutation(np.linspace(0.05, 0.95, count)) + rng.uniform(-0.2, 0.2, count) / count
    )
    for multiplet, centre in zip(multiplets, centres, strict=True):
        heights = [[1], [1, 1], [1, 2, 1], [1, 3, 3, 1]][rng.integers(4)]
        for line, height in enumerate(heights):
            position = centre + 0.008 * (line - (len(heights) - 1) / 2)
            multiplet += height / max(heights) / (1 + ((x - position) / 0.0015) ** 2)
    present = np.hstack([np.repeat(np.eye(n), own, axis=1), np.ones((n, shared))])
    S = (present * rng.uniform(0.3, 1, present.shape)) @ multiplets
    return S / S.max(axis=1, keepdims=True)
