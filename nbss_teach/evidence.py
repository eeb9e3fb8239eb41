"""What the default method knows about its answer. `verdict` puts it into words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from .arrays import Array, Indices, read_only


@dataclass(frozen=True, eq=False)
class Evidence:
    """The grounds for a verdict.

    Attributes
    ----------
    bounds : mapping
        Each component's error in degrees: the "total", and what the "ambiguity", the "noise"
        and the "model" would each cause alone.
    draws : (draws, n, n) array
        Other answers within the bounds: ``T @ sources``, with ``mixing @ inv(T)``.
    basis : str
        What singled out the answer: zeros in the "sources" or in the "mixing", the "edges" of
        the sources, or nothing, so that it is the "centre" of the answers that fit.
    signed : bool
        Whether the mixing matrix was allowed negative weights.
    noise_level : float
        The deviation of the noise in one reading; its upper bound unless `noise_is_measured`.
    untested : bool
        Whether the data were taken to be exact only because noise had no way to show.
    noise_share, negative_share : float
        The largest error left in a source, over its deviation; and the largest root mean square
        of a signal's negative values, beyond its noise, over the signal's own.
    misfit, lost : float
        The strongest leftover pattern, over the weakest direction kept; and the share of the
        sources' energy that damage leaves in doubt.
    notes : tuple of str
        What else the user should know, such as a constant offset.
    """

    bounds: Mapping[str, Array]
    draws: Array
    basis: str
    signed: bool
    noise_level: float
    noise_is_measured: bool
    untested: bool
    noise_share: float
    negative_share: float
    misfit: float
    lost: float
    notes: tuple[str, ...]

    def arranged(self, scale: Array, order: Indices) -> "Evidence":
        """The same, once the sources are divided by `scale` and put in `order`."""
        draws = (self.draws * scale / scale[:, None])[:, order][:, :, order]
        bounds = {cause: read_only(angles[order]) for cause, angles in self.bounds.items()}
        return replace(self, bounds=bounds, draws=draws)
