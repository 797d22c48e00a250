"""One test's histograms: to drag, to type, to paste and to fill."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import ObjectClass, Study, Test
from classifier.model.uses import SensorName
from classifier.workspace.edits.subtypes import shown_weights
from layouts import controls
from layouts.components import View, export_button, graph, heading, note, scrolling
from layouts.controls import Json, edit, form, labelled, named
from layouts.figures import histograms
from layouts.tables import Table
from layouts.views import SUBTYPES_OF

_SHAPES = {"triangle": "low, likely and high", "normal": "a mean and spread", "uniform": "uniform", "copy": "a copy of"}
_SHAPE_FIELDS = {"triangle": ("low", "likely", "high"), "normal": ("mean", "spread")}


def _within(study: Study, view: View) -> ObjectClass | None:
    """The class whose subtypes are shown, if any."""
    return next((each for each in study.classes if each.subtypes and each.name == view.get(SUBTYPES_OF)), None)


def _rows_menu(study: Study, within: ObjectClass | None) -> Component | None:
    split = {each.name: f"{each.name}: subtypes" for each in study.classes if each.subtypes}
    chosen = within.name if within else ""
    return controls.select("Show", chosen, {"": "The classes", **split}, controls.into(SUBTYPES_OF)) if split else None


def _row_edits(op: str, study: Study, test: Test, within: ObjectClass | None) -> list[Json]:
    path = ("tests", test.name, "histograms")
    if within is None:
        return [edit(op, *path, name) for name in study.class_names]
    return [edit(op, *path, within.name, subtype=name) for name in within.subtypes]


def chart(study: Study, test: Test, sensors: Sequence[SensorName], view: View) -> list[Any]:
    within = _within(study, view)
    about = {"of_class": within.name} if within else {}
    figure, strokes = histograms.priors(study, test, sensors, **about), _row_edits("paint", study, test, within)
    if within:
        strokes.insert(0, edit("paint", "tests", test.name, "histograms", within.name))
    export = export_button(figure.title, "histograms", True, test=test.name, sensors=sensors, **about)
    hint = "A class’s bar moves its subtypes." if study.subtypes.split else "Drag a bar, or sweep across several."
    return [
        heading(test.name, html.Span(hint, className="note"), _rows_menu(study, within), export),
        scrolling(graph(figure, data_paint=strokes), "Histograms", "tall"),
    ]


def numbers(study: Study, test: Test, view: View) -> list[Any]:
    if within := _within(study, view):
        names, scope = [*within.subtypes], {"within": within.name}
        weights = [shown_weights(test.histograms[within.name], within.subtypes, name) for name in names]
    else:
        names, scope = [*study.class_names], {}
        weights = [shown_weights(test.histograms[each.name], each.subtypes) for each in study.classes]
    copied = Table.of_grid(test.name, names, test.state_labels, weights).delimited("\t")
    sheet = controls.sheet(
        f"Histograms of {test.name}",
        names,
        test.state_labels,
        weights,
        rowActions=_row_edits("set_weight", study, test, within),
        paste=edit("paste_histograms", "tests", test.name, **scope),
    )
    together = " A class’s weights move its subtypes together." * study.subtypes.split
    together = " A row’s total says nothing of the subtype’s share." if within else together
    return [
        heading(
            f"{test.name}: weights", _rows_menu(study, within), controls.copy_button(copied, "Copy the histograms")
        ),
        scrolling(sheet, "Weights"),
        note(
            "Weights are relative, so counts and percentages work. Paste a block from a spreadsheet into any cell."
            + together
        ),
        _fill(test, names, scope, view),
    ]


def _fill(test: Test, names: Sequence[str], scope: dict[str, str], view: View) -> Component:
    kind = "Subtype" if scope else "Class"
    shapes = {shape: label for shape, label in _SHAPES.items() if test.continuous or shape not in _SHAPE_FIELDS}
    shape = view["shape"] if view.get("shape") in shapes else next(iter(shapes))
    details = [
        labelled(name.capitalize(), controls.number(name.capitalize(), None, named(name)))
        for name in _SHAPE_FIELDS.get(shape, ())
    ]
    if shape == "copy":
        details = [labelled(kind, controls.select(f"{kind} to copy", names[0], names, named("source")))]
    return form(
        edit("fill", "tests", test.name, shape=shape, **scope),
        "Fill",
        labelled(
            "Fill the histogram of",
            controls.select(f"{kind} to fill", names[0], names, named("class")),
        ),
        labelled("from", controls.select("Shape", shape, shapes, controls.into("shape"))),
        *details,
    )
