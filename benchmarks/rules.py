"""Loss matrices and tuned rules, against scikit-learn where it can do the same work."""

import statistics
import time

import classifier
from benchmarks.common import against, seconds, ten_tests, timed, true_tables
from benchmarks.engine import peer_matrix
from classifier.trade.search.scorer import SearchMemory
from classifier.trade.search.search import Search, with_requirements

WEAPON = "Orbital weapon"


def under_losses(study):
    decision = {"no_decision": 0.4, "losses": {"Class 0": {"Class 1": 5}}}
    losing = classifier.Study.checked(study.document() | {"decision": decision})
    ours = timed(lambda: classifier.evaluate(losing, "Fine", method="exact"), 5, warm=True)[0]
    return ours, timed(lambda: peer_matrix(true_tables(study, "Fine"), 100_000), 3)[0]


def searched(study, memory):
    start, offers = time.perf_counter(), []
    search = Search(study, memory, offer=lambda so_far: offers.append((time.perf_counter() - start, so_far)))
    whole, found = timed(search.run)
    passing = next((when for when, so_far in offers if so_far.verdict == "met"), whole)
    firsts = f"first answer {seconds(offers[0][0])}, first that passes {seconds(passing)}"
    return f"{firsts}, finished {seconds(whole)}, cost {found.choice.cost:g}"


def run(seed, data):
    ours, peer = map(statistics.median, zip(*(under_losses(ten_tests(seed + n)) for n in range(5)), strict=True))
    yield (
        "Exact matrix with “no decision”, 5e7 joint readings",
        seconds(ours),
        against(peer, ours, "scikit-learn, 100,000 runs a class"),
    )
    satellite = classifier.example("satellite")
    demands = {"least_detection": {WEAPON: 0.95}, "greatest_false_alarm": {WEAPON: 0.05}}
    classifier.search(with_requirements(satellite, suites=["Ground"], **demands, confidence=0.5))
    memory = SearchMemory(satellite)
    for label, wanted in {
        "Tuned search, satellite, from nothing": demands,
        "… then a detection of 99% alone": {"least_detection": {WEAPON: 0.99}},
        "… then the first demands in 90% of redraws": demands | {"confidence": 0.9},
    }.items():
        yield label, searched(with_requirements(satellite, **wanted), memory), ""
    if data:
        warner = classifier.load(data / "warner-1961.toml")
        Search(warner, memory := SearchMemory(warner)).run()
        name = warner.class_names[5]
        for label, wanted in {
            "A new demand on Warner: a detection": {"least_detection": {name: 0.5}},
            "… with its false alarm": {"least_detection": {name: 0.9}, "greatest_false_alarm": {name: 0.05}},
        }.items():
            yield label, searched(with_requirements(warner, **wanted), memory), ""
