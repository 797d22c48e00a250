"""The commands that score, find, plan, export and price designs."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from command_line import studies
from command_line.options import (
    AsJson,
    Columns,
    OwnRows,
    StudyName,
    not_an_input,
    pairs,
    print_json,
)


def evaluate(
    study: StudyName,
    design: Annotated[list[str] | None, typer.Option(help="A suite, a saved design, A or B. By default, all.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="Score on this table's rows: held out, if the study was fitted to them.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="The table's column of classes.")] = None,
    column: Columns = None,
    merge: Annotated[list[str] | None, typer.Option(metavar="LABEL=CLASS", help="A label's class.")] = None,
    method: Annotated[str, typer.Option(help="auto, exact or estimate.")] = "auto",
    precision: Annotated[float | None, typer.Option(help="The largest standard error of a cell.")] = None,
    seed: int = 0,
    correlation: Annotated[float, typer.Option(help="Predict as if the tests had this correlation, up to 0.9.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Confusion matrices and merits."""
    import classifier
    from classifier.model import designs, sides
    from layouts import terminal

    analysis, given = studies.analysis(study), None
    loaded = analysis.study
    if data:
        matches = {"columns": pairs(column, "--column"), "classes": pairs(merge, "--merge")}
        given = analysis.tables.scoring_rows(data, label, **matches)
        if lost := given.seen.lost_rows():
            print(lost, file=sys.stderr)
    chosen = {name: designs.resolve(loaded, name) for name in design} if design else sides.every_design(loaded)
    truth = None
    if correlation:
        from classifier.trade.correlation import truth as correlated

        truth = correlated(loaded, correlation)
        print(f"The predictions are for a correlation of {correlation:g} between the tests.", file=sys.stderr)
    predictions = {
        name: classifier.evaluate(loaded, uses, method, precision, seed, truth) for name, uses in chosen.items()
    }
    scoring = {name: given or analysis.tables.rows.scoring(uses) for name, uses in chosen.items()}
    results = {name: rows.result(loaded, chosen[name]) if rows else predictions[name] for name, rows in scoring.items()}
    if as_json:
        listed = [
            {"name": name, **each.as_dict(), **({} if each.modelled else {"prediction": predictions[name].as_dict()})}
            for name, each in results.items()
        ]
        print_json({"study": loaded.name, "results": listed})
        return
    terminal.results(analysis, results, predictions)


def search(
    study: StudyName,
    merit: Annotated[str | None, typer.Option(help="Such as diagonal_product, accuracy or miss_cost.")] = None,
    suite: Annotated[list[str] | None, typer.Option(help="A suite that is allowed. By default, all.")] = None,
    budget: Annotated[float | None, typer.Option(help="The most that the recommendation may cost.")] = None,
    detect: Annotated[list[str] | None, typer.Option(metavar="CLASS=P", help="A class's least detection.")] = None,
    false_alarm: Annotated[
        list[str] | None, typer.Option(metavar="CLASS=P", help="A class's greatest false alarm.")
    ] = None,
    undecided: Annotated[str | None, typer.Option(metavar="P", help="The greatest share left undecided.")] = None,
    confidence: Annotated[str | None, typer.Option(metavar="P", help="The share of redraws that must pass.")] = None,
    tune: Annotated[bool | None, typer.Option(help="Whether the rule may be tuned to the demands.")] = None,
    data: OwnRows = None,
    as_json: AsJson = False,
) -> None:
    """The cost–merit front, and a recommendation. Options override the study's requirements."""
    from classifier.support import typed
    from classifier.trade.search.search import with_requirements
    from layouts import terminal

    analysis = studies.analysis(study, data)
    wanted: dict[str, Any] = {
        "least_detection": {name: typed.number(value) for name, value in pairs(detect, "--detect").items()},
        "greatest_false_alarm": {
            name: typed.number(value) for name, value in pairs(false_alarm, "--false-alarm").items()
        },
        "greatest_undecided": undecided and typed.number(undecided),
        "confidence": confidence and typed.number(confidence),
    }
    analysis = analysis.of_study(with_requirements(analysis.study, merit, suite, budget=budget, tune=tune, **wanted))
    with terminal.progress("Searching") as (analysis.effort.progress, _):
        found = analysis.search.result()
    print_json(found.as_dict()) if as_json else terminal.search(analysis)


def plan(
    study: StudyName,
    design: Annotated[str | None, typer.Option(help="A suite, a saved design, A or B. By default, A.")] = None,
    price: Annotated[float | None, typer.Option(help="Of one unit of loss. By default, a generous one.")] = None,
    stages: Annotated[int | None, typer.Option(help="Find the best this many. By default, the order is free.")] = None,
    stage: Annotated[list[str] | None, typer.Option(metavar="TEST,TEST", help="One stage. Repeat it for each.")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Add it to the study's file as a design.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="With --save: another file to write.")] = None,
    data: OwnRows = None,
    as_json: AsJson = False,
) -> None:
    """Which of a design's tests to make, in what order, and when to stop."""
    import classifier
    from classifier.model import designs
    from classifier.support import typed
    from classifier.trade.plans import prices
    from classifier.workspace import edits
    from layouts import terminal

    if stage and stages is not None:
        raise typer.BadParameter("Give the stages or their number, not both.", param_hint="--stages")
    if bool(save) != bool(target := output or (save and isinstance(studies.source(study), Path) and Path(study))):
        raise typer.BadParameter("Give a name with --save and, for an example, a file with --output.")
    analysis = studies.analysis(study, data)
    loaded = analysis.study
    sensors = designs.resolve(loaded, design) if design else analysis.sides.a.design
    listed = [[each] if each in sensors else typed.names(each) for each in stage] if stage else stages
    with terminal.progress("Planning") as (progress, _):
        price = prices.plan_of(loaded, sensors).price if price is None else price
        result = analysis.scores.headline(classifier.plan(loaded, sensors, price, listed, progress=progress).design)
    if save and target:
        fields = {"name": save, "carried": json.dumps(designs.carried(loaded, result.design))}
        classifier.save(
            edits.apply(loaded, {"op": "save_design", "value": result.design, "fields": fields}).study, target
        )
    print_json(result.as_dict()) if as_json else terminal.plan(analysis, result)


def export(
    study: StudyName,
    output: Annotated[Path, typer.Option("--output", "-o", help="The Python file to write.")],
    design: Annotated[
        str | None,
        typer.Option(help="A suite, a saved design, A or B. By default, the one that the report recommends."),
    ] = None,
    data: OwnRows = None,
) -> None:
    """A design, with its rule and its plan, as one Python file that needs no packages."""
    import classifier
    from layouts.report import brief

    analysis = studies.analysis(study, data)
    if design is None:
        print(brief.headline(analysis.advice), file=sys.stderr)
    classifier.export(analysis.study, design or analysis.advice.found.choice.design, output)


def prices(
    study: StudyName,
    price_list: Annotated[Path, typer.Argument(metavar="PRICES", help="A table with a row for each test.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file to write.")],
    per_use: Annotated[bool, typer.Option("--per-use", help="A column called only Price is for each use.")] = False,
) -> None:
    """A study with the costs and groups of a price list."""
    import classifier
    from classifier.workspace import edits, pricing

    priced = edits.apply(loaded := studies.load(study), pricing.edit_for(loaded, price_list, per_use))
    classifier.save(priced.study, not_an_input(output, price_list))
    print(priced.notice, file=sys.stderr)
