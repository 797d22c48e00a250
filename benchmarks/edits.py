"""From an edit to its repainted answer, on every page."""

import tempfile
from pathlib import Path

import classifier
from benchmarks.chromium import MATRIX, chromium, dashboard, repaint, settle, visit
from benchmarks.common import labelled_rows, seconds, shaped

ERRORS = (0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85)
TRADE, DOUBT = "#trade-answer .lead", "#doubt-answer .lead, #doubt-answer .scatterlayer"
MERITS = ("accuracy", "weakest_class", "diagonal_product")

# A page, what is edited, its field's label, the part that is watched, and the values.
SATELLITE = (
    ("Explore", "a sensor's error, to the exact matrices", "Error of Co-orbital", MATRIX, ERRORS),
    ("Explore", "a sensor's error, to the histograms", "Error of Ground", "#editor .scatterlayer", ERRORS),
    ("Explore", "a test's switch", "Use Length in A", MATRIX, range(4)),
    ("Trade", "the budget", "Budget", TRADE, (20, 40, 70, 10, "")),
    ("Trade", "the required merit", "Required merit", TRADE, (0.2, 0.3, 0.4, 0.45, "")),
    ("Trade", "a class's detection", "Least detection of Orbital weapon", TRADE, (0.8, 0.9, 0.95, 0.97, "")),
    ("Trade", "a false alarm", "Greatest false alarm for Orbital weapon", TRADE, (0.03, 0.01, 0.05, 0.02, "")),
    ("Trade", "the merit", "Merit", TRADE, MERITS),
    ("Trade", "a test left out", "Use of Length", TRADE, ("out", "")),
    ("Robustness", "the doubt", "Each histogram is worth, in observations", DOUBT, (10, 20, 30, 100, 200)),
    ("Classify", "a reading", "Reading of Length", "#case-answer .lead", (1, 2, 4, 5, 8)),
    ("Spatial", "the separation", "Separation", "#spatial-maps .hm", (0.5, 1.2, 1.7, 2.4, 3)),
    ("Report", "the title", "Title", "#report-head .title", "ABCDE"),
    ("Report", "a section", "How sure?", "#report-preview .section", range(4)),
)
WARNER = (
    ("Explore", "a sensor's error", "Error of Examination", MATRIX, ERRORS[:3]),
    ("Trade", "the budget", "Budget", TRADE, (5, 10, "")),
    ("Trade", "a class's detection", "Least detection of {class}", TRADE, (0.3, 0.5, "")),
    ("Trade", "the merit", "Merit", TRADE, ("miss_cost", "accuracy")),
    ("Robustness", "the doubt", "Each histogram is worth, in observations", DOUBT, (20, 100)),
    ("Classify", "a reading", "Reading of {test}", "#case-answer .lead", ("{state}", "")),
    ("Report", "the title", "Title", "#report-head .title", "ABC"),
)
SHAPES = {
    "50 classes": (50, 10),
    "100 tests": (5, 100),
    "60 states": (5, 10, 60),
    "20 suites": (5, 10, 6, 20),
    "100 classes by 100 tests by 25 states": (100, 100, 25),
    "The limits, 200 classes by 250 tests by 10 states": (200, 250, 10),
}


def row(work, measured):
    first, last, size = measured
    final = f"; final {seconds(last)}" if last > first + 0.02 else ""
    return work, f"{seconds(first)}{final}; requests up to {size:,} bytes", ""


def tour(page, study, edits, **names):
    for name, what, label, watched, values in edits:
        visit(page, name)
        measured = repaint(page, label.format(**names), watched, [str(each).format(**names) for each in values])
        yield row(f"{study}, {name}: {what}", measured)


def table_choices(page, path):
    visit(page, "Data")
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name="Choose a table…").click()
    choosing.value.set_files(path)
    settle(page)
    yield row("1,000 rows, Data: the bins", repaint(page, "Bins", "#data .lead", (3, 5, 8, 12, 20)))


def run(seed, data):
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        labelled_rows(seed, 1000).to_csv(table := Path(folder) / "rows.csv", index=False)
        with dashboard(browser, "satellite") as (page, _, _):
            yield from tour(page, "Satellite", SATELLITE)
            yield from table_choices(page, table)
        if data:
            warner = classifier.load(path := data / "warner-1961.toml")
            names = {"class": warner.class_names[5], "test": warner.test_names[5], "state": warner.tests[5].states[0]}
            with dashboard(browser, path) as (page, _, _):
                yield from tour(page, "Warner", WARNER, **names)
        for name, shape in SHAPES.items():
            classifier.save(shaped(seed, *shape), path := Path(folder) / f"{name}.toml")
            with dashboard(browser, path) as (page, _, _):
                yield row(f"{name}, Explore: a sensor's error", repaint(page, "Error of Suite 0", MATRIX, ERRORS[:3]))
