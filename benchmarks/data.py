"""Reading, fitting and classifying tables, against scikit-learn."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
from sklearn.naive_bayes import CategoricalNB

import classifier
from benchmarks.common import against, dependent_rows, labelled_rows, megabytes, peak_memory, seconds, timed

FIT = "import classifier, sys; classifier.fit(sys.argv[1], 'label').held_out"


def run(seed, data):
    classifier.fit(labelled_rows(seed, 100), "label").held_out  # noqa: B018
    if data:
        time, _ = timed(lambda: classifier.fit(data / "ucs-satellites.xlsx", "Purpose").held_out)
        yield "Read, fit and score the UCS workbook", seconds(time), ""
    with tempfile.TemporaryDirectory() as folder:
        for count, rows in ((1_000_000, dependent_rows), (100_000, labelled_rows), (1_000_000, labelled_rows)):
            (frame := rows(seed, count)).to_csv(path := Path(folder) / "rows.csv", index=False)
            process = subprocess.Popen([sys.executable, "-c", FIT, path])
            with peak_memory(psutil.Process(process.pid)) as peak:
                time, status = timed(process.wait)
            assert status == 0
            columns = "dependent columns" if rows is dependent_rows else "columns"
            yield (
                f"Read, fit and score {count:,} rows by 20 {columns}, from a cold start",
                f"{seconds(time)}, {megabytes(peak[0])}",
                "",
            )
    frame = frame.filter(regex="x|label").fillna(1)
    study = classifier.fit(frame.head(20_000), "label").study

    def binned(cases):
        return np.column_stack([np.digitize(cases[test.name].to_numpy(), test.edges[1:-1]) for test in study.tests])

    model = CategoricalNB(min_categories=30).fit(binned(frame.head(20_000)), frame.label.head(20_000))
    for count in (10_000, 1_000_000):
        cases = frame.head(count)
        ours = timed(lambda cases=cases: classifier.classify_table(study, "As recorded", cases), 3, warm=True)[0]
        peer = timed(lambda cases=cases: model.predict_proba(binned(cases)), 3)[0]
        yield f"Classify {count:,} rows", seconds(ours), against(peer, ours, "CategoricalNB with binning")
