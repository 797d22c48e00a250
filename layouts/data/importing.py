"""A chosen table: its preview, its label, tests and classes, and what can be made of it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier import typed
from classifier.analysis import Analysis
from classifier.data import fitting, recipes
from classifier.data.reading import DataTable
from classifier.errors import StudyError, counted
from classifier.settings import DataRecipe, TableFile
from layouts import controls, formats
from layouts.components import (
    View,
    card,
    columns,
    fault,
    grid,
    heading,
    lead,
    note,
    picked,
    row,
    scrolling,
    stack,
    tab_bar,
    table,
    with_sidebar,
)
from layouts.controls import button, labelled, request, show, upload
from layouts.data import choosing, page
from layouts.figures import honesty
from layouts.figures.matrices import side_name
from layouts.tables import Table

_AIMS = {"fit": "Fit a new study", "learn": "Teach the open study", "score": "Score the open study"}
_TABS = {"choices": "Tests and classes", "preview": "Preview", "audit": "Audit"}
_KINDS = {"continuous": "Continuous", "discrete": "Discrete", "ignored": "Not a test"}


class Choices:
    """The user's choices about a table, with defaults for the rest."""

    def __init__(self, view: View, data: DataTable) -> None:
        self.view, self.table = view, data
        self.aim = picked(view, "aim", _AIMS)
        self.label = self.get("label") if self.get("label") in data.names else recipes.likely_label(data)
        self.group = self.get("group") if self.get("group") in data.names else None
        self.columns = [column for column in data.columns if column.name != self.label]

    def get(self, *choice: str, default: Any = None) -> Any:
        return choosing.chosen(self.view, page.KEY, *choice, default=default)

    def into(self, *choice: str) -> dict[str, Any]:
        return controls.into(choosing.key(self.view, page.KEY, *choice))

    def number(self, choice: str, default: float | None) -> float | None:
        return typed.number(text) if (text := self.get(choice, default="").strip()) else default

    @property
    def kinds(self) -> dict[str, str]:
        return {
            each.name: self.get("kind", each.name) or ("ignored" if each.name == self.group else each.guess[0])
            for each in self.columns
        }

    @property
    def classes(self) -> dict[str, str]:
        return {
            label: self.get("class", self.label, label, default=label)
            for label in recipes.label_counts(self.table.column(self.label))
        }

    def recipe(self, analysis: Analysis) -> DataRecipe:
        missing = {each.name: typed.names(self.get("missing", each.name, default="")) for each in self.columns}
        if self.aim != "fit":
            return recipes.for_study(
                analysis.study,
                self.table,
                self.label,
                self.classes,
                missing,
                self.group,
                blend=self.number("worth", 20),
            )
        tests = {name: kind for name, kind in self.kinds.items() if kind != "ignored"}
        return recipes.for_new_study(
            self.table,
            self.label,
            tests,
            self.classes,
            missing,
            self.group,
            bins=self.number("bins", None),
            smoothing=self.number("smoothing", 1),
        )


def importing(analysis: Analysis, view: View, origin: TableFile) -> Component:
    files = [
        heading(origin.file),
        row(
            button("Choose another…", upload(into=page.KEY)),
            button("Close", show(**{page.KEY: None}), "Close this table"),
        ),
    ]
    try:
        assert analysis.tables is not None
        choices = Choices(view, analysis.tables.table(origin))
        # Reading the numbers may raise a question, which the reading options answer.
        [column.numbers for column in choices.columns if choices.kinds[column.name] == "continuous"]
    except StudyError as error:
        return with_sidebar(
            stack(*files, choosing.reading_options(view, page.KEY), style="card"), card(fault(str(error)))
        )
    tab = picked(view, "import", _TABS)
    try:
        recipe = choices.recipe(analysis)
        answer, seen = _answer(analysis, choices, recipe)
        coverage = honesty.coverage_of(seen)
        audit = columns(
            stack(heading(coverage.title), table(coverage.table, coverage.title), note(coverage.note)),
            page.audit(seen, recipe, choices.aim != "fit"),
        )
    except StudyError as error:
        answer, audit = [fault(str(error))], note("Settle the message above first.")
    content = (
        _preview(choices.table)
        if tab == "preview"
        else audit
        if tab == "audit"
        else row(_tests(choices), _classes(choices), style="abreast")
    )
    return with_sidebar(
        stack(*files, choosing.reading_options(view, page.KEY, choices.table), *_settings(choices), style="card"),
        stack(
            stack(*answer, style="card"), card(tab_bar("The table", "import", _TABS, tab), content, style="workbench")
        ),
    )


