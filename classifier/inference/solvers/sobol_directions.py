"""Makes sobol_directions.npz from SciPy's copy of Joe and Kuo's numbers, when run as a module.

Their licence is in sobol_directions.LICENSE.txt.
"""

from pathlib import Path

import numpy as np
from scipy.stats import qmc

from classifier.inference.solvers import sobol
from classifier.support import limits


def write(path: Path) -> None:
    engine = qmc.Sobol(limits.TESTS + 1, scramble=False, bits=32)  # The last dimension picks a subtype.
    # In Gray-code order, points 2^k − 1 and 2^k differ by the kth direction number.
    pairs = [engine.reset().fast_forward(2**k - 1).random(2) if k else engine.random(2) for k in range(sobol.DEPTH)]
    before, after = (np.array(pairs) * 2.0**32).astype(np.uint32).transpose(1, 0, 2)
    np.savez_compressed(path, directions=before ^ after)


if __name__ == "__main__":
    write(sobol.DIRECTIONS_FILE)
