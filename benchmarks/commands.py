"""Whole commands, from process start to exit."""

import subprocess
import sys
import tempfile

from benchmarks.common import seconds, timed

COMMANDS = {
    "--help": "0.3 s",
    "evaluate satellite": "1.5 s",
    "search satellite": "",
    "spatial": "",
    "report satellite -o report.html": "8 s",
    "report satellite -o report.pdf": "8 s",
}


def run(seed, data):
    with tempfile.TemporaryDirectory() as folder:
        for command, target in COMMANDS.items():
            arguments = [sys.executable, "-m", "cli", *command.split()]
            time, _ = timed(
                lambda arguments=arguments: subprocess.run(arguments, cwd=folder, capture_output=True, check=True),
                3,
                warm=True,
            )
            yield f"`tradespace {command}`", seconds(time), "", target
