"""What each decision loses."""

from typing import Any

from classifier.model import losses
from classifier.model.merits import MERITS
from classifier.model.study import Study
from layouts import controls
from layouts.components import heading, note, row, scrolling
from layouts.controls import edit, labelled

_MOST_IN_A_GRID = 40  # Classes.
_NO_DECISION = "Leave it blank, and a class must always be decided."


def stated_losses(study: Study) -> list[Any]:
    names, table = study.class_names, losses.stated(study)[:, : len(study.classes)]
    action = edit("set_limit", "decision", "no_decision")
    undecided = controls.number("Loss of not deciding", study.decision.no_decision, action, placeholder="not allowed")
    if len(names) > _MOST_IN_A_GRID:
        grid = note("With so many classes, set losses other than the miss costs in the study file.")
    else:
        actions = {"cellAction": edit("set_loss"), "paste": edit("paste_losses")}
        grid = scrolling(
            controls.sheet("Losses", names, names, table.tolist(), **actions), "Losses by true and decided class"
        )
    return [
        heading("What each decision loses"),
        grid,
        note("Rows are the truth, and columns the decision. A cleared cell goes back to its class’s miss cost."),
        row(labelled("Loss of not deciding", undecided, hint=_NO_DECISION), style="inline"),
        None
        if losses.all_alike(study) or study.requirements.merit == "miss_cost"
        else row(
            note(f"These set the rule, but designs are ranked by {MERITS[study.requirements.merit].label.lower()}."),
            controls.button("Rank designs by their losses", edit("set_merit", value="miss_cost")),
            style="centred",
        ),
    ]
