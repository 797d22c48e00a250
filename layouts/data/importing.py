"""A chosen table: what can be made of it, with its preview and its audit."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.data.observations import Observations
from classifier.files.tables.reading import DataTable
from classifier.inference.result import Result
from classifier.model.sources import TableFile
from classifier.support.errors import StudyError, counted
from classifier.workspace.analysis import Analysis
from classifier.workspace.effort import Effort
from layouts import formats, verdicts
from layouts.components import (
    View,
    card,
    columns,
    fault,
    heading,
    lead,
    more,
    note,
    picked,
    row,
    stack,
    tab_bar,
    table,
    with_sidebar,
)
from layouts.controls import button, request_with_view, show, upload
from layouts.data import forms, page, uploads
from layouts.data.choices import Choices
from layouts.figures import subtypes, validation
from layouts.tables import Table

_TABS = {"choices": "Tests and classes", "preview": "Preview", "audit": "Audit"}
_PREVIEWED = 30


def content(analysis: Analysis, view: View) -> Any:
    origin = uploads.origin(view, page.KEY)
    return _importing(analysis, view, origin) if origin else page.own_rows(analysis, view)


def _importing(analysis: Analysis, view: View, origin: TableFile) -> Component:
    close = button("Close", show(**{page.KEY: None}), "Close this table")
    files = [heading(origin.file), row(button("Choose another…", upload(into=page.KEY)), close)]
    try:
        choices = Choices(analysis, view, analysis.tables.read(origin))
    except StudyError as error:
        return with_sidebar(
            stack(*files, uploads.reading_options(view, page.KEY), style="card"), card(fault(str(error)))
        )
    try:
        answer, seen = _ANSWERS[choices.aim](choices), choices.seen
        answer, audit = [*answer, _used(seen), *forms.merges(choices, seen.labelled)], _audit(seen)
    except StudyError as error:
        answer, audit = [fault(str(error))], note("Settle the message above first.")
    match tab := picked(view, "import", _TABS):
        case "preview":
            shown = _preview(choices.table)
        case "audit":
            shown = audit
        case _:
            shown = row(forms.tests(choices), forms.classes(choices), style="abreast")
    return with_sidebar(
        stack(*files, uploads.reading_options(view, page.KEY, choices.table), *forms.settings(choices), style="card"),
        stack(stack(*answer, style="card"), card(tab_bar("The table", "import", _TABS, tab), shown, style="workbench")),
    )


def _accuracy(result: Result) -> str:
    return formats.merit(result, "accuracy")


def _cautions(*sentences: str) -> Component | None:
    text = " ".join(filter(None, dict.fromkeys(sentences)))
    return html.P(text, className="caution") if text else None


def _fit(choices: Choices) -> list[Any]:
    held = choices.fitted.held_out
    model = Analysis(choices.fitted.study, effort=Effort(rough=True)).scores.predicted(held.design)
    verdict = f"Held out, the accuracy is {_accuracy(held)}."
    create = button("Create the study", request_with_view("fit", "explore"), style="primary")
    study = choices.fitted.study
    gain = html.P(subtypes.gain(study, held, choices.fitted.independent)) if study.tries_subtypes else None
    return [
        row(lead(verdict), create, style="spread"),
        more("Other scores", html.P(f"The model itself would claim {_accuracy(model)}."), gain),
        _cautions(*held.caveats, verdicts.worse_than_guessing(held)),
    ]


def _learn(choices: Choices) -> list[Any]:
    lesson = choices.lesson
    offer = f"Add to the histograms {lesson.summary}. A class with no rows keeps its own."
    learn = button("Learn from these rows", request_with_view("learn"), style="primary")
    return [row(lead(offer), learn, style="spread"), _cautions(lesson.seen.lost_rows(), lesson.remarks)]


def _score(choices: Choices) -> list[Any]:
    analysis, rows, leads, caveats = choices.analysis, choices.scoring, [], list[str]()
    for side in analysis.sides.distinct:
        result = rows.result(analysis.study, side.design)
        caveats += result.caveats
        # The model is asked about the same tests and classes as the rows were.
        model = analysis.scores.predicted(rows.covered(analysis.study, side.design))
        leads.append(
            f"{side.title} has an accuracy of {_accuracy(result)} ({result.method}); the model predicts "
            f"{_accuracy(model.over(result))}."
        )
    return [*map(lead, leads), _cautions(rows.seen.lost_rows(), *caveats)]


_ANSWERS = {"fit": _fit, "learn": _learn, "score": _score}


def _used(seen: Observations) -> Component:
    return note(
        f"{len(seen.truth):,} of {counted(len(seen.table.lines), 'row')}, "
        f"{counted(int((seen.counts > 0).sum()), 'class')} and {counted(len(seen.values), 'test')}. "
        "The audit lists whatever was set aside."
    )


def _audit(seen: Observations) -> Component:
    read = validation.coverage_of(seen)
    return columns(stack(heading(read.title), table(read.table, read.title), note(read.note)), page.audit(seen))


def _preview(data: DataTable) -> Component:
    cells = zip(*(each[:_PREVIEWED].tolist() for each in (data.lines, *(c.cells for c in data.columns))), strict=True)
    rows = [[formats.shortened(str(cell), 30) for cell in line] for line in cells]
    return table(Table(["Row", *data.names], rows), "The first rows")
