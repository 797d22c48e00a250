"""Classifying real cases: one with its evidence, or a whole table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from classifier import designs, likelihoods
from classifier.arrays import Flags, Floats, Integers
from classifier.data import recipes
from classifier.data.columns import BLANK, Column
from classifier.data.reading import TableSource, read_table
from classifier.errors import StudyError, listing, quoted, unknown
from classifier.kernels import in_parallel
from classifier.readings import bin_values
from classifier.schema import Use
from classifier.sensors import ContinuousKind
from classifier.settings import Source
from classifier.study import Study

RULED_OUT = "No class explains these readings"
_CHUNK = 32_768


@dataclass(frozen=True)
class Case:
    posterior: dict[str, float]  # Without miss costs. Empty if every class is ruled out.
    decision: str | None  # None on a tie, or if every class is ruled out.
    unexplained: list[str]  # Tests whose readings no class can give, which were set aside.
    rivals: tuple[str, str] | None  # The two likeliest classes.
    evidence: dict[str, float]  # By test, for the first rival against the second, in decibans.
    tied: list[str]  # The classes that share the decision, if several do.


def _interpreted(study: Study, name: str, use: Use, column: Column) -> tuple[Integers, Floats, Flags]:
    """Each cell's row in a table of scores, that table, and which cells no class can give."""
    test, sensor = study.test(name), study.sensor(name, use)
    chances = likelihoods.likelihood(study, test, sensor.model_copy(update={"availability": 1}))
    source = (study.data.tests if study.data else {}).get(name) or Source(column=name, continuous=test.continuous)
    if test.edges and isinstance(sensor.kind, ContinuousKind):
        values = column.quantities(test.unit == "%")
        blank = np.isnan(values) | source.marks(values)
        low, high = (-1e300, 1e300) if test.periodic else sensor.kind.span(sensor.error, test.edges[0], test.edges[-1])
        unusable = blank | (values < low - 1e-12 * abs(low)) | (values > high + 1e-12 * abs(high))
        readings = bin_values(test, np.where(unusable, test.edges[0], values) if test.periodic else values)
    else:
        readings, blank = column.places(test.state_labels, source.renamed)
        unusable = readings == BLANK
        blank |= (column.places(source.missing)[0] != BLANK) & unusable
    readings[unusable] = chances.shape[1] - 1
    return readings, likelihoods.scores(chances), ~blank & (chances.max(axis=0) == 0).take(readings)


def classify(study: Study, design: designs.Design, readings: Mapping[str, object]) -> Case:
    """The posterior and the decision for one object. A test that is left out, None or blank has no reading."""
    uses, names = designs.resolve(study, design), study.class_names
    scores, unexplained = dict[str, Floats](), list[str]()
    if not hasattr(readings, "items"):
        raise StudyError(f"The readings cannot be {quoted(readings)}. Give a mapping from tests to readings.")
    for test, reading in readings.items():
        if test not in uses:
            raise unknown("test in this design called", test, uses)
        if reading is not None and str(reading).strip():
            found, table, refused = _interpreted(study, test, uses[test], _cell(test, reading))
            unexplained += [test] * int(refused[0])
            scores |= {} if refused[0] or found[0] == len(table) - 1 else {test: table[found[0]]}
    total = sum(scores.values(), np.log(study.priors))
    if total.max() == -np.inf:
        return Case({}, None, unexplained, None, {}, [])
    winners = np.flatnonzero(likelihoods.decision_shares(total + likelihoods.logarithm(study.miss_costs)))
    first, second = np.argsort(-total, kind="stable")[:2]
    evidence = {test: float(10 / math.log(10) * (row[first] - row[second])) for test, row in scores.items()}
    posterior = dict(zip(names, likelihoods.posteriors(total).tolist(), strict=True))
    decided = [names[each] for each in winners]
    return Case(
        posterior,
        decided[0] if len(decided) == 1 else None,
        unexplained,
        (names[first], names[second]),
        evidence,
        decided * (len(decided) > 1),
    )


