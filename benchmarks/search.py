"""The search, against mlxtend, greedy and random search; and the sweeps."""

import time

import numpy as np
from mlxtend.feature_selection import ExhaustiveFeatureSelector
from sklearn.naive_bayes import CategoricalNB

import classifier
from benchmarks.common import (
    against,
    megabytes,
    peak_memory,
    sampled_readings,
    seconds,
    shaped,
    ten_tests,
    timed,
    true_tables,
)
from classifier.trade import doubt, tolerances


def peer_search(study):
    readings, truth = sampled_readings(true_tables(study, "Fine"), 16_384, np.random.default_rng(0))
    return ExhaustiveFeatureSelector(CategoricalNB(), 1, 10, cv=0, n_jobs=2, print_progress=False).fit(readings, truth)


def shortfall(exhaustive, heuristic):
    """The most that the heuristic's front falls below the true one, at any budget."""
    return max(
        each.diagonal_product - max([0, *(other.diagonal_product for other in heuristic if other.cost <= each.cost)])
        for each in exhaustive
    )


def rivals(study, sizes, seed):
    """The accuracy of greedy forward selection, and of the best of 100 random designs, at each size."""
    suite, random = study.suites[0].name, np.random.default_rng(seed)

    def best(candidates):
        return max(
            candidates,
            key=lambda tests: classifier.evaluate(study, dict.fromkeys(tests, suite), "estimate", 1e-2).accuracy,
        )

    chosen = []
    for size in range(1, max(sizes) + 1):
        chosen = best([[*chosen, test] for test in study.test_names if test not in chosen])
        if size in sizes:
            lucky = best([random.choice(study.test_names, size, replace=False).tolist() for _ in range(100)])
            yield [classifier.evaluate(study, dict.fromkeys(tests, suite)).accuracy for tests in (chosen, lucky)]


def warner(study, seed):
    start, first = time.perf_counter(), []

    def offered(so_far):
        first.append(time.perf_counter() - start)

    with peak_memory() as peak:
        whole, found = timed(lambda: classifier.search(study, offer=offered))
    yield (
        "Search Warner (33 classes, 50 tests)",
        f"first front {seconds(first[0])}, finished {seconds(whole)}, {megabytes(peak[0])}",
        "",
    )
    sizes = range(2, 21)
    ours = np.array([max(each.accuracy for each in found.front if each.cost <= size) for size in sizes])
    greedy, lucky = np.transpose([*rivals(study, sizes, seed)])
    leads = [
        f"{name}: {each.mean():.4f}, our lead from {(ours - each).min():+.4f} to {(ours - each).max():+.4f}"
        for name, each in (("greedy", greedy), ("best of 100 random", lucky))
    ]
    yield "… its mean accuracy over 2 to 20 tests", f"{ours.mean():.4f}", "; ".join(leads)


def run(seed, data):
    studies, satellite = [ten_tests(seed + n) for n in range(5)], classifier.example("satellite")
    classifier.search(studies[0], suites=["Coarse"])
    if data:
        yield from warner(classifier.load(data / "warner-1961.toml"), seed)
    subsets = np.median([timed(lambda study=study: classifier.search(study, suites=["Fine"]))[0] for study in studies])
    times, fronts = zip(*(timed(lambda study=study: classifier.search(study).front) for study in studies), strict=True)
    worst = max(
        shortfall(front, classifier.search(study, most_listed=0).front)
        for study, front in zip(studies, fronts, strict=True)
    )
    yield "Heuristic's worst shortfall in diagonal product, five studies", f"{max(worst, 0):.2g}", ""
    for label, study in {
        "satellite, 233,279 designs": satellite,
        "1,048,575 designs": shaped(seed, 5, 10, suites=3),
        "20 suites": shaped(seed, 5, 10, suites=20),
        "50 classes": shaped(seed, 50, 10),
        "100 tests": shaped(seed, 5, 100),
    }.items():
        spent, found = timed(lambda study=study: classifier.search(study))
        yield (
            f"Search, {label}",
            f"{seconds(spent)}, {'exhaustive' if found.exhaustive else 'heuristic' if found.finished else 'stopped'}",
            "",
        )
    sweeps = {
        "All tolerance curves": lambda: [
            each for curve in tolerances.curves(satellite, "Co-orbital") for each in curve.results
        ],
        "200 redraws of two designs": lambda: [
            each for design in satellite.design_names for each in doubt.redraws(satellite, design)
        ],
    }
    for label, sweep in sweeps.items():
        spent, results = timed(sweep)
        yield (
            f"{label}, satellite",
            f"{seconds(spent)}, to ±{max(each.diagonal_product_error for each in results):.1g}",
            "",
        )
    peer = timed(lambda: peer_search(studies[0]))[0]
    yield "Search 1,023 subsets", seconds(subsets), against(peer, subsets, "mlxtend")
    yield "Search 59,048 designs", seconds(np.median(times)), against(peer, np.median(times), "mlxtend on 1,023")
