"""Classifying a whole table of cases."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import look_columns, recipes
from classifier.data.case_readings import interpreted, plan_steps, unlikely
from classifier.files.tables.cells import BLANK
from classifier.files.tables.reading import DataTable, TableSource
from classifier.inference.joint import joint_scores
from classifier.inference.rule import Rule
from classifier.inference.usage import case_costs
from classifier.model import designs
from classifier.model.designs import Design, DesignLike
from classifier.model.losses import NO_DECISION
from classifier.model.study import Study
from classifier.model.uses import each_look
from classifier.support.arrays import Flags
from classifier.support.errors import StudyError, listing, quoted
from classifier.support.kernels import in_parallel

RULED_OUT = "No class explains these readings"
FITS_NO_CLASS = "Fits no class"
EMPTY_ROW = "An empty row"
_CHUNK = 32_768


def classify_table(
    study: Study, design: DesignLike, cases: TableSource, columns: recipes.Columns = None
) -> pd.DataFrame:
    """The table, with a decision for each row (missing on a tie), a remark if one is due, and the posteriors.

    Columns are matched to tests by name. `columns` gives tests other ones. A plan uses only the cells that it asks
    for, and adds each row's tests and their cost.
    """
    table = recipes.table_for(study, cases)
    return beside_its_table(cases, table, decisions(study, design, table, columns))


def beside_its_table(cases: TableSource, table: DataTable, results: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame keeps its own values and types. A file's cells stay as they were written."""
    if isinstance(cases, pd.DataFrame):
        own = cases.reset_index(allow_duplicates=True) if any(cases.index.names) else cases
        return _beside(own.set_axis(results.index), results)
    return with_cells(table, results)


def decisions(study: Study, design: DesignLike, table: DataTable, given: recipes.Columns = None) -> pd.DataFrame:
    """By the table's row numbers."""
    uses = designs.resolve(study, design)
    columns = look_columns.of_design(study, uses, table, given)
    if not columns:
        names = listing(map(quoted, uses), "or", 6)
        raise StudyError(f"No column is named like a test of this design. Match the columns, or name them {names}.")
    count, classes, rule = len(table.lines), len(study.classes), Rule.of(study, uses)
    subtypes = study.subtypes
    # On a small table, threads would spend their time waiting for each other.
    each: Any = in_parallel if count > _CHUNK else map
    read = [*each(lambda test: interpreted(study, test, uses[test], columns[test]), columns)]
    by_test = dict(zip(columns, read, strict=True))
    steps = plan_steps(study, uses, by_test, count)
    made = None if steps is None else dict(zip(uses, steps > 0, strict=True))
    read = [each if made is None else each.where(made[test]) for test, each in by_test.items()]
    posterior, decision = np.empty((classes, count)), np.empty(count, np.intp)
    misfit = np.logical_or.reduce([each.unexplained for each in read])

    def decide(first: int) -> None:
        part = slice(first, first + _CHUNK)
        scores = joint_scores(subtypes, len(decision[part]), ((each.scores, each.readings[part]) for each in read))
        misfit[part] |= unlikely(subtypes, scores.shape[1], ((each.rarity, each.readings[part]) for each in read))
        posterior[:, part], shares = rule.posteriors(scores), rule.decide(scores)
        decision[part] = np.where(shares.max(axis=0) == 1, shares.argmax(axis=0), BLANK)

    in_parallel(decide, range(0, count, _CHUNK))
    ruled_out = np.isnan(posterior[0])
    remarked = {f"{FITS_NO_CLASS}. ": misfit & ~ruled_out} | {
        f"{'A look at ' * (len(columns[test]) > 1)}{test} is unexplained, and set aside. ": each.unexplained
        for test, each in zip(columns, read, strict=True)
    }
    remarked |= {f"{RULED_OUT}. ": ruled_out, "A tie. ": (decision == BLANK) & ~ruled_out}
    remarked |= {f"{NO_DECISION}. ": (decision == classes) & ~ruled_out}
    remarked |= {
        f"The plan asks for {test}, which is blank. ": each.blank
        for test, each in zip(columns, read, strict=True)
        if made
    }
    decision[decision == classes] = BLANK
    lacking = _lacking(uses, columns)
    remarked |= {f"No column for {words}. ": made[test] for test, words in lacking.items() if made}
    remarks = np.full(
        count, f"No column for {listing(lacking.values())}. " if lacking and not made else "", dtype=object
    )
    for remark, rows in remarked.items():
        remarks[np.flatnonzero(rows)] += remark
    index = pd.Index(table.lines, name="row")
    decided = pd.Categorical.from_codes(decision, pd.Index(study.class_names))
    chances = {f"P({name})": each for name, each in zip(study.class_names, posterior, strict=True)}
    followed = _tests_and_costs(uses, np.array([*made.values()])) if made else {}
    return pd.DataFrame(
        {"decision": decided, "remark": pd.Series(remarks, index, dtype=object), **followed, **chances},
        index,
        copy=False,
    )


def _tests_and_costs(design: Design, made: Flags) -> dict[str, Any]:
    packed = np.ascontiguousarray(np.packbits(made, axis=0).T)
    _, firsts, rows = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    names = np.array(["; ".join(compress(design, made[:, first])) for first in firsts], object)
    return {"tests": names[rows], "cost": case_costs(design.costs, made[:, firsts])[rows]}


def _lacking(design: Design, columns: Mapping[str, Sequence[object]]) -> dict[str, str]:
    """By test, what has no column."""
    found = {}
    for test, use in design.items():
        looks, present = len(each_look(use)), len(columns.get(test, ()))
        if present < looks:
            found[test] = f"{looks - present} of the {looks} looks at {test}" if present else test
    return found


def with_cells(table: DataTable, results: pd.DataFrame, rows: slice = slice(None)) -> pd.DataFrame:
    """Some of a table's rows as they were written, beside their results. Empty rows keep their places."""
    results = results.iloc[rows]
    cells: Mapping[str, Any] = {column.name: column.cells[rows].astype(object) for column in table.columns}
    whole = _beside(pd.DataFrame(cells, results.index, dtype=object), results)
    lines = np.arange(table.lines[rows.start - 1] + 1 if rows.start else table.lines[0], table.lines[rows][-1] + 1)
    if len(lines) == len(whole):
        return whole
    blanks = dict.fromkeys(whole.columns[: len(cells)], "") | {"remark": f"{EMPTY_ROW}. "}
    return whole.reindex(pd.Index(lines, name="row")).fillna(blanks)


def _beside(own: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """A column of the user's gives way to a result of its name, in any case, and is renamed."""
    reserved = {name.casefold() for name in results.columns}
    taken = {"row", *reserved, *(str(name).casefold() for name in own.columns)}
    clashing = [name for name in own.columns if name == "row" or str(name).casefold() in reserved]
    own = own.rename(columns={name: _free_name(name, taken) for name in clashing}) if clashing else own
    return pd.concat([own, results], axis=1)


def _free_name(name: str, taken: set[str]) -> str:
    return _free_name(f"{name} (as given)", taken) if name.casefold() in taken else name
