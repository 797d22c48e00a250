"""Stabingienė and Dučinskas' Table 1, as printed, for comparison with the exact rates."""

AUTHORS = "Stabingienė and Dučinskas"
CITATION = f"{AUTHORS}, “Error rates in spatial classification of Gaussian data with random labeling”"
RANGES = (0.5, 1, 2, 3)
CLUSTERINGS = (0, 0.4, 0.8, 1.2, 1.6, 2)

# By separation, then clustering, then range.
TABLE_1 = {
    0.2: (
        (0.45957, 0.45132, 0.43569, 0.42269),
        (0.45462, 0.44710, 0.43274, 0.42078),
        (0.44256, 0.43633, 0.42479, 0.41542),
        (0.42771, 0.42242, 0.41396, 0.40820),
        (0.41229, 0.40761, 0.40222, 0.40078),
        (0.39718, 0.39291, 0.39078, 0.39447),
    ),
    3: (
        (0.07479, 0.03813, 0.01009, 0.00257),
        (0.07687, 0.03933, 0.01051, 0.00269),
        (0.08006, 0.04124, 0.01113, 0.00287),
        (0.08459, 0.04403, 0.01200, 0.00311),
        (0.09066, 0.04782, 0.01315, 0.00341),
        (0.09846, 0.05271, 0.01460, 0.00380),
    ),
}

WHY_IT_DIFFERS = (
    "The paper’s Table 1 does not follow from its own model: it is off the true expected error by up to "
    "0.048, and at separation 3 it rises with clustering, against the paper’s conclusion. Our values are "
    "exact integrals of that model, and agree with direct simulation."
)
