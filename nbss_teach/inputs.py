"""The checks that input passes at the door, once, whatever the method."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Indices, real_array
from .geometry.subspace import RANK_TOLERANCE, Subspace, signal_subspace
from .methods.auto.count import count_sources
from .rank import SourceCount, check_rank
from .signals import Signals

log = logging.getLogger("nbss_teach")

NO_DATA = (-999, -9999, -99999, -32768, 9999, 99999, 32767, 65535)  # for a missing reading
HUGE = 1e9  # any value beyond this may stand for one too
HANDFUL = 10  # so few columns are more likely the mixtures than the samples
SINGLE_TOLERANCE = 1e-6  # float32 keeps seven digits


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Checked input. What is costly to know about it is worked out on first use.

    Attributes
    ----------
    X : (m, usable samples) array
        The samples to fit: finite, in their original order and units, read-only.
        A mixture that was left out for its gaps is all zero here.
    samples : array of indices
        The position of each of those among all K samples.
    shape : tuple
        The shape of one mixture as it was given: ``(K,)`` or ``(height, width)``.
    n_sources : int or None
        The number that the caller asked for.
    set_aside : mapping
        For each reason, the positions of the samples that were left out for it.
    axis, axis_name
        Where the samples lie, if the input said.
    tolerance : float
        A singular value below this share of the largest is a rounding error of the input's type.
    """

    X: Array
    samples: Indices
    shape: tuple[int, ...]
    n_sources: int | None
    set_aside: Mapping[str, Indices]
    axis: Array | None = None
    axis_name: str = "sample"
    tolerance: float = RANK_TOLERANCE

    @cached_property
    def subspace(self) -> Subspace:
        """The principal directions of `X`."""
        return signal_subspace(self.X)

    @property
    def rank(self) -> int:
        """The numerical rank of `X`."""
        return self.subspace.rank(self.tolerance)

    @cached_property
    def source_count(self) -> SourceCount:
        """The number of sources, with its evidence."""
        return count_sources(self.X, self.n_sources)

    @cached_property
    def n(self) -> int:
        """The number of sources to look for: as asked, if the rank allows, or else as counted."""
        if self.n_sources:
            check_rank(self.n_sources, self.rank)
            return self.n_sources
        log.info("%d sources. %s", self.source_count.n, self.source_count.evidence)
        return self.source_count.n


def admit(X: ArrayLike, n_sources: int | None = None) -> Mixtures:
    """Check the mixtures and the number of sources, and work on a copy from here on."""
    if hasattr(X, "isna"):  # pandas has a missing value of its own, which is no number
        X = np.where(X.isna(), np.nan, X)
    values = real_array(X, "X")
    _check_shape(values.shape)
    _check_source_count(n_sources)
    flat = values.reshape(len(values), -1)
    present = _present(flat)
    absent = ~present.any(axis=1)  # a mixture without one reading must not cost every sample
    if len(flat) > flat.shape[1]:  # nor must scattered gaps, where mixtures are plentiful
        absent |= ~present[:, present[~absent].sum(axis=0) > np.sum(~absent) / 2].all(axis=1)
    flat[absent], present[absent] = 0, True
    finite = present.all(axis=0)
    usable = flat if finite.all() else flat.compress(finite, axis=1)
    if not usable.any():
        raise ValueError(
            "X has no usable samples: each is all zero, or has a NaN or infinity in some "
            "mixture. Check how the data was read, and remove the mixtures with many gaps."
        )
    usable.flags.writeable = False
    tolerance = SINGLE_TOLERANCE if np.asarray(X).dtype == np.float32 else RANK_TOLERANCE
    labelled = X if isinstance(X, Signals) else Signals(values, ())
    return Mixtures(
        X=usable,
        samples=np.flatnonzero(finite),
        shape=values.shape[1:],
        n_sources=n_sources and int(n_sources),
        set_aside={} if finite.all() else {"missing": np.flatnonzero(~finite)},
        axis=labelled.axis,
        axis_name=labelled.axis_name,
        tolerance=tolerance,
    )


def _present(X: Array) -> Array:
    """Where X is finite, and holds no marker for "no data".

    A marker is an extreme of X, either one of `NO_DATA` or huge, that is far from all the rest.
    """
    present = np.isfinite(X)
    for extreme, start in (np.min, np.inf), (np.max, -np.inf):
        while np.isfinite(marker := extreme(X, where=present, initial=start)):
            if marker not in NO_DATA and abs(marker) < HUGE:
                break
            others = present & (marker != X)
            nearest = extreme(X, where=others, initial=start) / marker
            if not X.any(where=others) or nearest > (0.1 if marker in NO_DATA else 1e-4):
                break
            present = others
    return present


def looks_transposed(shape: tuple[int, ...]) -> bool:
    """Whether a matrix has many mixtures of only a handful of samples."""
    return len(shape) == 2 and shape[1] < HANDFUL and shape[0] > 5 * shape[1]


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 1 and shape[0] > 0:
        raise ValueError(
            f"X has shape {shape}: a single signal, and separation compares several. Give a "
            "matrix with one mixture a row, such as np.vstack([first, second, third])."
        )
    if len(shape) not in (2, 3) or 0 in shape:
        raise ValueError(
            f"X has shape {shape}. Give a matrix (mixtures, samples), one mixture a row, "
            "or a stack of images (mixtures, height, width)."
        )
    if looks_transposed(shape):
        raise ValueError(
            f"X has {shape[0]} mixtures of only {shape[1]} samples, so it looks transposed. "
            "Rows must be mixtures: transpose it and pass X.T."
        )
    if len(shape) == 3 and shape[2] <= 8 and min(shape[:2]) >= 4 * max(shape[2], 2):
        raise ValueError(
            f"X has shape {shape}, which looks like a picture with its {shape[2]} channels last. "
            "The mixtures must come first: pass np.moveaxis(X, -1, 0). If they do already, "
            "pass X.reshape(len(X), -1)."
        )


def _check_source_count(n_sources: int | None) -> None:
    if n_sources is None:
        return
    if isinstance(n_sources, bool) or not isinstance(n_sources, Integral) or n_sources < 1:
        raise ValueError(
            f"n_sources is {n_sources!r}. Give a positive whole number, or None to estimate it."
        )
