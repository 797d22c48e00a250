"""The docs' examples run as written."""

import re
import shlex

import pytest
from samples import field_points, penguins
from support import ROOT

import classifier
import cli
from classifier.files import study_file

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        block
        for path in DOCS
        for block in re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    penguins()[::2].to_csv("birds.csv", index=False)
    penguins()[1::2].to_csv("more-birds.csv", index=False)
    field_points(60).to_csv("points.csv", index=False)
    return tmp_path


def test_python_examples(folder):
    names = {}
    for block in blocks("python"):
        exec(block, names)
    assert names["case"].decision == "Coin"


def test_commands(folder):
    for line in "".join(blocks("console")).splitlines():
        with pytest.raises(SystemExit, match=r"^0$"):
            cli.main(shlex.split(line)[1:])
    assert (folder / "report.html").exists()


def test_the_study_file():
    [study] = map(study_file.loads, blocks("toml"))
    assert classifier.search(study).recommended.cost <= 15


def test_links_lead_somewhere():
    links = [
        path.parent / link
        for path in DOCS
        for link in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
