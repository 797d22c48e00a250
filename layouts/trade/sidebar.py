"""The requirements."""

from collections.abc import Iterable
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.trade.search.space import combines
from layouts import controls, formats, words
from layouts.components import grid, row, scrolling
from layouts.controls import Json, edit, labelled

_PATH = "requirements"
_CAPACITY = "The suite’s capacity, such as 20%. Only a plan can send it fewer than all."
_MARGIN = "The search must beat each demand by this much. Robustness judges a design by the demands themselves."
_CONFIDENCE = "The histograms are redrawn, as on Robustness. The design must meet the demands in this share of them."


def merit_picker(study: Study) -> Component:
    merits = {name: merit.label for name, merit in MERITS.items()}
    chosen = study.requirements.merit
    return labelled(
        "Merit", controls.select("Merit", chosen, merits, edit("set_merit")), hint=MERITS[chosen].meaning, wide=True
    )


def _limit(label: str, name: str, study: Study) -> Component:
    return controls.number(label, getattr(study.requirements, name), edit("set_limit", _PATH, name), placeholder="any")


def _line(caption: str, field: Component, hint: str | None = None) -> Component:
    return row(labelled(caption, field, hint=hint, wide=True), style="inline apart")


def _limit_line(caption: str, name: str, study: Study, hint: str) -> Component:
    return _line(caption, _limit(caption, name, study), hint)


def capacities(study: Study, suites: Iterable[str], then: Json | None = None) -> Component:
    def field(suite: str) -> Component:
        action = edit("set_entry", _PATH, "capacity", suite=suite) | ({"then": then} if then else {})
        return controls.number(
            f"Capacity of {suite}", study.requirements.capacity.get(suite), action, placeholder="all"
        )

    heading = html.Span(f"Share of {words.objects(study)} at most", title=_CAPACITY, className="term")
    return scrolling(grid(["Suite", heading], [[suite, field(suite)] for suite in suites], "narrow"), "Capacities")


def _use_and_resources(study: Study) -> list[Any]:
    """Each appears once the study has a use for it."""
    wanted, planning = study.requirements, study.has_use_costs or bool(study.requirements.capacity)
    shared = any(sum(test in suite.sensors for suite in study.suites) > 1 for test in study.test_names)

    def limit(name: str) -> Component:
        action = edit("set_entry", _PATH, "limits", resource=name)
        field = controls.number(f"Limit on {name}", wanted.limits.get(name), action, placeholder="any")
        return _line(f"{name} at most", field)

    return [
        controls.check("Let two sensors share a test", combines(study), edit("set_value", _PATH, "combine"))
        if shared
        else None,
        controls.check("Plan the order, and when to stop", wanted.plans, edit("set_value", _PATH, "plans"))
        if planning
        else None,
        *map(limit, study.resource_names),
        capacities(study, (suite.name for suite in study.suites)) if planning else None,
    ]


def sidebar(study: Study) -> list[Any]:
    wanted = study.requirements
    bound = "At least" if MERITS[wanted.merit].sign > 0 else "At most"
    demands = {"least_detection": "Least detection of", "greatest_false_alarm": "Greatest false alarm for"}
    names = sorted(study.class_names, key=lambda name: len(study.classes) == 2 and name != sought(study))
    classes = [
        [
            [name, html.Small(" (sensitivity)" if name == names[0] else " (specificity)", className="note")]
            if len(names) == 2
            else name,
            *(
                controls.number(
                    f"{label} {name}",
                    getattr(wanted, key).get(name),
                    edit("set_entry", _PATH, key, **{"class": name}),
                    placeholder="any",
                )
                for key, label in demands.items()
            ),
        ]
        for name in names
    ]
    margin = controls.number("Safety margin", wanted.margin, edit("set_number", _PATH, "margin"))
    choices = {"": "Optional", "in": "Required", "out": "Left out"}
    tests = [
        [
            name,
            controls.select(
                f"Use of {name}", wanted.forced.get(name, ""), choices, edit("set_entry", _PATH, "forced", test=name)
            ),
        ]
        for name in study.test_names
    ]
    return [
        html.H2("Requirements"),
        row(
            merit_picker(study),
            labelled(bound, _limit("Required merit", "required_merit", study)),
            style="unbroken",
        ),
        _line(formats.cost_label(study, "Budget"), _limit("Budget", "budget", study)),
        scrolling(
            grid(["Class", "Detection at least", "False alarm at most"], classes, "narrow"), "Requirements by class"
        ),
        _line("Safety margin", margin, _MARGIN),
        _limit_line("Share undecided at most", "greatest_undecided", study, f"Of all {words.objects(study)}.")
        if study.decision.no_decision is not None or wanted.greatest_undecided is not None
        else None,
        _limit_line("Share of redraws to pass", "confidence", study, _CONFIDENCE),
        controls.check("Tune the rule to the demands", wanted.tune, edit("set_value", _PATH, "tune")),
        *_use_and_resources(study),
        html.H2("Suites allowed"),
        row(
            *(
                controls.check(
                    suite.name,
                    suite.name not in wanted.barred_suites,
                    edit("include", _PATH, "barred_suites", name=suite.name),
                )
                for suite in study.suites
            )
        ),
        scrolling(grid(["Test", "In the search"], tests, "narrow"), "Tests in the search", "tall"),
    ]
