"""Data: from a table to a study, and how a fitted study does on its own rows."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.designs import Design
from classifier.support.errors import StudyError, counted, listing
from classifier.workspace.analysis import Analysis
from layouts import controls, formats, verdicts, words
from layouts.components import View, columns, exhibit, heading, lead, more, note, panel, row, stack, table
from layouts.controls import button, edit, labelled, request, request_with_view, upload
from layouts.data import dependence, validation
from layouts.figures import subtypes
from layouts.figures.validation import scored_sides
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.data.observations import Observations
    from classifier.model.sources import DataRecipe

CONTENT, KEY = "data", "table"
_AUDITED = 200


def page() -> Component:
    return panel(CONTENT)


def own_rows(analysis: Analysis, view: View) -> Any:
    study, rows = analysis.study, analysis.tables.rows.usable
    choose = button("Choose a table…", upload(into=KEY), style="primary")
    if rows is None or study.data is None:
        return stack(
            row(
                lead("Fit a study to real rows, teach this one from them, or score it on them."),
                button("Try a sample table", request("sample")),
                choose,
                style="spread",
            ),
            html.P(
                "A table needs a row for each case, a column with its class, and a column for each test. CSV, "
                "tab-separated text, xlsx, xls and ods are read as they are."
            ),
            validation.standing(analysis) if study.data else None,
            _settings(analysis, study.data) if study.data and not analysis.tables.absent else None,
            note("The file stays on this computer."),
            style="card",
        )
    side = scored_sides(analysis)[0]
    held = analysis.scores.headline(side.design)
    accuracy = formats.merit(held, "accuracy")
    verdict = f"On held-out rows, {words.design(side)} has an accuracy of {accuracy}. Quote this score."
    cautions = " ".join([analysis.tables.rows.why_not(analysis.sides[0].design), *held.caveats])
    cautions = f"{cautions} {verdicts.worse_than_guessing(held)}".strip()
    return [
        stack(
            row(lead(verdict), choose, style="spread"),
            html.P(cautions, className="caution") if cautions else None,
            _settings(analysis, study.data),
            more(
                "Other scores: the model’s own prediction, and a standard learner’s",
                html.P(_comparisons(analysis, side.design)) if side.design else None,
                columns(exhibit(analysis, "yardstick"), exhibit(analysis, "gap")),
            ),
            style="card",
        ),
        *dependence.cards(analysis, view),
        columns(*(stack(exhibit(analysis, kind), style="card") for kind in ("calibration", "repetition"))),
        columns(
            stack(exhibit(analysis, "coverage"), style="card"),
            stack(audit(rows.seen), style="card"),
        ),
    ]


def _comparisons(analysis: Analysis, design: Design) -> str:
    study, scores = analysis.study, analysis.scores
    sentences = [f"The model predicts {formats.merit(scores.predicted(design), 'accuracy')}."]
    if study.tries_subtypes:
        sentences.append(subtypes.gain(study, scores.headline(design), scores.independent(design)))
    if boosted := scores.yardstick(design):
        sentences.append(f"On the same folds, gradient boosting scores {formats.merit(boosted, 'accuracy')}.")
    return " ".join(sentences)


def _settings(analysis: Analysis, data: DataRecipe) -> Component:
    try:
        names = analysis.tables.read(data).names
    except StudyError:
        names = [data.group] if data.group else []
    groups = {name: name or "Row by row" for name in (None, *names) if name != data.label}
    group = controls.select("Group column", data.group, groups, edit("set_value", "data", "group"))
    credit = controls.text("Credit", data.credit, edit("set_value", "data", "credit"))
    return row(
        labelled("Hold out together rows that share", group),
        labelled("Credit for the data, for the report", credit, wide=True),
    )


def audit(seen: Observations) -> Component:
    totals, title = seen.audit_totals(), "What was set aside or merged"
    if not totals.total():
        return stack(heading(title), note("Nothing."))
    download = button(
        "Download all", request_with_view("audit.csv", name="set-aside.csv"), "Download all that was set aside", "quiet"
    )
    rows = [
        [str(line), column, formats.shortened(text, 60), fate]
        for line, column, text, fate in islice(seen.audit(), _AUDITED)
    ]
    summary = f"{listing(counted(count, what) for what, count in totals.items() if count)}."
    summary += f" The first {_AUDITED} are listed." * (totals.total() > _AUDITED)
    return stack(heading(title, download), table(Table(seen.AUDIT_HEADER, rows), title), note(summary))