def _cell(test: str, reading: object) -> Column:
    """With nothing to say what "1,250" means, it is refused."""
    text = str(reading).strip()
    return Column(test, np.array([text], np.dtypes.StringDType()), None if "," in text else ".")


def classify_table(study: Study, design: designs.Design, cases: TableSource) -> pd.DataFrame:
    """For each row: the decision (missing on a tie), a remark on anything unusual, and each class's posterior."""
    uses, table = designs.resolve(study, design), read_table(cases)
    columns = {test: column for test in uses if (column := recipes.test_column(study, table, test))}
    if not columns:
        raise StudyError(
            f"No column is named like a test of this design. Name columns {listing(map(quoted, uses), 'or', 6)}."
        )
    count, costs = len(table.lines), likelihoods.logarithm(study.miss_costs)
    # On a small table, threads would spend their time waiting for each other.
    each: Any = in_parallel if count > _CHUNK else map
    read = [*each(lambda test: _interpreted(study, test, uses[test], columns[test]), columns)]
    posterior, decision = np.empty((count, len(study.classes)), order="F"), np.empty(count, np.intp)

    def decide(first: int) -> None:
        part = slice(first, first + _CHUNK)
        total = np.tile(np.log(study.priors), (len(decision[part]), 1))
        for readings, scores, _ in read:
            total += scores.take(readings[part], axis=0)
        total = np.asfortranarray(total)  # Reducing over a few classes is several times quicker this way round.
        posterior[part], shares = likelihoods.posteriors(total), likelihoods.decision_shares(total + costs)
        decision[part] = np.where(shares.max(axis=1) == 1, shares.argmax(axis=1), BLANK)

    in_parallel(decide, range(0, count, _CHUNK))
    absent = [test for test in uses if test not in columns]
    ruled_out = np.isnan(posterior[:, 0])
    remarked = {f"{test} is unexplained, and set aside. ": each[2] for test, each in zip(columns, read, strict=True)}
    remarked |= {f"{RULED_OUT}. ": ruled_out, "A tie. ": (decision == BLANK) & ~ruled_out}
    remarks = np.full(count, f"No column for {listing(absent)}. " if absent else "", dtype=object)
    for remark, rows in remarked.items():
        remarks[np.flatnonzero(rows)] += remark
    index = pd.Index(table.lines, name="row")
    decisions = pd.Categorical.from_codes(decision, pd.Index(study.class_names))
    chances = {f"P({name})": each for name, each in zip(study.class_names, posterior.T, strict=True)}
    return pd.DataFrame(
        {"decision": decisions, "remark": pd.Series(remarks, index, dtype=object), **chances}, index, copy=False
    )


@dataclass(frozen=True)
class NextTest:
    test: str
    bits: float  # The information expected of it.
    gain: float  # The expected rise in the chance that the likeliest class is right.
    cost: float  # With its suite's shared cost, if that is not yet paid.

    @property
    def value(self) -> float:
        """Bits per unit of cost."""
        return self.bits / self.cost if self.cost else math.inf if self.bits > 1e-12 else 0


def next_tests(study: Study, design: designs.Design, case: Case) -> list[NextTest]:
    """The design's tests not yet made, the best value first."""
    uses, belief = designs.resolve(study, design), np.array([*case.posterior.values()])
    made = {test: uses[test] for test in (*case.evidence, *case.unexplained)}
    paid = designs.cost(study, made)

    def next_test(test: str, use: Use) -> NextTest:
        joint = belief[:, None] * likelihoods.likelihood(study, study.test(test), study.sensor(test, use))
        apart, possible = np.outer(belief, joint.sum(axis=0)).clip(1e-300), joint > 0
        bits = joint[possible] @ np.log2(joint[possible] / apart[possible])
        gain = joint.max(axis=0).sum() - belief.max()
        # Rounding must not make a test that tells nothing look worth a little, or less than nothing.
        bits, gain = (abs(round(float(each), 12)) for each in (bits, gain))
        return NextTest(test, bits, gain, designs.cost(study, made | {test: use}) - paid)

    found = [next_test(test, use) for test, use in uses.items() if case.posterior and test not in made]
    return sorted(found, key=lambda each: (-each.value, -each.bits))
