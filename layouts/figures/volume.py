"""The compared designs' total cost against the number of objects."""

from collections.abc import Callable, Sequence

from classifier.inference.result import Result
from classifier.support import typed
from classifier.workspace.analysis import Analysis
from layouts import formats, theme, words
from layouts.figures.base import Figure, axis, ringed_point, rule, scatter
from layouts.tables import Table, Value

_FARTHEST = 50  # Times the volume, past which a break-even is told but not drawn.


def break_even(first: Result, second: Result) -> float | None:
    """The volume at which two designs cost the same, if there is one."""
    saved, extra = second.purchase_cost - first.purchase_cost, first.use_cost - second.use_cost
    return saved / extra if saved * extra > 0 and abs(extra) > 1e-12 * first.use_cost else None


def _verdict(results: Sequence[Result], many: str) -> str:
    if len(results) < 2:
        return ""
    first = min((0, 1), key=lambda n: (results[n].purchase_cost, results[n].use_cost))
    if (volume := break_even(*results)) is not None:
        count = formats.amount(round(volume) if volume >= 100 else typed.rounded(volume, 3))
        return f"{'AB'[first]} costs less up to {count} {many}, and {'BA'[first]} beyond that."
    alike = len({(each.purchase_cost, round(each.use_cost, 12)) for each in results}) == 1
    return "They cost the same at any volume." if alike else f"{'AB'[first]} costs less at any volume."


def total_cost(analysis: Analysis) -> Figure:
    study, sides, many = analysis.study, analysis.sides.distinct, words.objects(analysis.study)
    results, colours = analysis.compared[: len(sides)], theme.side_colours(study)
    even = break_even(*results) if len(results) > 1 else None
    drawn = even if even and (even <= _FARTHEST * study.volume or study.volume <= 1) else None
    end = max(2 * study.volume, 1.5 * (drawn or 0)) or 1
    traces = [
        scatter(
            [0, study.volume, end],
            [each.purchase_cost, each.cost, each.purchase_cost + end * each.use_cost],
            side.title,
            line={"color": colours[side.side], "dash": dash},
            hovertemplate="%{x:,.4~r} " + formats.plain(many) + ": %{y:,.4~r}<extra></extra>",
        )
        for side, each, dash in zip(sides, results, theme.DASHES, strict=False)
    ]
    if drawn:
        traces.append(ringed_point([drawn], [results[0].purchase_cost + drawn * results[0].use_cost], "Break-even"))
    layout = {
        "xaxis": axis(f"{formats.capitalised(many)} over the system’s life", range=[0, end], tickformat=",~f"),
        "yaxis": axis(formats.cost_label(study, "Total cost"), rangemode="tozero", tickformat=",~f"),
        "shapes": [rule(study.volume, vertical=True)],
        "showlegend": True,
    }
    rows: list[list[Value]] = [
        [side.title, each.purchase_cost, each.use_cost, study.volume, each.cost, even or ""]
        for side, each in zip(sides, results, strict=True)
    ]
    total = formats.cost_label(study, "Total")
    header = ["Design", "Purchase", f"Each {study.object_name}", "Volume", total, "Break-even volume"]
    note = f"{_verdict(results, many)} The dotted line is the study’s volume. The losses of mistakes are not counted."
    return Figure("Total cost against volume", note.strip(), Table(header, rows), traces, layout, 290)


KINDS: dict[str, Callable[..., Figure]] = {"total_cost": total_cost}
