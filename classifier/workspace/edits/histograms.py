"""Edits of a test's histograms and bins."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from classifier.files import pasted
from classifier.model.sensors import overlap
from classifier.model.study import Test
from classifier.model.subtypes import with_each
from classifier.support import limits, typed
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, listing, quoted
from classifier.support.limits import whole_number
from classifier.workspace.edits import shares
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.subtypes import Histogram


def painted(weights: list[float], strokes: list[tuple[int, float]]) -> list[float]:
    """Weights after bars are dragged to heights on the scale of probability. The rest stay as typed."""
    heights = {bar: min(max(height, 0), 1) for bar, height in strokes if bar in range(len(weights))}
    scale, rest = sum(weights), sum(weight for bar, weight in enumerate(weights) if bar not in heights)
    if len(heights) == 1 and rest:
        # A lone bar lands where it was released. A sweep keeps its shape against the untouched bars.
        scale = rest / (1 - min(sum(heights.values()), 0.995))
    return [typed.rounded(heights[bar] * scale, 3) if bar in heights else w for bar, w in enumerate(weights)]


def paint(work: Workpiece) -> str:
    """The path leads to a class's histogram, and a field may name a subtype. The value pairs bars with heights."""
    histogram = Histogram.named(work, work.path[-1], work.fields.get("subtype"))
    return histogram.set(painted(histogram.get(), work.value))


def pasted_cells(work: Workpiece, kind: str, rows: Sequence[str]) -> dict[int, dict[int, pasted.Cell]]:
    """By row and state. The value is the text, the anchor's row and column, and perhaps the grid's names as shown."""
    text, row, column, *shown = work.value
    shown_rows, shown_states = shown or (rows, work.test.state_labels)
    found: dict[int, dict[int, pasted.Cell]] = {}
    for cell in pasted.cells(text, shown_rows, shown_states, (row, column)):
        found.setdefault(cell.row, {})[cell.column] = cell
    states = {n: work.state_number(shown_states[n]) for n in {n for cells in found.values() for n in cells}}
    return {
        rows.index(work.present_name(kind, shown_rows[place], rows)): {states[n]: cell for n, cell in cells.items()}
        for place, cells in found.items()
    }


def _rows(work: Workpiece) -> tuple[str, dict[str, Histogram]]:
    """What the rows are, and by name: the classes or, if the field "within" names one, its subtypes."""
    if "within" not in work.fields:
        return "class", {name: Histogram(work, name) for name in work.study.class_names}
    whole = Histogram.named(work, work.fields["within"])
    return "subtype", {name: Histogram(work, whole.of_class, name) for name in whole.shares}


def paste_histograms(work: Workpiece) -> str:
    """The path leads to a test."""
    kind, rows = _rows(work)
    changed = {[*rows][row]: cells for row, cells in pasted_cells(work, kind, [*rows]).items()}
    return max([rows[name].set(_pasted_over(rows[name].get(), cells)) for name, cells in changed.items()], default="")


def _pasted_over(weights: list[float], cells: dict[int, pasted.Cell]) -> list[float]:
    """Percentages that fill only part of a row are shares of it, and the rest gives way."""
    if any(cell.percent for cell in cells.values()) and all(cell.percent or not cell.value for cell in cells.values()):
        weights, whole = shares.on_a_scale(weights)
        given = {bar: typed.rounded(whole * cell.value, 15) for bar, cell in cells.items()}
        return shares.with_given(weights, given, whole)
    plain = [cell.value for cell in cells.values() if not cell.percent]
    for bar, cell in cells.items():
        weights[bar] = typed.rounded(100 * cell.value, 15) if cell.percent and max(plain) > 1 else cell.value
    return weights


