"""Classify: one case from its readings, or a whole table of them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study, Test
from classifier.model.uses import SensorName, Use, each_look, use_label
from classifier.support import units
from classifier.support.errors import StudyError, counted, listing
from classifier.workspace.analysis import Analysis
from layouts import case_files, controls, formats, rules
from layouts.components import (
    View,
    columns,
    exhibit,
    fault,
    heading,
    lead,
    note,
    panel,
    picked,
    row,
    stack,
    table,
    with_sidebar,
)
from layouts.controls import button, labelled, request_with_view, show, upload
from layouts.data import matching, uploads
from layouts.figures import cases
from layouts.views import reading_key

if TYPE_CHECKING:
    import pandas as pd

    from classifier.data.cases import Case
    from classifier.files.tables.reading import DataTable

ANSWER, READINGS, CASES = "case-answer", "case-readings", "case-table"
_KEY, _PREVIEWED = "cases", 50


def page() -> Component:
    return with_sidebar(panel(READINGS, "card"), stack(panel(ANSWER, "card"), panel(CASES, "card")))


def _side(view: View) -> str:
    return picked(view, "classifier", "ab")


def _typed(view: View, test: str, use: Use) -> list[str]:
    return [view.get(reading_key(test, look)) or "" for look in range(len(each_look(use)))]


def _readings(analysis: Analysis, view: View) -> dict[str, str | list[str]]:
    """A test's looks go as far as the last that is filled in."""
    found: dict[str, str | list[str]] = {}
    for test, use in analysis.design(_side(view))[0].items():
        if count := max((look + 1 for look, text in enumerate(_typed(view, test, use)) if text), default=0):
            looks = _typed(view, test, use)
            found[test] = looks[0] if len(looks) == 1 else looks[:count]
    return found


def readings(analysis: Analysis, view: View) -> list[Any]:
    study, side = analysis.study, _side(view)
    design, designs = analysis.design(side)[0], {each: analysis.design(each)[1] for each in "ab"}
    filled = [
        reading_key(test, n) for test, use in design.items() for n, text in enumerate(_typed(view, test, use)) if text
    ]
    try:
        wanted = cases.case_of(analysis, side, _readings(analysis, view)).next if design.plan else []
    except StudyError:
        wanted = []  # The answer says what is wrong, and the field must stay, to be put right.

    def lines(name: str) -> Iterator[Component]:
        """One for each of the test's sensors."""
        test, sensors, typed = study.test(name), each_look(design[name]), _typed(view, name, design[name])
        gaps, style = bool(design.plan) or len(sensors) > 1, "inline apart reading" + " wanted" * (name in wanted)
        for sensor in dict.fromkeys(sensors):
            fields = [_field(test, n, sensors, text, gaps) for n, text in enumerate(typed) if sensors[n] == sensor]
            control = fields[0] if len(fields) == 1 else html.Span(fields, className="looks")
            caption = formats.with_unit(study, test) + f", by {use_label(sensor)}" * (len(sensors) > 1)
            yield row(labelled(caption, control, wide=True), style=style)

    tests = chain.from_iterable(design.plan.stages) if design.plan and design.plan.stages else design
    return [
        labelled("The sensors of", controls.select("Design", side, designs, controls.into("classifier")), wide=True),
        heading(
            "Readings", button("Clear", show(**dict.fromkeys(filled, "")), "Clear the readings", "quiet", not filled)
        ),
        *chain.from_iterable(map(lines, tests)),
    ]


def _field(test: Test, look: int, sensors: Sequence[SensorName], value: str, gaps: bool) -> Component:
    """With `gaps`, a look that gave no reading differs from one that is not yet made."""
    name = f"Reading of {test.name}" + f", look {look + 1}, by {use_label(sensors[look])}" * (len(sensors) > 1)
    action = controls.into(reading_key(test.name, look))
    if not test.states:
        return controls.field("number", name, value, action)
    states = (*test.states, *[cases.NO_READING] * gaps)
    return controls.select(name, value, {"": "–", **{state: state for state in states}}, action)


