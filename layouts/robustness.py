"""Robustness: whether the comparison survives doubt about the histograms and the sensors."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference import requirements
from classifier.model.settings import Doubt
from classifier.support.errors import counted
from classifier.workspace.analysis import Analysis
from layouts import controls, formats, words
from layouts.components import View, columns, exhibit, lead, note, panel, row, side_choice, stack, with_sidebar
from layouts.controls import edit, labelled
from layouts.explore.tests import shown_sides, side_picker
from layouts.figures import correlated, doubt
from layouts.trade.sidebar import merit_picker

ANSWER, SETTINGS, CORRELATED, CAUSES = "doubt-answer", "doubt-settings", "doubt-correlated", "doubt-causes"
_MOST_PLOTTED = 5  # Demands.

_FIELDS = {
    "observations": (
        "Each histogram is worth, in observations",
        "Fewer observations mean more doubt: with 50, a stated 50% may really be 38% to 62%. A fitted study starts "
        "with the rows of its rarest class.",
    ),
    "room": (
        "Share of objects unlike their histograms",
        "So many may show any state of a test, even one that their class is given 0% of.",
    ),
    "prior_observations": (
        "The class priors are worth, in observations",
        "How common each class is. Leave it blank to take that as certain. It moves accuracy, miss cost and false "
        "alarms, but no class's detection.",
    ),
    "correlation": (
        "Correlation between tests",
        "From 0 to 0.9: how far an object that misleads one test also misleads the others. The redraws then have it.",
    ),
    "redraws": ("Redraws", None),
    "seed": ("Seed", None),
    "worse": (
        "Sensors’ errors may be larger, by a factor of",
        "For the lower chart and the table. The redraws leave the sensors as stated.",
    ),
}


def page() -> Component:
    return with_sidebar(
        panel(SETTINGS, "card"), stack(panel(ANSWER, "card"), panel(CORRELATED, "card optional"), panel(CAUSES, "card"))
    )


def settings(analysis: Analysis) -> list[Any]:
    study = analysis.study
    sides = shown_sides(study, analysis.sides, {})
    return [
        html.H2("Compare two designs" if sides[1:] else "The design"),
        *(side_picker(study, side) for side in sides),
        note(
            " ".join(
                f"{side.side.upper()} has {counted(len(side.design), words.means(study))}, for "
                f"{formats.cost(study, side.design.cost)}{' at most, with its plan' * bool(side.design.plan)}."
                for side in sides
            )
        ),
        row(merit_picker(study)),
        html.H2("How much doubt?"),
        *(_field(study.doubt, name) for name in _FIELDS if name != "correlation" or correlated.applies(analysis)),
        note("Each design keeps its rule, and any plan. Only the world that it meets is changed."),
    ]


def _field(doubted: Doubt, name: str) -> Component:
    (caption, hint), optional = _FIELDS[name], Doubt.model_fields[name].default is None
    action = edit("set_limit" if optional else "set_number", "doubt", name)
    field = controls.number(caption, getattr(doubted, name), action, placeholder="certain" if optional else None)
    return row(labelled(caption, field, hint=hint, wide=True), style="inline apart")


def answer(analysis: Analysis) -> list[Any]:
    """Whether A still meets the requirements matters more than whether it beats B."""
    survivals = [doubt.survival(analysis, side.side) for side in analysis.sides.distinct]
    first, *rest = filter(None, [survivals[0], doubt.verdict(analysis), *survivals[1:]])
    remedy = (
        "For a design that survives more often, set the share of redraws to pass on Trade. If none then qualifies, "
        "it takes better sensors, or surer histograms."
    )
    advice = note(remedy) if survivals[0] else None
    plots = [exhibit(analysis, "demand_spread")] if survivals[0] else []
    return [lead(first), html.P(" ".join(rest)) if rest else None, advice, columns(*plots, exhibit(analysis, "spread"))]


def if_correlated(analysis: Analysis) -> list[Any] | None:
    if not correlated.applies(analysis):
        return None
    asked = [each.measure for each in requirements.without_margin(analysis.study.requirements)]
    others = [each for each in asked if not each.is_merit][:_MOST_PLOTTED]
    options: list[dict[str, Any]] = [
        {},
        *({"measure": each.name} | ({"of_class": each.of_class} if each.of_class else {}) for each in others),
    ]
    plots = [exhibit(analysis, "correlated", **each) for each in options]
    return [
        html.H2("What if the tests are correlated?"),
        html.P(correlated.verdict(analysis)),
        *(columns(*plots[first : first + 2]) for first in range(0, len(plots), 2)),
    ]


def causes(analysis: Analysis, view: View) -> Component:
    side, switch = side_choice(analysis, view, "doubted", "Design in the chart")
    return stack(exhibit(analysis, "tornado", switch, design=side), exhibit(analysis, "losses"))
