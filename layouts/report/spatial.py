"""The report's sections on a survey and on a layout."""

import numpy as np

from classifier.model.spatial_settings import SpatialSettings
from classifier.workspace.analysis import Analysis
from layouts import catalogue, surveys
from layouts.report.blocks import Blocks, Paragraph, Sections, figures
from layouts.spatial.verdict import chosen_cell

_MOST_MAPPED = 6  # Classes, each with a map of its own chance.
_MOST_VARIOGRAMS = 3


def _map(analysis: Analysis) -> Blocks:
    if analysis.study.points:
        yield Paragraph(surveys.verdict(analysis), lead=True)
        fitted = f"It stands on {surveys.what_was_fitted(analysis.survey.fit().rows)}"
        error = f"The map’s error is {surveys.map_error(analysis.survey.map())}."
        yield Paragraph(" ".join(filter(None, [error, fitted, surveys.unused_features(analysis)])))
        yield from figures(analysis, "class_map", "class_shares")
        yield from (Paragraph(each, role="point") for each in surveys.account(analysis))


def _sampling(analysis: Analysis) -> Blocks:
    if analysis.study.points:
        yield Paragraph(surveys.needed(analysis), lead=True)
        yield from figures(analysis, "area_map", "next_sites", "outlook")


def _held_out(analysis: Analysis) -> Blocks:
    if analysis.study.points:
        yield Paragraph(surveys.held_out(analysis), lead=True)
        yield from figures(analysis, "point_rules", "point_matrix", "points_map")


def _chances(analysis: Analysis) -> Blocks:
    """Of two classes, one map tells both."""
    if analysis.study.points:
        drawn = analysis.survey.map()
        classes = drawn.points.classes
        largest = np.argsort(-(drawn.shares @ drawn.chances))[:_MOST_MAPPED]
        if len(classes) > _MOST_MAPPED:
            yield Paragraph(f"These are the {_MOST_MAPPED} largest classes. The downloaded map has all {len(classes)}.")
        for place in sorted(largest)[: 1 if len(classes) == 2 else None]:
            yield from figures(analysis, "class_chances", layer=classes[place])


def _variograms(analysis: Analysis) -> Blocks:
    if analysis.study.points:
        label, *features = analysis.survey.fit().variogram_names
        if len(features := features[:-1]) > _MOST_VARIOGRAMS:
            yield Paragraph(f"These are for the first {_MOST_VARIOGRAMS} features. Any other can be pinned.")
        for name in (label, *features[:_MOST_VARIOGRAMS]):
            yield from figures(analysis, "variogram", "variogram_estimates", layer=name)


def _layout(analysis: Analysis) -> Blocks:
    study = analysis.study
    # A survey's choice of correlation model is no sign that a layout was planned.
    planned = study.spatial.model_copy(update={"a": study.spatial.a.but(model="exponential", smoothness=1.5)})
    if planned != SpatialSettings() if study.points else study.kind == "spatial" or study.spatial != SpatialSettings():
        yield Paragraph(chosen_cell(analysis), lead=True)
        yield from (catalogue.draw(analysis, "error_map", setup=letter) for letter in study.spatial.setups)
        yield from figures(analysis, *["difference_map"] * study.spatial.comparing, "error_slice")
        yield from figures(analysis, *["point_estimates"] * (study.kind == "spatial" and bool(study.points)))


def within_a_trade_study(analysis: Analysis) -> Blocks:
    for write in (_map, _sampling, _held_out):
        yield from write(analysis)
    yield from figures(analysis, *["point_estimates"] * bool(analysis.study.points))
    yield from _layout(analysis)


SECTIONS: Sections = {
    "map": ("The map", _map),
    "sampling": ("Where to sample next", _sampling),
    "held_out": ("On held-out points", _held_out),
    "chances": ("Each class’s chance", _chances),
    "variograms": ("Variograms", _variograms),
    "spatial": ("The planned layout", _layout),
}
