"""Find the damaged readings, and estimate them from the others. Start at `mend`."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Array, Indices, column_lengths
from .count import ENOUGH, check_source_limit, find_floor, has_exact_corners, useful_mixtures
from .diagnostics import WEAK
from .noise import Noise, estimate_noise
from .prediction import Mask, predict
from .principal import columns_at, principal, survey, wide
from .spikes import SEVERAL, find_glitches, find_ordinary, find_spikes

LEVELS = 8  # below a plateau, with which it is compared


@dataclass(frozen=True, eq=False)
class Mended:
    """The mixtures as the fit should see them."""

    X: Array  # the useful mixtures, with each damaged reading replaced by its estimate
    mixtures: Indices  # which those are: not empty, stuck or a copy
    copies: csr_array  # ``copies @ X`` has a row for every mixture again
    sound: Mask  # the samples to fit the cone on
    unknown: Mask  # the glitches: samples of which no reading can be trusted
    set_aside: dict[str, Indices]  # the samples with a "spike", and the "saturated" ones
    lost: float  # the share of the sources' energy that the damaged samples leave in doubt
    noise: Noise


def mend(X: Array, n_sources: int | None = None) -> Mended:
    """Leave out useless mixtures, estimate damaged readings, and model the noise of the rest."""
    check_source_limit(n_sources)
    if not 1e-140 < (peak := max(X.max(), -X.min())) < 1e140:
        raise ValueError(
            f"X has values of about {peak:.0e}, too far from one to be squared. "
            "Change its units: divide it by its largest value."
        )
    useful, copies = useful_mixtures(X, n_sources)
    ignored, tall = len(X) - len(useful), len(useful) > X.shape[1]
    X = X[useful] if ignored else X
    saturated, spikes, glitches = find_damage(X, n_sources)
    damaged = wide(saturated | spikes)
    hit = np.flatnonzero(damaged.any(axis=0))
    sound, lost = _learnable(X, damaged) & ~glitches, glitches.mean()
    if hit.size or glitches.any():
        X = X.copy()
        Y = wide(X)
        some = columns_at(Y, survey(Y, sound))
        centre = (1 - WEAK) * some.mean(axis=1, keepdims=True)  # constant data keep a direction
        sides = np.sign(Y[:, hit]) * wide(saturated)[:, hit]
        guess, doubt = predict(principal(some - centre), Y[:, hit] - centre, damaged[:, hit], sides)
        Y[:, hit] = np.where(damaged[:, hit], guess + centre, Y[:, hit])
        Y[:, glitches] = 0
    noise = estimate_noise(X, n_sources, sound, ignored)
    if hit.size:
        whitener = principal(some).whitener(noise.n)
        energy = column_lengths(whitener @ Y) ** 2
        shares = np.minimum(column_lengths(whitener) ** 2 @ doubt / noise.n, 1)
        lost += np.where(sound[hit], 1, shares) @ energy[hit] / energy.sum()

    unknown = np.zeros(X.shape[1], dtype=bool) if tall else glitches
    found = {"saturated": saturated.any(axis=0), "spike": spikes.any(axis=0) | unknown}
    set_aside = {why: np.flatnonzero(where) for why, where in found.items() if where.any()}
    fitted = X.any(axis=0) & (tall or sound)
    return Mended(X, useful, copies, fitted, unknown, set_aside, min(float(lost), 1), noise)


def find_damage(X: Array, n_sources: int | None = None) -> tuple[Mask, Mask, Mask]:
    """The readings that are saturated, those that are spikes, and the glitched observations."""
    Y, saturated = wide(X), find_saturation(X)
    spikes: Mask = np.zeros(X.shape, dtype=bool)
    glitches, among = np.zeros(Y.shape[1], dtype=bool), _learnable(X, wide(saturated))
    if len(Y) == 1 or among.sum() < ENOUGH:
        return saturated, spikes, glitches
    some = columns_at(Y, survey(Y, among))
    ordinary, usual, suspicious = find_ordinary(some)
    if suspicious and not has_exact_corners(some, principal(some)):  # else they are pure samples
        n = find_floor(ordinary).sources
        spikes = find_spikes(X, among, ordinary, usual, missing=(n_sources or n) - n, n=n)
        if (n_sources or n) <= n < len(usual.s):
            glitches = find_glitches(Y, among & ~wide(spikes).any(axis=0), ordinary, usual.U[:, :n])
    if spikes.any():  # a spike above a plateau hides it
        saturated |= find_saturation(np.where(spikes, 0, X))
    return saturated, spikes & ~saturated, glitches


def _learnable(X: Array, damaged: Mask) -> Mask:
    """The nonzero observations without damage; with it too, if hardly any would remain."""
    live = np.asarray(wide(X).any(axis=0))
    clean = live & ~damaged.any(axis=0)
    return clean if clean.sum() > WEAK * live.sum() else live


def find_saturation(X: Array) -> Mask:
    """The readings on a plateau at the extreme of their mixture, or of all X.

    A floor at or near zero is where nonnegative signals belong, so the lowest value counts
    only if the mixture swings about as far below zero as above.
    """
    saturated = np.zeros(X.shape, dtype=bool)
    lows, highs = X.min(axis=1), X.max(axis=1)
    for limits, opposite, side in (highs, lows, 1), (lows, highs, -1):
        swings = np.flatnonzero(side * limits > np.abs(opposite) / 2)
        top = swings[limits[swings] == side * (side * limits).max()]
        for rows in [*swings[:, None], *([top] if len(top) > 1 else [])]:
            x, limit = X[rows[0]][None] if len(rows) == 1 else X[rows], limits[rows[0]]
            if (at := x == limit).sum() < SEVERAL:
                continue
            counts = np.unique(side * x[side * x > side * limit / 2], return_counts=True)[1]
            piled = len(counts) > LEVELS and counts[-1] >= SEVERAL * counts[-1 - LEVELS : -1].max()
            if piled and np.ptp(X[:, at.any(axis=0)], axis=1).any():  # else the sources are flat
                saturated[rows] |= at
    return saturated
