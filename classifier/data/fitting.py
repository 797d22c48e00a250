"""Fitting a study to labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from classifier.data import binning, own_rows, recipes
from classifier.data.folds import clusters
from classifier.data.held_out import HeldOut
from classifier.data.observations import Observations, observe
from classifier.data.subtypes import studies
from classifier.files.tables.reading import DataTable, TableSource, read_table
from classifier.inference.evaluation import evaluate
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.sensors import Sensor
from classifier.model.sources import DataRecipe
from classifier.model.study import Study
from classifier.support import limits, typed
from classifier.support.arrays import Integers
from classifier.support.errors import StudyError, quoted, unknown
from classifier.support.kernels import in_parallel

SUITE = "As recorded"


@dataclass(frozen=True, eq=False)
class Fitted:
    study: Study
    observations: Observations
    together: Integers | None  # Numbers the rows that stay in one fold.

    @cached_property
    def rows(self) -> HeldOut:
        return HeldOut.in_folds(self.observations, self.together)

    @cached_property
    def held_out(self) -> Result:
        """The first suite's result on rows that were not used in fitting."""
        return self.rows.result(self.study, designs.resolve(self.study, self.study.suites[0].name))

    @cached_property
    def independent(self) -> Result:
        """The same, had the tests been taken as independent. The difference is what subtypes gain."""
        return self.rows.without_subtypes().result(self.study, self.held_out.design)

    @cached_property
    def yardstick(self) -> Result:
        """The same, by scikit-learn's gradient boosting."""
        from classifier.data.yardstick import boosting

        return boosting(self.study, self.held_out.design, self.rows)

    @cached_property
    def predicted(self) -> Result:
        """What the model says of the same suite, which is usually more flattering."""
        return evaluate(self.study, self.study.suites[0].name)

    def __repr__(self) -> str:
        return (
            f"Fitted({len(self.study.classes)} classes, {len(self.study.tests)} tests, "
            f"{len(self.observations.truth):,} rows)"
        )


def fit(
    data: TableSource,
    label: object,
    tests: recipes.Tests = None,
    *,
    priors: Literal["equal", "observed"] = "equal",
    classes: Mapping[Any, Any] | None = None,
    missing: recipes.Missing = None,
    group: str | None = None,
    bins: int | None = None,
    smoothing: float = 1,
    subtypes: int | Literal["auto"] = "auto",
    names: Mapping[Any, str] | None = None,
    costs: Mapping[Any, object] | None = None,
    **reading: Any,
) -> Fitted:
    """A study from labelled rows, with one suite of error-free sensors.

    `tests` lists columns, or maps them to "continuous" or "discrete". `classes` renames labels, merging those
    with one name and dropping those given None. `missing` gives columns' placeholders, such as {"Mass": 0}.
    Rows that share a value of `group` are held out together. `names` and `costs` give columns' tests a name,
    and their sensors a cost other than 1. `subtypes` is the most for a class, or 1 for independent tests; by
    default, classes get subtypes where those score better. Other keywords go to `read_table`.
    """
    table = read_table(data, **reading)
    settings = {"bins": bins, "smoothing": smoothing, "subtypes": subtypes}
    recipe = recipes.for_new_study(table, label, tests, classes, missing, group, names, **settings)
    return from_recipe(table, recipe, priors, test_costs(table, recipe, costs))


def test_costs(table: DataTable, recipe: DataRecipe, costs: Mapping[Any, object] | None) -> dict[str, float]:
    """By test, from costs by column, as numbers or as typed."""
    tests, found = {source.column: test for test, source in recipe.tests.items()}, {}
    for column, cost in recipes.by_column(table, costs, "costs").items():
        if (test := tests.get(column.name)) is None:
            raise StudyError(
                f"Column {quoted(column.name)} has a cost, but is not a test. Make it one, or leave its cost out."
            )
        try:
            found[test] = Sensor.checked({"accuracy": 1, "cost": typed.number(cost)}).cost
        except StudyError as error:
            raise StudyError(f"Test {quoted(test)}: {error}") from None
    return found


def from_recipe(
    table: DataTable, recipe: DataRecipe, priors: str = "equal", costs: Mapping[str, float] | None = None
) -> Fitted:
    if priors not in ("equal", "observed"):
        raise unknown("choice of priors", priors, ("equal", "observed"))
    names = [*dict.fromkeys(recipe.classes.values())]
    limits.require_at_most(len(names), limits.CLASSES, "classes")
    limits.require_at_most(len(recipe.tests), limits.TESTS, "tests")
    seen = observe(table, recipe, names)
    for test, values in seen.values.items():
        column = quoted(recipe.tests[test].column)
        if np.isnan(values).all():
            raise StudyError(
                f"Column {column} has no usable values in the labelled rows. Leave it out, or change its kind."
            )
        limits.require_at_most(
            len(seen.states.get(test, ())), limits.STATES, f"different values in the discrete column {column}"
        )

    def fitted(test: str) -> dict[str, Any]:
        return binning.fitted_test(
            test, seen.measured[test], seen.truth, names, seen.states.get(test), recipe
        ).document()

    sensors = {
        test: ({"tolerance": 0} if source.continuous else {"accuracy": 1}) | {"cost": (costs or {}).get(test, 1)}
        for test, source in recipe.tests.items()
    }
    document = {
        "name": Path(recipe.file).stem[: limits.NAME_LENGTH].strip() or "Fitted study",
        "notes": f"Started from {len(seen.truth):,} rows of {recipe.file}."
        + (" Each sensor started at a cost of 1." if not costs else ""),
        "classes": [
            {"name": name, "prior": count if priors == "observed" else 1}
            for name, count in zip(names, seen.counts.tolist(), strict=True)
        ],
        "tests": in_parallel(fitted, recipe.tests),
        "suites": [{"name": SUITE, "sensors": sensors}],
        "data": recipe.document(),
        # The rows say what the histograms are worth, and smoothing has already left room for the unseen.
        "doubt": {"observations": int(seen.counts.min()), "room": 0},
    }
    together = clusters(seen)
    study = studies.with_subtypes(Study.checked(document), seen, np.arange(len(seen.truth)), together)
    return Fitted(own_rows.with_record(study, seen), seen, together)
