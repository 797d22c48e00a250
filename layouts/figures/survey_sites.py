"""Where to sample next, and what more samples would bring."""

from collections.abc import Callable

from classifier.workspace.analysis import Analysis
from layouts import formats, surveys, theme
from layouts.figures.base import Figure, axis, label, rule, scatter
from layouts.tables import Table, Value


def next_sites(analysis: Analysis) -> Figure:
    sites, asked = analysis.survey.next_sites(), analysis.study.survey
    rows: list[list[Value]] = [
        [
            formats.general(rank),
            *(formats.numeral(each, f"{each:,.10g}") for each in (x, y)),
            *map(formats.general, row[:1]),
            *map(str, row[1:]),
            formats.numeral(gain, f"{100 * gain:.3f}%"),
            formats.numeral(after, f"{after:.2%}"),
        ]
        for rank, x, y, gain, after, *row in sites.itertuples(name=None)
    ]
    header = ["Rank", *sites.columns[:2], *(name.capitalize() for name in sites.columns[4:]), "Gain", "Error after"]
    among = f"the rows of {asked.candidates.file}" if asked.candidates else "the map’s cells"
    note = f"Chosen among {among}. A gain is what a site is expected to take off the map’s error, after those above it."
    note += f" Only {len(sites)} are not already sampled." * (len(sites) < asked.next_sites)
    return Figure("Next sites", note, Table(header, rows))


def outlook(analysis: Analysis) -> Figure:
    found, target = analysis.survey.outlook(), analysis.survey.target
    needed = found.samples_needed(target)
    reach = max(2 * needed, 3 * analysis.study.survey.next_sites, 20) if needed is not None else found.samples[-1]
    traces = [
        scatter(
            found.samples,
            found.errors,
            line={"color": theme.ACCENT},
            hovertemplate="%{x} more: %{y:.1%}<extra></extra>",
        )
    ]
    if needed:
        traces.append(
            scatter([needed], [target], "", "markers", marker={"size": 9, "color": theme.ACCENT}, hoverinfo="skip")
        )
    layout = {
        "xaxis": axis("More samples", range=[0, int(min(reach, found.samples[-1]))], tickformat=",d"),
        "yaxis": axis(
            "The map’s error",
            range=[0, 1.08 * max(float(found.errors[0]), target)],
            tickformat=".0%" if found.errors[0] > 0.05 else ".1%",
        ),
        "shapes": [rule(target)],
        "annotations": [
            label(f"Target, {formats.percent(target)}", 0, target, xref="x domain", xanchor="left", yanchor="top")
        ],
    }
    note = (
        f"{surveys.needed(analysis)} This forecast may sample anywhere on the map, and takes the variogram as true; "
        "fit again as samples come in."
    )
    table = Table(
        ["More samples", "The map’s error"], [*zip(found.samples.tolist(), found.errors.tolist(), strict=True)]
    )
    return Figure("What more samples would bring", note, table, traces, layout, 300)


KINDS: dict[str, Callable[..., Figure]] = {"next_sites": next_sites, "outlook": outlook}
