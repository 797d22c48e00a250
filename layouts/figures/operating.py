"""One class's detection against its false alarm, as its miss cost varies."""

from collections.abc import Callable

from classifier.trade import tolerances
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, scatter
from layouts.tables import Table, Value

_HOVER = "Miss cost × %{text}<br>False alarm %{x:.3g}, detection %{y:.3f}<extra></extra>"


def operating(analysis: Analysis, of_class: str) -> Figure:
    study, traces, rows = analysis.study, list[Json](), list[list[Value]]()
    colours, worst = [*theme.side_colours(study).values()], 0.0
    dot: Json = {"marker": {"color": theme.INK, "size": 8}, "hoverinfo": "skip"}
    for position, side in enumerate(analysis.sides.distinct):
        factors, results = analysis.sweeps.run(tolerances.operating_curve, side.design, of_class)
        at, middle = study.class_names.index(of_class), len(results) // 2
        x, y = [float(each.false_alarm[at]) for each in results], [float(each.detection[at]) for each in results]
        line, texts = {"color": colours[position], "dash": theme.DASHES[position]}, [f"{each:.3g}" for each in factors]
        traces += [
            scatter(x, y, side.title, line=line, text=texts, hovertemplate=_HOVER),
            scatter([x[middle]], [y[middle]], "" if position else "At the stated miss cost", "markers", **dot),
        ]
        rows += [[side.title, *values] for values in zip(factors.tolist(), x, y, strict=True)]
        worst = max(worst, *(each.standard_error[at, at] for each in results))
    layout = {
        "xaxis": axis("False alarm (log scale)", type="log", dtick=1, tickformat="~g"),
        "yaxis": axis("Detection"),
        "showlegend": True,
    }
    return Figure(
        f"Detection against false alarm for {of_class}",
        f"As its miss cost runs from a thousandth to a thousand times that stated. {formats.predictions(worst)}",
        Table(["Design", "Multiple of the miss cost", "False alarm", "Detection"], rows),
        traces,
        layout,
    )


KINDS: dict[str, Callable[..., Figure]] = {"operating": operating}
