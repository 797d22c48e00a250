"""Where a study stands with its rows."""

from collections.abc import Iterable

from dash.development.base_component import Component

from classifier.inference.result import Result
from classifier.workspace.analysis import Analysis
from layouts import verdicts
from layouts.components import more, note, row
from layouts.controls import button, upload


def standing(analysis: Analysis) -> Component | None:
    return basis(analysis, verdicts.standing(analysis), analysis.compared)


def basis(analysis: Analysis, words: str, results: Iterable[Result], folded: str = "") -> Component | None:
    """What a fitted study's results rest on: a note if all are held out, and else a caution."""
    if not words:
        return None
    if not any(each.modelled or each.caveats for each in results):
        return more(folded, note(words)) if folded else note(words)
    attach = button("Attach the rows…", upload(then="attach")) if analysis.tables.absent else None
    return row(words, attach, style="centred caution")
