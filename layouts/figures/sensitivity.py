"""Which single doubts move a design most, and what it loses when its sensors fall short."""

from collections.abc import Callable, Sequence
from typing import Any

from classifier.trade import doubt
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import FULL_WIDTH, Figure, Json, axis, bars, labelled_axis, rule
from layouts.figures.doubt import most_at_risk
from layouts.figures.subject import subject
from layouts.tables import Table, Value

_MOST_SWINGS = 14


def tornado(analysis: Analysis, design: Any = "a") -> Figure:
    study, about = analysis.study, subject(analysis, design, most_at_risk(analysis, design))
    stated, swings = analysis.sweeps.run(doubt.swings, about.design, about.measure, reading=["doubt"])
    swings = [each for each in swings if each.high - each.low > 1e-9] or swings
    labels, shown = [f"{each.test}: {each.of_class or 'the sensor'}" for each in swings], swings[:_MOST_SWINGS]

    def series(title: str, colour: str, of_sensors: bool) -> Json:
        chosen = {row: each for row, each in enumerate(shown) if (each.of_class is None) == of_sensors}
        lengths = [each.high - each.low for each in chosen.values()]
        starts = [float(each.low) for each in chosen.values()]
        return bars(lengths, title, colour, y=[*chosen], base=starts, hoverinfo="skip", width=0.7)

    traces = [series("A class’s histogram", "#6aa5d1", False), series("A sensor’s error", theme.INK, True)]
    layout = {
        "xaxis": axis(f"Change in {about.measure}, from {formats.merit_value(about.measure.of(stated))}"),
        "yaxis": labelled_axis("", labels[:_MOST_SWINGS], downward=True, width=50),
        "shapes": [rule(0, vertical=True)],
        "barmode": "overlay",
        "showlegend": True,
    }
    note = (
        "One at a time: a histogram from its 5th to its 95th percentile, or a sensor’s true error "
        f"{study.doubt.worse:g} times smaller and larger. {about.provenance([stated])}"
    )
    table = Table.of_grid("Doubt", labels, ["Down", "Up"], [(each.low, each.high) for each in swings])
    title = f"What moves the result of {about.name} most"
    return Figure(title, note, table, traces, layout, 110 + 19 * max(len(shown), 5), FULL_WIDTH)


def has_errors(analysis: Analysis, designs: Sequence[Any] = "ab") -> bool:
    uses = (use for design in designs for use in analysis.design(design)[0].items())
    return not all(sensor.error_free for use in uses for sensor, _ in analysis.study.looks(*use))


def losses(analysis: Analysis, design: Any = None) -> Figure:
    """Of one design, or else of both compared ones."""
    designs = [design] if design else [side.side for side in analysis.sides.distinct]
    about = subject(analysis, designs[0], most_at_risk(analysis, designs[0]))
    found = [analysis.sweeps.run(doubt.losses, analysis.design(each)[0], reading=["doubt.worse"]) for each in designs]
    rows: list[list[Value]] = [[case] for case in found[0]]
    for results in found:
        for row, value in zip(rows, map(about.measure.of, results.values()), strict=True):
            row += [value, value - about.measure.of(results["As specified"])]
    note = f"In {about.measure}. {about.provenance(each for results in found for each in results.values())}"
    note += "" if has_errors(analysis, designs) else " Every sensor is error-free, so there is nothing to lose."
    if any(
        about.measure.sign * (about.measure.of(knowing) - about.measure.of(blind)) < -0.0005
        for _, knowing, blind, _ in (each.values() for each in found)
    ):
        note += " A rule that knows loses less in all, but may do so at this rate’s expense."
    header = [about.label, "Change"] if design else ["A", "Change", "B", "Change"][: 2 * len(found)]
    title = "When the sensors or the rule fall short" + (f", for {about.name}" if design else "")
    return Figure(title, note, Table(["Case", *header], rows))


KINDS: dict[str, Callable[..., Figure]] = {"tornado": tornado, "losses": losses}
