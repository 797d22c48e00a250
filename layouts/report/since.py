"""What has changed since an earlier study, in its inputs and in its results."""

from collections.abc import Iterator, Sequence

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.model import designs
from classifier.model.merits import MERITS
from classifier.workspace.analysis import Analysis
from classifier.workspace.changes import Change
from classifier.workspace.differences import differences
from layouts import formats
from layouts.figures.base import Figure
from layouts.tables import Table, Value


def inputs(found: Sequence[Change]) -> Figure:
    rows: list[list[Value]] = []
    for each in found:
        texts = each.before, each.after
        rows.append([each.place, *(map(formats.numeral, each.numbers, texts, strict=True) if each.numbers else texts)])
    return Figure("Changes to the inputs", "", Table(["Where", "Before", "Now"], rows))


def results(earlier: Analysis, now: Analysis) -> Iterator[Figure]:
    """The merits, every rate that either study demands, and the cost, of each design that both have."""
    renamed = [each for each in differences(earlier.study, now.study) if each.kind == "renamed"]
    old_design = {
        each.after: each.before for each in renamed if len(each.path) == 3 and each.path[0] in ("suites", "designs")
    }
    old_class = {each.after: each.before for each in renamed if each.path[0] == "classes"}
    measures = {Measure(merit): Measure(merit) for merit in MERITS}
    for name in now.study.class_names:
        for rate in ("detection", "false_alarm"):
            pair = Measure(rate, old_class.get(name, name)), Measure(rate, name)
            if pair[0].of_class in earlier.study.class_names and any(map(_demands, (earlier, now), pair, strict=True)):
                measures[pair[1]] = pair[0]
    rows: list[list[Value]] = []
    for name in now.study.design_names:
        if (was := old_design.get(name, name)) not in earlier.study.design_names:
            continue
        old, new = (
            earlier.scores.headline(designs.resolve(earlier.study, was)),
            now.scores.headline(designs.resolve(now.study, name)),
        )
        method = f"{old.method}, then {new.method}" if old.method != new.method else new.method
        for measure, old_measure in measures.items():
            before, after = old_measure.of(old), measure.of(new)
            rows.append([name, formats.capitalised(str(measure)), before, after, after - before, method])
        rows.append([name, formats.cost_label(now.study), old.cost, new.cost, new.cost - old.cost, ""])
    if rows:
        header = ["Design", "Measure", "Before", "Now", "Change", "Method"]
        yield Figure("Changes to the results", "For each design that both studies have.", Table(header, rows))


def _demands(analysis: Analysis, measure: Measure) -> bool:
    return any(each.measure == measure for each in requirements.demands(analysis.study.requirements))
