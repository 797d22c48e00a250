"""One class's subtypes: their names and their shares."""

from typing import Any

from dash.development.base_component import Component

from classifier.model.study import ObjectClass, Study
from classifier.support.errors import counted
from layouts import controls, formats
from layouts.components import View, grid, heading, note, row, scrolling
from layouts.controls import button, edit, form, member_buttons, named, show
from layouts.views import SPLITTING, SUBTYPES_OF


def opener(each: ObjectClass) -> Component:
    caption = counted(len(each.subtypes), "subtype") if each.subtypes else "Split…"
    label = f"{caption} of {each.name}" if each.subtypes else f"Split {each.name} into subtypes"
    return button(caption, show(**{SPLITTING: each.name}), label, "quiet")


def editor(study: Study, view: View) -> list[Any]:
    """Empty unless a class is open."""
    if view.get(SPLITTING) not in study.class_names:
        return []
    at = study.class_names.index(view[SPLITTING])
    each, path = study.classes[at], ("classes", view[SPLITTING])
    title = heading(f"Subtypes of {each.name}", button("Back to the classes", show(**{SPLITTING: None})))
    example = "New subtype" if each.subtypes else "Such as: Large, Small"
    names = controls.text("New subtypes", "", named("names"), size=34, placeholder=example, autoFocus=not each.subtypes)
    adding = form(edit("split_class", *path), "Add subtype" if each.subtypes else "Split", names)
    why = note(
        "Split a class that holds several kinds, so that its tests go together: one kind may be both large "
        "and heavy, and another both small and light. Tests are independent within a subtype. A decision names only "
        "the class."
    )
    if not each.subtypes:
        return [title, adding, why]
    shares = study.subtypes.shares[study.subtypes.spans[at]].tolist()
    lines = [
        [
            controls.text(f"Name of subtype {number}", name, edit("rename", *path, "subtypes", name)),
            controls.number(f"Weight of {name}", weight, edit("set_weight", *path, "subtypes", name)),
            formats.percent(share),
            member_buttons("subtype", name, (*path, "subtypes", name)),
        ]
        for number, ((name, weight), share) in enumerate(zip(each.subtypes.items(), shares, strict=True), 1)
    ]
    histograms = show(page="explore", tab="histograms", **{SUBTYPES_OF: each.name, SPLITTING: None})
    return [
        title,
        scrolling(grid(["Subtype", "Weight", "Share of the class", ""], lines), "Subtypes", "tall"),
        row(
            adding,
            button("Edit their histograms", histograms, style="primary"),
            button("Merge", edit("merge_subtypes", *path), f"Merge the subtypes of {each.name}", "quiet danger"),
        ),
        why,
    ]
