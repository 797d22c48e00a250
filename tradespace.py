"""Figures and reports from Python, as in a notebook. docs/python.md describes them."""

import inspect
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import plotly.graph_objects as go

from classifier.files.study_file import FilePath, write_atomically
from classifier.files.tables.reading import TableSource
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.study import Study
from classifier.workspace import edits, given_tables
from classifier.workspace.analysis import Analysis
from classifier.workspace.study_survey import GivenSurvey
from layouts import catalogue, pins
from layouts.figures.base import SIZES, printable
from layouts.tables import Table, number_in

if TYPE_CHECKING:
    from classifier.spatial.survey.maps import SurveyMap
    from classifier.spatial.survey.points import PointsFit

    Subject = Study | PointsFit | SurveyMap


def figures() -> pd.DataFrame:
    """Every kind of figure, with its settings."""
    settings = {kind: [*inspect.signature(draw).parameters.values()][1:] for kind, draw in catalogue.KINDS.items()}
    rows = {
        kind: (pins.NAMES[kind], ", ".join(str(p.replace(annotation=p.empty)) for p in each))
        for kind, each in settings.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["shows", "settings"]).rename_axis("kind")


def figure(
    subject: Subject,
    kind: str,
    /,
    a: DesignLike | None = None,
    b: DesignLike | None = None,
    data: TableSource | None = None,
    **settings: Any,
) -> go.Figure | pd.DataFrame:
    """A Plotly figure with its title and its note; or a DataFrame, if the kind is only a table.

    `a` and `b` are designs to take as the compared ones, and `data` the table that the study was fitted to.
    """
    drawn = catalogue.draw(_analysis(subject, a, b, data), kind, **settings)
    return go.Figure(printable(drawn, SIZES["page"], sharp=False)) if drawn.traces else _frame(drawn.table)


def numbers(
    subject: Subject,
    kind: str,
    /,
    a: DesignLike | None = None,
    b: DesignLike | None = None,
    data: TableSource | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Those behind a figure."""
    return _frame(catalogue.draw(_analysis(subject, a, b, data), kind, **settings).table)


def report(subject: Subject, path: FilePath, data: TableSource | None = None) -> None:
    """Write the report, as .html, .pdf or .xlsx."""
    from layouts.report import content, files

    analysis = _analysis(subject, None, None, data)
    write_atomically(path, files.file_content(Path(path).suffix, lambda: content.build(analysis)))


def _analysis(subject: Subject, a: DesignLike | None, b: DesignLike | None, data: TableSource | None) -> Analysis:
    if not isinstance(subject, Study):
        survey = GivenSurvey.of(subject)
        return Analysis(survey.study, survey=survey)
    for letter, given in (("a", a), ("b", b)):
        if given is not None:
            design = designs.resolve(subject, given)
            fields = {"carried": json.dumps(designs.carried(subject, design))}
            opening = {"op": "open_design", "path": ["comparison", letter], "value": design, "fields": fields}
            subject = edits.apply(subject, opening).study
    return Analysis(subject, given_tables.for_study(subject, data))


def _frame(table: Table) -> pd.DataFrame:
    rows = [[cell if (number := number_in(cell)) is None else number for cell in row] for row in table.rows]
    return pd.DataFrame(rows, columns=[*table.header])
