"""Data: from a table to a study, and how a fitted study does on its own rows."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.analysis import Analysis
from classifier.errors import counted
from layouts import controls, formats
from layouts.components import columns, exhibit, heading, lead, note, panel, row, stack, table
from layouts.controls import button, edit, labelled, request, upload
from layouts.data import honesty
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.data.observations import Observations
    from classifier.settings import DataRecipe

CONTENT, KEY = "data", "table"
_AUDITED = 200


def page() -> Component:
    return panel(CONTENT)


def own_rows(analysis: Analysis) -> Any:
    study, rows = analysis.study, analysis.rows
    choose = button("Choose a table…", upload(into=KEY), style="primary")
    if rows is None or study.data is None:
        return stack(
            row(
                lead("Fit a study to real rows, teach this one from them, or score it on them."), choose, style="spread"
            ),
            html.P(
                "A table needs a row for each case, a column with its class, and a column for each test. CSV, "
                "tab-separated text, xlsx, xls and ods are read as they are."
            ),
            honesty.standing(analysis),
            note("The file stays on this computer."),
            style="card",
        )
    held, model = analysis.compared[0], analysis.predicted(analysis.sides[0].uses)
    groups = {name: name or "Row by row" for name in (None, *rows.seen.table.names) if name != study.data.label}
    verdict = (
        f"On held-out rows, {analysis.sides[0].name} has an accuracy of {formats.merit(held, 'accuracy')}; the model "
        f"predicts {formats.merit(model, 'accuracy')}."
    )
    return [
        stack(
            row(lead(verdict), choose, style="spread"),
            row(
                labelled(
                    "Hold out together rows that share",
                    controls.select("Group column", study.data.group, groups, edit("set_value", "data", "group")),
                ),
                labelled(
                    "Credit for the data, for the report",
                    controls.text("Credit", study.data.credit, edit("set_value", "data", "credit")),
                    wide=True,
                ),
            ),
            exhibit(analysis, "gap"),
            style="card",
        ),
        columns(*(stack(exhibit(analysis, kind), style="card") for kind in ("calibration", "repetition"))),
        columns(
            stack(exhibit(analysis, "coverage"), style="card"),
            stack(audit(rows.seen, study.data, own=True), style="card"),
        ),
    ]


def audit(seen: "Observations", recipe: "DataRecipe", own: bool) -> Component:
    """`own` says that the recipe is for the open study, rather than for a new one."""
    totals = Counter({"row": len(seen.table.skipped)})
    for entry in seen.set_aside:
        totals["row" if entry.whole_row else "cell"] += len(entry.rows)
    if not totals.total():
        return stack(heading("What was set aside"), note("Nothing."))
    download = button(
        "Download all",
        request("audit.csv", recipe=recipe.document(), own=own, name="set-aside.csv"),
        "Download all that was set aside",
        "quiet",
    )
    listed = Table(
        seen.AUDIT_HEADER,
        [
            [str(line), column, formats.shortened(text, 60), reason]
            for line, column, text, reason in islice(seen.audit(), _AUDITED)
        ],
    )
    summary = (
        f"{counted(totals['row'], 'row')} and {counted(totals['cell'], 'cell')}."
        + f" The first {_AUDITED} are listed." * (totals.total() > _AUDITED)
    )
    return stack(heading("What was set aside", download), table(listed, "What was set aside"), note(summary))
