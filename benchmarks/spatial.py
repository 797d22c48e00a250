"""Spatial heatmaps, against simulating one cell in vectorised NumPy."""

import numpy as np

from benchmarks.common import against, seconds, timed
from classifier import spatial


def simulated_cell(separation, draws=1_000_000):
    """The paper's layout at range 1, without clustering, with the rule's algebra done by hand to suit NumPy."""
    random, points = np.random.default_rng(0), np.array([(0, 0), *spatial.neighbours(8)])
    whole = np.exp(-np.linalg.norm(points[:, None] - points, axis=2))
    inverse = np.linalg.inv(whole[1:, 1:])
    every = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(float)
    counts = every.sum(axis=1).astype(int)
    first = every[random.choice(256, draws, p=spatial.Setup().count_chances[counts] / np.bincount(counts)[counts])]
    truth = random.random(draws) < 0.5
    features = random.standard_normal((draws, 9)) @ np.linalg.cholesky(whole).T + separation * np.column_stack(
        [truth, first]
    )
    weighted, ones, training = first @ inverse, inverse.sum(axis=1), features[:, 1:]
    cross = first @ ones
    gap = ((weighted * training).sum(axis=1) - cross * (training @ ones) / ones.sum()) / (
        (weighted * first).sum(axis=1) - cross**2 / ones.sum()
    )
    base = (training @ ones - gap * cross) / ones.sum()
    residual = (training - base[:, None] - gap[:, None] * first) @ (inverse @ whole[0, 1:])
    return (((features[:, 0] - residual - base - gap / 2) * gap > 0) != truth).mean()


def run(seed, data):
    random = np.random.default_rng(seed)
    separation, longest = random.uniform(0.5, 3), random.uniform(2, 5)
    peer, rate = timed(lambda: simulated_cell(separation), 3, warm=True)
    assert abs(rate - spatial.error_rates(separation, [1], [0]).expected.item()) < 0.003

    def grid(side, count):
        return spatial.error_rates(
            separation, np.linspace(0.25, longest, side), np.linspace(0, 2, side), sites=spatial.neighbours(count)
        )

    ours = timed(lambda: grid(50, 8), 5, warm=True)[0]
    yield (
        "Spatial 50×50 heatmap, 8 neighbours",
        seconds(ours),
        against(peer, ours, "NumPy, one cell, a million draws"),
    )
    time, rates = timed(lambda: grid(25, 24))
    yield (
        "Spatial 25×25 heatmap, 24 neighbours",
        f"{seconds(time)}, to ±{rates.standard_error.max():.1g}",
        "",
    )