def fill(work: Workpiece) -> str | None:
    """The path leads to a test; the fields name a row and a shape, and give the shape's numbers."""
    test, shape, (kind, rows) = work.test, work.fields.get("shape"), _rows(work)
    histogram = rows[work.present_name(kind, work.fields.get("class"), [*rows])]
    if shape == "copy":
        return histogram.set(rows[work.present_name(kind, work.fields.get("source"), [*rows])].get())
    if shape == "uniform":
        return histogram.set(_percentages(np.diff(test.edges)) if test.edges else [1] * test.size)
    if not test.edges:
        raise StudyError("Only a continuous test has a mean or a likely value. Choose uniform, or a copy.")
    cumulative = (
        _triangle(*work.numbers("low", "likely", "high"))
        if shape == "triangle"
        else _normal(*work.numbers("mean", "spread"))
    )
    period = test.edges[-1] - test.edges[0]
    turns = range(-20, 21) if test.periodic else [0]
    parts = np.diff([sum(cumulative(edge + turn * period) for turn in turns) for edge in test.edges]).clip(0)
    if parts.sum() < 0.5:
        raise StudyError(
            f"Most of that lies outside the edges, {test.edges[0]:g} to {test.edges[-1]:g}. Widen them first."
        )
    outside = f"{1 - parts.sum():.1%} lay outside the edges, and is left out." * bool(parts.sum() < 0.999)
    return " ".join(filter(None, [histogram.set(_percentages(parts)), outside]))


def _triangle(low: float, likely: float, high: float) -> Callable[[float], float]:
    if not low <= likely <= high or low == high:
        raise StudyError(f"Low, likely and high are {low:g}, {likely:g} and {high:g}. Put them in rising order.")

    def cumulative(x: float) -> float:
        if x <= low or x >= high:
            return float(x >= high)
        if x <= likely:
            return (x - low) / (high - low) * (x - low) / (likely - low)
        return 1 - (high - x) / (high - low) * (high - x) / (high - likely)

    return cumulative


def _normal(mean: float, spread: float) -> Callable[[float], float]:
    if spread <= 0:
        raise StudyError(f"A spread of {spread:g} is too small. Use a standard deviation above 0.")
    return NormalDist(mean, spread).cdf


def _percentages(parts: Floats) -> list[float]:
    return [typed.rounded(share, 6) for share in (100 * parts / parts.sum()).round(10)]


def set_edges(work: Workpiece) -> str | None:
    return _rebin(work, typed.number_list(str(work.value)))


def space_edges(work: Workpiece) -> str | None:
    start, end, count = work.numbers("from", "to", "bins")
    bins = whole_number(count, "number of bins", 1, limits.STATES)
    if end <= start:
        raise StudyError(f"The edges run from {start:g} to {end:g}. Let them rise.")
    logarithmic = work.fields.get("spacing") == "logarithmic"
    if logarithmic and start <= 0:
        raise StudyError(f"Logarithmic edges cannot start at {start:g}. Start above 0, or space them evenly.")
    edges = np.geomspace(start, end, bins + 1) if logarithmic else np.linspace(start, end, bins + 1)
    # Inner edges keep three figures of their bin's width, and no more.
    inner = [
        round(float(edge), 2 - math.floor(math.log10(width or 1)))
        for edge, width in zip(edges[1:-1], np.diff(edges), strict=False)
    ]
    return _rebin(work, [start, *inner, end])


def _rebin(work: Workpiece, edges: list[float]) -> str | None:
    """Carry each class's weights over to new bins, by overlap."""
    old = work.test
    if not old.edges:
        raise StudyError("A discrete test has states, not edges. Edit its states.")
    Test.checked({"name": old.name, "edges": edges, "histograms": {}})
    parts, cut, emptied = overlap(np.array(old.edges), np.array(edges)), [], []
    for name, weights in zip(work.study.class_names, work.study.weights(old), strict=True):
        if not (kept := (np.array(weights) @ parts).sum()):
            emptied.append(quoted(name))
        elif (lost := 1 - kept / sum(weights)) > 1e-9:
            cut.append(f"{100 * lost:.3g}% of {quoted(name)}")
        if kept and isinstance(subtypes := old.histograms[name], dict):
            emptied += [f"the subtype {quoted(each)}" for each, row in subtypes.items() if not (row @ parts).any()]

    def carried(weights: Sequence[float]) -> list[float]:
        moved = np.array(weights) @ parts
        return [typed.rounded(weight, 10) if moved.any() else 1 for weight in moved]

    work.target["histograms"] = with_each(old.histograms, carried)
    work.target["edges"] = edges
    notices = [f"The new edges leave out {listing(cut, most=4)}."] * bool(cut)
    return " ".join(notices + [f"Nothing was left of {listing(emptied, most=4)}, now flat."] * bool(emptied))


OPERATIONS: tuple[Operation, ...] = (paint, paste_histograms, fill, set_edges, space_edges)
