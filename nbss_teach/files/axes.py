"""What a line of numbers looks like: an axis, a counter, a coordinate, or one more sample."""

import re
from collections import Counter

import numpy as np

from ..arrays import Array

AXIS_NAME = re.compile(
    r"\W*((ppm|wave ?(number|length)?s?|wellen(zahl|länge)|raman|chemical|shift|m/z|mass|binding"
    r"|freq(uency)?|energy|retention|time|axis|channel|pixel|bin|angle|theta|lambda|[λδθxyzt]"
    r"|w[nl]|[nµμu]m|cm|k?hz|k?ev|min|sec|m?s|deg|in|emission|excitation)\b\W*)+",
    re.I,
)
STATISTIC = re.compile(r"(total|sum|mean|average|avg|median|sd|std|stdev|min|max)\W*", re.I)
DIGITS = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def names_an_axis(name: str) -> bool:
    """Whether each word outside brackets names axes: "Raman shift (1/cm)", not "Energy drink"."""
    words = re.sub(r"[\d_¹]|(?<=[a-z])(?=[A-Z][a-z])|(?<=.)[(\[].*", " ", name)
    return bool(AXIS_NAME.fullmatch(words))


def numbers_in(labels: list[str]) -> Array:
    """The number in each label of a family, such as "400 nm" or "mix 2"; NaN for the others."""
    stems = [DIGITS.sub("\0", label, count=1) for label in labels]
    counts, x = Counter(stems), np.full(len(labels), np.nan)
    for i, stem in enumerate(stems):
        if "\0" in stem and counts[stem] > max(1, len(labels) / 2):
            x[i] = float(DIGITS.findall(labels[i])[0].replace(",", "."))
    return x


def is_ordered(x: Array) -> Array:
    """Whether `x`, or each of its rows, rises or falls, but for a few steps and some repeats."""
    up, down = (x[..., 1:] > x[..., :-1]).sum(-1), (x[..., 1:] < x[..., :-1]).sum(-1)
    along, against = np.maximum(up, down), np.minimum(up, down)
    return (2 * along > np.isfinite(x).sum(-1)) & (against <= 0.05 * along)


def is_regular(x: Array, degree: int = 1) -> bool:
    """Whether `x` is evenly spaced or, with a higher degree, as smooth as a calibration curve."""
    x = x[np.isfinite(x)][:: len(x) // 5000 + 1]
    if len(x) <= 2 * degree or not is_ordered(x):
        return False
    fit = np.polynomial.Polynomial.fit(range(len(x)), x, degree)(np.arange(len(x)))
    steps = np.abs(np.diff(fit))
    tolerance = steps.mean() * min(1, len(x) / 200)  # for rounding
    return bool(np.abs(x - fit).max() <= tolerance and steps.max() < 3 * steps.min())


def is_counter(x: Array) -> bool:
    """Whether `x`, where it has a value, counts up from 0 or 1."""
    x = x[np.isfinite(x)]
    return len(x) > 1 and x[0] in (0, 1) and bool((np.diff(x) == 1).all())


def is_coordinate(x: Array) -> bool:
    """Whether `x` repeats itself as in a scan: up ramp after ramp, or evenly over a grid."""
    x = x[:100_000][np.isfinite(x[:100_000])]
    levels, visits = np.unique(x, return_counts=True)
    if len(x) < 8 or len(levels) < 3:
        return False
    steps = np.diff(x) * np.sign(np.median(np.diff(x))) / np.ptp(x)  # forwards, as shares of all
    ramps = (steps > 0).mean() > 0.6 and (steps < -0.5).sum() > 0.9 * (steps < 0).sum()
    even = np.median(visits) > 1 and (visits == np.median(visits)).mean() > 0.8
    grid = even and (is_regular(levels) or is_ordered(x[:: int(np.median(visits))]))
    return bool(grid or (ramps and steps[steps > 0].sum() > 1.25))


def same_axis(x: Array | None, y: Array | None) -> bool:
    """Whether two axes agree to a twentieth of a step, which allows for rounding."""
    if x is None or y is None or len(x) != len(y):
        return x is y
    return x is y or np.allclose(x, y, rtol=0, atol=np.ptp(x) / len(x) / 20)


def could_be_sample(rows: Array, label: str) -> bool:
    """Whether the first row carries on the samples in the others.

    Times, settings and totals do not: they are rounder, or jump, or say what they are.
    """
    described = names_an_axis(label) or STATISTIC.fullmatch(label) or re.search(r"[ :]\D*$", label)
    rows = rows[:, np.isfinite(rows[0])]
    rows = rows[np.isfinite(rows).all(axis=1)]
    if described or len(rows) < 3 or not rows.size:
        return False
    short = [(rows == rows.round(digits)).all(axis=1) & rows.any(axis=1) for digits in range(3)]
    rounder = any(each[0] and each[1:].mean() < 0.02 for each in short)
    steps = np.abs(np.diff(rows[:20], axis=0)).max(axis=1)
    return not rounder and steps[0] <= 3 * steps[1:].max()
