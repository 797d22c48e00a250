"""The sentences that lead a page, a report or the command line's output."""

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.designs import Uses
from classifier.model.merits import MERITS
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.model.uses import looks_by_sensor, use_label
from classifier.support.errors import counted, listing
from classifier.trade.rules import one_sided
from classifier.trade.search.result import NEARLY_BEST, SearchResult, Selection, wolf_classes
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, plans, rules, words

_MOST_ACHIEVED = 4


def recommendation(study: Study, found: SearchResult, score: str = "") -> str:
    """One verdict. Its numbers never come from the rows that chose the design. `score` replaces the usual ones."""
    choice, quoted, wanted = found.choice, found.quoted, found.requirements
    if not score:
        score = f"right {formats.percent(quoted.accuracy)} of the time{_merit(study, found)}"
        score += " on rows that did not choose it" * bool(found.confirmation)
    form = f", {plans.form(choice.design)}," * bool(choice.design.plan)
    what, known = f"{bought(study, choice.design)}{form} for {cost(study, quoted)}, {score}", _known(found)
    either = ", by any rule tried" * (wanted.tune and wanted.demanding)
    if wanted.confidence and requirements.satisfied(wanted, quoted):
        either = _in_redraws(found)
    if found.verdict == "undetermined" and choice.modelled:
        return f"The estimate cannot tell whether the leading candidate meets the requirements. It is {what}."
    if found.verdict == "undetermined" and _plainly_misses(found):
        missed = demands.missed(study, wanted, quoted)
        return (
            f"No design was shown to meet the requirements. The leading candidate is {what}: there it misses {missed}."
        )
    if found.verdict == "undetermined":
        return f"There are too few rows to tell whether the leading candidate meets the requirements. It is {what}."
    if found.verdict == "missed" and (shortfall := _shortfall(study, found)):
        return f"No design{known} meets the requirements{either}. The closest is {what}: {shortfall}."
    if found.verdict == "missed":
        return f"No design{known} is worth having for these requirements, since each must all but ignore its readings."
    conditions = _in_redraws(found) + added_limits(found, "," * bool(wanted.confidence))
    return f"{action(study)} {what}: {why(found)}{conditions * (found.reason == 'cheapest')}."


def added_limits(found: SearchResult, parting: str = "") -> str:
    """Those that the search set itself, and where they hold."""
    where = (
        " on the rows that chose it"
        if found.confirmation
        else " before any redraw" * bool(found.requirements.confidence)
    )
    added = with_limits(found.selection)
    return added and parting + added + where


def with_limits(selection: Selection) -> str:
    added = listing(map(open_limit, selection.open_side or selection.held), most=3)
    return added and f" with {added}"


def other_limits(sturdy: SearchResult, beside: SearchResult) -> str:
    """A sturdy design may have been allowed more errors than the one beside it."""
    return added_limits(sturdy, ",") * (sturdy.selection.open_side != beside.selection.open_side)


def action(study: Study) -> str:
    return "Buy" if words.has_sensors(study) else "Use"


def cost(study: Study, result: Result) -> str:
    return formats.cost(study, result.cost) + " in all" * bool(result.use_cost and result.cost != result.use_cost)


def _known(found: SearchResult) -> str:
    return "" if (found.exhaustive or found.settled) and not found.planned else " found"


def why(found: SearchResult) -> str:
    """On real rows, the cheapest design that cannot be told from the best is taken."""
    design, noisy = f"design{_known(found)}", bool(found.confirmation)
    best = f"the cheapest {design} within the rows’ noise of the best" if noisy else f"the best {design}"
    return {
        "cheapest": f"the cheapest {design} that meets the requirements",
        "best": f"{best} within the budget",
        "value": f"the cheapest {design} within {1 - NEARLY_BEST:.0%} of the best"
        + ", or within the rows’ noise" * noisy,
    }[found.reason]


def _merit(study: Study, found: SearchResult) -> str:
    """What follows the accuracy: the merit that ranks the designs, with its error."""
    wanted, quoted, name = found.requirements, found.quoted, found.merit
    demanded = wanted.required_merit is not None and name == wanted.merit
    if name == "accuracy" and quoted.exact and not demanded:
        return ""
    value = demands.rate(wanted, Measure(name), quoted) if demanded else formats.merit(quoted, name)
    return f" ({MERITS[name].label.lower()} {value})"


def _in_redraws(found: SearchResult) -> str:
    if not (confidence := found.requirements.confidence):
        return ""
    return (
        " as stated, with its redraws unchecked"
        if found.selection.share is None
        else f" in {formats.percent(confidence)} of redraws"
    )


