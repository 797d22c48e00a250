"""Edits of a sensor's kind and error matrix. Their paths lead to a sensor or a grade."""

from typing import Any

import numpy as np

from classifier.model.readings import error_matrix
from classifier.model.sensors import KINDS, ContinuousKind, Sensor, SensorKind
from classifier.model.study import Study, Test
from classifier.support import typed
from classifier.support.errors import StudyError, unknown
from classifier.workspace.edits import shares
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.histograms import pasted_cells


def set_kind(work: Workpiece) -> None:
    """The new kind starts about as accurate as the old one was."""
    if work.value not in list(KINDS):
        raise unknown("kind of sensor", work.value, KINDS)
    kind, sensor = KINDS[work.value], Sensor.checked(work.target)
    if kind is not sensor.kind:
        _set_error(work, kind.name, _equivalent(work.study, work.test, sensor, kind))


def _equivalent(study: Study, test: Test, sensor: Sensor, kind: SensorKind) -> Any:
    if isinstance(kind, ContinuousKind) and isinstance(sensor.kind, ContinuousKind) and test.edges:
        centres = np.abs(np.add(test.edges[:-1], test.edges[1:])) / 2
        usual = float(study.priors @ study.probabilities(test) @ centres) or test.edges[-1]
        return typed.rounded(sensor.error * sensor.kind.deviation(usual) / kind.deviation(usual), 3)
    matrix = error_matrix(test, sensor).round(10)
    return matrix.tolist() if kind.name == "matrix" else typed.rounded(float(matrix.diagonal().mean()), 6)


def _set_error(work: Workpiece, kind: str, error: Any) -> None:
    work.target |= dict.fromkeys(KINDS) | {kind: error}


def _matrix(work: Workpiece) -> list[list[float]]:
    sensor = Sensor.checked(work.target)
    if work.test.continuous:
        raise StudyError("A continuous sensor's matrix follows from its error. Change the error instead.")
    return work.target["matrix"] or error_matrix(work.test, sensor).round(10).tolist()  # type: ignore[no-any-return]


def set_matrix_cell(work: Workpiece) -> str | None:
    """The fields name the true state and the reading. The rest of the row gives way, to keep its sum at 1."""
    if not str(work.value).strip():
        return None
    matrix, (row, column) = _matrix(work), (work.state_number(work.fields[each]) for each in ("row", "column"))
    group, states = (*work.path, row), work.test.state_labels
    matrix[row], notice = shares.typed_share(work, group, states, matrix[row], column, typed.number(work.value), 1)
    _set_error(work, "matrix", matrix)
    return notice


def paste_matrix(work: Workpiece) -> None:
    matrix, rows = _matrix(work), pasted_cells(work, "state", work.test.state_labels)
    in_percent = abs(sum(cell.value for cell in next(iter(rows.values())).values()) - 100) <= 2
    for row, cells in rows.items():
        given = {column: typed.hundredth(cell.value) if in_percent else cell.value for column, cell in cells.items()}
        for value in (value for value in given.values() if not 0 <= value <= 1):
            raise StudyError(f"Matrix row {row + 1}: {value:g} is not a probability. Use 0 to 1, or a percentage.")
        matrix[row] = shares.with_given(matrix[row], given, 1)
    _set_error(work, "matrix", matrix)


OPERATIONS: tuple[Operation, ...] = (set_kind, set_matrix_cell, paste_matrix)
