"""Large surveys, in a process that holds nothing else."""

from benchmarks import maps
from benchmarks.common import megabytes, peak_memory, seconds, timed
from classifier import spatial


def whole(points, cells, features):
    fit = spatial.fit_points(points, "x", "y", features, "kind")
    return fit.errors, fit.map(grid=cells).next_sites(30)


def run(seed, data):
    ground = maps.Ground(seed, 5, features=3, length=120)
    cells = ground.at(maps.lattice(100)).drop(columns="kind")
    whole(ground.at(ground.scattered(100)), cells, ground.features)
    for count in (5000, 200_000):
        points = ground.at(ground.scattered(count))
        with peak_memory() as peak:
            time, _ = timed(lambda points=points: whole(points, cells, ground.features))
        yield (
            f"Fit, score, map and rank 30 sites: {count:,} points, 5 classes",
            f"{seconds(time)}, {megabytes(peak[0])}",
            "",
        )
