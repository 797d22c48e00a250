"""What the user has chosen about a table, with defaults for the rest."""

from functools import cached_property
from typing import Any

from classifier.data import fitting, recipes, teaching
from classifier.data.held_out import HeldOut
from classifier.data.observations import Observations
from classifier.files.tables import placeholders
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.model.sources import DataRecipe
from classifier.support import typed
from classifier.support.memo import digest
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import controls
from layouts.components import View, picked
from layouts.data import matching, page, uploads

AIMS = {"fit": "Fit a new study", "learn": "Teach the open study", "score": "Score the open study"}


class Choices:
    def __init__(self, analysis: Analysis, view: View, data: DataTable) -> None:
        self.analysis, self.view, self.table = analysis, view, data
        self.aim = picked(view, "aim", AIMS)
        earlier = None if self.aim == "fit" else recipes.earlier_label(analysis.study, data)
        usual = (
            earlier.name
            if earlier
            else recipes.likely_label(data, () if self.aim == "fit" else analysis.study.class_names)
        )
        self.label = self.get("label") if self.get("label") in data.names else usual
        # A study that holds its rows out by a column goes on doing so.
        own = analysis.study.data
        self.kept_group = data.find(own.group) if own and own.group and self.aim != "fit" else None
        self.group = self.get("group") if self.get("group") in data.names else self.kept_group and self.kept_group.name
        self.priors = self.get("priors", default="equal")
        self.columns = [column for column in data.columns if column.name != self.label]

    def get(self, *choice: str, default: Any = "") -> Any:
        return uploads.chosen(self.view, page.KEY, *choice, default=default)

    def into(self, *choice: str) -> dict[str, Any]:
        return controls.into(uploads.key(self.view, page.KEY, *choice))

    def number(self, choice: str, default: float | None) -> float | None:
        return typed.number(text) if (text := self.get(choice).strip()) else default

    @cached_property
    def kinds(self) -> dict[str, str]:
        """By column, for a new study."""
        return {
            each.name: self.get("kind", each.name) or ("ignored" if each.name == self.group else each.guess[0])
            for each in self.columns
        }

    @property
    def tests(self) -> dict[str, str]:
        return {name: kind for name, kind in self.kinds.items() if kind != "ignored"}

    def by_test(self, choice: str) -> dict[str, str]:
        """What was typed for each column that is a test."""
        return {name: text for name in self.tests if (text := self.get(choice, name).strip())}

    @cached_property
    def classes(self) -> dict[str, str]:
        """By label. A word that usually means "missing" is a class only once it is given a name."""
        column, study = self.table.column(self.label), self.analysis.study
        labels = recipes.label_counts(column)
        if self.aim == "fit":
            usual = {label: label for label in labels} | dict.fromkeys(column.missing_words, "")
            return {label: self.get("class", self.label, label, default=name) for label, name in usual.items()}
        usual = dict.fromkeys([*labels, *column.missing_words], "") | recipes.matched_classes(study, column)
        chosen = {label: self.get("match", self.label, label, default=name) for label, name in usual.items()}
        return {label: name if name in ("", *study.class_names) else usual[label] for label, name in chosen.items()}

    def placeholders(self, column: Column, test: str | None = None) -> str:
        """As typed, or else those that are found."""
        if test is not None:
            usual = recipes.usual_placeholders(self.analysis.study, self.analysis.study.test(test), column)
        else:
            usual = recipes.suspected_in(column)
        return str(self.get("missing", column.name, default="; ".join(usual)))

    @property
    def _given(self) -> dict[str, Any]:
        texts = {each.name: self.get("missing", each.name, default=None) for each in self.columns}
        missing = {name: placeholders.from_text(text) for name, text in texts.items() if text is not None}
        given = {"classes": self.classes, "missing": missing, "group": self.group}
        if self.aim == "fit":
            return given
        return given | {"columns": matching.chosen_columns(self.analysis.study, self.view, page.KEY, self.table)}

    @cached_property
    def recipe(self) -> DataRecipe:
        if self.aim != "fit":
            return recipes.for_study(
                self.analysis.study, self.table, self.label, blend=self.number("worth", 20), **self._given
            )
        given: dict[str, Any] = self._given | {
            "bins": self.number("bins", None),
            "smoothing": self.number("smoothing", 1),
            "subtypes": 1 if self.get("subtypes") == "none" else "auto",
        }
        return recipes.for_new_study(self.table, self.label, self.tests, names=self.by_test("name"), **given)

    @cached_property
    def fitted(self) -> fitting.Fitted:
        costs = fitting.test_costs(self.table, self.recipe, self.by_test("cost"))
        key = digest(self.recipe, self.priors, costs)  # The recipe names the table by its content.
        return cache.answers.get(key, lambda: fitting.from_recipe(self.table, self.recipe, self.priors, costs))

    @cached_property
    def lesson(self) -> teaching.Lesson:
        return self.analysis.tables.lesson(self.table, self.recipe)

    @cached_property
    def scoring(self) -> HeldOut:
        return self.analysis.tables.scoring_rows(self.table, self.label, **self._given)

    @property
    def seen(self) -> Observations:
        if self.aim == "fit":
            return self.fitted.observations
        return self.lesson.seen if self.aim == "learn" else self.scoring.seen
