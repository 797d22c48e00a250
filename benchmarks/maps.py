"""Simulated ground whose every site's class is known, and ways to sample it."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from classifier import spatial

SIDE = 1000


def lattice(count):
    steps = (np.arange(count) + 0.5) * SIDE / count
    return np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)


class Ground:
    """A site's class is the highest of some random fields. A feature adds a field and noise to its class's mean."""

    def __init__(self, seed, classes=3, features=0, length=200, anisotropy=1, direction=0):
        self.random = random = np.random.default_rng(seed)
        sine, cosine = np.sin(np.radians(direction)), np.cos(np.radians(direction))
        turn = np.array([[sine, anisotropy * cosine], [cosine, -anisotropy * sine]])
        # Frequencies from Student's t with three degrees of freedom give Matérn fields of smoothness 1.5.
        shape = (classes + features, 2, 200)
        self._waves = (
            turn @ (random.normal(size=shape) / np.sqrt(random.chisquare(3, shape[::2]) / 3)[:, None]) / length
        )
        self._phases = random.uniform(0, 2 * np.pi, (classes + features, 1, 200))
        self._means = random.normal(size=(classes, features))
        self.features = [f"f{n}" for n in range(features)]

    def at(self, places):
        fields = np.array(
            [np.cos(places @ w + p).sum(axis=1) / 10 for w, p in zip(self._waves, self._phases, strict=True)]
        )
        truth = fields[: len(self._means)].argmax(axis=0)
        values = self._means[truth] + fields[len(self._means) :].T
        values += self.random.normal(0, 0.4, values.shape)
        columns = {"x": places[:, 0], "y": places[:, 1], "kind": [f"c{each}" for each in truth]}
        return pd.DataFrame(columns | dict(zip(self.features, values.T, strict=True)))

    def scattered(self, count):
        return self.random.uniform(0, SIDE, (count, 2))

    def clustered(self, count, clusters=12):
        centres = self.scattered(clusters)
        return (centres[np.arange(count) % clusters] + self.random.normal(0, 25, (count, 2))).clip(0, SIDE)

    def on_transects(self, count, lines=5):
        across = (np.arange(count) % lines + self.random.random()) * SIDE / lines
        return np.column_stack([across, np.linspace(0, SIDE, count)])


def space_filling(known, candidates, count):
    """Each in turn is the candidate that lies furthest from all so far."""
    gaps, chosen = KDTree(known).query(candidates)[0], []
    for _ in range(count):
        chosen.append(candidates[gaps.argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(candidates - chosen[-1], axis=1))
    return np.array(chosen)


def mapped(points, cells):
    """The map of a table of points on a table of cells, and its true error."""
    features = [name for name in points if name not in ("x", "y", "kind")]
    drawn = spatial.fit_points(points, "x", "y", features, "kind").map(grid=cells.drop(columns="kind"))
    return drawn, float(np.mean(drawn.frame()["class"].to_numpy(object) != cells.kind.to_numpy(object)))


def quoted_and_true(seed, sampling, features=0, count=150):
    """And their difference in standard errors, squared, which should average 1."""
    ground = Ground(seed, features=features)
    drawn, error = mapped(ground.at(sampling(ground, count)), ground.at(lattice(50)))
    return drawn.error, error, ((drawn.error - error) / drawn.standard_error) ** 2


def errors_after_sampling(seed, batches=3, batch=10, start=40):
    """The true error after our sites, with a new fit for each batch, and after as many space-filling ones."""
    ground, places = Ground(seed), lattice(50)
    cells, first = ground.at(places), ground.scattered(start)
    ours = first
    for _ in range(batches):
        ours = np.vstack([ours, mapped(ground.at(ours), cells)[0].next_sites(batch)[["x", "y"]]])
    filled = np.vstack([first, space_filling(first, places, batches * batch)])
    return tuple(mapped(ground.at(each), cells)[1] for each in (ours, filled))
