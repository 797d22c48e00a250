"""A survey in words, for its page, its report and the command line."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from classifier.support.errors import counted, listing, quoted
from classifier.workspace.analysis import Analysis
from layouts import formats

if TYPE_CHECKING:
    from classifier.spatial.survey.maps import SurveyMap
    from classifier.spatial.survey.rows import PointRows


def percent(share: float) -> str:
    return "under 0.1%" if share < 5e-4 else f"{share:.1%}"


def standard_error(drawn: SurveyMap) -> str:
    return f"about {percent(max(drawn.standard_error, 1e-3))}"


def map_error(drawn: SurveyMap) -> str:
    return f"{percent(drawn.error)} with a standard error of {standard_error(drawn)}"


def verdict(analysis: Analysis) -> str:
    drawn, sites = analysis.survey.map(), analysis.survey.next_sites()
    now, after = percent(drawn.error), percent(analysis.survey.error_after)
    effect = "would hardly change that" if now == after else f"would bring that to {after}"
    part = " that the grid covers" * drawn.area.partial
    marked = "the best next site" if len(sites) == 1 else f"the {len(sites)} best next sites"
    return (
        f"The map of {drawn.points.recipe.label} is expected to be wrong on {now} of the ground{part}. "
        f"Sampling {marked} {effect}."
    )


def needed(analysis: Analysis) -> str:
    found, target = analysis.survey.outlook(), analysis.survey.target
    aim, count = f"an error of {formats.percent(target)}", found.samples_needed(target)
    if count is None:
        return f"Even {found.samples[-1]:,} more samples would leave {percent(found.errors[-1])}, and not reach {aim}."
    return f"It takes about {counted(count, 'more sample')} to reach {aim}." if count else f"The map is within {aim}."


def held_out(analysis: Analysis) -> str:
    (_, own), *others = analysis.survey.scored().errors.items()
    simple = listing(f"{percent(check.rate)} by {name[0].lower()}{name[1:]}" for name, check in others)
    known = ", with their features known," * bool(analysis.survey.fit().rows.measures)
    return f"Held-out points{known} are wrong {percent(own.rate)} of the time, against {simple}."


def basis(analysis: Analysis) -> str:
    """What the map's cells are, and what they are judged by."""
    drawn, asked = analysis.survey.map(), analysis.study.survey
    within = f"within {asked.outline.file}" if asked.outline else "within the points’ own outline" * drawn.area.own
    cells = " ".join(
        filter(None, [counted(len(drawn.chances), "cell"), f"of {asked.grid.file}" if asked.grid else "", within])
    )
    if not drawn.measured:
        return f"{cells}, judged by the samples’ classes alone."
    known = np.ravel(~np.isnan(drawn.area.features).all(axis=0))
    names = [each.column for each in drawn.points.measures for _ in each.names]
    used = listing(dict.fromkeys(name for name, has in zip(names, known, strict=True) if has), most=5)
    gaps = float(drawn.shares @ np.isnan(drawn.area.features[:, known]).any(axis=1))
    partly = f", of which {percent(gaps)} of the cells lack a value" * (gaps >= 0.0005)
    return f"{cells}, judged by the samples and by the grid’s {used}{partly}."


def unused_features(analysis: Analysis) -> str:
    drawn = analysis.survey.map()
    if drawn.measured or not drawn.points.measures:
        return ""
    return "The features are known only at the samples, so the map cannot use them without a grid."


def what_was_fitted(points: PointRows) -> str:
    recipe = points.recipe
    features = listing(("log " * each.log + quoted(each.column) for each in points.measures), most=20)
    classes = (
        f"{quoted(recipe.positive)} against the rest" if recipe.positive else counted(len(points.classes), "class")
    )
    surface = "the globe" if points.surface.geographic else "a plane"
    return (
        f"{counted(len(points.truth), 'point')} at {quoted(recipe.x)} and {quoted(recipe.y)}, on {surface}, labelled "
        f"by {quoted(recipe.label)} ({classes}), with {features or 'no feature'}."
    )


def account(analysis: Analysis) -> Iterator[str]:
    """Of whatever in the files was not used as it stood."""
    drawn = analysis.survey.map()
    points = drawn.points
    yield from drawn.area.remarks
    for each in points.placeholders:
        value = formats.amount(each.value).replace(",", "")
        outcome = "Left blank" if each.column in points.recipe.features else "Set aside"
        yield f"{outcome} for the placeholder {value} in {quoted(each.column)}: {_rows(each.rows)}."
    for column, rows in points.lacking.items():
        fault = "is blank, NA or the like" if column == points.recipe.label else "is blank or not a number"
        yield f"Set aside, since {quoted(column)} {fault}: {_rows(rows)}."
    if points.stray:
        yield f"Set aside for lying far from every other point, as after a slip in a coordinate: {_rows(points.stray)}."
    for column, rows in points.unreadable.items():
        yield f"Left blank for unreadable text in {quoted(column)}: {_rows(rows)}."
    if outside := drawn.area.rows_outside(points):
        yield f"Used, though outside the outline: {_rows(outside)}."


def _rows(numbers: list[int]) -> str:
    if len(numbers) > 10:
        return f"{len(numbers):,} rows, the first being {listing(map(str, numbers[:3]))}"
    return ("row " if len(numbers) == 1 else "rows ") + listing(map(str, numbers))
