"""The main story in Firefox. Every other browser test uses Chromium."""

import io

import pypdf
from PIL import Image

import classifier
from classifier.model.sides import Sides
from layouts import formats


def cells(matrix):
    return [formats.probability(value) for value in matrix.ravel()]


def wait_for_matrices(firefox, study):
    expected = [cells(classifier.evaluate(study, side.design).matrix) for side in Sides.of(study)]
    firefox.until(lambda: [firefox.texts(f"#matrix-{side} tbody td") for side in "ab"] == expected, str(expected))
    return expected


def test_the_main_story(serve, firefox, satellite):
    firefox.open(serve("satellite"))
    at_first = wait_for_matrices(firefox, satellite)

    firefox.enter("Error of Ground", "0.006")
    edited = firefox.saved()
    assert edited.sensor("Length", "Ground").tolerance == 0.006
    assert (after_the_edit := wait_for_matrices(firefox, edited)) != at_first

    firefox.drag((3, -1.9), (5, -1.4))
    dragged = firefox.saved()
    painted = dragged.test("Length").histograms["Communications"]
    assert 0 < painted[3] < painted[4] < painted[5]
    assert wait_for_matrices(firefox, dragged) != after_the_edit

    firefox.undo()
    wait_for_matrices(firefox, edited)
    assert firefox.saved() == edited

    firefox.click("Export matrix A")
    picture = Image.open(io.BytesIO(firefox.download("PNG")))
    assert len(picture.convert("L").getcolors()) > 50  # Not a blank canvas.

    firefox.click("Trade")
    firefox.enter("Least detection of Orbital weapon", "95%")
    recommended = classifier.search(firefox.saved()).recommended
    assert recommended.detection[0] >= 0.95
    firefox.until(lambda: f"{recommended.cost:g} M$" in "".join(firefox.texts("#trade-answer .lead")))

    firefox.click("Check its robustness")
    firefox.until(lambda: "0.95" in "".join(firefox.texts("#doubt-answer .js-plotly-plot text")))

    firefox.click("Report")
    pages = pypdf.PdfReader(io.BytesIO(firefox.download("PDF"))).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert satellite.name in text
    assert " ".join(cells(recommended.matrix)) in text
    assert firefox.faults() == []
