"""The docs' examples run as written."""

import re

from documented import blocks, run_commands, run_python
from support import ROOT

import classifier
from classifier.files import study_file

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_python_examples(example_files):
    assert run_python(DOCS)["case"].decision == "Coin"


def test_commands(example_files):
    run_commands(DOCS)
    assert (example_files / "report.html").exists()


def test_the_study_file():
    [study] = map(study_file.loads, blocks(DOCS, "toml"))
    assert classifier.search(study).recommended.cost <= 15


def test_links_lead_somewhere():
    links = [
        path.parent / link
        for path in DOCS
        for link in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
