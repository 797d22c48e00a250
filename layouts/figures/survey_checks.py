"""How a survey's rule does on points that are held out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from classifier.support.errors import counted
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures import matrices
from layouts.figures.base import HALF_WIDTH, Figure
from layouts.tables import Table, Value


def point_rules(analysis: Analysis) -> Figure:
    from classifier.spatial.survey.held_out import fold_count

    fit = analysis.survey.scored()
    rows: list[list[Value]] = [
        [rule, *(formats.numeral(each, f"{each:.1%}") for each in (check.rate, check.standard_error))]
        for rule, check in fit.errors.items()
    ]
    note = (
        f"{fold_count(len(fit.wrong))} folds of {len(fit.wrong):,} points, with every parameter fitted without the "
        "fold. These hold for sites that lie among the samples as the samples themselves do. For the whole "
        "ground, quote the map’s error."
    )
    return Figure("Held-out error of each rule", note, Table(["Rule", "Error", "Standard error"], rows))


def point_matrix(analysis: Analysis) -> Figure:
    fit = analysis.survey.scored()
    counts, names = fit.confusion.to_numpy(), (fit.classes, fit.classes)
    note = f"Counts of {counted(counts.sum(), 'point')}, each decided by the spatial rule while it was held out."
    shares = counts / counts.sum(axis=1, keepdims=True)
    look = theme.PROBABILITY_SCALE, (0, 1), formats.probability, "Share of the class"
    figure = matrices.matrix("Held-out confusion matrix", note, names, shares, *look)
    if "text" in figure.traces[0]:
        figure.traces[0]["text"] = np.where(counts, counts.astype(str), "").tolist()
    table = Table.of_grid(matrices.CORNER, *names, counts)
    return replace(figure, table=table, least_width=HALF_WIDTH if len(counts) <= 6 else figure.least_width)


KINDS: dict[str, Callable[..., Figure]] = {"point_rules": point_rules, "point_matrix": point_matrix}