def _plainly_misses(found: SearchResult) -> bool:
    """On the rows kept back, and by more than their noise."""
    wanted, quoted = found.requirements, found.quoted
    return not requirements.satisfied(wanted, quoted) and not requirements.within_noise(wanted, quoted)


def _shortfall(study: Study, found: SearchResult) -> str:
    if missed := demands.missed(study, found.requirements, found.quoted):
        return f"it misses {missed}"
    if (share := found.selection.share) is not None:
        return f"it passes only {formats.percent(share)} of redraws"
    return ""


def open_limit(limit: Demand) -> str:
    return f"{limit.measure} of at {'least' if limit.measure.sign > 0 else 'most'} {formats.percent(limit.bound)}"


def tuning(analysis: Analysis, found: SearchResult, with_rule: bool = True) -> str:
    """The choice's own rule, what that costs the other classes, and any limit that the search added."""
    design, selection, sentences = found.choice.design, found.selection, []
    if selection.open_side:
        which = "false alarms" if selection.open_side[0].measure.sign < 0 else "misses"
        usual = formats.percent(one_sided.USUAL_ERROR)
        sentences.append(f"With no limit on {which}, a rule that reads nothing would meet the demands.")
        if selection.loosened:
            spare = " and has the spare that the redraws need" * (found.requirements.confidence is not None)
            limit = formats.percent(selection.open_side[0].measure.shortfall(selection.open_side[0].bound))
            sentences.append(f"No design{_known(found)} holds them to {usual}{spare}, so the limit is {limit}.")
        elif found.reason != "closest":
            sentences.append(f"So they are held to {usual}.")
    if design.losses:
        tuned, stated = (analysis.scores.headline(each) for each in (design, design.with_losses(None)))
        sentences += [rules.in_words(analysis.study, design)] * with_rule
        # Another rule at the same price and tolls may pass a capacity or make no test, and is then no alternative.
        rationed = requirements.overruns(found.requirements, stated)
        if design.plan and (rationed or not any(stated.test_shares.values())):
            return " ".join([*sentences, rules.weakest(tuned)])
        sentences.append(rules.price(tuned, stated))
        if design.plan:
            costs = " to ".join(formats.cost(analysis.study, each.cost) for each in (stated, tuned))
            rows = " on all the rows" * (not tuned.modelled)
            sentences += [f"The rule steers the plan too: at the same price, its cost{rows} goes from {costs}."] * (
                tuned.cost != stated.cost
            )
            others = len(analysis.study.classes) > 2
            sentences += ["Its plan tests mainly for the demands, so the other classes may get fewer tests."] * others
    return " ".join(sentences)


def bought(study: Study, uses: Uses) -> str:
    if not words.has_sensors(study):
        return counted(len(uses), "test") if len(uses) > 1 else f"the test {next(iter(uses))}"
    if (count := sum(len(looks_by_sensor(use)) for use in uses.values())) > 1:
        return counted(count, "sensor")
    [(test, use)] = uses.items()
    return f"the {use_label(use)} sensor of {test}"


def achieved(study: Study, found: SearchResult) -> str:
    """Both rates of each class that a requirement names, since either can be bought with the other."""
    wanted = found.requirements
    rates = [
        f"{demands.rate(wanted, Measure('detection', name), found.quoted)} for {name}, with a false alarm of "
        f"{demands.rate(wanted, Measure('false_alarm', name), found.quoted)}"
        for name in wanted.least_detection | wanted.greatest_false_alarm
    ]
    sentences = [f"Its detection is {'; and '.join(rates)}."] * (0 < len(rates) <= _MOST_ACHIEVED)
    if len(found.quoted.outcome_names) > len(found.quoted.classes):
        sentences.append(
            f"It leaves {formats.percent(found.quoted.undecided_share)} of {words.objects(study)} undecided."
        )
    return " ".join(sentences)


def crying_wolf(study: Study, found: SearchResult) -> str:
    """A demand on detection alone can be met by deciding that class whatever the readings."""
    if not found.cried_wolf:
        return held_down(study, found)
    how = false_alarms(study, found.requirements, found.quoted)
    if found.verdict != "met":
        return f"It comes so near only by {how}."
    hopeless = found.selection.cannot_be_held or found.selection.loosened
    remedy = "No design found does so with few false alarms." if hopeless else "Set a limit on that false alarm."
    return f"It meets the demand only by {how}. {remedy}"


