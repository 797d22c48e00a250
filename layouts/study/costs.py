"""Every cost and resource in one place, for typing or pasting a price list."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sensors import Sensor
from classifier.model.study import Study, Suite, Test
from classifier.model.uses import SensorName, use_label
from classifier.workspace.analysis import Analysis
from layouts import controls, words
from layouts.components import View, columns, exhibit, grid, note, picked, row, scrolling, stack
from layouts.controls import Path, button, edit, form, labelled, named, upload
from layouts.explore.sensors import sensor_path
from layouts.explore.tests import finder

_COSTS = {"cost": ("Purchase", "Cost"), "use_cost": ("Each use", "Use cost")}  # A tab's name, and its fields'.
_RESOURCE = "resource\n"
_VOLUME = "The total is the purchase cost, and the use cost this many times."
_EXAMPLE = "Test, Group, Price, Shared cost"


def costs(analysis: Analysis, tests: Sequence[Test], view: View) -> list[Any]:
    study = analysis.study
    kinds = {key: tab for key, (tab, _) in _COSTS.items()} | {_RESOURCE + name: name for name in study.resource_names}
    only_use = study.has_use_costs and not any(each.cost for each in study.priced)
    kind = picked(view, "priced", [*["use_cost"] * only_use, *kinds])
    unit = controls.text("Unit of cost", study.cost_unit, edit("set_value", "cost_unit"), size=6, placeholder="k$")
    volume = controls.number("Volume", study.volume, edit("set_number", "volume"))
    adding = controls.text("New resource", "", named("name"), placeholder="Mass (kg)", size=10)
    prices = stack(*finder(study, view, scrolling(_prices(study, tests, kind), "Costs", "tall")))
    narrow = len(study.suites) <= 2 and not any(getattr(each, "grades", None) for each in study.priced)
    return [
        row(
            controls.choice("Which amounts", "priced", kinds, kind),
            labelled("Unit of cost", unit),
            labelled("Volume", volume, hint=f"How many {words.objects(study)}, over the system’s life. {_VOLUME}"),
            form(edit("add_resource"), "Add resource", adding, style="row inline"),
            style="inline centred wrapping",
        ),
        (columns if narrow else stack)(prices, exhibit(analysis, "total_cost")) if study.has_use_costs else prices,
        _price_list(kind == "use_cost") if kind in _COSTS else _resource_tools(kinds[kind]),
    ]


def _prices(study: Study, tests: Sequence[Test], kind: str) -> Component:
    resource = kind.removeprefix(_RESOURCE)
    noun = _COSTS[kind][1] if kind in _COSTS else resource

    def field(label: str, owner: Suite | Sensor, path: Path) -> Component:
        if kind in _COSTS:
            return controls.number(label, getattr(owner, kind), edit("set_number", *path, kind))
        return controls.number(label, owner.resources.get(resource, 0), edit("set_resource", *path, name=resource))

    def of_sensor(test: Test, use: SensorName) -> Component:
        return field(
            f"{noun} of {test.name} from {use_label(use)}", study.sensor(test.name, use), sensor_path(test, use)
        )

    def cell(test: Test, suite: Suite) -> Component:
        whose = f"{suite.name} sensor for {test.name}"
        if test.name not in suite.sensors:
            return button("Add", edit("add_sensor", "suites", suite.name, value=test.name), f"Add a {whose}", "quiet")
        remove = button("✕", edit("delete", *sensor_path(test, suite.name)), f"Remove the {whose}", "icon danger")
        grades = [labelled(name, of_sensor(test, (suite.name, name))) for name in suite.sensors[test.name].grades]
        return row(of_sensor(test, suite.name), remove, *grades, style="inline")

    shared = [field(f"{noun} shared by {suite.name}", suite, ("suites", suite.name)) for suite in study.suites]
    once = (
        f"Paid once for each {study.object_name} sent to it."
        if kind == "use_cost"
        else "Counted once if any is bought."
    )
    lines: list[list[Any]] = [[html.Span("Shared by the suite", title=once, className="term"), *shared]]
    lines += [[test.name, *(cell(test, suite) for suite in study.suites)] for test in tests]
    return grid(["Test", *(suite.name for suite in study.suites)], lines, "prices")


def _price_list(per_use: bool) -> Component:
    pasted = controls.field("textarea", "Price list", "", named("text"), rows=2, placeholder=_EXAMPLE)
    return stack(
        row(
            form(
                edit("paste_prices", value=per_use),
                "Take these prices",
                labelled("Paste a price list", pasted, wide=True),
            ),
            button("Upload…", upload(then="prices/use" if per_use else "prices/purchase"), "Upload a price list"),
            style="price-list",
        ),
        note(
            f"Give a row for each test. A column called Price is for {'each use' if per_use else 'the purchase'}; "
            "others may be called Purchase cost, Use cost, Group, Shared cost or Discounted price."
        ),
    )


def _resource_tools(name: str) -> Component:
    deleting = button("Delete this resource", edit("delete_resource", value=name), style="quiet danger")
    return row(note("Set a limit on it on Trade."), deleting, style="centred")
