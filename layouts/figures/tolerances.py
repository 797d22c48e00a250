"""How loose a design's sensors may be, alone and two together."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classifier.inference import requirements
from classifier.model.designs import Design, Uses
from classifier.model.study import Study
from classifier.model.uses import leading, looks_by_sensor, use_label
from classifier.support.arrays import Floats
from classifier.support.errors import counted, listing
from classifier.trade import tolerances
from classifier.trade.variations import at_level
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, heatmap, ringed_point
from layouts.figures.subject import with_sensors
from layouts.tables import Table


def error_label(study: Study, uses: Uses, test: str) -> str:
    return study.sensor(test, leading(uses[test])).kind.field_label(study.unit(study.test(test)))


def pair(analysis: Analysis, test: str, other_test: str, design: Any = "a") -> Figure:
    study, about = analysis.study, with_sensors(analysis, design)
    uses = about.design
    xs, ys, results = analysis.sweeps.run(tolerances.pair, uses, test, other_test)
    values = np.array([[about.measure.of(each) for each in row] for row in results])
    ends = float(values.min()), float(values.max()) + 1e-9
    cells = heatmap(values, xs.tolist(), ys.tolist(), theme.VALUE_SCALE, ends, about.label)
    x, y = (
        [sensor.kind.level(sensor.error)]
        for sensor in (study.sensor(each, leading(uses[each])) for each in (test, other_test))
    )
    across, up = (f"{each}: {error_label(study, uses, each).lower()}" for each in (test, other_test))

    def cells_axis(title: str, steps: Floats) -> Json:
        return axis(title, showgrid=False, range=[1.5 * steps[0] - 0.5 * steps[1], 1.5 * steps[-1] - 0.5 * steps[-2]])

    return Figure(
        f"Two sensors’ errors together, for {about.name}",
        about.provenance(each for row in results for each in row),
        Table.of_grid(
            f"{up}, by {across}",
            [formats.general(each, 4) for each in ys],
            [formats.general(each, 4) for each in xs],
            values,
        ),
        [cells | {"hovertemplate": "%{x:.3g}, %{y:.3g}: %{z:.3f}<extra></extra>"}, ringed_point(x, y, "As specified")],
        {"xaxis": cells_axis(across, xs), "yaxis": cells_axis(up, ys), "showlegend": True, "barmode": "overlay"},
    )


def _limits(analysis: Analysis, uses: Design) -> tolerances.Limits:
    return analysis.sweeps.run(tolerances.loosest, uses)


def loosest_verdict(analysis: Analysis, design: Any = "a") -> str:
    about = with_sensors(analysis, design)
    uses, name = about.design, about.name
    limits = _limits(analysis, uses)
    demands = listing(map(str, requirements.demands(limits.demands)))
    together, opening = limits.together.nearest, "under the model, " if analysis.study.data else ""
    opening += "with its plan unchanged, " * bool(uses.plan)
    error_free = all(sensor.error_free for each in uses.items() for sensor, _ in analysis.study.looks(*each))
    if error_free and not limits.met:
        answer = f"the sensors of {name} are all error-free, and still do not give {demands}"
    elif together.loosest is None:
        answer = f"no size of the errors of {name}, from none to ten times those specified, gives {demands}"
    elif error_free:
        answer = f"the sensors of {name} are all error-free. The table shows how far each could slip and keep {demands}"
    elif together.tightest is not None:
        span = f"{together.tightest:g} to {together.loosest:g} times their size" + " or more" * together.unbounded
        answer = (
            f"{name} {'gives' if limits.met else 'would give'} {demands} with all its errors at {span}. Finer sensors "
            "lead the rule to trade one error for another"
        )
    elif not limits.met:
        answer = f"to give {demands}, the errors of {name} must all shrink to {together.loosest:g} of their size"
    else:
        growth = f"{together.loosest:g} times" + " or more" * together.unbounded
        answer = f"the errors of {name} can all grow {growth} and keep {demands}"
    return formats.sentence(opening + answer)


def loosest(analysis: Analysis, design: Any = "a") -> Figure:
    study, about = analysis.study, with_sensors(analysis, design)
    uses, name = about.design, about.name
    limits, rows = _limits(analysis, uses), []
    for test, limit in limits.each.items():
        measured, sensor = study.test(test), study.sensor(test, leading(uses[test]))
        allowed, tightest = (
            None if level is None else formats.error(measured, at_level(sensor, level, measured.size))
            for level in (limit.nearest.loosest, limit.nearest.tightest)
        )
        remarks = [f"Finer than {tightest}, the rule would trade one error for another."] * bool(tightest)
        remarks += [f"Any {'looser ' * bool(tightest)}error tried will do."] * limit.nearest.unbounded
        if limit.coarse_bins and not sensor.error_free:
            remarks.append("The bins are too coarse for a finer sensor to matter.")
        if len(looks := looks_by_sensor(uses[test])) > 1:
            remarks.append(f"Of {use_label(leading(uses[test]))}, beside {counted(len(looks) - 1, 'other sensor')}.")
        rows.append([test, formats.error(measured, sensor), allowed or "misses at every error", " ".join(remarks)])
    assumed = (
        ""
        if study.requirements.demanding
        else f" The study demands no performance, so a loss of {tolerances.DEFAULT_LOSS:g} is allowed."
    )
    if study.requirements.demanding and limits.demands != study.requirements:
        assumed += " The error that the demands leave open may grow by a tenth, or to 5%."
    if study.requirements.demanding and study.requirements.confidence:
        assumed += " This is with the histograms as stated: looser sensors pass fewer redraws."
    note = f"One sensor at a time. Unless a remark says otherwise, every tighter error tried will do too.{assumed} "
    note += "The plan stays as it is. " * bool(uses.plan) + formats.predictions(limits.error)
    return Figure(
        f"The loosest error of each sensor, for {name}", note, Table(["Test", "Specified", "Loosest", "Remark"], rows)
    )


KINDS: dict[str, Callable[..., Figure]] = {"pair": pair, "loosest": loosest}
