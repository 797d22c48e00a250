"""The command for a layout's error rates, and for a survey."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from command_line import studies
from command_line.options import AsJson, Decimal, Encoding, Header, HeaderRow, Sheet, not_an_input, print_json
from command_line.report import write_report

if TYPE_CHECKING:
    from classifier.workspace.analysis import Analysis
    from classifier.workspace.given_tables import GivenFiles


def _values(help_text: str) -> Any:
    return typer.Option(metavar="VALUES", help=f"{help_text} One value, or several for an axis: 0.5,1,2.")


def _of_points(help_text: str, *names: str) -> Any:
    return typer.Option(*names, help=f"Points. {help_text}")


def _any_given(*options: object) -> bool:
    return any(each is not None for each in options)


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
    crs: Annotated[str | None, _of_points("The EPSG code for a GeoPackage. By default, the outline's.")] = None,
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

    start = studies.load(study, of_any_kind=True) if study else None
    varied = {"range": ranges, "clustering": clusterings, "separation": separation, "noise": noise}
    correlation = {"model": model, "smoothness": smoothness}
    shape = {"sites": sites, "label_counts": label_counts, "anisotropy": anisotropy, "direction": direction}
    reading = {"sheet": sheet, "header": header, "header_row": header_row, "decimal": decimal, "encoding": encoding}
    choices = {"positive": positive, "log": log_of or log, "geographic": degrees, "usual_missing": usual_missing}
    paths = {"outline": outline, "grid": grid, "candidates": candidates}
    asked = {"next_sites": next_sites, "target": target and typed.number(target), "crs": crs}
    outputs = {"map": map_to, "sites": sites_to, "report": report_to, "study": save}
    of_layout = layout or check or _any_given(labels, *(varied | shape).values())
    of_points = _any_given(
        points, columns, label, missing, name, *(reading | choices | paths | asked | outputs).values()
    )
    if of_layout and of_points:
        raise typer.BadParameter("Some options are for a layout, and some for a survey. Give them in two commands.")
    if of_points and not (points or (start and start.points)):
        raise typer.BadParameter("Those options are for a survey. Give its table.", param_hint="--points")
    if of_layout or not (of_points or (start and start.points and start.kind == "spatial")):
        answers = request.answer(start.spatial if start else None, varied, shape | correlation, labels, check)
        print_json({"setups": [each.as_dict() for each in answers]}) if as_json else terminal.spatial(answers)
        return
    from classifier.workspace import survey_request
    from classifier.workspace.analysis import Analysis

    files = studies.survey_files(study, start, replacing_points=bool(points))
    recipe = survey_request.recipe(
        start.points if start else None, points, reading, files, columns, label, missing, choices
    )
    analysis = Analysis(survey_request.study(start, name, recipe, files, paths, asked, correlation), files)
    _write_survey(analysis, files, outputs, study)
    print_json(analysis.survey.as_dict()) if as_json else terminal.survey(analysis)


def _write_survey(analysis: Analysis, files: GivenFiles, outputs: dict[str, Path | None], study: str | None) -> None:
    import classifier
    from classifier.files.study_file import write_atomically
    from layouts import survey_downloads

    wanted = {what: not_an_input(path, *files.paths) for what, path in outputs.items() if path}
    if len({path.resolve() for path in wanted.values()}) < len(wanted):
        raise typer.BadParameter("Two of the files to write have one name. Give each its own.")
    whole = analysis.study.model_copy(update={"points": analysis.survey.map().points.recipe})
    if (save := wanted.get("study")) and save.exists() and save.stat().st_size:
        earlier = classifier.load(save)
        if earlier != whole and (earlier.kind != "spatial" or save.resolve() != studies.source(study or "")):
            raise classifier.StudyError(f"{save} already holds another study. Choose another name.")
    for what, path in wanted.items():
        if what == "report":
            write_report(path, analysis)
        elif what == "study":
            classifier.save(whole, path)
            files.store()
        else:
            write_atomically(path, survey_downloads.content(analysis, what, path.suffix))
