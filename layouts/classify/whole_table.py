"""Classifying a whole table of cases."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.uses import each_look, use_label
from classifier.support import typed
from classifier.support.errors import StudyError, counted, listing
from classifier.workspace.analysis import Analysis
from layouts import case_files, formats
from layouts.classify.readings import chosen_side
from layouts.components import View, fault, heading, note, row, table
from layouts.controls import button, labelled, request_with_view, upload
from layouts.data import matching, uploads

if TYPE_CHECKING:
    import pandas as pd

    from classifier.files.tables.reading import DataTable

_KEY, _PREVIEWED = "cases", 50


def classified(analysis: Analysis, view: View) -> tuple[DataTable, pd.DataFrame]:
    from classifier.data.case_tables import decisions

    study, cases_table = analysis.study, analysis.tables.read(uploads.opened(view, _KEY))
    given = matching.chosen_columns(study, view, _KEY, cases_table)
    return cases_table, decisions(study, analysis.design(chosen_side(view))[0], cases_table, given)


def _columns_of_looks(analysis: Analysis, view: View, cases_table: DataTable) -> Component | None:
    from classifier.data import look_columns

    study, design = analysis.study, analysis.design(chosen_side(view))[0]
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
    design = analysis.design(chosen_side(view))[0]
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
        mean = typed.rounded(float(results["cost"].mean()), 3)
        summary += f" By the plan, these rows cost {formats.cost(analysis.study, mean)} each on average."
    return [
        *parts,
        row(html.P(summary), button("Download the results", download, style="primary"), style="spread"),
        table(case_files.preview(cases_table, results, _PREVIEWED), "The first results"),
    ]
