"""The sentences that lead a page, a report or the command line's output."""

from classifier import spatial
from classifier.model.designs import Uses, use_label
from classifier.model.merits import MERITS
from classifier.model.study import Study
from classifier.support.errors import counted
from classifier.trade.measures import Measure
from classifier.trade.search.result import NEARLY_BEST, SearchResult
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import demands, formats
from layouts.figures import points_mark

_MOST_ACHIEVED, _MANY_FALSE_ALARMS = 4, 0.3


def recommendation(study: Study, found: SearchResult) -> str:
    """One verdict. Its numbers never come from the rows that chose the design."""
    choice, quoted, wanted = found.choice, found.quoted, found.requirements
    merit = formats.telling_merit(study, choice) if found.merit == wanted.merit else found.merit
    demanded = wanted.required_merit is not None and merit == wanted.merit
    value = demands.rate(wanted, Measure(merit), quoted) if demanded else formats.merit(quoted, merit)
    score = f"{MERITS[merit].label.lower()} {value}" + " on rows that did not choose it" * bool(found.confirmation)
    if merit != found.merit:
        ranking = MERITS[found.merit].label.lower()
        score += f" (its {ranking}, which ranks the designs, is only {formats.merit(quoted, found.merit)})"
    what = f"{_bought(choice.design)} for {formats.cost(study, choice.cost)}, with {score}"
    known = "" if found.exhaustive else " found"
    if found.verdict == "undetermined":
        return f"There are too few rows to tell whether the best candidate meets the requirements. It is {what}."
    if found.verdict == "missed":
        missed = demands.missed(study, wanted, quoted)
        return f"No design{known} meets the requirements. The closest is {what}: it misses {missed}."
    # On real rows, the cheapest design that cannot be told from the best is taken.
    best = (
        f"the cheapest design{known} within the rows’ noise of the best"
        if found.confirmation
        else f"the best design{known}"
    )
    why = {
        "cheapest": f"the cheapest design{known} that meets the requirements",
        "best": f"{best} within the budget",
        "value": f"the cheapest design{known} within {1 - NEARLY_BEST:.0%} of the best"
        + (", or within the rows’ noise" if found.confirmation else ""),
    }
    return f"Buy {what}: {why[found.reason]}."


def _bought(uses: Uses) -> str:
    if len(uses) > 1:
        return counted(len(uses), "sensor")
    [(test, use)] = uses.items()
    return f"the {use_label(use)} sensor of {test}"


def achieved(found: SearchResult) -> str:
    """Both rates of each class that a requirement names, since either can be bought with the other."""
    wanted = found.requirements
    rates = [
        f"{demands.rate(wanted, Measure('detection', name), found.quoted)} for {name}, with a false alarm of "
        f"{demands.rate(wanted, Measure('false_alarm', name), found.quoted)}"
        for name in wanted.least_detection | wanted.greatest_false_alarm
    ]
    return f"Its detection is {'; and '.join(rates)}." if 0 < len(rates) <= _MOST_ACHIEVED else ""


def crying_wolf(found: SearchResult) -> str:
    """A demand on detection alone can be met by deciding that class whatever the readings."""
    unbounded = [
        name for name in found.requirements.least_detection if name not in found.requirements.greatest_false_alarm
    ]
    for name in unbounded if found.verdict == "met" else ():
        if (share := Measure("false_alarm", name).of(found.quoted)) > _MANY_FALSE_ALARMS:
            return (
                f"It meets the demand only by calling {formats.percent(share)} of all other objects {name} too. "
                "Set a limit on that false alarm."
            )
    return ""


def search_basis(analysis: Analysis, found: SearchResult) -> str:
    """For a study with rows: what a search's numbers rest on."""
    if not found.confirmation:
        return predictions(analysis.search.why_modelled)
    model = formats.merit(analysis.scores.predicted(found.choice.design), found.merit)
    sentences = [
        f"It was chosen on {found.choice.draws.sum():,.0f} rows, and scored on {found.quoted.draws.sum():,.0f} others.",
        f"The model predicts {model}.",
        *found.quoted.caveats,
    ]
    if found.on_all_rows:
        sentences.append(demands.judged(analysis.study, "On all the rows, as Explore scores it, it", found.on_all_rows))
    if found.close and found.close[0].cost < found.choice.cost:
        cheaper = formats.cost(analysis.study, found.close[0].cost)
        sentences.append(f"With so few rows, its lead over a design that costs {cheaper} is not proven.")
    return " ".join(sentences)


def predictions(reason: str) -> str:
    return reason and f"These are the model’s predictions, which flatter it. {reason}"


def comparison(analysis: Analysis) -> str:
    (first, second), (a, b) = analysis.sides, analysis.compared
    wrong = [formats.percent(abs(round(1 - result.accuracy, 12))) for result in (a, b)]
    opening = f"is wrong {wrong[0]} of the time, at a cost of {formats.cost(analysis.study, a.cost)}"
    if first.design == second.design:
        return f"{first.name} {opening}."
    names = (first.name, second.name) if first.name != second.name else ("A", "B")
    return f"{names[0]} {opening}; {names[1]}, {wrong[1]} at {formats.cost(analysis.study, b.cost)}."


def standing(analysis: Analysis) -> str:
    """For a study with rows: which of the compared results came from them, and why any did not."""
    data, sides = analysis.study.data, [*zip(analysis.sides.distinct, analysis.compared, strict=False)]
    modelled = [side for side, result in sides if result.modelled]
    if data is None or len(modelled) == len(sides):
        return predictions(
            analysis.tables.rows.why_not(dict.fromkeys(test for side in modelled for test in side.design))
        )
    caveats = dict.fromkeys(caveat for _, result in sides for caveat in result.caveats)
    opening = f"These are held-out scores on the rows of {data.files}. The model’s own prediction is beside them."
    for side in modelled:
        opening = (
            f"{'B' if side.side == 'a' else 'A'} is scored on held-out rows of {data.files}, while {side.side.upper()} "
            f"is the model’s prediction, which flatters it. {analysis.tables.rows.why_not(side.design)}"
        )
    return " ".join([opening, *caveats])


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
