"""Edits of the spatial settings."""

import re

from classifier.files import pasted
from classifier.model import designs
from classifier.model.spatial_settings import USUAL_AXES, Setup, neighbours
from classifier.model.uses import use_label
from classifier.spatial import paper
from classifier.spatial.from_study import separation_and_noise
from classifier.support import typed
from classifier.support.errors import StudyError, quoted, unknown
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.histograms import painted


def set_axis(work: Workpiece) -> None:
    """The path leads to an axis, and the value is its parameter. Taking the other axis's swaps the two."""
    if work.value not in list(USUAL_AXES):
        raise unknown("parameter", work.value, USUAL_AXES)
    other = "y" if work.key == "x" else "x"
    if work.parent[other]["parameter"] == work.value:
        work.parent["x"], work.parent["y"] = work.parent["y"], work.parent["x"]
    elif work.target["parameter"] != work.value:
        work.target = USUAL_AXES[work.value].document()


def choose_cell(work: Workpiece) -> None:
    """The value is a point of the heatmap."""
    spatial = work.document["spatial"]
    for axis, value in zip("xy", work.value, strict=True):
        spatial["a"][spatial[axis]["parameter"]] = typed.rounded(value, 4)


def preset_paper(work: Workpiece) -> None:
    """The paper's layout and axes. The value is a separation."""
    axes = {"x": ("range", paper.RANGES), "y": ("clustering", paper.CLUSTERINGS)}
    spans = {name: {"parameter": each, "start": values[0], "end": values[-1]} for name, (each, values) in axes.items()}
    work.document["spatial"] |= spans | {"rate": "expected", "a": {"separation": work.value}}
    _stop_comparing(work)


def adopt_estimates(work: Workpiece) -> str | None:
    """The value is a set-up's parameters, which fit the points only together. The axes widen to take them in."""
    spatial = work.document["spatial"]
    spatial["a"] |= ({"anisotropy": 1, "direction": 0} if "range" in work.value else {}) | work.value
    for axis in (spatial["x"], spatial["y"]):
        value = spatial["a"][axis["parameter"]]
        most = 10 if axis["parameter"] == "clustering" else 1e3
        axis |= {"start": min(axis["start"], value), "end": max(axis["end"], min(typed.rounded(1.25 * value, 2), most))}
    if "range" not in work.value:
        return "Your points have no feature, so they give only the clustering. The other parameters are as they were."
    if undetermined := work.fields.get("undetermined"):
        return f"Your points leave the {undetermined} undetermined. The heatmap takes one of the many set-ups that fit."
    return None


def compare_setups(work: Workpiece) -> None:
    """The second set-up starts as a copy of the first, and afterwards comes back as it was left."""
    spatial = work.document["spatial"]
    if work.value:
        spatial |= {"b": spatial["b"] or spatial["a"], "compare": True}
    else:
        _stop_comparing(work)


def _stop_comparing(work: Workpiece) -> None:
    if work.study.spatial.comparing:
        work.document["spatial"]["compare"] = False


def _set_sites(work: Workpiece, sites: list[list[float]]) -> str | None:
    dropped = work.target["label_counts"] and len(sites) != len(work.target["sites"])
    work.target |= {"sites": sites, "label_counts": None if dropped else work.target["label_counts"]}
    return "The label counts are back at their default, since the number of sites changed." if dropped else None


def preset_sites(work: Workpiece) -> str | None:
    """From here on, the paths lead to a set-up."""
    return _set_sites(work, [list(site) for site in neighbours(work.value)])


def toggle_site(work: Workpiece) -> str | None:
    sites, site = work.target["sites"], list(work.value)
    return _set_sites(work, [each for each in sites if each != site] if site in sites else [*sites, site])


def type_sites(work: Workpiece) -> str | None:
    """One site a line, as x and y, under an optional header."""
    rows = pasted.block(re.sub(r"[()\[\]]", "", str(work.value)))
    if len(rows[0]) == 1:
        rows = [row[0].split(",") for row in rows]
    rows = rows[not any(map(typed.bare_number, rows[0])) :]
    for row in rows:
        if len(row) != 2:
            raise StudyError(f"{quoted(' '.join(row))} is not a site. Give x and y, one site a line.")
    values = typed.numbers([cell for row in rows for cell in row])
    return _set_sites(work, [values[at : at + 2] for at in range(0, len(values), 2)])


def take_from_study(work: Workpiece) -> None:
    """The fields name two classes, a test and one of that test's sensors."""
    study, fields = work.study, work.fields
    test = work.present_name("test", fields["test"], study.test_names)
    first, second = (work.present_name("class", fields[each], study.class_names) for each in ("first", "second"))
    offered = {use_label(use): use for use in designs.options(study, test)}
    use = offered[work.present_name("suite", fields["sensor"], [*offered])]
    separation, noise = separation_and_noise(study, first, second, test, use)
    work.target |= {"separation": typed.rounded(separation, 4), "noise": typed.rounded(noise, 4)}


def paint_counts(work: Workpiece) -> None:
    weights = list(Setup.checked(work.target).count_weights)
    # The first and last counts, of a single class, must stay at zero.
    work.target["label_counts"] = painted(
        weights, [(bar, height) for bar, height in work.value if 0 < bar < len(weights) - 1]
    )


def type_counts(work: Workpiece) -> None:
    work.target["label_counts"] = typed.number_list(work.value) if str(work.value).strip() else None


OPERATIONS: tuple[Operation, ...] = (
    set_axis,
    preset_paper,
    adopt_estimates,
    choose_cell,
    take_from_study,
    compare_setups,
    preset_sites,
    toggle_site,
    type_sites,
    paint_counts,
    type_counts,
)
