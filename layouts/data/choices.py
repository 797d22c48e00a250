"""What the user has chosen about a table, with defaults for the rest."""

from typing import Any

from classifier import typed
from classifier.data import fitting, recipes
from classifier.data.reading import DataTable
from classifier.settings import DataRecipe
from classifier.study import Study
from layouts import controls
from layouts.components import View, picked
from layouts.data import page, uploads

AIMS = {"fit": "Fit a new study", "learn": "Teach the open study", "score": "Score the open study"}


class Choices:
    def __init__(self, view: View, data: DataTable) -> None:
        self.view, self.table = view, data
        self.aim = picked(view, "aim", AIMS)
        self.label = self.get("label") if self.get("label") in data.names else recipes.likely_label(data)
        self.group = self.get("group") if self.get("group") in data.names else None
        self.priors = self.get("priors", default="equal")
        self.columns = [column for column in data.columns if column.name != self.label]
        self.kinds = {
            each.name: self.get("kind", each.name) or ("ignored" if each.name == self.group else each.guess[0])
            for each in self.columns
        }
        self.tests = {name: kind for name, kind in self.kinds.items() if kind != "ignored"}

    def get(self, *choice: str, default: Any = "") -> Any:
        return uploads.chosen(self.view, page.KEY, *choice, default=default)

    def into(self, *choice: str) -> dict[str, Any]:
        return controls.into(uploads.key(self.view, page.KEY, *choice))

    def number(self, choice: str, default: float | None) -> float | None:
        return typed.number(text) if (text := self.get(choice).strip()) else default

    def by_test(self, choice: str) -> dict[str, str]:
        """What was typed for each column that is a test."""
        return {name: text for name in self.tests if (text := self.get(choice, name).strip())}

    @property
    def classes(self) -> dict[str, str]:
        """By label. A word that usually means "missing" is a class only once it is given a name."""
        column = self.table.column(self.label)
        usual = {label: label for label in recipes.label_counts(column)} | dict.fromkeys(column.missing_words, "")
        return {label: self.get("class", self.label, label, default=name) for label, name in usual.items()}

    @property
    def missing(self) -> dict[str, list[str]]:
        return {each.name: typed.names(self.get("missing", each.name)) for each in self.columns}

    def recipe(self, study: Study) -> DataRecipe:
        given: dict[str, Any] = {"classes": self.classes, "missing": self.missing, "group": self.group}
        if self.aim != "fit":
            return recipes.for_study(study, self.table, self.label, blend=self.number("worth", 20), **given)
        given |= {"bins": self.number("bins", None), "smoothing": self.number("smoothing", 1)}
        return recipes.for_new_study(self.table, self.label, self.tests, names=self.by_test("name"), **given)

    def fitted(self, recipe: DataRecipe) -> fitting.Fitted:
        costs = fitting.test_costs(self.table, recipe, self.by_test("cost"))
        return fitting.from_recipe(self.table, recipe, self.priors, costs)
