"""What a spatial set-up looks like: its sites, label counts, correlation and an example map."""

from collections.abc import Callable, Sequence

import numpy as np

from classifier import spatial
from classifier.spatial import Setup, correlation
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures import histograms
from layouts.figures.base import Figure, Json, axis, heatmap, rule, scatter
from layouts.figures.spatial import SETUP_COLOURS, described, setup_named
from layouts.tables import Table

_LATTICE = 3  # Steps each way from the origin that can be clicked.


def plane(x: str = "x", y: str = "y", **settings: object) -> Json:
    """Axes with equal units."""
    square = {"constrain": "domain", "showgrid": False, **settings}
    return {"xaxis": axis(x, **square), "yaxis": axis(y, scaleanchor="x", **square)}


def sites(setup: Setup, colour: str, on_click: Callable[[Sequence[float]], Json] | None = None) -> Figure:
    steps = range(-_LATTICE, _LATTICE + 1)
    free = [(x, y) for x in steps for y in steps if (x, y) not in (*setup.sites, (0, 0))]

    def points(places: Sequence[Sequence[float]], name: str, **marker: object) -> Json:
        clicks: Json = {"customdata": [on_click(place) for place in places]} if on_click else {}
        return scatter(
            [x for x, _ in places],
            [y for _, y in places],
            name,
            "markers",
            marker=marker,
            hovertemplate="(%{x}, %{y})<extra></extra>",
            **clicks,
        )

    traces = [
        points(free, "", size=9, color="#fff", line={"color": theme.RULE, "width": 1}),
        points(setup.sites, "Training site", size=13, color=colour),
        scatter(
            [0],
            [0],
            "Site to classify",
            "markers",
            marker={"size": 13, "symbol": "star", "color": theme.INK},
            hoverinfo="skip",
        ),
    ]
    table = Table(["x", "y"], [list(site) for site in setup.sites])
    layout = plane(fixedrange=True) | {"showlegend": True}
    return Figure(
        "Training sites", "Offsets from the site to classify, in the range's units.", table, traces, layout, 270
    )


def label_counts(setup: Setup, colour: str) -> Figure:
    chances, n = setup.count_chances[None], len(setup.sites)
    bars, layout = histograms.stacked(chances, ["Chance"], [colour], float(chances.max()))
    layout["xaxis"] = axis(
        "Training sites in class 1", range=[-0.5, n + 0.5], fixedrange=True, showgrid=False, dtick=1 + n // 13
    )
    table = Table(
        ["Sites in class 1", "Chance"], [[float(count), chance] for count, chance in enumerate(chances[0].tolist())]
    )
    note = "Labellings with the same count are equally likely."
    return Figure(
        "Label counts",
        note,
        table,
        [bars, *histograms.bar_labels(chances, chances * layout["meta"]["scale"])],
        layout,
        270,
    )


def correlation_curve(setup: Setup, colour: str) -> Figure:
    reach = correlation.practical_range(setup)
    distances = np.linspace(0, 1.4 * reach, 80)
    values = correlation.correlation(setup, distances / setup.range)
    layout = {
        "xaxis": axis("Distance"),
        "yaxis": axis("Correlation", range=[0, 1.02]),
        "shapes": [rule(reach, vertical=True), rule(0.05)],
    }
    note = f"With a range of {setup.range:g}, it falls to 5% at a distance of {formats.significant(reach)}."
    curves = {"Correlation": values}
    if turned := setup.anisotropy != 1:
        across = correlation.correlation(setup, distances * setup.anisotropy / setup.range)
        curves = {f"Along {setup.direction:g}°": values, "Across": across}
        note += f" Across the direction, it does at {formats.significant(reach / setup.anisotropy)}."
    table = Table(["Distance", *curves], np.column_stack([distances, *curves.values()]).tolist())
    traces = [
        scatter(distances, each, name * turned, line={"color": colour, "dash": dash})
        for (name, each), dash in zip(curves.items(), theme.DASHES, strict=False)
    ]
    title = f"{correlation.MODELS[setup.model]} correlation"
    return Figure(title, note, table, traces, layout | {"showlegend": turned}, 270)


def example_map(analysis: Analysis, setup: str = "a", layer: str = "labels") -> Figure:
    chosen, seed = setup_named(analysis, setup), analysis.study.simulation.seed
    labels, feature = cache.answer(spatial.example_map, chosen, seed)
    steps, values = range(len(labels)), labels.astype(float) if layer == "labels" else feature
    if layer == "labels":
        two_tones = ((0, "#0d3f73"), (0.5, "#0d3f73"), (0.5, "#e6eef6"), (1, "#e6eef6"))
        cells = heatmap(values, steps, steps, two_tones, (0.5, 2.5), "Class")
        cells["colorbar"]["tickvals"] = [1, 2]
        note = f"Gibbs sampling at clustering {chosen.clustering:g}, seed {seed}."
    else:
        ends = float(values.min()), float(values.max())
        cells = heatmap(values.round(3), steps, steps, theme.VALUE_SCALE, ends, "Standard deviations")
        note = f"With {described(chosen, ('clustering',))}."
    table = Table.of_grid("y, by x", [*map(formats.general, steps)], [*map(formats.general, steps)], values)
    return Figure(
        f"An example map: the {layer}",
        note,
        table,
        [cells],
        plane(range=[-0.5, len(steps) - 0.5]) | {"barmode": "overlay"},
        290,
    )


def _of_setup(draw: Callable[[Setup, str], Figure]) -> Callable[..., Figure]:
    return lambda analysis, setup="a": draw(setup_named(analysis, setup), SETUP_COLOURS[setup])


KINDS: dict[str, Callable[..., Figure]] = {
    "sites": _of_setup(sites),
    "label_counts": _of_setup(label_counts),
    "correlation": _of_setup(correlation_curve),
    "example_map": example_map,
}
