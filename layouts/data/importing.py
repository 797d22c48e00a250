"""A chosen table: what can be made of it, with its preview and its audit."""

from typing import Any

from dash.development.base_component import Component

from classifier.analysis import Analysis
from classifier.data import fitting, validation
from classifier.data.observations import Observations
from classifier.data.reading import DataTable
from classifier.errors import StudyError, counted
from classifier.result import Result
from classifier.settings import DataRecipe, TableFile
from layouts import formats
from layouts.components import (
    View,
    card,
    columns,
    fault,
    heading,
    lead,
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
from layouts.figures import honesty
from layouts.figures.matrices import side_name
from layouts.tables import Table

_TABS = {"choices": "Tests and classes", "preview": "Preview", "audit": "Audit"}
_PREVIEWED = 30

Answer = tuple[list[Component], Observations]


def content(analysis: Analysis, view: View) -> Any:
    origin = uploads.origin(view, page.KEY)
    return _importing(analysis, view, origin) if origin else page.own_rows(analysis)


def _importing(analysis: Analysis, view: View, origin: TableFile) -> Component:
    close = button("Close", show(**{page.KEY: None}), "Close this table")
    files = [heading(origin.file), row(button("Choose another…", upload(into=page.KEY)), close)]
    try:
        choices = Choices(view, analysis.table(origin))
    except StudyError as error:
        return with_sidebar(
            stack(*files, uploads.reading_options(view, page.KEY), style="card"), card(fault(str(error)))
        )
    try:
        recipe = choices.recipe(analysis.study)
        answer, seen = _ANSWERS[choices.aim](analysis, choices, recipe)
        answer, audit = [*answer, _used(seen)], _audit(seen, recipe, choices.aim != "fit")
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


def _fit(analysis: Analysis, choices: Choices, recipe: DataRecipe) -> Answer:
    fitted = analysis.remembered(lambda: choices.fitted(recipe), "fit", recipe, choices.priors, choices.by_test("cost"))
    model = Analysis(fitted.study, rough=True).predicted(fitted.held_out.design)
    verdict = f"Held out, the accuracy is {_accuracy(fitted.held_out)}; the model would claim {_accuracy(model)}."
    create = request_with_view("fit", "explore")
    return [
        row(lead(verdict), button("Create the study", create, style="primary"), style="spread")
    ], fitted.observations


def _learn(analysis: Analysis, choices: Choices, recipe: DataRecipe) -> Answer:
    offer = f"Add these rows to the histograms of {analysis.study.name}. A class with no rows keeps its own."
    learn = button("Learn from these rows", request_with_view("learn"), style="primary")
    return [row(lead(offer), learn, style="spread")], fitting.matched(analysis.study, choices.table, recipe)


def _score(analysis: Analysis, choices: Choices, recipe: DataRecipe) -> Answer:
    study, missing = analysis.study, {source.column: source.missing for source in recipe.tests.values()}
    rows = validation.scoring_rows(
        study, choices.table, choices.label, classes=choices.classes, missing=missing, group=choices.group
    )
    verdicts = [
        f"{side_name(side)} has an accuracy of {_accuracy(rows.result(study, side.uses))} ({rows.method}); "
        f"the model predicts {_accuracy(analysis.predicted(side.uses))}."
        for side in analysis.distinct_sides
    ]
    return [*map(lead, verdicts)], rows.seen


_ANSWERS = {"fit": _fit, "learn": _learn, "score": _score}


def _used(seen: Observations) -> Component:
    return note(
        f"{len(seen.truth):,} of {counted(len(seen.table.lines), 'row')}, "
        f"{counted(int((seen.counts > 0).sum()), 'class')} and {counted(len(seen.values), 'test')}. "
        "The audit lists whatever was set aside."
    )


def _audit(seen: Observations, recipe: DataRecipe, own: bool) -> Component:
    read = honesty.coverage_of(seen)
    return columns(
        stack(heading(read.title), table(read.table, read.title), note(read.note)), page.audit(seen, recipe, own)
    )


def _preview(data: DataTable) -> Component:
    cells = zip(*(each[:_PREVIEWED].tolist() for each in (data.lines, *(c.cells for c in data.columns))), strict=True)
    rows = [[formats.shortened(str(cell), 30) for cell in line] for line in cells]
    return table(Table(["Row", *data.names], rows), "The first rows")
