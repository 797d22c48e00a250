"""The sentence that leads a layout's heatmap."""

from classifier import spatial
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import formats
from layouts.figures import points_mark


def chosen_cell(analysis: Analysis) -> str:
    settings = analysis.study.spatial
    cells = [cache.answer(spatial.at, setup) for setup in settings.setups.values()]
    where = " and ".join(
        f"{axis.parameter} {getattr(settings.a, axis.parameter):g}" for axis in (settings.x, settings.y)
    )
    wrong = [formats.percent(cell.expected.item()) for cell in cells]
    if settings.comparing:
        verdict = f"set-up A is wrong {wrong[0]} of the time, and set-up B {wrong[1]}"
    else:
        alone = formats.percent(cells[0].alone.item())
        verdict = f"a site is misclassified {wrong[0]} of the time; from its own feature alone, {alone}"
    return f"At {where}, {verdict}.{points_mark.caveat(analysis)}"
