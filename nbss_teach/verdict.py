"""How wrong a separation may be, whether to rely on it, and why (lesson 09).

The default method bounds its own error. Another method's answer is measured against it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, Indices, column_lengths, read_only
from .evidence import Evidence

RELIABLE = 10.0  # degrees: the largest error bound of a reliable answer
NOISY = 0.5  # error left in a source, as a share of its deviation
NEGATIVE = 0.03  # of a signal's size: how much may be negative, beyond its noise
LOST = 0.01  # of the sources' energy: how much damage may leave in doubt

BASES = {
    "sources": "The sources are taken to be as pure as the data allow.",
    "mixing": "The zeros are in the mixing matrix, which is taken to be as pure as the data allow.",
    "edges": "The sources are taken to change in different places, as unrelated pictures do.",
    "centre": "Nothing singles out one answer, so this is a central one.",
}


@dataclass(frozen=True)
class Check:
    """One question put to the data: its `name`, the `value` measured, and a `sentence` about it.

    `passed` is None for a finding that does not decide the verdict.
    """

    name: str
    passed: bool | None
    value: float
    sentence: str


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """Whether to rely on a separation.

    Attributes
    ----------
    error_bounds : (n,) array
        How many degrees each source, and its column of the mixing matrix, may be from the truth.
        The noise that is left in a source does not count.
    checks : tuple of Check
    assumed : str
        What the answer and its bounds rest on.
    noise_level : float
        The deviation of the noise in one reading, in the units of X. With as many sources as
        mixtures it is the most that the data can hold, or 0 if none shows.
    """

    error_bounds: Array
    checks: tuple[Check, ...]
    assumed: str
    noise_level: float

    @property
    def reliable(self) -> bool:
        """Whether no check failed. That is evidence, and no proof."""
        return all(check.passed is not False for check in self.checks)

    @property
    def reasons(self) -> tuple[str, ...]:
        """The doubts if there are any; otherwise the grounds for trust."""
        return tuple(check.sentence for check in self.checks if check.passed is self.reliable)

    def __repr__(self) -> str:
        marks = {True: "ok", False: "DOUBT", None: "note"}
        return "\n".join(
            [
                f"verdict: {'reliable' if self.reliable else 'not reliable'}",
                f"error bounds: {', '.join(map(degrees, self.error_bounds))}",
                f"assumed: {self.assumed}",
                *(f"{marks[check.passed]:>7}  {check.sentence}" for check in self.checks),
            ]
        )


class Bands(NamedTuple):
    """The lower and the upper envelope of each factor: ``low, high = bands.sources``."""

    sources: Array  # (2, n, K) or (2, n, height, width)
    mixing: Array  # (2, m, n)


def degrees(angle: float) -> str:
    """An angle in words, with no more digits than it deserves."""
    return f"{angle:.0f}°" if angle >= 9.95 else f"{angle:.1f}°"


def judge(evidence: Evidence, sources: Array, mixing: Array, counted: int) -> Verdict:
    """The verdict on the default method's answer, if the data seem to hold `counted` sources."""
    signs = "may have negative weights" if evidence.signed else "is nonnegative"
    faults, notes = _faults(evidence, len(sources), counted), _notes(evidence, sources, mixing)
    return Verdict(
        evidence.bounds["total"],
        (*_causes(evidence), *faults, *notes),
        f"The mixing matrix {signs}. {BASES[evidence.basis]}",
        evidence.noise_level,
    )


def judge_rival(default: Verdict, partners: Indices, angles: Array) -> Verdict:
    """The verdict on an answer whose components lie at `angles` from the default's `partners`."""
    bounds = np.minimum(default.error_bounds[partners] + angles, 90)
    apart = f"This answer is up to {degrees(angles.max())} from the default method's."
    if bounds.max() < RELIABLE or angles.max() < default.error_bounds.max() > RELIABLE:
        check = Check("agreement", True, float(angles.max()), apart)
    else:
        check = Check("agreement", False, float(angles.max()), f"{apart} Compare nb.separate(X).")
    assumed = f"The checks describe the default method's answer. {default.assumed}"
    return Verdict(read_only(bounds), (check, *default.checks), assumed, default.noise_level)


def unjudged(n: int, refusal: str) -> Verdict:
    """The verdict on an answer to a problem that the default method refuses."""
    check = Check("agreement", False, 90.0, f"This answer could not be checked. {refusal}")
    return Verdict(read_only(np.full(n, 90.0)), (check,), "Nothing.", np.nan)


