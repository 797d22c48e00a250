"""Timing, random studies, and the peer's way of doing things."""

import statistics
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil

import classifier
from classifier.inference import likelihoods
from classifier.model import designs


def timed(work, repeats=1, warm=False):
    """The median seconds, and the last result."""
    times = []
    for _ in range(repeats + warm):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm:]), result


@contextmanager
def peak_memory(process=None):
    """Yields a list whose one entry is the process's largest resident size so far, in bytes."""
    process, peak, done = process or psutil.Process(), [0], threading.Event()

    def watch():
        while not done.wait(0.02):
            with suppress(psutil.Error):
                peak[0] = max(peak[0], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def seconds(value):
    return f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def megabytes(value):
    return f"{value / 1e6:,.0f} MB"


def against(peer, ours, who):
    return f"{who}: {seconds(peer)}, {peer / ours:.3g}× as long"


def ten_tests(seed):
    """Random histograms in the shape of the satellite example, with two suites: 4.9e7 joint readings at most."""
    random = np.random.default_rng(seed)
    sizes, discrete = (8, 2, 6, 6, 5, 5, 8, 6, 6, 6), (1, 4, 5)
    errors = {
        "Fine": (0.02, 0.8, 0.5, 0.3, 0.8, 0.7, 0.01, 0.01, 0.01, 0.5),
        "Coarse": (0.5, 0.5, 0.99, 0.99, 0.6, 0.2, 0.01, 0.01, 0.01, 0.75),
    }
    return _study(random, 5, sizes, discrete, errors)


def shaped(seed, classes, tests, states=6, suites=2):
    """Its classes differ less as tests are added, so that the answer stays uncertain."""
    random = np.random.default_rng(seed)
    errors = {f"Suite {n}": random.uniform(0.02, 0.6, tests).round(2).tolist() for n in range(suites)}
    return _study(random, classes, [states] * tests, (), errors, evenness=max(1, tests / 10))


def _study(random, classes, sizes, discrete, errors, evenness=1):
    names = [f"Class {n}" for n in range(classes)]
    tests = [
        {
            "name": f"Test {n}",
            **(
                {"states": [f"s{k}" for k in range(size)]}
                if n in discrete
                else {"edges": [5 * k for k in range(size + 1)]}
            ),
            "histograms": dict(zip(names, random.dirichlet([evenness] * size, classes).round(4).tolist(), strict=True)),
        }
        for n, size in enumerate(sizes)
    ]
    suites = [
        {
            "name": name,
            "cost": 20 // (1 + 5 * place),
            "sensors": {
                f"Test {n}": {"accuracy" if n in discrete else "tolerance": error, "cost": int(random.integers(1, 10))}
                for n, error in enumerate(each)
            },
        }
        for place, (name, each) in enumerate(errors.items())
    ]
    return classifier.Study.checked({"classes": [{"name": name} for name in names], "tests": tests, "suites": suites})


def true_tables(study, design):
    return [
        likelihoods.likelihood(study, study.test(test), study.looks(test, use))
        for test, use in designs.resolve(study, design).items()
    ]


def sampled_readings(tables, runs, random):
    """Rows of readings and their classes, drawn with NumPy."""
    classes = len(tables[0])
    columns = [
        np.concatenate([np.searchsorted(row.cumsum(), random.random(runs) * row.sum()) for row in table])
        for table in tables
    ]
    return np.column_stack(columns), np.repeat(np.arange(classes), runs)


def labelled_rows(seed, count):
    """Twenty columns: skewed numbers, a few labels, and the class."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 5, count)
    numbers = np.exp(random.normal(size=(count, 16)) + random.normal(size=(5, 16))[labels] / 3).round(3)
    frame = pd.DataFrame(numbers, columns=[f"x{n}" for n in range(16)]).mask(random.random(numbers.shape) < 0.01)
    words = np.array(["low", "middle", "high", "very high", "extreme"])
    return frame.assign(**{f"w{n}": words[(labels + random.integers(0, 3, count)) % 5] for n in range(3)}, label=labels)


def dependent_rows(seed, count, classes=5):
    """Twenty columns that go together, since each class has four kinds of object and each object three factors."""
    random = np.random.default_rng(seed)
    kinds = random.integers(0, 4 * classes, count)
    shared = random.normal(size=(count, 3)) @ random.normal(size=(3, 20)) / 2
    numbers = random.normal(size=(4 * classes, 20))[kinds] * 0.7 + shared + random.normal(size=(count, 20)) / 2
    return pd.DataFrame(numbers.round(3), columns=[f"x{n}" for n in range(20)]).assign(label=kinds // 4)
