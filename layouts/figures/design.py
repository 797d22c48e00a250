"""One design: what to buy for it, how it does, and what each test is worth to it."""

from collections.abc import Callable
from typing import Any

from classifier.model.costs import Charge, Price, bill
from classifier.model.merits import MERITS
from classifier.model.uses import looks_by_sensor, of_looks, use_label
from classifier.trade.search.result import signed
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import formats, plans, words
from layouts.figures import matrices
from layouts.figures.base import Figure
from layouts.tables import Table, Value


def recommended_matrix(analysis: Analysis) -> Figure:
    found = analysis.search.result()
    return matrices.confusion(found.quoted, analysis.design(RECOMMENDED)[1])


def chosen_sensors(analysis: Analysis, design: Any = RECOMMENDED) -> Figure:
    study, (uses, name) = analysis.study, analysis.design(design)
    charges, per_use, resources = bill(study, uses), study.has_use_costs, [*uses.costs.resources]

    def line(charge: Charge, price: Price) -> list[Value]:
        names: list[Value] = ["Shared cost", use_label(charge.sensor), ""]
        if charge.test is not None:
            use = of_looks({charge.sensor: looks_by_sensor(uses[charge.test])[charge.sensor]})
            names = [charge.test, use_label(use), formats.specification(study, charge.test, use)]
        amounts = [price.purchase, *[price.use] * per_use, *(price.resources.get(each, 0) for each in resources)]
        return [*names, *amounts]

    ordered = sorted(charges.items(), key=lambda each: each[0].test is None)
    rows = [line(*each) for each in ordered if each[0].test or each[1].purchase or each[1].use or each[1].resources]
    result = analysis.quoted(design) if uses.plan else None
    note = f"In all, {formats.cost(study, (result or uses).cost)}"
    if per_use:
        each = plans.for_each(study, result.use_cost if result else uses.costs.use)
        note += f": {formats.cost(study, uses.costs.purchase)} to buy"
        note += f", and {each} at a volume of {formats.amount(study.volume)}"
    note += "".join(f"; {name} {formats.amount(amount)}" for name, amount in uses.costs.resources.items())
    costs = [formats.cost_label(study, each) for each in (("Purchase", "Each use") if per_use else ("Cost",))]
    if words.has_sensors(study):
        header = ["Test", "Sensor", "Specification", *costs, *resources]
        return Figure(f"What to buy for {name}", f"{note}. {formats.SPECIFICATIONS}", Table(header, rows))
    table = Table(["Test", "From", *costs, *resources], [[*row[:2], *row[3:]] for row in rows])
    return Figure(f"The tests of {name}", f"{note}.", table)


def worth(analysis: Analysis, design: Any = RECOMMENDED) -> Figure:
    uses, name = analysis.design(design)
    (whole, tests), merit = (
        analysis.sweeps.worth(uses.with_plan(None)),
        formats.telling_merit(analysis.study, analysis.scores.headline(uses)),
    )
    rows: list[list[Value]] = []
    for each in tests:
        best = max(each.changes, key=lambda result: signed(result, merit), default=None)
        best = best if best and (each.use is None or signed(best, merit) > signed(whole, merit) + 1e-9) else None
        rows.append(
            [
                each.test,
                use_label(each.use) if each.use else "not used",
                each.alone.accuracy,
                each.dropped.merit(merit) - whole.merit(merit) if each.dropped else "",
                use_label(best.design[each.test]) if best else "",
                best.merit(merit) - whole.merit(merit) if best else "",
                best.cost - whole.cost if best else "",
            ]
        )
    header = [
        "Test",
        "From",
        "Accuracy alone",
        "Change if dropped",
        "Best other sensor",
        "Change with it",
        "Its extra cost",
    ]
    note = (
        f"Changes are in {MERITS[merit].label.lower()}, from {formats.merit(whole, merit)} for the whole design: "
        f"{formats.basis(whole)}."
        + " Here every test is made, whatever the plan." * bool(uses.plan)
        + " The tuned rule is kept throughout, even for a test alone." * bool(uses.losses)
    )
    note += " No addition or upgrade would help." * (not any(row[4] for row in rows))
    kept = [n for n in range(len(header)) if not n or any(row[n] != "" for row in rows)]
    table = Table([header[n] for n in kept], [[row[n] for n in kept] for row in rows])
    return Figure(f"What each test is worth to {name}", note, table)


KINDS: dict[str, Callable[..., Figure]] = {
    "recommended_matrix": recommended_matrix,
    "chosen_sensors": chosen_sensors,
    "worth": worth,
}
