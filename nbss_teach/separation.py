"""The result that every method returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.linalg import norm

from .arrays import Array, Indices, column_lengths, read_only
from .evidence import Evidence
from .inputs import Mixtures
from .metrics import match_components
from .rank import SourceCount
from .verdict import Bands, Verdict, envelope, judge, judge_rival, unjudged

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Step:
    """One step of an algorithm.

    Attributes
    ----------
    action : str
        What was done, in a few words.
    unmixing : (rows so far, m) array
        The rows after the step, in the algorithm's own order and scale.
    objective : float
        What the algorithm maximises: ``log D`` for ISM-QP, ``log(1 - coherence)`` for DEDS.
    row : int or None
        The row that the step changed.
    """

    action: str
    unmixing: Array
    objective: float
    row: int | None = None


@dataclass(frozen=True, eq=False)
class Estimate:
    """What a method found, in its own order and scale, for the columns of ``Mixtures.X``.

    The sources default to ``unmixing @ X``, and the mixing matrix to the least-squares fit
    ``X S⁺``. A method that counts the sources itself gives its `count`, and the default method
    its `evidence`.
    """

    unmixing: Array
    mixing: Array | None = None
    sources: Array | None = None
    history: Sequence[Step] = ()
    set_aside: Mapping[str, Indices] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    count: SourceCount | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Separation:
    """Sources and mixing matrix, with ``mixing @ sources ≈ X`` in the units of X.

    Order and scale cannot be recovered, so one rule fixes them: each source has a root mean
    square of one and a positive mean, and the source that adds most to X comes first.

    Attributes
    ----------
    sources : (n, K) or (n, height, width) array
        The method's best estimate; NaN where a sample is missing, or too damaged to estimate.
    mixing : (m, n) array
    unmixing : (n, m) array
    method : str
    mixtures : Mixtures
        The checked input.
    history : tuple of Step
    set_aside : mapping
        For each reason, the positions of the samples that were kept out of the fit.
    details : mapping
        What is particular to the method; its docstring lists the keys.

    Examples
    --------
    >>> import nbss_teach as nb
    >>> A, S = nb.simulate.running_example()
    >>> result = nb.separate(A @ S)
    >>> np.allclose(result.mixing @ result.sources, A @ S)
    True
    >>> (result.sources**2).mean(axis=1).round(6)
    array([1., 1., 1.])
    """

    sources: Array
    mixing: Array
    unmixing: Array
    method: str
    mixtures: Mixtures
    _evidence: Evidence | Callable[[], "Separation"]  # the default's own, or a way to run it
    history: tuple[Step, ...] = ()
    set_aside: Mapping[str, Indices] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    _count: SourceCount | None = None

    @property
    def n_sources(self) -> int:
        return len(self.sources)

    @property
    def source_count(self) -> SourceCount:
        """The number of sources, with its evidence."""
        return self._count or self.mixtures.source_count

    @property
    def residual(self) -> float:
        """``‖X - mixing @ sources‖ / ‖X‖``, without the samples and mixtures that were left out."""
        data = self.mixtures
        S = self.sources.reshape(self.n_sources, -1).take(data.samples, axis=1)
        damaged = [where for why, where in self.set_aside.items() if why != "weak"]
        sound = ~np.isin(data.samples, np.concatenate([[], *damaged]))
        X, S = (data.X, S) if sound.all() or not sound.any() else (data.X[:, sound], S[:, sound])
        unit = max(X.max(), -X.min())  # so that squares neither overflow nor vanish
        used = np.flatnonzero(self.mixing.any(axis=1)) if self.mixing.any() else range(len(X))
        left = [norm((X[i] - self.mixing[i] @ S) / unit) for i in used]
        return float(norm(left) / norm([norm(X[i] / unit) for i in used]))

    @cached_property
    def verdict(self) -> Verdict:
        """How wrong the answer may be, and whether to rely on it. Worked out on first use."""
        if isinstance(self._evidence, Evidence):
            return judge(self._evidence, self.sources, self.mixing, self.source_count.estimate)
        try:
            default, partners, angles = self._beside_the_default
        except ValueError as refusal:
            return unjudged(self.n_sources, str(refusal))
        return judge_rival(default.verdict, partners, angles)

    def bands(self) -> Bands:
        """The envelopes of the answers within the error bounds, in this answer's order and scale.

        They show which other sources and mixing columns would fit, and not the noise in a sample.
        """
        S, columns = self.sources.reshape(self.n_sources, -1), self.mixing.T
        if isinstance(self._evidence, Evidence):
            draws = self._evidence.draws
            sources = envelope(S, draws).clip(0)
            mixing = envelope(columns, np.linalg.inv(draws).swapaxes(1, 2))
            mixing = mixing if self._evidence.signed else mixing.clip(0)
        else:  # the default's bands, widened to hold this answer too
            default, partners, _ = self._beside_the_default
            theirs = default.bands()
            scale = np.hypot.reduce(self.mixing) / np.hypot.reduce(default.mixing)[partners]
            sources = theirs.sources[:, partners].reshape(2, *S.shape)
            mixing = (theirs.mixing[:, :, partners] * scale).swapaxes(1, 2)
            sources = np.array([np.fmin(sources[0], S), np.fmax(sources[1], S)])
            mixing = np.array([np.fmin(mixing[0], columns), np.fmax(mixing[1], columns)])
        return Bands(sources.reshape(2, *self.sources.shape), mixing.swapaxes(1, 2))

    @cached_property
    def _beside_the_default(self) -> tuple["Separation", Indices, Array]:
        """The default's answer, its partner for each component, and the angle between the two."""
        default = self if isinstance(self._evidence, Evidence) else self._evidence()
        return default, *match_components(
            default.mixing, default.sources, self.mixing, self.sources
        )

    @property
    def noise_level(self) -> float:
        """The estimated deviation of the noise in one reading, in the units of X."""
        return self.verdict.noise_level

    def plot(self) -> "Figure":
        """Draw the sources and the mixing matrix; for the default method, with their bands."""
        from .plotting import show_separation

        data = self.mixtures
        bands = self.bands() if self.method == "auto" else None
        return show_separation(
            self.sources, self.mixing, self.method, data.axis, data.axis_name, bands
        )

    def __repr__(self) -> str:
        size = " × ".join(map(str, self.mixtures.shape))
        lines = [
            f"{self.method}: {self.n_sources} sources from {len(self.mixing)} mixtures "
            f"of {size} samples",
            f"residual: {self.residual:.2%} of X",
            *(
                f"set aside ({why}): {len(where):,} of the samples"
                for why, where in self.set_aside.items()
            ),
        ]
        if self.method == "auto":
            lines += [f"noise level: {self.noise_level:.3g}", repr(self.verdict)]
        return "\n".join(lines)