def held_down(study: Study, found: SearchResult) -> str:
    """Why a search limited the false alarms, and whether the rows kept back bear those limits out."""
    held, cheapest, sentences = found.selection.held, found.selection.passed_over, []
    where = " on the rows that chose it" * bool(found.confirmation)
    if held and found.reason == "closest":
        return f"The search held the demanded classes’ false alarms to {held[0].bound:.0%}."
    if cheapest:
        sentences.append(
            f"A design for {formats.cost(study, cheapest.cost)} meets the requirements only by "
            f"{false_alarms(study, found.requirements, cheapest)}, so this one is held to {held[0].bound:.0%} false "
            f"alarms{where}."
        )
    sentences += [
        f"On the rows kept back, its {each.measure} is {formats.percent(value)}, past the search’s limit."
        for each in (*held, *found.selection.open_side)
        if each.gap(value := each.measure.of(found.quoted)) < 0
    ]
    return " ".join(sentences)


def false_alarms(study: Study, wanted: Requirements, result: Result) -> str:
    name = wolf_classes(wanted, result)[0]
    share = formats.percent(Measure("false_alarm", name).of(result))
    return f"calling {share} of all other {words.objects(study)} {name} too"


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
    if (costs := [formats.cost(analysis.study, each.cost) for each in (found.quoted, found.choice)])[0] != costs[1]:
        sentences.insert(1, f"Its plan costs {costs[0]} on those, and {costs[1]} on the first, as the front shows.")
    if found.on_all_rows:
        sentences.append(demands.judged(analysis.study, "On all the rows, as Explore scores it, it", found.on_all_rows))
        sentences += [
            f"There its {each.measure} is {formats.percent(value)}, past the limit that the search kept to."
            for each in found.selection.open_side
            if each.gap(value := each.measure.of(found.on_all_rows)) < -each.measure.error(found.on_all_rows)
        ]
    if found.close and found.close[0].cost < found.choice.cost:
        cheaper = formats.cost(analysis.study, found.close[0].cost)
        sentences.append(f"With so few rows, its lead over a design that costs {cheaper} is not proven.")
    return " ".join(sentences)


def worse_than_guessing(held_out: Result) -> str:
    """Tests that mislead can outweigh the priors."""
    share, commonest = max(zip(held_out.priors.tolist(), held_out.classes, strict=True))
    if held_out.accuracy + held_out.undecided_share + 2 * held_out.accuracy_error >= share:
        return ""
    return (
        f"Always deciding {commonest} would have an accuracy of {formats.merit_value(share)}. If that is the merit "
        "that matters, Trade may find fewer tests that do better than all of them."
    )


def predictions(reason: str) -> str:
    return reason and f"These are the model’s predictions, which can be far from real rows’ scores. {reason}"


def comparison(analysis: Analysis) -> str:
    (first, second), (a, b) = analysis.sides, analysis.compared
    wrong = [formats.percent(abs(round(1 - each.accuracy - each.undecided_share, 12))) for each in (a, b)]
    unsure = [
        f" and undecided {formats.percent(each.undecided_share)}" * (analysis.study.decision.no_decision is not None)
        for each in (a, b)
    ]
    opening = f"is wrong {wrong[0]}{unsure[0]} of the time, at a cost of {formats.cost(analysis.study, a.cost)}"
    if first.design == second.design:
        return f"{words.design(first)} {opening}."
    names = (words.design(first), words.design(second)) if first.name != second.name else ("A", "B")
    return f"{names[0]} {opening}; {names[1]}, {wrong[1]}{unsure[1]} at {formats.cost(analysis.study, b.cost)}."


def standing(analysis: Analysis) -> str:
    """For a study with rows: which of the compared results came from them, and why any did not."""
    data, sides = analysis.study.data, [*zip(analysis.sides.distinct, analysis.compared, strict=False)]
    modelled = [side for side, result in sides if result.modelled]
    if data is None or len(modelled) == len(sides):
        return predictions(
            analysis.tables.rows.why_not(dict.fromkeys(test for side in modelled for test in side.design))
        )
    caveats = dict.fromkeys(caveat for _, result in sides for caveat in result.caveats)
    opening = f"These are held-out scores on the rows of {data.files}."
    for side in modelled:
        opening = (
            f"{'B' if side.side == 'a' else 'A'} is scored on held-out rows of {data.files}, while {side.side.upper()} "
            f"is the model’s prediction, which can be far off. {analysis.tables.rows.why_not(side.design)}"
        )
    return " ".join([opening, *caveats])
