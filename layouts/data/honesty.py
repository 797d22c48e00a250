"""Where a study stands with its rows."""

from dash.development.base_component import Component

from classifier.analysis import Analysis
from layouts import verdicts
from layouts.components import note, row
from layouts.controls import button, upload


def standing(analysis: Analysis) -> Component | None:
    """For a fitted study: whether its numbers are held out, with an offer to attach the rows."""
    if analysis.study.data is None:
        return None
    if analysis.rows:
        return note(verdicts.standing(analysis))
    attach = None if analysis.rows_at_hand else button("Attach the rows…", upload(then="attach"))
    return row(verdicts.standing(analysis), attach, style="centred caution")
