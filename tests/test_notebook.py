"""Figures from Python, and how things show in a notebook."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest
from samples import field_points
from support import awkward_study, reference

import classifier
import tradespace
from layouts import catalogue


def test_a_figure_of_any_design_is_one_call():
    study = reference("plans")
    planned = classifier.plan(study, "Lab", price=5)
    figure = tradespace.figure(study, "matrix", a=planned.design)
    assert isinstance(figure, go.Figure)
    assert figure.layout.title.text.startswith("Confusion matrix")
    np.testing.assert_allclose(figure.data[0].z, planned.matrix, rtol=1e-5)
    np.testing.assert_allclose(tradespace.numbers(study, "matrix", a=planned.design).iloc[:, 1:], planned.matrix)
    assert isinstance(tradespace.figure(study, "flowchart", design=planned.design), go.Figure)
    assert [*tradespace.figures().index] == [*catalogue.KINDS]
    with pytest.raises(classifier.StudyError, match='Did you mean "matrix"'):
        tradespace.figure(study, "matrx")


def test_a_survey_made_from_frames_has_figures_and_a_report(tmp_path):
    points = field_points(40)
    drawn = classifier.spatial.fit_points(points, "east", "north", None, "kind").map(grid=points[["east", "north"]] + 3)
    assert tradespace.figure(drawn, "next_sites")["Gain"].tolist() == drawn.next_sites()["gain"].tolist()
    assert isinstance(tradespace.figure(drawn.fit, "class_map"), go.Figure)
    tradespace.report(drawn, path := tmp_path / "survey.html")
    assert f"wrong on {drawn.error:.1%}" in path.read_text("utf-8")


def test_a_study_a_plan_and_a_survey_show_as_tables_with_names_as_text():
    study, plans = awkward_study(), reference("plans")
    points = field_points(40).replace({"wet": "<b>x</b>"})
    fit = classifier.spatial.fit_points(points, "east", "north", None, "kind")
    for each in (study, classifier.evaluate(study, study.design_names[0]), fit, fit.map(), fit.study("<b>x</b>")):
        assert "&lt;b&gt;x&lt;/b&gt;" in each._repr_html_()
        assert "<b>" not in each._repr_html_()
    staged = classifier.plan(plans, "Lab", price=5, stages=2)
    assert re.search(r"Its plan: .*; then .*stage.*share of objects", staged._repr_html_(), re.DOTALL)
