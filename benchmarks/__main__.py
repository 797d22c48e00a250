"""Runs the benchmarks, each group in a process of its own, and prints one Markdown table."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = (
    "engine",
    "search",
    "rules",
    "data",
    "subtypes",
    "plans",
    "features",
    "spatial",
    "survey",
    "large_survey",
    "commands",
    "browser",
    "edits",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; by default, all")
parser.add_argument("--data", type=Path, help="a folder with the data that docs/performance.md names")
parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(2)), help="by default, a fresh one")
parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
options = parser.parse_args()

if options.inside:
    for row in importlib.import_module(f"benchmarks.{options.groups[0]}").run(options.seed, options.data):
        print("|", " | ".join(row), "|", flush=True)
else:
    print(f"Seed {options.seed}\n\n| Work | Tradespace | Peer |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as home:
        # Python keeps its bytecode, as it does by default.
        environment = os.environ | {"TRADESPACE_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        for group in options.groups or GROUPS:
            given = ["--seed", str(options.seed), *(["--data", str(options.data)] if options.data else [])]
            subprocess.run([sys.executable, "-m", "benchmarks", group, "--inside", *given], env=environment, check=True)
