"""Edits of a sensor's kind and error matrix. Their paths lead to a sensor or a grade."""

from typing import Any

import numpy as np

from classifier import pasted, typed
from classifier.edits.base import Operation, Workpiece
from classifier.errors import StudyError, unknown
from classifier.readings import error_matrix
from classifier.sensors import KINDS, ContinuousKind, Kind
from classifier.study import Sensor, Study, Test


def set_kind(work: Workpiece) -> None:
    """The new kind starts about as accurate as the old one was."""
    if work.value not in list(KINDS):
        raise unknown("kind of sensor", work.value, KINDS)
    kind, sensor = KINDS[work.value], Sensor.checked(work.target)
    if kind is not sensor.kind:
        _set_error(work, kind.name, _equivalent(work.study, work.test, sensor, kind))


def _equivalent(study: Study, test: Test, sensor: Sensor, kind: Kind) -> Any:
    if isinstance(kind, ContinuousKind) and isinstance(sensor.kind, ContinuousKind) and test.edges:
        centres = np.abs(np.add(test.edges[:-1], test.edges[1:])) / 2
        usual = float(study.priors @ study.probabilities(test) @ centres) or test.edges[-1]
        return typed.rounded(sensor.error * sensor.kind.deviation(usual) / kind.deviation(usual), 3)
    matrix = error_matrix(test, sensor).round(10)
    return matrix.tolist() if kind.name == "matrix" else typed.rounded(matrix.diagonal().mean(), 6)


def _set_error(work: Workpiece, kind: str, error: Any) -> None:
    work.target |= dict.fromkeys(KINDS) | {kind: error}


def _matrix(work: Workpiece) -> list[list[float]]:
    sensor = Sensor.checked(work.target)
    if work.test.continuous:
        raise StudyError("A continuous sensor's matrix follows from its error. Change the error instead.")
    return work.target["matrix"] or error_matrix(work.test, sensor).round(10).tolist()  # type: ignore[no-any-return]


def set_matrix_cell(work: Workpiece) -> None:
    """The value is the text, the row and the column. The rest of the row gives way, to keep its sum at 1."""
    text, row, column = work.value
    if str(text).strip():
        _set_cells(work, [pasted.Cell(row, column, typed.number(text), False)])


def paste_matrix(work: Workpiece) -> None:
    text, *anchor = work.value
    cells = pasted.cells(text, work.test.state_labels, work.test.state_labels, tuple(anchor))
    if abs(sum(cell.value for cell in cells if cell.row == cells[0].row) - 100) <= 2:
        cells = [pasted.Cell(cell.row, cell.column, typed.hundredth(cell.value), True) for cell in cells]
    _set_cells(work, cells)


def _set_cells(work: Workpiece, cells: list[pasted.Cell]) -> None:
    matrix = _matrix(work)
    by_row: dict[int, dict[int, float]] = {}
    for cell in cells:
        if not 0 <= cell.value <= 1:
            raise StudyError(
                f"Matrix row {cell.row + 1}: {cell.value:g} is not a probability. Use 0 to 1, or a percentage."
            )
        by_row.setdefault(cell.row, {})[cell.column] = cell.value
    for row, given in by_row.items():
        rest = {column: value for column, value in enumerate(matrix[row]) if column not in given}
        spare, held = max(1 - sum(given.values()), 0), sum(rest.values())
        moved = {column: round(spare * (value / held if held else 1 / len(rest)), 6) for column, value in rest.items()}
        matrix[row] = [value for _, value in sorted((given | moved).items())]
    _set_error(work, "matrix", matrix)


OPERATIONS: tuple[Operation, ...] = (set_kind, set_matrix_cell, paste_matrix)
