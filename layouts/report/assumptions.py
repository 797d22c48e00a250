"""The report's last section: every input, the data's credit, the version and the seeds."""

from collections.abc import Iterator
from importlib.metadata import version

from classifier.model import designs, losses
from classifier.model.sensors import Sensor
from classifier.model.settings import Decision
from classifier.model.study import Study, Suite
from classifier.model.uses import use_label
from classifier.support.errors import counted
from layouts import formats, words
from layouts.figures import histograms, subtypes
from layouts.figures.base import Figure
from layouts.tables import Table, Value

_MOST_ACROSS = 8  # Classes that fit as columns.
_OF_A_SURVEY = (
    "The survey takes its labels as right, the classes as the only ones, and the way that they vary as the same all "
    "over the map. Its chances come from kriging the classes and the features. They are tuned on samples that are "
    "held out together with their surroundings, to distances like those from the map’s cells to the samples."
)


def assumptions(study: Study) -> Iterator[str | Figure]:
    yield from filter(None, study.notes.split("\n"))
    yield from _of_a_trade_study(study) if study.kind == "trade" else []
    yield from [_OF_A_SURVEY] * bool(study.points)
    for source in study.files:
        fingerprint, credit = getattr(source, "fingerprint", None), getattr(source, "credit", "")
        what = f"{counted(fingerprint.rows, 'row')} of {source.file}" if fingerprint else source.file
        yield f"Data: {what}, SHA-256 {source.sha256[:32]} {source.sha256[32:]}. {credit}".strip()
    seeds = (
        f"Seeds: {study.doubt.seed} for redraws, {study.simulation.seed} for simulations, 0 for estimates and folds, "
        "and 1 for the search’s samples. "
    ) * (study.kind == "trade")
    yield f"Made by Tradespace {version('tradespace')}. {seeds}The same study always gives the same numbers."


def _of_a_trade_study(study: Study) -> Iterator[str | Figure]:
    within = "a class’s subtype" if study.subtypes.split else "a class"
    yield f"Tests are taken to be independent within {within}, and a true value to be uniform within its bin."
    classes: list[list[Value]] = [
        [each.name, share, each.miss_cost, each.notes]
        for each, share in zip(study.classes, study.priors.tolist(), strict=True)
    ]
    yield Figure("Classes", "", _noted(["Class", "Prior", "Miss cost"], classes))
    if study.decision != Decision():
        table = losses.stated(study)
        outcomes = [*study.class_names, losses.NO_DECISION][: table.shape[1]]
        grid = Table.of_grid("True class", study.class_names, outcomes, table)
        yield Figure("Losses", "What each decision (columns) loses, for each true class (rows).", grid)
    if study.tests:
        yield _histograms(study)
    if study.subtypes.split:
        yield from [subtypes.largest(study)] if study.has_fitted_subtypes else _stated_subtypes(study)
    if study.report.plot_histograms:
        yield from (histograms.priors(study, test, ()) for test in study.tests)
    yield from (f"{test.name}: {test.notes}" for test in study.tests if test.notes)
    if study.suites:
        shared: list[list[Value]] = [
            [each.name, each.cost, *_further(study, each), each.notes] for each in study.suites
        ]
        note = "A suite’s shared cost is paid once by any design that uses it."
        if study.has_use_costs:
            note += (
                f" Its use cost is paid once for each object sent to it. The volume is {formats.amount(study.volume)}."
            )
        yield Figure("Suites", note, _noted(["Suite", "Shared cost", *_further_names(study)], shared))
        yield from _sensors(study)
    if study.designs:
        saved = _noted(
            ["Design", "Tests"],
            [[each.name, _described(designs.resolve(study, each.name)), each.notes] for each in study.designs],
        )
        yield Figure("Saved designs", "", saved)


def _described(design: designs.Design) -> str:
    return design.label() + f". Its plan: {design.plan}" * bool(design.plan)


