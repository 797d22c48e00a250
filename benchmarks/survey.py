"""Surveys, against PyKrige's classification kriging, and on maps whose truth is known."""

import contextlib
import importlib.util
import io

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import maps
from benchmarks.common import against, seconds, timed
from classifier import StudyError, spatial

_MAPS = 60


def pykrige(points, cells, features):
    """At its defaults, but for logistic regression, which is quicker than its support vectors."""
    from pykrige.ck import ClassificationKriging

    names, truth = np.unique(points.kind.to_numpy(str), return_inverse=True)
    model = ClassificationKriging(LogisticRegression())
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(points[features].to_numpy(), points[["x", "y"]].to_numpy(), truth[:, None])
    return float(np.mean(names[model.predict(cells[features].to_numpy(), cells[["x", "y"]].to_numpy())] != cells.kind))


def _mapping(seed, count, classes):
    ground = maps.Ground(seed, classes, features=3, length=120)
    points, cells = ground.at(ground.scattered(count)), ground.at(maps.lattice(100))
    ours, (drawn, error) = timed(lambda: maps.mapped(points, cells), 3, warm=True)
    peer = ""
    if importlib.util.find_spec("pykrige"):
        time, theirs = timed(lambda: pykrige(points, cells, ground.features), 3, warm=True)
        peer = f"{against(time, ours, 'PyKrige')}, wrong on {theirs:.3f}"
    yield f"Fit {count:,} points of {classes} classes, and map 100×100", f"{seconds(ours)}, wrong on {error:.3f}", peer
    yield "… and rank 30 next sites", seconds(timed(lambda: drawn.next_sites(30), 3, warm=True)[0]), ""


def _mean(trial, seed, *arguments):
    """A ground whose samples are nearly all of one class cannot be fitted."""
    found = []
    for each in range(seed, seed + _MAPS):
        with contextlib.suppress(StudyError):
            found.append(trial(each, *arguments))
    return np.mean(found, axis=0)


def _meuse(path):
    metals = ["zinc", "cadmium", "copper", "lead"]
    for name, label, positive, features in (
        ("three flood classes", "ffreq", None, [*metals, "elev", "dist", "om"]),
        ("three soils", "soil", None, [*metals, "elev", "dist", "om"]),
        ("flooded most often or not, from zinc", "ffreq", 1, ["zinc"]),
    ):
        logged = [each for each in features if each in metals]
        errors = spatial.fit_points(path, "x", "y", features, label, positive, logged).errors
        rule, alone, nearest = (f"{check.rate:.3f}" for check in errors.values())
        yield f"Held-out error on Meuse, {name}", rule, f"the features alone: {alone}; the nearest label: {nearest}"


def run(seed, data):
    for count, classes in ((150, 3), (1000, 5), (5000, 5)):
        yield from _mapping(seed, count, classes)
    for sampling, count in (
        (maps.Ground.scattered, 60),
        (maps.Ground.scattered, 150),
        (maps.Ground.clustered, 150),
        (maps.Ground.on_transects, 600),
    ):
        for features in (0, 2):
            quoted, true, squared = _mean(maps.quoted_and_true, seed, sampling, features, count)
            work = f"Quoted map error, {count} samples {sampling.__name__.replace('_', ' ')}, {features} features"
            yield work, f"{quoted:.3f}", f"the true error: {true:.3f}; off by {squared**0.5:.2f} standard errors"
    for batches, batch in ((3, 10), (1, 30)):
        ours, filled = _mean(maps.errors_after_sampling, seed, batches, batch)
        work = f"True error after adding 30 sites to 40, {batch} at a time"
        yield work, f"{ours:.3f}", f"space-filling: {filled:.3f}; ours is {1 - ours / filled:.0%} less"
    yield from _meuse(data / "meuse.txt") if data else ()
