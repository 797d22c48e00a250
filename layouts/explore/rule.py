"""One design's operating point."""

from typing import Any

from dash.development.base_component import Component

from classifier.inference.rule import Rule
from classifier.model.sought import sought
from classifier.trade.rules import curves, thresholds
from classifier.workspace.analysis import Analysis
from layouts import controls, rules
from layouts.components import View, columns, exhibit, note, picked, row, side_choice
from layouts.controls import button, edit, labelled

_THRESHOLD = (
    "Type it, or drag the point along the curve. The stated rule then chooses among the other outcomes. "
    "Until then, the chance that a class needs varies with its rivals."
)


def other_rules(analysis: Analysis, view: View, design: Any, picker: Component | None) -> list[Any]:
    """A compared design's operating point can be dragged, or its threshold typed."""
    study = analysis.study
    name = picked(view, "of class", dict.fromkeys([sought(study), *study.class_names]))
    of_class = controls.select("Class", name, study.class_names, controls.into("of class"))
    tools, dragging = [of_class, note("To move its point, open this design in Explore.")], None
    if design in ("a", "b"):
        chosen, action = analysis.design(design)[0], edit("set_threshold", "comparison", design, **{"class": name})
        curve = analysis.sweeps.on_rows(curves.operating, chosen, name)[0]
        dragging = {"data_operating": action | {"thresholds": curve.thresholds.tolist()}}
        lowest, always = thresholds.of_class(Rule.of(study, chosen).losses, study.class_names.index(name))
        now = round(always, 1 + rules.decimals(always)) if thresholds.alike(lowest, always) else None
        field = controls.number("Threshold", now, action, placeholder="varies")
        tools = [
            labelled("Decide", of_class),
            labelled("above a chance of", field, hint=_THRESHOLD),
            button("Use the stated rule", edit("use_stated_rule", "comparison", design), disabled=not chosen.losses),
        ]
    return [
        row(picker, *tools, style="inline centred"),
        columns(
            exhibit(analysis, "operating", data=dragging, height=280, of_class=name, design=design),
            exhibit(analysis, "undecided", height=280, design=design),
        ),
    ]


def rule(analysis: Analysis, view: View) -> list[Any]:
    return other_rules(analysis, view, *side_choice(analysis, view, "ruled", "Design to rule"))
