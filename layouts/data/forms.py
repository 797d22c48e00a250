"""The controls that choose a table's label, tests and classes."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.data import recipes
from classifier.data.columns import Column
from classifier.errors import StudyError
from layouts import controls, formats
from layouts.components import grid, note, row, scrolling, stack
from layouts.controls import labelled
from layouts.data.choices import AIMS, Choices

_KINDS = {"continuous": "Continuous", "discrete": "Discrete", "ignored": "Not a test"}
_PRIORS = {"equal": "Equal", "observed": "As in the rows"}


def _entry(choices: Choices, kind: str, label: str, *choice: str, **props: Any) -> Component:
    return controls.field(kind, label, choices.get(*choice), choices.into(*choice), **props)


def settings(choices: Choices) -> list[Any]:
    def number(caption: str, choice: str, placeholder: str, hint: str) -> Component:
        return labelled(caption, _entry(choices, "number", caption, choice, placeholder=placeholder), hint=hint)

    names = choices.table.names
    groups = {"": "Nothing: row by row"} | {name: name for name in names}
    details = {
        "fit": row(
            labelled("Priors", controls.select("Priors", choices.priors, _PRIORS, choices.into("priors"))),
            number("Bins", "bins", "auto", "For each continuous test. By default, more with more rows."),
            number("Smoothing", "smoothing", "1", "Larger values trust sparse counts less."),
        ),
        "learn": row(number("A stated histogram is worth, in rows", "worth", "20", "More gives it more weight.")),
    }
    label = controls.select("Label column", choices.label, names, choices.into("label"))
    group = controls.select("Group column", choices.group or "", groups, choices.into("group"))
    alike = "Such as an operator or a patient, whose rows resemble each other."
    return [
        labelled("Use it to", controls.select("Use it to", choices.aim, AIMS, controls.into("aim")), wide=True),
        labelled("Each row’s class is in", label, wide=True),
        labelled("Hold out together rows that share", group, hint=alike, wide=True),
        details.get(choices.aim),
    ]


def tests(choices: Choices) -> Component:
    header = ["Column", "Holds", *(["Use as", "Test’s name", "Cost"] if choices.aim == "fit" else []), "Also missing"]
    return scrolling(grid(header, [_column(choices, each) for each in choices.columns]), "Columns", "tall")


def _column(choices: Choices, column: Column) -> list[Any]:
    name, example = column.name, formats.shortened(", ".join([*dict.fromkeys(column.sample(40))][:3]), 20)
    described = [
        formats.shortened(name, 22),
        html.Span(example, className="note", title=f"Looks like {column.guess[1]}"),
    ]
    missing = _entry(choices, "text", f"Missing in {name}", "missing", name, size=6)
    if choices.aim != "fit":
        return [*described, missing]
    kind = controls.select(f"Kind of {name}", choices.kinds[name], _KINDS, choices.into("kind", name))
    if name not in choices.tests:
        return [*described, kind, "", "", ""]
    renamed = _entry(choices, "text", f"Name for {name}", "name", name, size=12, placeholder=name)
    return [
        *described,
        kind,
        renamed,
        _entry(choices, "number", f"Cost of {name}", "cost", name, placeholder="1"),
        missing,
    ]


def classes(choices: Choices) -> Component:
    column = choices.table.column(choices.label)
    try:
        counts, names = recipes.label_counts(column) | column.missing_words, choices.classes
    except StudyError as error:
        return note(str(error))

    def name(label: str) -> Component:
        action = choices.into("class", choices.label, label)
        return controls.text(f"Class for {label}", names[label], action, size=12, placeholder="dropped")

    rows = [[formats.shortened(label, 30), f"{count:,}", name(label)] for label, count in counts.items()]
    advice = note("Give labels one name to merge them, or clear it to drop them. A class of a single row is set aside.")
    return stack(scrolling(grid(["Label", "Rows", "Class"], rows), "Classes", "tall"), advice, style="labels")