def _following(analysis: Analysis, view: View, case: "Case") -> list[Any]:
    """The answer's lead, where there is a plan to follow."""
    study, design = analysis.study, analysis.design(_side(view))[0]
    spent = design.with_sensors(study, {test: design[test] for test in case.made}).costs.use
    account = f"{counted(len(case.made), 'test')} made, for {formats.cost(study, spent)}."
    if extra := [test for test in case.evidence if test not in (*case.made, *case.next)]:
        account += f" The plan has not asked for {listing(extra, 'or', 4)}, but every reading counts."
    if not case.next:
        return [lead(f"Stop testing. {verdict(case)}"), html.P(account)]
    more = design.with_sensors(study, {test: design[test] for test in (*case.made, *case.next)}).costs.use - spent
    blanks = {
        reading_key(test, look): cases.NO_READING if study.test(test).states else "n/a"
        for test in case.next
        for look, text in enumerate(_typed(view, test, design[test]))
        if not text
    }
    so_far = f"{account} If you stopped here: {verdict(case)}" if case.made else "Enter each reading on the left."
    return [
        lead(f"Next, test {listing(case.next, most=8)}, for {formats.cost(study, more)}."),
        row(
            html.P(so_far),
            button("It gave no reading" if len(blanks) == 1 else "They gave no reading", show(**blanks)),
            style="spread",
        ),
    ]


def verdict(case: "Case") -> str:
    if not case.rivals:
        return "No class explains these readings."
    likeliest = case.rivals[0]
    if case.decision is not None:
        said = f"decide {case.decision}, which has a probability of {formats.percent(case.posterior[case.decision])}"
        said += f": {likeliest} is likelier, but the rule risks less this way" * (
            case.posterior[likeliest] > case.posterior[case.decision] + 1e-9
        )
    elif case.tied:
        said = f"it is a tie between {listing([*case.tied, 'no decision'][: max(2, len(case.tied))], most=5)}"
    else:
        said = (
            f"make no decision: the likeliest class, {likeliest}, has only {formats.percent(case.posterior[likeliest])}"
        )
    if not case.fits_no_class:
        return formats.sentence(said if case.evidence else f"with no readings, {said}")
    why = (
        f"no class gives its {listing(case.unexplained, 'or', 4)}"
        if case.unexplained
        else "its readings are too unlikely under every one"
    )
    return f"This fits no class: {why}. If it must be one of them, {said}."


def _unexplained(study: Study, name: str, reading: str | list[str]) -> str:
    from classifier.files.tables.cells import quantity

    if isinstance(reading, list):
        return f"Looks that no class can give are set aside, among {name} = {cases.spelt(reading)}."
    test, found = study.test(name), quantity(reading.strip())
    unit = study.unit(test)
    readable = not test.continuous or (found and (not found.unit or units.conversion(found.unit, unit)))
    why = "no class can give it" if readable else f"it is not a number{f' in {unit}' * bool(unit)}"
    return f"Set aside, since {why}: {test.name} = {reading}."


def _likeliest_subtype(study: Study, case: "Case") -> str:
    """Fitted subtypes have no names that would mean anything."""
    if study.has_fitted_subtypes or not (chances := case.subtypes.get(case.decision or "")):
        return ""
    name = max(chances, key=chances.__getitem__)
    return f"If it is {case.decision}, its likeliest subtype is {name} ({formats.percent(chances[name])})."


