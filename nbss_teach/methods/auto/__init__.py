"""The default method, which goes beyond the two papers (lesson 09).

Start at `fit.auto`, which runs these steps:

1. Mend the damage, count the sources and model the noise (`damage`, `count`, `noise`).
2. Reduce X to two factors (`problem`): bound hidden noise (`exact`), and average (`neighbours`).
3. Find the two extremes: the purest sources and the purest mixing (`factors`, `extremes`).
4. Walk between them, and weigh the evidence for zeros in each factor (`feasible`, `zeros`).
5. Where zeros do not fix the answer, consult the changes between neighbours (`edges`).
6. Bound the error (`bounds`), and move each sample into the cone.
"""

from .fit import Fit, auto

__all__ = ["Fit", "auto"]
