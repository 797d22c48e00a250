"""What each further look at one test buys."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from classifier.model.merits import MERITS
from classifier.model.uses import checked_use, leading, looks_by_sensor, of_looks, use_label
from classifier.trade import looks as engine
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, axis, ringed_point, scatter
from layouts.tables import Table, Value


def looks(analysis: Analysis, test: str, design: Any = "a", sensors: Sequence[Any] = ()) -> Figure:
    """Of the sensor given, or else of the test's first."""
    study, (own, name), effort = analysis.study, analysis.design(design), analysis.effort
    counts = looks_by_sensor(own[test]) if test in own else {}
    if first := {each: counts[each] for each in counts if each in map(checked_use, sensors)}:
        own = own.with_sensors(study, own | {test: of_looks(first | counts)})
    own, present = own.with_plan(None), "Now, without its plan" if own.plan else "Now"
    rough = effort.rough and not analysis.remembered.has(engine.gains, own, test, engine.CAREFUL)
    effort.refinable |= rough
    budget = engine.ROUGH if rough else engine.CAREFUL
    found = analysis.remembered.answer(engine.gains, own, test, budget, progress=effort.progress)
    (stated, results), sensor = next(iter(found.by_persistence.items())), leading(own[test])
    merit, numbers = formats.telling_merit(study, *results), range(1, len(results) + 1)
    values = {each: [result.merit(merit) for result in own] for each, own in found.by_persistence.items()}
    traces = [
        scatter(
            numbers,
            line,
            f"Persistence {each:g}" + ", as stated" * (each == stated),
            "lines+markers",
            line={
                "color": theme.ACCENT if each == stated else theme.MUTED,
                "dash": "solid" if each == stated else "dot",
            },
            hovertemplate="%{x} looks: %{y:.4f}<extra></extra>",
        )
        for each, line in values.items()
    ]
    ceiling, now = [found.perfect.merit(merit)] * 2, looks_by_sensor(own[test])[sensor]
    dashed = {"color": theme.INK, "width": 1, "dash": "5px,3px"}
    traces.append(scatter([1, len(results)], ceiling, "A perfect sensor", line=dashed, hoverinfo="skip"))
    traces.append(ringed_point([now], [values[stated][now - 1]], present))
    gains = [formats.change(after - before) for before, after in pairwise(values[stated])]
    rows: list[list[Value]] = [
        [formats.amount(count), result.cost, gain, *(line[count - 1] for line in values.values())]
        for count, result, gain in zip(numbers, results, ["", *gains], strict=True)
    ]
    header = ["Looks", formats.cost_label(study), "Gain", *(f"With persistence {each:g}" for each in values)]
    worst = max(result.merit_error(merit) for each in found.by_persistence.values() for result in each)
    note = f"Further looks change it by {', '.join(gains)} in turn, with every test made. " * bool(gains)
    if any(MERITS[merit].sign * (after - before) < -1e-9 for before, after in pairwise(values[stated])):
        note += "It can dip, since each look serves the expected loss, which is another measure. "
    layout = {
        "xaxis": axis(f"Looks by {use_label(sensor)}", dtick=1),
        "yaxis": axis(MERITS[merit].label),
        "showlegend": True,
    }
    title = f"What each look at {test} buys {name}"
    return Figure(title, note + formats.predictions(worst), Table(header, rows), traces, layout, 270)


KINDS: dict[str, Callable[..., Figure]] = {"looks": looks}
