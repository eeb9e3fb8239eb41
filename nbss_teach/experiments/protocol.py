"""What an experiment is, and how its random problems are drawn."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, real_array, signal_rows
from ..signals import Signals

Setting = dict[str, Any]  # one value of each quantity that an experiment varies
OWN_DATA = "yours"  # what the tables call a reader's own sources


@dataclass(frozen=True, eq=False)
class Draw:
    """One problem. ``X, S, A = draw`` unpacks it.

    Attributes
    ----------
    X : array
        The mixtures, noise included, in the shape of the sources.
    S, A : array, or None for measured mixtures
    rng : int
        The seed that every method is given on this problem.
    signals : Signals
        The data set, for its names, axis and credit.
    """

    X: Array
    S: Any
    A: Any
    rng: int
    signals: Signals

    @property
    def n(self) -> int:
        """The number of sources to look for."""
        return len(self.signals)

    def __iter__(self) -> Any:
        return iter((self.X, self.S, self.A))


@dataclass(frozen=True, eq=False)
class Experiment:
    """The protocol of one experiment.

    Attributes
    ----------
    name, title : str
    data : mapping
        A loader for each data set.
    grid : mapping
        The values of each quantity that is varied. Every combination is run.
    mix : function or None
        ``mix(S, rng, fixed, **setting)`` returns ``(X, A)``. `rng` is new for each draw, and
        `fixed` is the same for all. None means that the data are mixtures already.
    methods : tuple of str
        The paper's own method, those that it compares with, `auto`, and the references.
    scores : tuple of str
        Keys of `SCORES`; the first is the one that the paper argues from.
    draws, auto_draws : int
        Draws a condition in the full run. `auto`, which is slower and in neither paper, has fewer.
    options : mapping
        Keyword arguments for some of the methods.
    along : str or None
        The quantity on the horizontal axis, if the result is a curve.
    example : mapping
        The setting that is shown when none is asked for, where it is not the grid's first.
    """

    name: str
    title: str
    data: Mapping[str, Callable[[], Signals]]
    grid: Mapping[str, tuple[Any, ...]]
    mix: Callable[..., tuple[Array, Array]] | None
    methods: tuple[str, ...]
    scores: tuple[str, ...]
    draws: int
    auto_draws: int = 5
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    along: str | None = None
    example: Mapping[str, Any] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        """The columns that name a condition."""
        return ["data", *self.grid]

    def settings(self, chosen: Mapping[str, Any]) -> list[Setting]:
        """Every combination of the grid, with the `chosen` value or values put in."""
        grid = {key: as_list(values) for key, values in {**self.grid, **chosen}.items()}
        for key, values in grid.items():
            if key not in self.grid:
                raise ValueError(
                    f"The experiment {self.name!r} does not vary {key}. "
                    f"It varies {', '.join(self.keys)}."
                )
            if isinstance(self.grid[key][0], str):
                grid[key] = [one_of(self.grid[key], value, key) for value in values]
            elif not all(isinstance(value, float) and value > -np.inf for value in values):
                raise ValueError(f"{key} must be a number or a list of numbers, not {values}.")
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]

    def load(self, data: Any = None, sources: ArrayLike | None = None) -> dict[str, Signals]:
        """The data sets named in `data` (all by default), or else the reader's own."""
        if sources is not None:
            if data is not None:
                raise ValueError("Give `data` or `sources`, and not both.")
            return {OWN_DATA: _own(sources, measured=self.mix is None)}
        names = as_list(self.data if data is None else data)
        return {name: self.data[one_of(self.data, name, "data")]() for name in names}

    def draw(self, signals: Signals, setting: Setting, number: int, seed: int) -> Draw:
        """Problem `number` of a setting. Nothing else sways it: no method, worker or count.

        The two readings of an SNR share their matrix and their noise, and only scale the latter.
        """
        labels = sorted(item for item in setting.items() if item[0] != "reading")
        rng = _generator(seed, self.name, labels, number)
        method_seed = int(rng.integers(2**32))
        if self.mix is None:
            return Draw(signals.values, None, None, method_seed, signals)
        X, A = self.mix(signals.values, rng, _generator(seed, self.name), **setting)
        return Draw(X, signals.values, A, method_seed, signals)


def one_of(known: Collection[str], name: str, kind: str) -> str:
    """`name`, if it is among the `known` names of its `kind`."""
    if name not in known:
        raise ValueError(f"Unknown {kind} {name!r}. Choose from {', '.join(known)}.")
    return name


def as_list(values: Any) -> list[Any]:
    """One value or several as a list without repeats, with 20 and 20.0 made the same."""
    values = [values] if isinstance(values, str | Real) else list(values)
    if not values:
        raise ValueError("An empty list leaves nothing to run. Give at least one value.")
    return list(dict.fromkeys(float(v) if isinstance(v, Real) else str(v) for v in values))


def _generator(*labels: object) -> np.random.Generator:
    return np.random.default_rng(int(sha256(repr(labels).encode()).hexdigest(), 16))


def _own(sources: ArrayLike, measured: bool) -> Signals:
    values, rows = real_array(sources, "sources"), signal_rows(sources, "sources")
    if values.ndim not in (2, 3) or not 2 <= len(values) < values[0].size:
        raise ValueError(
            f"sources has shape {values.shape}. Give two or more signals, as the rows of a "
            "matrix or as a stack of images, with more samples than signals."
        )
    if not measured and values.min() < 0:
        raise ValueError(
            "sources has negative values, and the experiments are on nonnegative sources. "
            "Clip a noisy baseline first: np.maximum(sources, 0)."
        )
    if np.linalg.matrix_rank(rows) < len(rows):
        raise ValueError("One of the sources is a combination of the others. Leave it out.")
    if isinstance(sources, Signals):
        return Signals(values, sources.names, sources.axis, sources.axis_name, sources.credit)
    return Signals(values, tuple(str(i + 1) for i in range(len(values))))
