"""Classify: one case from its readings, or a whole table of them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study, Test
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


def _readings(analysis: Analysis, view: View) -> dict[str, str]:
    return {test: text for test in analysis.design(_side(view))[0] if (text := view.get(reading_key(test)))}


def readings(analysis: Analysis, view: View) -> list[Any]:
    side, given = _side(view), _readings(analysis, view)
    designs = {each: analysis.design(each)[1] for each in "ab"}

    def field(test: Test) -> Component:
        name = f"Reading of {test.name}"
        value = given.get(test.name, "")
        action = controls.into(reading_key(test.name))
        control = (
            controls.select(name, value, {"": "–", **{state: state for state in test.states}}, action)
            if test.states
            else controls.field("number", name, value, action)
        )
        return row(labelled(formats.with_unit(analysis.study, test), control, wide=True), style="inline apart")

    return [
        labelled("The sensors of", controls.select("Design", side, designs, controls.into("classifier")), wide=True),
        heading(
            "Readings",
            button(
                "Clear", show(**dict.fromkeys(map(reading_key, given), "")), "Clear the readings", "quiet", not given
            ),
        ),
        *(field(analysis.study.test(test)) for test in analysis.design(side)[0]),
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


def _unexplained(study: Study, name: str, reading: str) -> str:
    from classifier.files.tables.cells import quantity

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
    given = options["readings"]
    aside = [_unexplained(analysis.study, test, given[test]) for test in case.unexplained]
    aside += [
        f"Counted as no reading, since it stands for a missing value: {test} = {given[test]}." for test in case.blank
    ]
    parts = [
        lead(verdict(case)),
        html.P(words) if (words := _likeliest_subtype(analysis.study, case)) else None,
        html.P(" ".join(aside), className="caution") if aside else None,
        note(words) if (words := rules.in_words(analysis.study, analysis.design(options["design"])[0])) else None,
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
    untested = len(case.evidence) + len(case.unexplained) < len(analysis.design(options["design"])[0])
    return [*parts, exhibit(analysis, "next_tests", **options) if untested else None]


def classified(analysis: Analysis, view: View) -> tuple["DataTable", "pd.DataFrame"]:
    from classifier.data.case_tables import decisions

    if (origin := uploads.origin(view, _KEY)) is None:
        raise StudyError("No table is open. Choose one first.")
    study, cases_table = analysis.study, analysis.tables.read(origin)
    given = matching.chosen_columns(study, view, _KEY, cases_table)
    return cases_table, decisions(study, analysis.design(_side(view))[0], cases_table, given)


def whole_table(analysis: Analysis, view: View) -> list[Any]:
    title = heading("Classify a whole table", button("Choose a table of cases…", upload(into=_KEY)))
    origin = uploads.origin(view, _KEY)
    if origin is None:
        return [title, note("It needs a column for each test. Blank cells count as no reading.")]
    try:
        cases_table = analysis.tables.read(origin)
    except StudyError as error:
        return [title, fault(str(error)), uploads.reading_options(view, _KEY)]
    menus = matching.column_menus(analysis.study, view, _KEY, cases_table, analysis.design(_side(view))[0])
    matches = row(
        *(labelled(formats.with_unit(analysis.study, analysis.study.test(test)), menu) for test, menu in menus.items())
    )
    parts = [title, uploads.reading_options(view, _KEY, cases_table), html.H2("Each test’s column"), matches]
    try:
        results = classified(analysis, view)[1]
    except StudyError as error:
        return [*parts, fault(str(error))]
    counts = [*results["decision"].value_counts().items(), ("with no decision", results["decision"].isna().sum())]
    decided = listing(f"{count:,} {name}" for name, count in counts if count)
    misfits = int(results["remark"].str.contains("(?i)fits no class|no class explains").sum())
    download = request_with_view("classified.csv", name=f"{Path(origin.file).stem}, classified.csv")
    summary = (
        f"{counted(len(results), 'row')} of {origin.file}: {decided}. "
        f"{counted(int((results['remark'] != '').sum()), 'row')} with a remark"
        + (f", of which {misfits:,} {'fits' if misfits == 1 else 'fit'} no class." if misfits else ".")
    )
    return [
        *parts,
        row(html.P(summary), button("Download the results", download, style="primary"), style="spread"),
        table(case_files.preview(cases_table, results, _PREVIEWED), "The first results"),
    ]
