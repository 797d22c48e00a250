"""The `tradespace` command. Commands import the engine when they run, so that --help is instant."""

import codecs
import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from classifier import Study
    from classifier.workspace.analysis import Analysis
    from classifier.workspace.given_tables import GivenFiles
    from classifier.workspace.table_store import TableStore

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_PLAINER = dict(zip("−–’“”…±≈σ→×\u00a0", [*'--\'""', "...", "+/-", "~", "sigma", "->", "x", " "], strict=True))

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or an example's name.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="By default, the first free from 8050.")]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in a browser.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
OwnRows = Annotated[Path | None, typer.Option("--data", help="The table that the study was fitted to.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet. By default, the largest that is not hidden.")]
Header = Annotated[bool | None, typer.Option(help="Whether the table has a header row, if that is unclear.")]
HeaderRow = Annotated[int | None, typer.Option(min=1, help="The number of the header's row, if that is unclear.")]
Encoding = Annotated[str | None, typer.Option(help="The text's encoding, such as cp1250 or mac_roman.")]
Columns = Annotated[list[str] | None, typer.Option("--column", metavar="TEST=COLUMN", help="A test's column.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The table's decimal mark, if that is unclear.")]


def _source(study: str) -> Path | str:
    """A file's path or, if there is no such file, an example's name."""
    return Path(study).resolve() if Path(study).is_file() or Path(study).stem != study else study


def _load(study: str, of_any_kind: bool = False) -> Study:
    import classifier
    from classifier.model.study import require_study

    source = _source(study)
    return require_study(
        classifier.load(study) if isinstance(source, Path) else classifier.example(source), of_any_kind
    )


def _store() -> TableStore:
    from classifier.workspace.database import data_folder
    from classifier.workspace.table_store import TableStore

    return TableStore(data_folder())


def _analysis(study: str, data: Path | None = None, of_any_kind: bool = False) -> Analysis:
    """With the study's rows from a file, or from the dashboard's store if they are there."""
    from classifier.workspace.analysis import Analysis

    loaded = _load(study, of_any_kind and data is None)
    if data is None:
        return Analysis(loaded, _survey_files(study, loaded) if loaded.points else _store())
    from classifier.workspace import given_tables

    return Analysis(loaded, given_tables.for_study(loaded, data))


def _survey_files(study: str | None, loaded: Study | None, replacing_points: bool = False) -> GivenFiles:
    from classifier.workspace.given_tables import GivenFiles

    files = GivenFiles(_store())
    if study and loaded and loaded.points:
        for name in files.look_beside(Path(study), [*[loaded.points] * (not replacing_points), *loaded.survey.files]):
            option = "--points" if name == loaded.points.file else "--outline, --grid or --candidates"
            remedy = f"To use it as it is now, give it to tradespace spatial with {option}."
            print(f"{name} has changed since {study} was saved. {remedy}", file=sys.stderr)
    return files


def _pairs(texts: Sequence[str] | None, option: str) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise typer.BadParameter(f"{text} needs an equals sign between its two parts.", param_hint=option)
    return {name: value for name, _, value in (text.rpartition("=") for text in texts or ())}


def _not_an_input(output: Path, *inputs: Path | str) -> Path:
    if output.resolve() in (Path(each).resolve() for each in inputs):
        raise typer.BadParameter(f"{output} is also an input. Choose another name.", param_hint="--output")
    return output


def _print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


@commands.callback(invoke_without_command=True)
def tradespace(context: typer.Context, port: Port = None, browser: Browser = True) -> None:
    """Design trade studies of classification systems. With no command, opens the dashboard."""
    if context.invoked_subcommand is None:
        serve(port=port, browser=browser)
    elif port is not None or not browser:
        raise typer.BadParameter("Put it after the command, as in: tradespace serve --port 8050")


