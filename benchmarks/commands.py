"""Whole commands, from process start to exit."""

import subprocess
import sys
import tempfile
from pathlib import Path

import classifier
from benchmarks.common import labelled_rows, seconds, shaped, timed

COMMANDS = (
    "--help",
    "evaluate satellite",
    "search satellite",
    "spatial",
    "report satellite -o report.html",
    "report satellite -o report.pdf",
    "fit 1000-rows.csv --label label -o small.toml",
    "classify small.toml 1000-rows.csv -o decisions.csv",
    "fit 100000-rows.csv --label label -o large.toml",
    "classify large.toml 100000-rows.csv -o decisions.csv",
)
SHAPES = {"50-classes": (50, 10), "100-tests": (5, 100), "60-states": (5, 10, 60), "20-suites": (5, 10, 6, 20)}


def run(seed, data):
    with tempfile.TemporaryDirectory() as folder:

        def row(command, repeats=3):
            arguments = [sys.executable, "-m", "cli", *command.split()]
            time, _ = timed(
                lambda: subprocess.run(arguments, cwd=folder, capture_output=True, check=True),
                repeats,
                warm=repeats > 1,
            )
            return f"`tradespace {command}`", seconds(time), ""

        for count in (1000, 100_000):
            labelled_rows(seed, count).to_csv(Path(folder) / f"{count}-rows.csv", index=False)
        yield from map(row, COMMANDS)
        for name, shape in SHAPES.items():
            classifier.save(shaped(seed, *shape), Path(folder) / f"{name}.toml")
            yield row(f"evaluate {name}.toml")
            yield row(f"report {name}.toml -o report.html", repeats=1)
        classifier.save(shaped(seed, 100, 100), Path(folder) / "100-by-100.toml")
        yield row("report 100-by-100.toml -o report.html", repeats=1)
        classifier.save(shaped(seed, 200, 250, 10), Path(folder) / "at-the-limits.toml")
        yield row("evaluate at-the-limits.toml", repeats=1)