def assemble(
    data: Mixtures, method: str, found: Estimate, default: Callable[[], Separation]
) -> Separation:
    """Complete what a method found, and put it in the standard order and scale.

    `default` runs the default method on the same data, if the verdict should need it.
    """
    unmixing = found.unmixing
    mixing = fit_mixing(data, unmixing) if found.mixing is None else found.mixing
    S = unmixing @ data.X if found.sources is None else found.sources
    known = S[:, ~np.isnan(S[0])] if np.isnan(S[0]).any() else S
    scale = column_lengths(known.T) / np.sqrt(known.shape[1]) * np.sign(known.sum(axis=1) + 1e-300)
    scale[scale == 0] = 1
    mixing, unmixing = mixing * scale, unmixing / scale[:, None]
    order = standard_order(mixing)

    everywhere = np.full((len(S), int(np.prod(data.shape))), np.nan)
    where = slice(None) if everywhere.shape == S.shape else data.samples
    for row, source in zip(everywhere, order, strict=True):
        row[where] = S[source] / scale[source]
    set_aside = dict(data.set_aside)
    set_aside |= {why: data.samples[where] for why, where in found.set_aside.items() if where.size}
    arrays = everywhere.reshape(len(S), *data.shape), mixing[:, order], unmixing[order]
    sources, mixing, unmixing = map(read_only, arrays)
    return Separation(
        sources,
        mixing,
        unmixing,
        method,
        data,
        found.evidence.arranged(scale, order) if found.evidence else default,
        tuple(found.history),
        set_aside,
        found.details,
        found.count,
    )


def standard_order(mixing: Array) -> Indices:
    """The sources by the length of their mixing columns, longest first; ties by the entries."""
    shares = mixing / np.abs(mixing).max()
    return np.lexsort(-np.vstack([shares[::-1], column_lengths(shares)]).round(7))


def fit_mixing(data: Mixtures, unmixing: Array) -> Array:
    """``X S⁺`` for ``S = unmixing @ X``, from the small factor of X alone."""
    factor = data.subspace.directions * data.subspace.strengths
    return factor @ np.linalg.pinv(unmixing @ factor)