@commands.command()
def serve(
    study: StudyName = "satellite",
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Open the dashboard."""
    import app

    _load(study, of_any_kind=True)
    app.serve(_source(study), port, browser)


@commands.command()
def evaluate(
    study: StudyName,
    design: Annotated[list[str] | None, typer.Option(help="A suite, a saved design, A or B. By default, all.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="Score on this table's rows: held out, if the study was fitted to them.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="The table's column of classes.")] = None,
    column: Columns = None,
    merge: Annotated[list[str] | None, typer.Option(metavar="LABEL=CLASS", help="A label's class.")] = None,
    method: Annotated[str, typer.Option(help="auto, exact or estimate.")] = "auto",
    precision: Annotated[float | None, typer.Option(help="The largest standard error of a cell.")] = None,
    seed: int = 0,
    correlation: Annotated[float, typer.Option(help="Predict as if the tests had this correlation, up to 0.9.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Confusion matrices and merits."""
    import classifier
    from classifier.model import designs, sides
    from layouts import terminal

    analysis, given = _analysis(study), None
    loaded = analysis.study
    if data:
        matches = {"columns": _pairs(column, "--column"), "classes": _pairs(merge, "--merge")}
        given = analysis.tables.scoring_rows(data, label, **matches)
        if lost := given.seen.lost_rows():
            print(lost, file=sys.stderr)
    chosen = {name: designs.resolve(loaded, name) for name in design} if design else sides.every_design(loaded)
    truth = None
    if correlation:
        from classifier.trade.correlation import truth as correlated

        truth = correlated(loaded, correlation)
        print(f"The predictions are for a correlation of {correlation:g} between the tests.", file=sys.stderr)
    predictions = {
        name: classifier.evaluate(loaded, uses, method, precision, seed, truth) for name, uses in chosen.items()
    }
    scoring = {name: given or analysis.tables.rows.scoring(uses) for name, uses in chosen.items()}
    results = {name: rows.result(loaded, chosen[name]) if rows else predictions[name] for name, rows in scoring.items()}
    if as_json:
        listed = [
            {"name": name, **each.as_dict(), **({} if each.modelled else {"prediction": predictions[name].as_dict()})}
            for name, each in results.items()
        ]
        _print_json({"study": loaded.name, "results": listed})
        return
    terminal.results(analysis, results, predictions)


@commands.command()
def search(
    study: StudyName,
    merit: Annotated[str | None, typer.Option(help="Such as diagonal_product, accuracy or miss_cost.")] = None,
    suite: Annotated[list[str] | None, typer.Option(help="A suite that is allowed. By default, all.")] = None,
    budget: Annotated[float | None, typer.Option(help="The most that the recommendation may cost.")] = None,
    detect: Annotated[list[str] | None, typer.Option(metavar="CLASS=P", help="A class's least detection.")] = None,
    false_alarm: Annotated[
        list[str] | None, typer.Option(metavar="CLASS=P", help="A class's greatest false alarm.")
    ] = None,
    undecided: Annotated[str | None, typer.Option(metavar="P", help="The greatest share left undecided.")] = None,
    confidence: Annotated[str | None, typer.Option(metavar="P", help="The share of redraws that must pass.")] = None,
    tune: Annotated[bool | None, typer.Option(help="Whether the rule may be tuned to the demands.")] = None,
    data: OwnRows = None,
    as_json: AsJson = False,
) -> None:
    """The cost–merit front, and a recommendation. Options override the study's requirements."""
    from classifier.support import typed
    from classifier.trade.search.search import with_requirements
    from layouts import terminal

    analysis = _analysis(study, data)
    wanted: dict[str, Any] = {
        "least_detection": {name: typed.number(value) for name, value in _pairs(detect, "--detect").items()},
        "greatest_false_alarm": {
            name: typed.number(value) for name, value in _pairs(false_alarm, "--false-alarm").items()
        },
        "greatest_undecided": undecided and typed.number(undecided),
        "confidence": confidence and typed.number(confidence),
    }
    analysis = analysis.of_study(with_requirements(analysis.study, merit, suite, budget=budget, tune=tune, **wanted))
    with terminal.progress("Searching") as (analysis.effort.progress, _):
        found = analysis.search.result()
    _print_json(found.as_dict()) if as_json else terminal.search(analysis)


@commands.command()
def plan(
    study: StudyName,
    design: Annotated[str | None, typer.Option(help="A suite, a saved design, A or B. By default, A.")] = None,
    price: Annotated[float | None, typer.Option(help="Of one unit of loss. By default, a generous one.")] = None,
    stages: Annotated[int | None, typer.Option(help="Find the best this many. By default, the order is free.")] = None,
    stage: Annotated[list[str] | None, typer.Option(metavar="TEST,TEST", help="One stage. Repeat it for each.")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Add it to the study's file as a design.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="With --save: another file to write.")] = None,
    data: OwnRows = None,
    as_json: AsJson = False,
) -> None:
    """Which of a design's tests to make, in what order, and when to stop."""
    import classifier
    from classifier.model import designs
    from classifier.support import typed
    from classifier.trade.plans import prices
    from classifier.workspace import edits
    from layouts import terminal

    if stage and stages is not None:
        raise typer.BadParameter("Give the stages or their number, not both.", param_hint="--stages")
    if bool(save) != bool(target := output or (save and isinstance(_source(study), Path) and Path(study))):
        raise typer.BadParameter("Give a name with --save and, for an example, a file with --output.")
    analysis = _analysis(study, data)
    loaded = analysis.study
    sensors = designs.resolve(loaded, design) if design else analysis.sides.a.design
    listed = [[each] if each in sensors else typed.names(each) for each in stage] if stage else stages
    with terminal.progress("Planning") as (progress, _):
        price = prices.plan_of(loaded, sensors).price if price is None else price
        result = analysis.scores.headline(classifier.plan(loaded, sensors, price, listed, progress=progress).design)
    if save and target:
        fields = {"name": save, "carried": json.dumps(designs.carried(loaded, result.design))}
        classifier.save(
            edits.apply(loaded, {"op": "save_design", "value": result.design, "fields": fields}).study, target
        )
    _print_json(result.as_dict()) if as_json else terminal.plan(analysis, result)


@commands.command()
def export(
    study: StudyName,
    output: Annotated[Path, typer.Option("--output", "-o", help="The Python file to write.")],
    design: Annotated[
        str | None,
        typer.Option(help="A suite, a saved design, A or B. By default, the one that the report recommends."),
    ] = None,
    data: OwnRows = None,
) -> None:
    """A design, with its rule and its plan, as one Python file that needs no packages."""
    import classifier
    from layouts.report import brief

    analysis = _analysis(study, data)
    if design is None:
        print(brief.headline(analysis.advice), file=sys.stderr)
    classifier.export(analysis.study, design or analysis.advice.found.choice.design, output)


@commands.command()
def prices(
    study: StudyName,
    price_list: Annotated[Path, typer.Argument(metavar="PRICES", help="A table with a row for each test.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file to write.")],
    per_use: Annotated[bool, typer.Option("--per-use", help="A column called only Price is for each use.")] = False,
) -> None:
    """A study with the costs and groups of a price list."""
    import classifier
    from classifier.workspace import edits, pricing

    priced = edits.apply(loaded := _load(study), pricing.edit_for(loaded, price_list, per_use))
    classifier.save(priced.study, _not_an_input(output, price_list))
    print(priced.notice, file=sys.stderr)


@commands.command()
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
    analysis = _analysis(study)
    table = classifier.read_table(cases, sheet, header, decimal, header_row=header_row, encoding=encoding)
    results = case_tables.decisions(
        analysis.study, design or analysis.sides[0].design, table, _pairs(column, "--column")
    )
    if output:
        write_atomically(_not_an_input(output, study, cases), "".join(case_files.csv_parts(table, results)).encode())
    elif as_json:
        print(case_tables.with_cells(table, results).reset_index().to_json(orient="records", double_precision=15))
    else:
        terminal.show(case_files.preview(table, results))


@commands.command()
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
        classes=_pairs(merge, "--merge"),
        missing=_pairs(missing, "--missing"),
        group=group,
        subtypes=most_subtypes,
        names=_pairs(name, "--name"),
        costs=_pairs(cost, "--cost"),
    )
    taken = _not_an_input(output, data).exists() and output.stat().st_size
    if taken and not replace and classifier.load(output) != fitted.study:
        raise classifier.StudyError(f"{output} already holds another study. Choose another name, or add --replace.")
    scores = {"held_out": fitted.held_out.as_dict(), "prediction": fitted.predicted.as_dict()}
    scores["independent"] = fitted.independent.as_dict()
    if yardstick:
        scores["yardstick"] = fitted.yardstick.as_dict()
    classifier.save(fitted.study, output)
    _store().adopt(data)
    _print_json(scores | {"set_aside": [*fitted.observations.audit()]}) if as_json else terminal.fitted(
        fitted, yardstick
    )


@commands.command()
def report(
    study: StudyName,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file ending in .html, .pdf or .xlsx.")],
    since: Annotated[
        str | None, typer.Option(metavar="STUDY", help="An earlier study, to show what has changed.")
    ] = None,
    data: OwnRows = None,
) -> None:
    """The report, as the dashboard makes it."""
    _not_an_input(output, study, data or study)
    _write_report(
        output, _analysis(study, data, of_any_kind=True), _analysis(since, of_any_kind=True) if since else None
    )


def _write_report(output: Path, analysis: Analysis, earlier: Analysis | None = None) -> None:
    from classifier.files.study_file import write_atomically
    from layouts import terminal
    from layouts.report import content, files

    with terminal.progress("Starting") as (analysis.effort.progress, announce):
        write_atomically(output, files.file_content(output.suffix, lambda: content.build(analysis, earlier, announce)))
    print(f"Wrote {output}", file=sys.stderr)


def _values(help_text: str) -> Any:
    return typer.Option(metavar="VALUES", help=f"{help_text} One value, or several for an axis: 0.5,1,2.")


def _of_points(help_text: str, *names: str) -> Any:
    return typer.Option(*names, help=f"Points. {help_text}")


@commands.command()
def spatial(
    study: Annotated[
        str | None, typer.Argument(metavar="[STUDY]", help="Start from a study's spatial settings.")
    ] = None,
    separation: Annotated[str | None, _values("The gap between the classes' means.")] = None,
    ranges: Annotated[str | None, _values("The length scale of correlation.")] = None,
    clusterings: Annotated[str | None, _values("How strongly labels cluster.")] = None,
    noise: Annotated[str | None, _values("The sensor's error.")] = None,
    model: Annotated[str | None, typer.Option(help="exponential, gaussian, spherical or matern.")] = None,
    smoothness: Annotated[float | None, typer.Option(help="Of the Matérn model.")] = None,
    sites: Annotated[str | None, typer.Option(help="4, 8, 12 or 24 neighbours, or offsets: '1,0; 0,1; -1,0'.")] = None,
    label_counts: Annotated[str | None, typer.Option(help="Weights for 0 to n sites in class 1.")] = None,
    labels: Annotated[str | None, typer.Option(help="One labelling of the sites: 1,1,2,…")] = None,
    anisotropy: Annotated[float | None, typer.Option(help="The range along the direction, over that across.")] = None,
    direction: Annotated[float | None, typer.Option(help="In degrees, clockwise from the y axis.")] = None,
    check: Annotated[int, typer.Option(help="Also simulate each cell, with this many draws.")] = 0,
    layout: Annotated[bool, typer.Option("--layout", help="A spatial study's layout, and not its points.")] = False,
    points: Annotated[Path | None, _of_points("A table of labelled points, to map.")] = None,
    columns: Annotated[
        str | None, _of_points("x, y, any features, and the label. By default, the likely ones.")
    ] = None,
    label: Annotated[str | None, _of_points("The column of classes. With it, --columns has no label.")] = None,
    positive: Annotated[str | None, _of_points("A label to set against all the others.")] = None,
    log: Annotated[bool | None, _of_points("Take every feature as its logarithm, or none.")] = None,
    log_of: Annotated[list[str] | None, _of_points("One feature to take as its logarithm.")] = None,
    degrees: Annotated[bool | None, _of_points("What x and y are.", "--degrees/--plane")] = None,
    missing: Annotated[list[str] | None, _of_points("A placeholder for no value.")] = None,
    usual_missing: Annotated[bool | None, _of_points("Take −9999 and the like for no value, as by default.")] = None,
    sheet: Sheet = None,
    header: Header = None,
    header_row: HeaderRow = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    outline: Annotated[Path | None, _of_points("GeoJSON, a GeoPackage, a shapefile or a table of corners.")] = None,
    grid: Annotated[Path | None, _of_points("A table of the map's cells, with any of the features.")] = None,
    candidates: Annotated[Path | None, _of_points("A table of the sites that can be sampled.")] = None,
    next_sites: Annotated[int | None, _of_points("How many sites to rank. By default, 10.", "--next")] = None,
    target: Annotated[str | None, _of_points("An error for the map to reach, such as 15%.")] = None,
    crs: Annotated[str | None, _of_points("The EPSG code of the coordinates, for a GeoPackage.")] = None,
    map_to: Annotated[Path | None, _of_points("Write the map, as .csv or .gpkg.")] = None,
    sites_to: Annotated[Path | None, _of_points("Write the next sites, as .csv or .gpkg.")] = None,
    report_to: Annotated[Path | None, _of_points("Write the report, as .html, .pdf or .xlsx.")] = None,
    save: Annotated[Path | None, _of_points("Write the spatial study, as .toml.")] = None,
    name: Annotated[str | None, _of_points("The study's name. By default, the table's.")] = None,
    as_json: AsJson = False,
) -> None:
    """A layout's error rates, over two of its parameters. Or a survey's map, its error and its next sites."""
    from classifier.spatial import request
    from classifier.support import typed
    from layouts import terminal

    start = _load(study, of_any_kind=True) if study else None
    varied = {"range": ranges, "clustering": clusterings, "separation": separation, "noise": noise}
    correlation = {"model": model, "smoothness": smoothness}
    shape = {"sites": sites, "label_counts": label_counts, "anisotropy": anisotropy, "direction": direction}
    reading = {"sheet": sheet, "header": header, "header_row": header_row, "decimal": decimal, "encoding": encoding}
    choices = {"positive": positive, "log": log_of or log, "geographic": degrees, "usual_missing": usual_missing}
    paths = {"outline": outline, "grid": grid, "candidates": candidates}
    asked = {"next_sites": next_sites, "target": target and typed.number(target), "crs": crs}
    outputs = {"map": map_to, "sites": sites_to, "report": report_to, "study": save}
    of_layout = layout or check or labels or any(each is not None for each in (varied | shape).values())
    of_points = any(each is not None for each in (columns, label, *(paths | asked | outputs).values()))
    if not points and not (start and start.points and (of_points or (start.kind == "spatial" and not of_layout))):
        if of_points:
            raise typer.BadParameter("Those options are for a survey. Give its table.", param_hint="--points")
        answers = request.answer(start.spatial if start else None, varied, shape | correlation, labels, check)
        _print_json({"setups": [each.as_dict() for each in answers]}) if as_json else terminal.spatial(answers)
        return
    from classifier.workspace import survey_request
    from classifier.workspace.analysis import Analysis

    files = _survey_files(study, start, replacing_points=bool(points))
    recipe = survey_request.recipe(
        start.points if start else None, points, reading, files, columns, label, missing, choices
    )
    analysis = Analysis(survey_request.study(start, name, recipe, files, paths, asked, correlation), files)
    _write_survey(analysis, files, outputs, study)
    _print_json(analysis.survey.as_dict()) if as_json else terminal.survey(analysis)


def _write_survey(analysis: Analysis, files: GivenFiles, outputs: dict[str, Path | None], study: str | None) -> None:
    import classifier
    from classifier.files.study_file import write_atomically
    from layouts import survey_downloads

    wanted = {what: _not_an_input(path, *files.paths) for what, path in outputs.items() if path}
    if len({path.resolve() for path in wanted.values()}) < len(wanted):
        raise typer.BadParameter("Two of the files to write have one name. Give each its own.")
    whole = analysis.study.model_copy(update={"points": analysis.survey.map().points.recipe})
    if (save := wanted.get("study")) and save.exists() and save.stat().st_size:
        earlier = classifier.load(save)
        if earlier != whole and (earlier.kind != "spatial" or save.resolve() != _source(study or "")):
            raise classifier.StudyError(f"{save} already holds another study. Choose another name.")
    for what, path in wanted.items():
        if what == "report":
            _write_report(path, analysis)
        elif what == "study":
            classifier.save(whole, path)
            files.store()
        else:
            write_atomically(path, survey_downloads.content(analysis, what, path.suffix))


def _nearest_signs(error: UnicodeError) -> tuple[str, int]:
    """Windows pipes text in a code page, which lacks signs such as "−". Other letters are written as escapes."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _PLAINER.get(letter) or letter.encode("ascii", "backslashreplace").decode(), error.start + 1


def main(arguments: Sequence[str] | None = None) -> None:
    codecs.register_error("nearest", _nearest_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="nearest")
    try:
        commands(arguments, prog_name="tradespace")
    except (ValueError, OSError) as error:
        from classifier import StudyError
        from classifier.workspace.database import StorageError

        if not isinstance(error, StudyError | StorageError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