def answer(analysis: Analysis, view: View) -> list[Any]:
    options: dict[str, Any] = {"design": _side(view), "readings": _readings(analysis, view)}
    case = cases.case_of(analysis, **options)
    given, design = (
        {test: cases.spelt(each) for test, each in options["readings"].items()},
        analysis.design(_side(view))[0],
    )
    aside = [_unexplained(analysis.study, test, options["readings"][test]) for test in case.unexplained]
    aside += [
        f"Counted as no reading, since it stands for a missing value: {test} = {given[test]}." for test in case.blank
    ]
    parts = [
        *(_following(analysis, view, case) if design.plan else [lead(verdict(case))]),
        html.P(words) if (words := _likeliest_subtype(analysis.study, case)) else None,
        html.P(" ".join(aside), className="caution") if aside else None,
        note(words) if (words := rules.in_words(analysis.study, design)) else None,
    ]
    if not case.posterior:
        return [
            *parts,
            note(
                "Each reading rules out a class that the others need. Check the readings, or give the sensors some "
                "error."
            ),
        ]
    kinds = ("posterior", "evidence") if case.evidence else ("posterior",)
    parts.append(columns(*(exhibit(analysis, kind, **options) for kind in kinds)))
    untested = len(case.evidence) + len(case.unexplained) < len(design)
    return [*parts, exhibit(analysis, "next_tests", **options) if untested and not design.plan else None]


def classified(analysis: Analysis, view: View) -> tuple["DataTable", "pd.DataFrame"]:
    from classifier.data.case_tables import decisions

    if (origin := uploads.origin(view, _KEY)) is None:
        raise StudyError("No table is open. Choose one first.")
    study, cases_table = analysis.study, analysis.tables.read(origin)
    given = matching.chosen_columns(study, view, _KEY, cases_table)
    return cases_table, decisions(study, analysis.design(_side(view))[0], cases_table, given)


def _columns_of_looks(analysis: Analysis, view: View, cases_table: "DataTable") -> Component | None:
    from classifier.data import look_columns

    study, design = analysis.study, analysis.design(_side(view))[0]
    found = look_columns.of_design(study, design, cases_table, matching.chosen_columns(study, view, _KEY, cases_table))
    looks = [
        f"{column.name} by {use_label(sensor)}"
        for test, own in found.items()
        for column, sensor in zip(own, each_look(design[test]), strict=False)
        if len(each_look(design[test])) > 1
    ]
    return note(f"The looks are {listing(looks)}.") if looks else None


def whole_table(analysis: Analysis, view: View) -> list[Any]:
    title = heading("Classify a whole table", button("Choose a table of cases…", upload(into=_KEY)))
    origin = uploads.origin(view, _KEY)
    if origin is None:
        return [
            title,
            note("It needs a column for each test, numbered if it has several looks. A blank cell is no reading."),
        ]
    try:
        cases_table = analysis.tables.read(origin)
    except StudyError as error:
        return [title, fault(str(error)), uploads.reading_options(view, _KEY)]
    design = analysis.design(_side(view))[0]
    menus = matching.column_menus(analysis.study, view, _KEY, cases_table, design, several_looks=design)
    matches = row(
        *(labelled(formats.with_unit(analysis.study, analysis.study.test(test)), menu) for test, menu in menus.items())
    )
    parts: list[Any] = [title, uploads.reading_options(view, _KEY, cases_table), html.H2("Each test’s column"), matches]
    try:
        results = classified(analysis, view)[1]
    except StudyError as error:
        return [*parts, fault(str(error))]
    parts.append(_columns_of_looks(analysis, view, cases_table))
    counts = [*results["decision"].value_counts().items(), ("with no decision", results["decision"].isna().sum())]
    decided = listing(f"{count:,} {name}" for name, count in counts if count)
    misfits = int(results["remark"].str.contains("(?i)fits no class|no class explains").sum())
    download = request_with_view("classified.csv", name=f"{Path(origin.file).stem}, classified.csv")
    summary = (
        f"{counted(len(results), 'row')} of {origin.file}: {decided}. "
        f"{counted(int((results['remark'] != '').sum()), 'row')} with a remark"
        + (f", of which {misfits:,} {'fits' if misfits == 1 else 'fit'} no class." if misfits else ".")
    )
    if "tests" in results:
        summary += (
            f" By the plan, they cost {formats.cost(analysis.study, float(results['cost'].mean()))} each on average."
        )
    return [
        *parts,
        row(html.P(summary), button("Download the results", download, style="primary"), style="spread"),
        table(case_files.preview(cases_table, results, _PREVIEWED), "The first results"),
    ]
