"""A survey's answer: its error, its two maps and its downloads."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sources import TableFile
from classifier.support.errors import StudyError, listing
from classifier.workspace.analysis import Analysis
from layouts import formats, surveys
from layouts.components import columns, exhibit, fault, lead, note, row, stack, tile, tiles
from layouts.controls import Json, button, edit, request, upload
from layouts.figures.base import HALF_WIDTH, Figure
from layouts.figures.survey_maps import class_map

_WAITING = "…"
_ANSWERS = {
    "geographic": {"yes": "Longitude and latitude", "no": "On a plane"},
    "decimal": {".": "A point, as in 1.5", ",": "A comma, as in 1,5"},
}
_DOWNLOADS = {"map.csv": "Map as CSV", "sites.csv": "Next sites as CSV", "map.gpkg": "GeoPackage, for QGIS"}


def choose_points(caption: str, style: str = "") -> Component:
    return button(caption, choose("points"), style=style)


def choose(role: str) -> Json:
    from classifier.files.outline_file import SUFFIXES

    return upload(then=f"survey/{role}", also=SUFFIXES * (role == "outline"))


def absent(analysis: Analysis) -> dict[str, TableFile]:
    """By role: the survey's files that are not on this computer."""
    study = analysis.study
    named = {"points": study.points} | {role: getattr(study.survey, role) for role in ("outline", "grid", "candidates")}
    return {role: file for role, file in named.items() if file and not analysis.tables.has(file)}


def arranged(widest: Figure, *exhibits: Component) -> Component:
    """Side by side, unless a figure needs the whole row."""
    return columns(*exhibits) if widest.least_width == HALF_WIDTH else stack(*exhibits)


def _wanted(files: dict[str, TableFile]) -> Component:
    buttons = [button(f"Choose {file.file}…", choose(role)) for role, file in files.items()]
    names = listing(each.file for each in files.values())
    needed = f"A saved study names its files, and does not hold them. This one needs {names}."
    return stack(fault(needed), row(*buttons[: 1 if "points" in files else None]))


def answer(analysis: Analysis) -> Any:
    if not analysis.study.points:
        return _invitation(analysis)
    if files := absent(analysis):
        return _wanted(files)
    try:
        return _results(analysis)
    except StudyError as error:
        # An earlier result must not stay, since it may be of other points, or of a layout.
        return stack(fault(str(error)), _remedy(error))


def _invitation(analysis: Analysis) -> Component:
    needs = [
        "two coordinates, on a plane or as longitude and latitude;",
        "a label, which names the sample’s class;",
        "any features that were measured there, or none. They may have blanks.",
    ]
    alone = f"They become a study of their own. {analysis.study.name} stays as it is, under Studies."
    return stack(
        lead("Bring your samples, to get a map of their classes, its error, and where to sample next."),
        html.P("Choose a CSV file or a workbook with 20 or more rows. Each is a sample, with:"),
        html.Ul([*map(html.Li, needs)]),
        row(
            choose_points("Choose a table of points…", "primary"),
            note(alone) if analysis.study.kind == "trade" else None,
            style="centred",
        ),
        style="invitation",
    )


def _remedy(error: StudyError) -> Component | None:
    from classifier.files.tables.columns import QuestionError

    if not isinstance(error, QuestionError):
        return None
    answers = _ANSWERS[error.option].items()
    return row(*(button(text, edit("change_points", "points", error.option, value=key)) for key, text in answers))


def _results(analysis: Analysis) -> list[Any]:
    verdict, account = surveys.verdict(analysis), " ".join(surveys.account(analysis))
    name, classes = analysis.study.name, class_map(analysis)
    downloads = [button(text, request(f"survey/{file}", name=f"{name} {file}")) for file, text in _DOWNLOADS.items()]
    return [
        lead(verdict),
        tiles(*_numbers(analysis)),
        html.P(account, className="caution") if account else None,
        arranged(classes, exhibit(analysis, "class_map", figure=classes), exhibit(analysis, "area_map")),
        row(html.Span("Download", className="note"), *downloads, style="centred"),
    ]


def _numbers(analysis: Analysis) -> list[Component]:
    survey, drawn, sites = analysis.survey, analysis.survey.map(), analysis.survey.next_sites()
    target, needed, reach, scored, rival = "a target", _WAITING, "forecasting", _WAITING, "scoring"
    if not survey.may_wait():
        count, (own, *others) = survey.outlook().samples_needed(survey.target), survey.scored().errors.values()
        needed = f"Over {survey.outlook().samples[-1]:,}" if count is None else f"{count:,}" if count else "None"
        reach = "if it can be reached at all" if count is None else "a rough forecast" if count else "it is already met"
        target, scored = formats.percent(survey.target), surveys.percent(own.rate)
        rival = f"the best simple rule, {surveys.percent(min(each.rate for each in others))}"
    features = " and its features are measured" * bool(drawn.points.measures)
    return [
        tile(
            "Error of the map",
            surveys.percent(drawn.error),
            f"standard error {surveys.standard_error(drawn)}",
            "The share of the ground that is expected to have the wrong class. Quote this figure for the map.",
        ),
        tile(f"After {len(sites)} more", surveys.percent(survey.error_after), "sampled at the next sites"),
        tile(f"More samples for {target}", needed, reach),
        tile(
            "Held out, with features" if features else "Held out, at the samples",
            scored,
            rival,
            f"How often a site is wrong if it lies among the samples{features}.",
        ),
    ]
