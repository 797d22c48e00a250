"""Study: the set-up, from the question to the costs."""

from typing import Any

from dash.development.base_component import Component

from classifier.model.sought import sought
from classifier.workspace.analysis import Analysis
from layouts import controls, verdicts, words
from layouts.components import Tabs, View, card, lead, note, panel, row, stack
from layouts.controls import button, edit, labelled, show
from layouts.explore.tests import listed
from layouts.study import costs, losses, structure, subtypes, tests

EDITOR, SUMMARY, TAB_BAR = "study-editor", "study-summary", "study-tabs"


def page() -> Component:
    return stack(panel(SUMMARY, "card"), card(panel(TAB_BAR), panel(EDITOR), style="workbench"), style="centred-page")


def summary(analysis: Analysis) -> list[Any]:
    study = analysis.study
    result = (
        verdicts.comparison(analysis) if study.tests and study.suites else "Add tests and a suite, to see a result."
    )
    return [
        row(lead(words.question(study)), button("Explore it", show(page="explore"), style="primary"), style="spread"),
        note(f"It has {words.shape(study)}. {result}"),
    ]


def _question(analysis: Analysis, view: View) -> Any:
    study = analysis.study
    name = controls.text("Name of the study", study.name, edit("set_value", "name"))
    thing = controls.text("What is classified", study.object_name, edit("set_value", "object_name"))
    positive = controls.select("The class that is sought", sought(study), study.class_names, edit("seek_class"))
    question = controls.field(
        "textarea",
        "The question",
        study.question,
        edit("set_value", "question"),
        rows=2,
        placeholder=words.question(study),
    )
    notes = controls.field("textarea", "Study notes", study.notes, edit("set_value", "notes"), rows=7)
    return stack(
        row(
            labelled("Name of the study", name, wide=True),
            labelled("What is classified", thing, hint="In the singular, such as patient, satellite or weld."),
            labelled(
                "The class that is sought", positive, hint="Pages open on it. Of two classes, it is the positive."
            ),
        ),
        labelled("The question, which opens the report", question, wide=True),
        labelled("Notes: sources and assumptions, for the report’s appendix", notes, wide=True),
    )


TABS = Tabs(
    "set-up",
    {
        "question": ("Question", _question),
        "classes": ("Classes", lambda now, view: subtypes.editor(now.study, view) or structure.classes(now.study)),
        "losses": ("Losses", lambda now, view: losses.stated_losses(now.study)),
        "tests": ("Tests", lambda now, view: tests.tests(now.study, view)),
        "suites": ("Suites and designs", lambda now, view: structure.suites(now.study, now.sides.distinct)),
        "costs": ("Costs", lambda now, view: costs.costs(now, listed(now.study, view), view)),
    },
    "Set-up",
)
