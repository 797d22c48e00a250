"""Fitting subtypes, against gradient boosting and a tree-augmented classifier; and a study with 250 of them."""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from pyagrum.skbn import createBNClassifier
from sklearn.ensemble import HistGradientBoostingClassifier

import classifier
from benchmarks.chromium import MATRIX, chromium, dashboard, repaint, visit
from benchmarks.common import against, dependent_rows, seconds, timed
from classifier.workspace.database import data_folder
from classifier.workspace.table_store import TableStore


def tables(data):
    """By name, with the class in the column "label". The satellites' columns and classes are the example's."""
    found = {path.stem: pd.read_csv(path) for path in sorted((data / "tables").glob("*.csv"))}
    recipe, table = classifier.example("satellite-catalogue").data, classifier.read_table(data / "ucs-satellites.xlsx")
    satellites = pd.DataFrame({test: table.column(source.column).numbers for test, source in recipe.tests.items()})
    satellites["label"] = pd.Series(table.column(recipe.label).cells.astype(object)).map(recipe.classes)
    return found | {"satellites": satellites.replace(np.inf, np.nan).dropna(subset="label")}


def boosting(frame):
    cells = frame.drop(columns="label").apply(lambda each: each if each.dtype.kind in "fi" else each.astype("category"))
    return HistGradientBoostingClassifier(class_weight="balanced").fit(cells, frame.label)


def tree_augmented(frame):
    """It takes no blanks and no constant column, and its quantile bins fail on skewed ones."""
    cells = frame.drop(columns="label").fillna(0)
    learner = createBNClassifier(learningMethod="TAN", prior="Smoothing", discretizationStrategy="uniform")
    return learner.fit(cells.loc[:, cells.nunique() > 1], frame.label)


def real_tables(data):
    frames, scores = tables(data), []
    for name, frame in frames.items():
        fitted = classifier.fit(frame, "label")
        scores.append([each.accuracy for each in (fitted.held_out, fitted.independent, fitted.yardstick)])
        yield f"Mean detection held out, {name}", *detections(scores[-1])
    yield "… their mean", *detections(np.mean(scores, axis=0))
    ours, *peers = (
        timed(lambda fit=fit: [*map(fit, frames.values())], 3, warm=True)[0]
        for fit in (lambda frame: classifier.fit(frame, "label"), boosting, tree_augmented)
    )
    names = ("boosting", "pyAgrum's tree-augmented classifier")
    yield (
        "Fit them all, from data frames",
        seconds(ours),
        "; ".join(map(against, peers, [ours] * 2, names, strict=True)),
    )


def detections(scores):
    return f"{scores[0]:.3f}; with independent tests {scores[1]:.3f}", f"boosting: {scores[2]:.3f}"


def searched(study, **rows):
    start, first = time.perf_counter(), []
    whole = timed(lambda: classifier.search(study, offer=lambda _: first.append(time.perf_counter() - start), **rows))[
        0
    ]
    return f"first front {seconds(min([*first, whole]))}, finished {seconds(whole)}"


def many_subtypes(seed, folder):
    for count in (400, 4000):  # The first only loads the kernels.
        dependent_rows(seed, count, classes=25 if count > 400 else 3).to_csv(table := folder / "rows.csv", index=False)
        study = classifier.fit(table, "label").study
        searches = searched(study, data=table), searched(study)
    name = f"{study.subtypes.size} subtypes"
    yield f"{name}: search 20 tests on 4,000 rows", searches[0], ""
    yield f"{name}: search by the model", searches[1], ""
    classifier.save(study, path := folder / "study.toml")
    TableStore(data_folder()).adopt(table)
    with chromium() as browser, dashboard(browser, path) as (page, _, _):
        visit(page, "Explore")
        edits = {
            "a sensor's error, to the held-out matrix": ("Error of As recorded", MATRIX, (0.05, 0.1, 0.15, 0.2, 0.25)),
            "a test's switch": ("Use x1 in A", MATRIX, range(6)),
        }
        for what, edit in edits.items():
            yield f"{name}: {what}", seconds(repaint(page, *edit)[0]), ""
        page.get_by_role("button", name="Numbers", exact=True).click()
        cell = f"{study.class_names[0]}, {study.tests[0].state_labels[2]}"
        yield f"{name}: a class's bar", seconds(repaint(page, cell, MATRIX, (30, 50, 70, 90, 110))[0]), ""


def run(seed, data):
    warnings.simplefilter("ignore")
    if data:
        yield from real_tables(data)
    with tempfile.TemporaryDirectory() as folder:
        yield from many_subtypes(seed, Path(folder))
