"""The number of sources, as a result reports it. `methods.auto.count` works it out."""

from dataclasses import dataclass

from .arrays import Array


@dataclass(frozen=True, eq=False)
class SourceCount:
    """The number of sources used, and the evidence for it.

    Attributes
    ----------
    n : int
    given : bool
        Whether the caller chose it.
    singular_values : array
        The leading ones of X, as shares of the largest.
    evidence : str
        What they say, in plain words.
    estimate : int
        The number that they point to, whatever the caller chose.
    """

    n: int
    given: bool
    singular_values: Array
    evidence: str
    estimate: int


def check_rank(n_sources: int, rank: int) -> None:
    """Refuse more sources than the mixtures have directions."""
    if n_sources > rank:
        raise ValueError(
            f"n_sources is {n_sources}, but the mixtures have rank {rank}, and no more sources "
            f"than that can be told apart. Ask for at most {rank}, or add mixtures with other "
            "proportions."
        )
