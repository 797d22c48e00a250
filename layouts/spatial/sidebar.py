"""The controls of the heatmap and of a set-up."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model import designs
from classifier.model.spatial_settings import USUAL_AXES, Axis, Setup
from classifier.model.study import Study
from classifier.model.uses import use_label
from classifier.spatial import paper
from classifier.spatial.correlation import MODELS
from classifier.spatial.rates import RATES
from layouts import controls
from layouts.components import View, note, row
from layouts.controls import button, edit, labelled, named, show
from layouts.spatial.page import chosen_setup

_MEANINGS = {
    "separation": "The gap between the two classes' means, in standard deviations.",
    "noise": "The sensor's error, in standard deviations of the feature.",
    "range": "The length scale of the feature's correlation, in the units of the sites.",
    "clustering": "How strongly a site's label follows its neighbours' labels.",
}
_TURNS = {
    "anisotropy": ((1, 5), "The range along the direction, over that across it. At 1, no direction differs."),
    "direction": ((0, 180), "Of the longest range, in degrees clockwise from the y axis."),
}


def sidebar(study: Study, view: View) -> list[Any]:
    settings, letter = study.spatial, chosen_setup(study, view)
    setup, axes = settings.setups[letter], {axis.parameter: axis for axis in (settings.x, settings.y)}

    def slider(name: Any) -> Component:
        span, owner = axes.get(name, USUAL_AXES[name]), "a" if name in axes else letter
        action = edit("set_number", "spatial", owner, name)
        return controls.slider(
            name.capitalize(), name.capitalize(), getattr(setup, name), (span.start, span.end), action, _MEANINGS[name]
        )

    return [
        html.H2("Heatmap"),
        row(
            labelled(
                "Shows",
                controls.select("Rate shown", settings.rate, RATES, edit("set_value", "spatial", "rate")),
                wide=True,
            ),
            labelled(
                "Target error",
                controls.number("Target error", settings.target, edit("set_number", "spatial", "target")),
            ),
        ),
        _axis("x", "Across", settings.x),
        _axis("y", "Up", settings.y),
        button("The paper’s grid and its Table 1", edit("preset_paper", value=3) | show(evidence="paper")),
        note(f"The paper is {paper.CITATION}."),
        html.H2("Chosen cell"),
        *map(slider, axes),
        html.H2("Set-up"),
        row(
            controls.check("Compare two set-ups", settings.comparing, edit("compare_setups")),
            controls.choice("Set-up to edit", "setup", {"a": "Edit A", "b": "Edit B"}, letter)
            if settings.comparing
            else None,
        ),
        *(slider(name) for name in _MEANINGS if name not in axes),
        *(
            controls.slider(
                name.capitalize(),
                name.capitalize(),
                getattr(setup, name),
                ends,
                edit("set_number", "spatial", letter, name),
                hint,
            )
            for name, (ends, hint) in _TURNS.items()
        ),
        correlation_model(setup, letter),
        _from_study(study, view, letter) if study.kind == "trade" else None,
    ]


def correlation_model(setup: Setup, letter: str, caption: str = "Correlation") -> Component:
    menu = controls.select(caption, setup.model, MODELS, edit("set_value", "spatial", letter, "model"))
    smoothness = controls.number("Smoothness", setup.smoothness, edit("set_number", "spatial", letter, "smoothness"))
    return row(
        labelled(caption, menu, wide=True), labelled("Smoothness", smoothness) if setup.model == "matern" else None
    )


def _axis(name: str, caption: str, axis: Axis) -> Component:
    path = ("spatial", name)
    return row(
        labelled(
            caption,
            controls.select(
                caption, axis.parameter, {each: each.capitalize() for each in USUAL_AXES}, edit("set_axis", *path)
            ),
            wide=True,
        ),
        labelled("from", controls.number(f"{caption} from", axis.start, edit("set_number", *path, "start"))),
        labelled("to", controls.number(f"{caption} to", axis.end, edit("set_number", *path, "end"))),
    )


def _from_study(study: Study, view: View, letter: str) -> Component:
    tests = [
        test.name for test in study.tests if test.continuous and not test.periodic and designs.options(study, test.name)
    ]
    summary = html.Summary("Take separation and noise from the study")
    if not tests:
        return html.Details([summary, note("The study has no continuous test with a sensor.")])
    test, classes = view["feature"] if view.get("feature") in tests else tests[0], study.class_names
    sensors = [use_label(use) for use in designs.options(study, test)]
    form = controls.form(
        edit("take_from_study", "spatial", letter, test=test),
        "Take them",
        labelled("Class 1", controls.select("Class 1", classes[0], classes, named("first")), wide=True),
        labelled("Class 2", controls.select("Class 2", classes[1], classes, named("second")), wide=True),
        labelled("Test", controls.select("Feature", test, tests, controls.into("feature")), wide=True),
        labelled("Sensor", controls.select("Sensor", sensors[0], sensors, named("sensor")), wide=True),
        style="stack",
    )
    return html.Details([summary, form])