def _answer(analysis: Analysis, choices: Choices, recipe: DataRecipe) -> tuple[list[Any], Any]:
    study, priors = analysis.study, choices.get("priors", default="equal")
    if choices.aim == "fit":
        fitted = analysis.remembered(lambda: fitting.from_recipe(choices.table, recipe, priors), "fit", recipe, priors)
        seen, model = fitted.observations, Analysis(fitted.study, rough=True).predicted(fitted.held_out.design)
        verdict = (
            f"Held out, the accuracy is {formats.merit(fitted.held_out, 'accuracy')}; the model would claim "
            f"{formats.merit(model, 'accuracy')}."
        )
        act = button(
            "Create the study", request("fit", "explore", recipe=recipe.document(), priors=priors), style="primary"
        )
        parts = [row(lead(verdict), act, style="spread")]
    elif choices.aim == "learn":
        seen = fitting.matched(study, choices.table, recipe)
        act = button("Learn from these rows", request("learn", recipe=recipe.document()), style="primary")
        parts = [
            row(
                lead(f"Add these rows to the histograms of {study.name}. A class with no rows keeps its own."),
                act,
                style="spread",
            )
        ]
    else:
        missing = {source.column: source.missing for source in recipe.tests.values()}
        rows = fitting.scoring_rows(
            study, choices.table, choices.label, classes=choices.classes, missing=missing, group=choices.group
        )
        seen, scored = rows.seen, [(side, rows.result(study, side.uses)) for side in analysis.sides]
        parts = [
            lead(
                f"{side_name(side)} has an accuracy of {formats.merit(result, 'accuracy')} ({result.method}); the "
                f"model predicts {formats.merit(analysis.predicted(side.uses), 'accuracy')}."
            )
            for side, result in scored
        ]
    used = (
        f"{len(seen.truth):,} of {counted(len(choices.table.lines), 'row')}, "
        f"{counted(int((seen.counts > 0).sum()), 'class')} and {counted(len(seen.values), 'test')}."
    )
    return [*parts, note(f"{used} The audit lists whatever was set aside.")], seen


def _settings(choices: Choices) -> list[Any]:
    names = choices.table.names

    def number(caption: str, choice: str, placeholder: str, hint: str) -> Component:
        return labelled(
            caption,
            controls.field(
                "number", caption, choices.get(choice, default=""), choices.into(choice), placeholder=placeholder
            ),
            hint=hint,
        )

    priors = {"equal": "Equal", "observed": "As in the rows"}
    details = {
        "fit": row(
            labelled(
                "Priors",
                controls.select("Priors", choices.get("priors", default="equal"), priors, choices.into("priors")),
            ),
            number("Bins", "bins", "auto", "For each continuous test. By default, more with more rows."),
            number("Smoothing", "smoothing", "1", "Larger values trust sparse counts less."),
        ),
        "learn": row(
            number(
                "A stated histogram is worth, in rows",
                "worth",
                "20",
                "More gives the stated histograms more weight against the rows.",
            )
        ),
    }
    return [
        labelled("Use it to", controls.select("Use it to", choices.aim, _AIMS, controls.into("aim")), wide=True),
        labelled(
            "Each row’s class is in",
            controls.select("Label column", choices.label, names, choices.into("label")),
            wide=True,
        ),
        labelled(
            "Hold out together rows that share",
            controls.select(
                "Group column",
                choices.group or "",
                {"": "Nothing: row by row", **{name: name for name in names}},
                choices.into("group"),
            ),
            hint="Such as an operator or a patient, whose rows resemble each other.",
            wide=True,
        ),
        details.get(choices.aim),
    ]


def _tests(choices: Choices) -> Component:
    kinds, rows = choices.kinds, []
    for column in choices.columns:
        name = column.name
        use = (
            controls.select(f"Kind of {name}", kinds[name], _KINDS, choices.into("kind", name))
            if choices.aim == "fit"
            else ""
        )
        missing = controls.text(
            f"Missing in {name}", choices.get("missing", name, default=""), choices.into("missing", name), size=6
        )
        example = formats.shortened(", ".join([*dict.fromkeys(column.sample(40))][:3]), 26)
        rows.append(
            [
                formats.shortened(name, 28),
                html.Span(example, className="note", title=f"Looks like {column.guess[1]}"),
                use,
                missing,
            ]
        )
    return scrolling(
        grid(["Column", "Holds", "Use as" * (choices.aim == "fit"), "Also missing"], rows), "Columns", "tall"
    )


def _classes(choices: Choices) -> Component:
    try:
        counts, names = recipes.label_counts(choices.table.column(choices.label)), choices.classes
    except StudyError as error:
        return note(str(error))
    rows = [
        [
            formats.shortened(label, 40),
            f"{count:,}",
            controls.text(
                f"Class for {label}",
                names[label],
                choices.into("class", choices.label, label),
                size=14,
                placeholder="dropped",
            ),
        ]
        for label, count in counts.items()
    ]
    advice = note("Give labels one name to merge them, or clear it to drop them. A class of a single row is set aside.")
    return stack(scrolling(grid(["Label", "Rows", "Class"], rows), "Classes", "tall"), advice)


def _preview(data: DataTable) -> Component:
    cells = zip(data.lines[:30].tolist(), *(column.cells[:30].tolist() for column in data.columns), strict=True)
    return table(
        Table(["Row", *data.names], [[formats.shortened(str(cell), 30) for cell in line] for line in cells]),
        "The first rows",
    )
