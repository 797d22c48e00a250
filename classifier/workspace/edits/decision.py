"""Edits of the study's losses."""

from classifier.files import pasted
from classifier.model import losses
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support import typed
from classifier.workspace.edits.base import Operation, Workpiece

RANKED_BY_LOSSES = "The losses now differ, so designs are ranked by expected miss cost. Trade has other merits."


def first_to_differ(before: Study, after: Study) -> bool:
    """Whether an edit has made the losses matter, where nothing yet rests on the usual merit, which ignores them."""
    wanted = after.requirements
    unchosen = wanted.merit == Requirements().merit and wanted.required_merit is None
    return (
        unchosen and before.kind == after.kind == "trade" and losses.all_alike(before) and not losses.all_alike(after)
    )


def ranked_by_losses(study: Study) -> Study:
    return study.model_copy(update={"requirements": study.requirements.model_copy(update={"merit": "miss_cost"})})


def _put(work: Workpiece, truth: str, outcome: str, loss: float | None) -> None:
    """A loss that is the usual one is not stored, so that it goes on following the class's miss cost."""
    study, table = work.study, work.document["decision"]["losses"]
    truth, outcome = (work.present_name("class", each, study.class_names) for each in (truth, outcome))
    row = {name: each for name, each in table.get(truth, {}).items() if name != outcome}
    if loss not in (None, study.miss_costs[study.class_names.index(truth)] * (truth != outcome)):
        row[outcome] = loss
    table[truth] = row
    if not row:
        del table[truth]


def set_loss(work: Workpiece) -> None:
    """The fields name the true class and the decided one. A cleared cell goes back to its usual loss."""
    _put(work, work.fields["row"], work.fields["column"], typed.number(work.value) if str(work.value).strip() else None)


def paste_losses(work: Workpiece) -> None:
    """The value is the text, the anchor's row and column, and the grid's names as shown."""
    text, row, column, rows, columns = work.value
    for cell in pasted.cells(text, rows, columns, (row, column)):
        _put(work, rows[cell.row], columns[cell.column], cell.value)


OPERATIONS: tuple[Operation, ...] = (set_loss, paste_losses)