def _further_names(study: Study) -> list[str]:
    return [*["Each use"] * study.has_use_costs, *study.resource_names]


def _further(study: Study, priced: Suite | Sensor) -> list[float]:
    return [*[priced.use_cost] * study.has_use_costs, *(priced.resources.get(each, 0) for each in study.resource_names)]


def _noted(header: list[str], rows: list[list[Value]]) -> Table:
    """Each row ends in its notes, which get a column only if there are any."""
    return (
        Table([*header, "Notes"], rows) if any(row[-1] for row in rows) else Table(header, [row[:-1] for row in rows])
    )


def _histograms(study: Study) -> Figure:
    note = "The probability of each true state, given the class."
    if len(study.classes) <= _MOST_ACROSS:
        rows: list[list[Value]] = [
            [(formats.with_unit(study, test) + ", periodic" * test.periodic) * (not place), state, *column]
            for test in study.tests
            for place, (state, column) in enumerate(
                zip(test.state_labels, study.probabilities(test).T.tolist(), strict=True)
            )
        ]
        return Figure("Histograms", note, Table(["Test", "State", *study.class_names], rows, 3, 2))
    columns = {
        f"{formats.with_unit(study, test)}: {state}": column
        for test in study.tests
        for state, column in [*zip(test.state_labels, study.probabilities(test).T.tolist(), strict=True)][
            : 1 if test.size == 2 else None
        ]
    }
    note += " Of two states, only the first is listed." * any(test.size == 2 for test in study.tests)
    return Figure(
        "Histograms",
        note,
        Table.of_grid("Class", study.class_names, [*columns], [*zip(*columns.values(), strict=True)], 3),
    )


def _stated_subtypes(study: Study) -> Iterator[Figure]:
    own = study.subtypes
    for each, span in zip(study.classes, own.spans, strict=True):
        if each.subtypes:
            rows: list[list[Value]] = [["Share of the class", "", *own.shares[span].tolist()]]
            for test in (test for test in study.tests if isinstance(test.histograms[each.name], dict)):
                columns = zip(test.state_labels, study.subtype_probabilities(test)[span].T.tolist(), strict=True)
                rows += [
                    [formats.with_unit(study, test) * (not place), state, *column]
                    for place, (state, column) in enumerate(columns)
                ]
            note = "In a test that is not listed, each subtype has the class’s own histogram."
            yield Figure(f"Subtypes of {each.name}", note, Table(["Test", "State", *each.subtypes], rows, 3, 2))


def _sensors(study: Study) -> Iterator[Figure]:
    offered = [
        (test, use_label(use), study.sensor(test.name, use))
        for test in study.tests
        for use in designs.options(study, test.name)
    ]
    looking = any(sensor.persistence or sensor.most_looks > 1 for *_, sensor in offered)
    rows: list[list[Value]] = [
        [
            test.name,
            name,
            formats.error(test, sensor),
            sensor.availability,
            sensor.cost,
            *_further(study, sensor),
            *[sensor.most_looks, sensor.persistence] * looking,
        ]
        for test, name, sensor in offered
    ]
    note = (
        "±% is uniform within a share of the value, ± within a fixed amount, and σ is normal. ≈ marks an error matrix."
    )
    header = ["Test", "Sensor", "Specification", "Availability", formats.cost_label(study), *_further_names(study)]
    header += ["Most looks", "Persistence"] * looking
    if words.has_sensors(study):
        yield Figure("Sensors", note, Table(header, rows))
    else:
        yield Figure(
            "The tests’ costs", "", Table(["Test", "From", *header[4:]], [[*row[:2], *row[4:]] for row in rows])
        )
    for test, name, sensor in offered:
        if sensor.matrix:
            table = Table.of_grid("True state", test.state_labels, test.state_labels, sensor.matrix)
            yield Figure(
                f"Error matrix of {test.name}, as read by {name}", "Rows are true states, and columns readings.", table
            )
