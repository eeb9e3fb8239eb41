"""The steps of the default method, in order."""

import logging
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Indices, Seed
from ...evidence import Evidence
from ...rank import SourceCount
from .bounds import RESOLVED, model_changes, noise_changes
from .choice import choose, find_extremes, unmixings
from .damage import mend
from .extremes import POLISH
from .factors import nearest_nonnegative, partner
from .principal import blocks
from .problem import reduce


@dataclass(frozen=True, eq=False)
class Fit:
    """What the default method found."""

    sources: Array
    mixing: Array
    unmixing: Array
    extremes: dict[str, Array]  # the unmixing matrices for the purest "sources" and "mixing"
    set_aside: dict[str, Indices]  # the samples with a "spike", and the "saturated" ones
    count: SourceCount
    evidence: Evidence


def auto(
    X: Array,
    n_sources: int | None = None,
    *,
    mixing: str = "auto",
    rng: Seed = 0,
    places: Indices | None = None,
    shape: tuple[int, ...] | None = None,
) -> Fit:
    """Separate a finite (m, K) matrix, and bound the error. `nb.separate` explains the options.

    If the columns of X are some of the pixels of an image or the points of a line, `shape` is
    the shape of the whole, and `places` their positions in it.
    """
    if mixing not in ("auto", "nonnegative", "signed"):
        raise ValueError(f"Unknown mixing {mixing!r}. Choose 'auto', 'nonnegative' or 'signed'.")
    rng, K = np.random.default_rng(rng), X.shape[1]
    data = mend(X, n_sources)
    noise, n = data.noise, data.noise.n
    if n_sources is None:
        logging.getLogger("nbss_teach").info("%d sources. %s", n, noise.count.evidence)
    problem = reduce(data, np.arange(K) if places is None else places, shape or (K,), rng)
    extremes = find_extremes(problem, mixing, rng)
    basis, W, draws = choose(problem, extremes, rng)

    noisy = np.eye(n)[None]
    if problem.level:
        noisy = noise_changes(extremes.get(basis, extremes["sources"]), rng)
        noisy = partner(noisy) if basis == "mixing" else noisy
    wrong = model_changes(np.hypot(noise.misfit, np.sqrt(data.lost)), noise.s, rng)
    bounds, draws = problem.ruler.bounds(W, draws, noisy, wrong)
    bounds["total"] = np.hypot(bounds["total"], 0 if noise.kind == "none" else RESOLVED)

    V, signed = partner(W), "mixing" not in extremes
    sources, S, A = problem.sources.fewer(POLISH, rng), problem.Z, V @ noise.U.T
    variances = np.array([(w @ S).var() for w in W]) + 1e-12
    noise_share = np.sqrt(np.diag(W @ sources.noise @ W.T) / variances).max()
    negative = sources.negative_share(W)
    error = sources.error(W)
    for block in blocks(S):  # in place, since Z is as large as the sources and is done with
        block[:] = nearest_nonnegative(W @ block, error)
    S[:, ~data.X.any(axis=0)] = 0
    S[:, data.unknown] = np.nan
    if not signed:
        moved = nearest_nonnegative(A, problem.mixing.error(V))
        A = np.where(moved.any(axis=1, keepdims=True), moved, A)  # a column must not vanish
        negative = max(negative, problem.mixing.negative_share(V))
    evidence = Evidence(
        bounds=bounds,
        draws=draws @ V.T,
        basis=basis,
        signed=signed,
        noise_level=problem.level * noise.unit,
        noise_is_measured=noise.kind != "unseen",
        untested=problem.untested,
        noise_share=float(noise_share),
        negative_share=negative,
        misfit=noise.misfit,
        lost=data.lost,
        notes=noise.notes,
    )
    projection = np.zeros((n, len(X)))
    projection[:, data.mixtures] = noise.projection
    A = data.copies @ (A * noise.row_scale * noise.unit).T
    purest = {side: rows @ projection for side, rows in unmixings(extremes).items()}
    return Fit(S, A, W @ projection, purest, data.set_aside, noise.count, evidence)
