"""How many sources the mixtures hold.

Each source adds one direction to X, and noise adds a little of every direction. So the singular
values fall from the sources to a floor, which `start_of_floor` finds. Measured data also obey the
model only roughly, which adds weak directions above the floor. `last_gap` leaves those out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Array, Indices
from ...geometry.slices import successive_projections
from ...geometry.subspace import RANK_TOLERANCE
from ...rank import SourceCount
from .diagnostics import (
    WEAK,
    are_counts,
    can_tell_channels_apart,
    correlation_length,
    even_out,
    is_level,
    noise_edge,
    photon_scales,
    shapes,
    smooth_directions,
)
from .principal import PRECISION, Principal, columns_at, mean_squares, principal, survey, wide

MOST_SOURCES = 32  # the default method's limit
CLEAR_DROP = 1.8  # a singular value this many times the next ends a group of directions
GAP = 100  # a drop that k directions follow is a gap if its kth power is this large
CLIFF = 1000  # after a drop by this factor only the rounding of the digits is left
ENOUGH = 50  # independent observations, without which anything may pass for noise
PLENTIFUL = 1000  # observations, from which the shape of a strong direction can be judged
CONVERTER = 100  # whole numbers that reach this were rounded
QUANTISATION = 1 / 27  # of each channel's variance 1/12, the part that the channels may share


@dataclass(frozen=True, eq=False)
class Floor:
    """What the `spectrum` of singular values shows.

    Of its `rank` directions that are not zero, `start` stand above the noise, and the first
    `sources` of those are sources. `photons` says whether the readings are counts.
    """

    sources: int
    start: int
    rank: int
    spectrum: Principal
    photons: bool
    evidence: str

    def count(self, n_sources: int | None, mixtures: int, ignored: int) -> SourceCount:
        """The caller's number of sources, or else the estimate; and the evidence for it."""
        n, evidence = n_sources or self.sources, self.evidence
        if n != self.sources:
            evidence += f" That suggests {self.sources}; n_sources={n} was asked for."
        if mixtures in (n, self.sources) and not self.photons:
            evidence += " With as many sources as mixtures, rank cannot tell noise from a source."
        if ignored:
            total = mixtures + ignored
            why = "empty, incomplete, stuck or a copy"
            evidence += f" Ignored as {why}: {ignored} of the {total} mixtures."
        shares = self.spectrum.s / self.spectrum.s[0]
        return SourceCount(n, n_sources is not None, shares, evidence, self.sources)


def count_sources(X: Array, n_sources: int | None = None) -> SourceCount:
    """The number of sources in X as it stands, without a search for damage."""
    useful = useful_mixtures(X, n_sources)[0]
    Y = wide(X if len(useful) == len(X) else X[useful])
    some = columns_at(Y, survey(Y))
    if not 1e-70 < (peak := np.abs(some).max()) < 1e70:  # its square would overflow or vanish
        some = some / peak
    return find_floor(some).count(n_sources, len(useful), len(X) - len(useful))


def check_source_limit(n: int | None) -> None:
    """Refuse more sources than the default method can fit in reasonable time."""
    if n and n > MOST_SOURCES:
        raise ValueError(
            f"The default method separates at most {MOST_SOURCES} sources, not {n}. "
            'Give a smaller n_sources, or use method="ism-qp" if the data have no noise.'
        )


def useful_mixtures(X: Array, n_sources: int | None) -> tuple[Indices, csr_array]:
    """The mixtures that are not zero, stuck, or a multiple of an earlier one; and C.

    A copy repeats the noise too, so it adds nothing. ``C @ X[useful]`` restores the copies.
    Multiples agree in a few random sums of their readings, which spares comparing all pairs.
    """
    sums = X @ np.random.default_rng(0).standard_normal((X.shape[1], 4))
    live, moving = np.flatnonzero(sums[:, 0]), np.flatnonzero(np.ptp(X, axis=1))
    rows = moving if len(moving) >= (n_sources or 2) else live
    ratios = (sums[rows] / sums[rows, :1]).astype(np.float32)
    _, first, group = np.unique(ratios, axis=0, return_index=True, return_inverse=True)
    original = rows[first[group.ravel()]] if len(first) > 1 else rows  # one source, and no noise
    useful, column = np.unique(original, return_inverse=True)
    factors = sums[rows, 0] / sums[original, 0]
    return useful, csr_array((factors, (rows, column)), shape=(len(X), len(useful)))


