"""The controls that choose a table's label, tests and classes."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.data import recipes
from classifier.files.tables.columns import Column
from classifier.support.errors import StudyError, listing, quoted
from layouts import controls, formats
from layouts.components import grid, note, row, scrolling, stack
from layouts.controls import labelled
from layouts.data import matching, page
from layouts.data.choices import AIMS, Choices

_KINDS = {"continuous": "Continuous", "discrete": "Discrete", "ignored": "Not a test"}
_SUBTYPES = {"": "Where they score better", "none": "None: independent tests"}
_PRIORS = {"equal": "Equal", "observed": "As in the rows"}


def _entry(choices: Choices, kind: str, label: str, *choice: str, **props: Any) -> Component:
    return controls.field(kind, label, choices.get(*choice), choices.into(*choice), **props)


def settings(choices: Choices) -> list[Any]:
    def number(caption: str, choice: str, placeholder: str, hint: str) -> Component:
        return labelled(caption, _entry(choices, "number", caption, choice, placeholder=placeholder), hint=hint)

    names = choices.table.names
    groups = ({} if choices.kept_group else {"": "Nothing: row by row"}) | {name: name for name in names}
    subtypes = controls.select("Subtypes", choices.get("subtypes"), _SUBTYPES, choices.into("subtypes"))
    details = {
        "fit": row(
            labelled("Priors", controls.select("Priors", choices.priors, _PRIORS, choices.into("priors"))),
            number("Bins", "bins", "auto", "For each continuous test. By default, more with more rows."),
            number("Smoothing", "smoothing", "1", "Larger values trust sparse counts less."),
            labelled("Subtypes", subtypes, hint="Kinds within a class, by which tests can depend on each other."),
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
    if choices.aim != "fit":
        return _matches(choices)
    header = ["Column", "Holds", "Use as", "Test’s name", "Cost to buy", "Also missing"]
    return scrolling(grid(header, [_column(choices, each) for each in choices.columns]), "Columns", "tall")


def _name(text: str) -> Component:
    """It wraps, since names often differ only at their ends."""
    return html.Span(text, className="name")


def _holds(column: Column) -> Component:
    example = formats.shortened(", ".join([*dict.fromkeys(column.sample(40))][:3]), 20)
    return html.Span(example, className="note", title=f"Looks like {column.guess[1]}")


def _missing(choices: Choices, column: Column, test: str | None = None) -> Component:
    try:
        text = choices.placeholders(column, test)
    except StudyError:
        text = choices.get("missing", column.name)  # The page's answer says why the column cannot be read.
    return controls.text(f"Missing in {column.name}", text, choices.into("missing", column.name), size=6)


def _column(choices: Choices, column: Column) -> list[Any]:
    name = column.name
    kind = controls.select(f"Kind of {name}", choices.kinds[name], _KINDS, choices.into("kind", name))
    described = [_name(name), _holds(column), kind]
    if name not in choices.tests:
        return [*described, "", "", ""]
    renamed = _entry(choices, "text", f"Name for {name}", "name", name, size=12, placeholder=name)
    cost = _entry(choices, "number", f"Cost of {name}", "cost", name, placeholder="1")
    return [*described, renamed, cost, _missing(choices, column)]


def _matches(choices: Choices) -> Component:
    study, view, table = choices.analysis.study, choices.view, choices.table
    columns = recipes.columns_for(study, table, matching.chosen_columns(study, view, page.KEY, table))
    rows = [
        [
            _name(formats.with_unit(study, study.test(test))),
            menu,
            *([_holds(columns[test]), _missing(choices, columns[test], test)] if test in columns else ["", ""]),
        ]
        for test, menu in matching.column_menus(study, view, page.KEY, table, study.test_names).items()
    ]
    return scrolling(grid(["Test", "Column", "Holds", "Also missing"], rows), "Columns", "tall")


def classes(choices: Choices) -> Component:
    column = choices.table.column(choices.label)
    try:
        counts, names = recipes.label_counts(column) | column.missing_words, choices.classes
    except StudyError as error:
        return note(str(error))
    known = {"": "Set aside", **{name: name for name in choices.analysis.study.class_names}}

    def name(label: str) -> Component:
        if choices.aim != "fit":
            return controls.select(
                f"Class for {label}", names[label], known, choices.into("match", choices.label, label)
            )
        action = choices.into("class", choices.label, label)
        return controls.text(f"Class for {label}", names[label], action, size=12, placeholder="dropped")

    rows = [[_name(label), f"{count:,}", name(label)] for label, count in counts.items()]
    advice = "Give labels one name to merge them, or clear it to drop them. A class of a single row is set aside."
    return stack(
        scrolling(grid(["Label", "Rows", "Class"], rows), "Classes", "tall"),
        note(advice) if choices.aim == "fit" else None,
        style="labels",
    )


def merges(choices: Choices, columns: Sequence[Column]) -> list[Component]:
    """For each column whose labels were merged, or are kept apart by request: what they are, and the switch."""
    shown = []
    for column in columns:
        merged = listing(
            (f"{listing(map(quoted, texts), most=2)} as {quoted(label)}" for label, texts in column.merged.items()),
            most=3,
        )
        if merged or column.as_spelt:
            told = f"In {column.name}, it reads {merged}." if merged else f"In {column.name}, spellings are kept apart."
            switch = controls.check(
                f"Keep the spellings of {column.name} apart", column.as_spelt, choices.into("as spelt", column.name)
            )
            shown.append(row(told, switch, style="centred caution"))
    return shown
