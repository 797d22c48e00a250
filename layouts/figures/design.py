"""One design: what to buy for it, how it does, and what each test is worth to it."""

from collections.abc import Callable
from typing import Any

from classifier.model import designs
from classifier.model.designs import Charge
from classifier.model.merits import MERITS
from classifier.trade.search.result import signed
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import formats
from layouts.figures import matrices
from layouts.figures.base import Figure
from layouts.tables import Table, Value


def recommended_matrix(analysis: Analysis) -> Figure:
    found = analysis.search.result()
    return matrices.confusion(found.quoted, analysis.design(RECOMMENDED)[1])


def chosen_sensors(analysis: Analysis, design: Any = RECOMMENDED) -> Figure:
    study, (uses, name) = analysis.study, analysis.design(design)
    sensors = {test: study.sensor(test, use) for test, use in uses.items()}
    rows: list[list[Value]] = [
        [test, designs.use_label(uses[test]), formats.error(study.test(test), each), each.cost]
        for test, each in sensors.items()
    ]
    bill = designs.bill(study, uses)
    rows += [["Shared cost", suite.name, "", cost] for suite in study.suites if (cost := bill.get(Charge(suite.name)))]
    return Figure(
        f"What to buy for {name}",
        f"In all, {formats.cost(study, uses.cost)}.",
        Table(["Test", "Sensor", "Specification", formats.cost_label(study)], rows),
    )


def worth(analysis: Analysis, design: Any = RECOMMENDED) -> Figure:
    uses, name = analysis.design(design)
    (whole, tests), merit = (
        analysis.sweeps.worth(uses),
        formats.telling_merit(analysis.study, analysis.scores.headline(uses)),
    )
    rows: list[list[Value]] = []
    for each in tests:
        best = max(each.changes, key=lambda result: signed(result, merit), default=None)
        best = best if best and (each.use is None or signed(best, merit) > signed(whole, merit) + 1e-9) else None
        rows.append(
            [
                each.test,
                designs.use_label(each.use) if each.use else "not used",
                each.alone.accuracy,
                each.dropped.merit(merit) - whole.merit(merit) if each.dropped else "",
                designs.use_label(best.design[each.test]) if best else "",
                best.merit(merit) - whole.merit(merit) if best else "",
                best.cost - whole.cost if best else "",
            ]
        )
    header = [
        "Test",
        "Sensor",
        "Accuracy alone",
        "Change if dropped",
        "Best addition or upgrade",
        "Change with it",
        "Its extra cost",
    ]
    note = (
        f"Changes are in {MERITS[merit].label.lower()}, from {formats.merit(whole, merit)} for the whole design: "
        f"{formats.basis(whole)}."
    )
    return Figure(f"What each test is worth to {name}", note, Table(header, rows))


KINDS: dict[str, Callable[..., Figure]] = {
    "recommended_matrix": recommended_matrix,
    "chosen_sensors": chosen_sensors,
    "worth": worth,
}
