"""The commands that classify a table's rows, and fit a study to them."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from command_line import studies
from command_line.options import (
    AsJson,
    Columns,
    Decimal,
    Encoding,
    Header,
    HeaderRow,
    Sheet,
    StudyName,
    not_an_input,
    pairs,
    print_json,
)


def classify(
    study: StudyName,
    cases: Annotated[Path, typer.Argument(help="A table with a column for each test.")],
    design: Annotated[str | None, typer.Option(help="A suite, a saved design, A or B. By default, A.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write the results here, as CSV.")] = None,
    column: Columns = None,
    sheet: Sheet = None,
    header: Header = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """A table, with a decision and posteriors beside each row."""
    import classifier
    from classifier.data import case_tables
    from classifier.files.study_file import write_atomically
    from layouts import case_files, terminal

    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise classifier.StudyError("The results are written as CSV, which spreadsheets open. End the name in .csv.")
    analysis = studies.analysis(study)
    table = classifier.read_table(cases, sheet, header, decimal, header_row=header_row, encoding=encoding)
    results = case_tables.decisions(
        analysis.study, design or analysis.sides[0].design, table, pairs(column, "--column")
    )
    if output:
        write_atomically(not_an_input(output, study, cases), "".join(case_files.csv_parts(table, results)).encode())
    elif as_json:
        print(case_tables.with_cells(table, results).reset_index().to_json(orient="records", double_precision=15))
    else:
        terminal.show(case_files.preview(table, results))


def fit(
    data: Annotated[Path, typer.Argument(help="CSV, tab-separated text, xlsx, xls or ods.")],
    label: Annotated[str, typer.Option(help="The column of classes, by name or by number.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file to write.")],
    test: Annotated[
        list[str] | None, typer.Option(help="A column to use. By default, all that look like tests.")
    ] = None,
    merge: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=CLASS", help="Rename a label; no class drops it.")
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=TEXT", help="A placeholder for no value.")
    ] = None,
    name: Annotated[list[str] | None, typer.Option(metavar="COLUMN=NAME", help="A name for a column's test.")] = None,
    cost: Annotated[list[str] | None, typer.Option(metavar="COLUMN=COST", help="A test's cost. By default, 1.")] = None,
    group: Annotated[str | None, typer.Option(help="Hold out together the rows that share this column.")] = None,
    priors: Annotated[Literal["equal", "observed"], typer.Option()] = "equal",
    subtypes: Annotated[
        str, typer.Option(metavar="auto|N", help="The most for a class; 1 takes the tests as independent.")
    ] = "auto",
    yardstick: Annotated[bool, typer.Option("--yardstick", help="Also score gradient boosting.")] = False,
    sheet: Sheet = None,
    header: Header = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_spelt: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Keep apart its labels that differ only in case.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over another study at that path.")] = False,
    as_json: AsJson = False,
) -> None:
    """A study from labelled data, with its held-out score."""
    import classifier
    from layouts import terminal

    table = classifier.read_table(
        data, sheet, header, decimal, header_row=header_row, encoding=encoding, as_spelt=as_spelt or ()
    )
    most_subtypes: Any = int(subtypes) if subtypes.isdecimal() else subtypes
    fitted = classifier.fit(
        table,
        label,
        test,
        priors=priors,
        classes=pairs(merge, "--merge"),
        missing=pairs(missing, "--missing"),
        group=group,
        subtypes=most_subtypes,
        names=pairs(name, "--name"),
        costs=pairs(cost, "--cost"),
    )
    taken = not_an_input(output, data).exists() and output.stat().st_size
    if taken and not replace and classifier.load(output) != fitted.study:
        raise classifier.StudyError(f"{output} already holds another study. Choose another name, or add --replace.")
    scores = {"held_out": fitted.held_out.as_dict(), "prediction": fitted.predicted.as_dict()}
    scores["independent"] = fitted.independent.as_dict()
    if yardstick:
        scores["yardstick"] = fitted.yardstick.as_dict()
    classifier.save(fitted.study, output)
    studies.store().adopt(data)
    print_json(scores | {"set_aside": [*fitted.observations.audit()]}) if as_json else terminal.fitted(
        fitted, yardstick
    )
