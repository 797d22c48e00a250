"""Running the examples in pages of docs."""

import re
import shlex

import pytest

import cli


def blocks(pages, language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def run_python(pages):
    """Gives the names that the examples leave."""
    names = {}
    for block in blocks(pages, "python"):
        exec(block, names)
    return names


def run_commands(pages):
    for line in "".join(blocks(pages, "console")).splitlines():
        with pytest.raises(SystemExit, match=r"^0$"):
            cli.main(shlex.split(line)[1:])