def _causes(evidence: Evidence) -> Iterator[Check]:
    """If some bound is too wide, blame the largest cause of it, and any that is half as large."""
    angles = {cause: float(bounds.max()) for cause, bounds in evidence.bounds.items()}
    too_wide = angles.pop("total") >= RELIABLE
    ambiguity, noise, model = (degrees(angles[cause]) for cause in ("ambiguity", "noise", "model"))
    if evidence.noise_level:
        noisy = f"Noise may move the answer by {noise}."
    elif evidence.noise_is_measured:
        noisy = "The data show no noise."
    else:
        noisy = "No noise is visible, but only a spare mixture could prove that."
    leftover = f"a leftover pattern {evidence.misfit:.0%} as strong as the weakest direction kept"
    remedy = "Look for another source, a baseline, or peaks that shift."
    if evidence.lost > evidence.misfit**2:
        leftover, remedy = "the damaged readings", "Avoid saturation and spikes."
    findings = {
        "ambiguity": (
            f"The data fix the cone to within {ambiguity}.",
            f"The data do not fix the cone: answers {ambiguity} away fit as well. Add samples or "
            "mixtures that lack a source, or remove a background.",
        ),
        "noise": (
            noisy,
            f"{noisy} Average more readings, or add mixtures with other proportions.",
        ),
        "model": (
            f"What the model X = A S leaves unexplained may move the answer by {model}.",
            f"The model X = A S is not exact: {leftover} may move the answer by {model}. {remedy}",
        ),
    }
    for cause, (good, bad) in findings.items():
        blamed = too_wide and angles[cause] >= max(angles.values()) / 2
        yield Check(cause, not blamed, angles[cause], bad if blamed else good)


def _faults(evidence: Evidence, n: int, counted: int) -> Iterator[Check]:
    """What makes the bounds themselves untrustworthy. These appear only when they fail."""
    if counted > n:
        sentence = f"The data seem to hold {counted} sources, and only {n} were separated."
        yield Check("count", False, counted, sentence)
    if evidence.untested:
        sentence = (
            "With no spare mixture, and so few samples or sources, noise would go unseen. The "
            "bounds hold only if the data are exact. Add a mixture."
        )
        yield Check("samples", False, 0.0, sentence)
    if (share := evidence.noise_share) >= NOISY:
        sentence = (
            f"After unmixing, the noise {'is' if evidence.noise_is_measured else 'may be'} "
            f"{share:.0%} of the signal in one source. "
            "Add mixtures with other proportions, or ask for fewer sources."
        )
        yield Check("weak source", False, share, sentence)
    if (share := evidence.negative_share) >= NEGATIVE:
        sentence = (
            "No answer was found that is nonnegative to within the noise. Check that no mean was "
            "subtracted from the data" + ("." if evidence.signed else ', or try mixing="signed".')
        )
        yield Check("nonnegativity", False, share, sentence)
    if (share := evidence.lost) >= LOST:
        sentence = f"Saturation or spikes leave {share:.0%} of the signal's energy in doubt."
        yield Check("damage", False, share, sentence)


def _notes(evidence: Evidence, sources: Array, mixing: Array) -> Iterator[Check]:
    for sentence in evidence.notes:
        yield Check("background", None, 0.0, sentence)
    unknown = np.isnan(sources[0])
    if count := int(unknown.sum()):
        sentence = (
            f"The sources are NaN at {count:,} of the {unknown.size:,} samples, which were "
            "missing or too damaged to estimate. The checks describe the others."
        )
        yield Check("gaps", None, count, sentence)
    if (idle := np.flatnonzero(~mixing.any(axis=1))).size:
        sentence = (
            f"Of the mixtures, {idle.size:,} (the first is row {idle[0]}) hold no source, or were "
            "stuck, damaged or incomplete. They have zero weights, and are not in the residual."
        )
        yield Check("mixtures", None, idle.size, sentence)


def envelope(rows: Array, changes: Array) -> Array:
    """The least and the greatest of `rows` and of every ``change @ rows``, each row as long."""
    known = np.nan_to_num(rows)
    root = np.asarray(np.linalg.qr(known.T, mode="r")).T  # `known`, in n columns
    low, high = rows.copy(), rows.copy()
    for change in changes:
        lengths = column_lengths(root.T) / (column_lengths((change @ root).T) + 1e-300)
        other = lengths[:, None] * change @ known
        np.minimum(low, other, out=low)
        np.maximum(high, other, out=high)
    return np.array([low, high])
