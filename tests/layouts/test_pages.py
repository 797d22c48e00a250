"""What the pages say and show, drawn without a browser."""

import numpy as np
from support import discrete_study, requiring

from classifier.model import designs, losses
from layouts import rules


def test_thresholds_that_vary_are_given_as_spans():
    study = discrete_study([[[1, 0], [0, 1], [1, 1]]])
    study = requiring(study, least_detection={"C0": 0.5, "C1": 0.5})
    design = designs.resolve(study, "S").with_losses(losses.frozen(losses.of_miss_costs(np.array([3.0, 1, 1]))))
    # C0 needs 3p > (1 - p) / 2 against even rivals, and 3p > 1 - p against one. C1 needs p > 3q and p > r.
    assert rules.in_words(study, design) == (
        "Its rule: by its own losses, take the choice that risks least. "
        "The chance that a class needs varies with its rivals: 14.3% to 25% for C0 and 42.9% to 75% for C1."
    )