def find_floor(Y: Array) -> Floor:
    """Count the sources in the surveyed observations Y."""
    spectrum, whole = principal(Y), np.array_equal(Y, Y.round())
    single = not whole and np.array_equal(Y, Y.clip(-1e38, 1e38).astype(np.float32))
    s = spectrum.s / spectrum.s[0]
    rank = int((s > (PRECISION if single else RANK_TOLERANCE)).sum())
    start, photons = start_of_floor(Y, spectrum, rank), whole and rank == len(s) and are_counts(Y)
    if photons:
        above = principal(Y / np.outer(*photon_scales(Y))).s ** 2 > noise_edge(*Y.shape)
        start = min(start, max(1, int(above.sum())))
    elif whole and np.abs(Y).max() >= CONVERTER:
        start = min(start, max(1, int((spectrum.s**2 > max(len(Y), 4) * QUANTISATION).sum())))

    n = last_gap(s[:rank], start)
    if rank < min(len(s), Y.shape[1] - 1) and (rank - start < 2 or s[start] > WEAK):
        n = start = rank  # unless a mixture is a sum of others, and shares their noise
        why = f"X has rank {rank}: its other singular values are zero, so it shows no noise."
    elif n < rank == len(s) and has_exact_corners(Y, spectrum):
        n = start = rank
        why = f"Every sample is a nonnegative sum of {rank} of them, so no noise shows."
    elif n == rank:
        why = f"X has rank {rank}, and its singular values reach no floor of noise."
    else:
        rest = "are weak, but not all noise: the count is rough" if n < start else "look like noise"
        why = f"After number {n} the singular values fall from {s[n - 1]:.2g} to {s[n]:.2g}"
        why += f", and the rest {rest}."
    return Floor(n, start, rank, spectrum, photons, why)


def start_of_floor(Y: Array, spectrum: Principal, rank: int) -> int:
    """The least n that leaves only noise; `rank` if there is none.

    Noise is level, once each channel is scaled by its own. Sources can be level too, so the rest
    must also differ from the first n: be rough where those are smooth, be bells, or be faint after
    a drop. If too few are left to scale the channels, being faint and different is enough.
    """
    (p, N), s = Y.shape, spectrum.s[:rank]
    Z = spectrum.U[:, :rank].T @ Y
    patterns = smooth_directions(Z / s[:, None])  # a constant is one too
    Z -= Z.mean(axis=1, keepdims=True)
    Z /= np.sqrt(mean_squares(Z))[:, None] + 1e-300
    draws = N / correlation_length(Z[-1])
    white, smooth = draws > (1 - 2 * WEAK) * N, smooth_directions(Z)
    misshapen, peaked = shapes(Z, draws)
    independent = draws / max(1, np.mean(Z[-2:].prod(axis=0) ** 2))  # bright ones count most
    evened = principal(Y / spectrum.usual_misses()[:, None]) if rank == len(spectrum.s) else None
    smallest = np.sqrt(np.quantile(mean_squares(Y), 0.2, method="lower"))

    for n in range(1, min(rank, MOST_SOURCES + 1)):
        if CLIFF * s[n] < min(s[n - 1], smallest):  # a mixture in large units makes no cliff
            return n
        if (white and patterns > n) or (not white and draws < ENOUGH):
            continue
        spare, faint = (p if evened else rank) - n, s[n] < WEAK * s[0]
        plenty, bells = evened and can_tell_channels_apart(p, n), misshapen[n:].max() < 1
        rougher = smooth == n and (plenty or peaked <= n)
        different = white and (rougher or (bells and all(misshapen[smooth:n] > 2)))
        apart = faint and spare > 2 and s[n - 1] > CLEAR_DROP * s[n]
        if evened and plenty:
            level = is_level(even_out(evened, n)[0], n, spare, independent)
        elif faint and different:
            return n
        else:
            level = spare >= 2 and is_level(spectrum, n, spare, independent)
        if level and (different or apart or (bells and N > PLENTIFUL)):
            return n
    return rank


def last_gap(s: Array, start: int) -> int:
    """The number of sources among the `start` directions above the noise.

    One source may be far weaker than the others, but many seldom are at once. So the more weak
    directions follow a drop, the smaller it need be to mark them as an error of the model. Such
    errors sink into the noise; directions that stand clear of it need a drop of ten.
    """
    drops, counts = s[:-1] / s[1:], np.arange(1, len(s))
    following = start - counts
    if start < len(s) and drops[start - 1] >= CLEAR_DROP:
        following = np.minimum(following, 2)
    gaps = (
        (following * np.log(drops) >= np.log(GAP))
        & ((s[1:] < WEAK) | (start > MOST_SOURCES))
        & (counts > 1)
        & (counts < len(s) - 1)
    )
    if not gaps.any():
        return start
    return int(counts[gaps & (drops >= min(CLEAR_DROP, drops[gaps].max()))][-1])


def has_exact_corners(Y: Array, spectrum: Principal) -> bool:
    """Whether all observations are nonnegative sums of p of them, as no noisy ones would be.

    Two kinds of corner prove nothing: any cone of rank two has its two, and clipping or rounding
    makes corners with zeros in them.
    """
    if not 2 < len(Y) == len(spectrum.s) <= Y.shape[1] / 2:
        return False
    Z = spectrum.whitener(len(Y)) @ Y
    for heights in Z[0], Z.mean(axis=1) @ Z:  # slice along the strongest direction, or the mean
        if heights.min() > 0:
            corners = successive_projections(Z / heights, len(Z))
            weights = np.linalg.pinv(Z[:, corners] / heights[corners]) @ (Z / heights)
            return bool(weights.min() > -PRECISION and Y[:, corners].all())
    return False
