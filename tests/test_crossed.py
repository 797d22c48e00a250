"""Every feature with every other, on small random studies, against a brute force."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from brute_force import CLASSES, TESTS, Brute, crossed_study, every_design, listed, named, world, world_of_rows
from support import discrete_study, requiring

import classifier
import cli
from classifier.data.held_out import HeldOut
from classifier.model import designs, sides
from classifier.model.settings import Plan
from classifier.trade import correlation
from classifier.trade.plans.meeting import meeting
from classifier.workspace.drafts import Drafts

DESIGNS = ("Fixed", "Free", "Staged")


def assert_same(result, expected, but=()):
    """`result` may be the command line's JSON."""
    for field, value in vars(expected).items():
        if field not in but:
            found = result[field] if isinstance(result, dict) else getattr(result, field)
            assert found == pytest.approx(value, abs=1e-9), field


def assert_near(result, matrix, use_cost, draws):
    """For a result that is counted, from at least so many draws of each class."""
    assert (abs(result.matrix - matrix) <= 4.5 * np.sqrt(matrix * (1 - matrix) / draws + 1e-7)).all()
    assert result.use_cost == pytest.approx(use_cost, rel=0.04)


def changed(study, **fields):
    return classifier.Study.checked(study.document() | fields)


def with_fields_of(study, other, *fields):
    return changed(study, **{field: value for field, value in other.document().items() if field in fields})


@pytest.mark.parametrize("seed", range(12))
def test_a_design_is_scored_in_its_own_world_and_in_others(seed):
    study = crossed_study(seed)
    other = with_fields_of(study, crossed_study(seed + 100), "classes", "tests")  # With other subtypes and priors.
    for name in DESIGNS:
        brute = Brute.saved(study, name)
        for truth in (None, other, correlation.truth(study, 0.4)):
            expected = brute.result(world(truth or study, brute.uses))
            assert_same(classifier.evaluate(study, name, truth=truth), expected)
            simulated = classifier.simulate(study, name, runs=5000, truth=truth)
            assert_near(simulated, expected.matrix, expected.use_cost, 5000)


@pytest.mark.parametrize("seed", range(20, 26))
@pytest.mark.parametrize("stages", [None, 2])
def test_a_plan_keeps_its_rule_and_the_capacities(seed, stages):
    study = crossed_study(seed, requirements={"capacity": {"Far": 0.4}})
    saved, result = Brute.saved(study, "Fixed"), classifier.plan(study, "Fixed", 3, stages)
    expected = Brute(study, saved.uses, saved.losses, result.design.plan).result()
    assert_same(result, expected)
    assert expected.suite_shares.get("Far", 0) <= 0.4 + 1e-9


@pytest.mark.parametrize("seed", range(30, 36))
@pytest.mark.parametrize("name", DESIGNS)
def test_cases_go_alike_one_by_one_in_a_table_and_in_the_exported_file(seed, name, tmp_path):
    study, random = crossed_study(seed), np.random.default_rng(seed)
    classifier.export(study, name, tmp_path / "design.py")
    brute, exported = Brute.saved(study, name), runpy.run_path(tmp_path / "design.py")["classify"]

    def readings(places):
        return {test: brute.believed.readings[test][place] for test, place in places.items()}

    def follow(drawn, made):
        expected, case = brute.case(made), classifier.classify(study, name, readings(made))
        for each in (case, exported(readings(made))):
            assert [*each.posterior.values()] == pytest.approx(expected.posterior)
            assert (each.decision, each.next) == (expected.decision, case.next)
        step = case.next if brute.plan else expected.steps[0]
        assert step in expected.steps
        return follow(drawn, made | {test: drawn[test] for test in step}) if step else (expected, made)

    objects = [brute.drawn(random) for _ in range(6)]
    cells = [
        {f"{test} {n}" if n > 1 else test: look for test in each for n, look in enumerate(readings(each)[test], 1)}
        for each in objects
    ]
    table = classifier.classify_table(study, name, pd.DataFrame(cells).assign(note="Never an empty row"))
    for drawn, (_, row) in zip(objects, table.iterrows(), strict=True):
        expected, made = follow(drawn, {})
        assert [row[f"P({each})"] for each in CLASSES] == pytest.approx(expected.posterior)
        assert (None if pd.isna(row["decision"]) else row["decision"]) == expected.decision
        assert not brute.plan or row["cost"] == pytest.approx(brute.use_cost(made))


@pytest.mark.parametrize("seed", [40, 45])
@pytest.mark.parametrize("way", ["stated", "tuned", "planned"])
def test_a_search_recommends_the_cheapest_and_quotes_it_truly(seed, way):
    wanted = {"merit": "miss_cost", "limits": {"mass": 9}, "tune": way != "stated", "plans": way == "planned"}
    wanted |= {"combine": True, "forced": {"Size": "out"}} if seed % 2 else {"forced": {"Tail": "in"}}
    study = crossed_study(seed, most_looks=1 + seed % 2, requirements=wanted)
    if seed % 2:
        study = with_one_look_from_afar(study)
    every = [Brute(study, uses).result() for uses in every_design(study)]
    allowed = sorted((each for each in every if each.resources["mass"] <= 9), key=lambda each: each.miss_cost)
    good = allowed[len(allowed) // 8]
    at = good.detection.argmax()
    least, most = 0.98 * good.detection[at], 1.02 * good.false_alarm[at]

    def meets(result):
        return result.detection[at] >= least and result.false_alarm[at] <= most

    demands = {"least_detection": {CLASSES[at]: least}, "greatest_false_alarm": {CLASSES[at]: most}}
    found = classifier.search(changed(study, requirements=wanted | demands))
    for result in (found.recommended, *found.front, *found.close):
        assert_same(result, Brute.like(study, result.design).result())
        assert result.resources["mass"] <= 9
    for each in allowed:
        assert any(r.cost <= each.cost + 1e-9 and r.miss_cost <= each.miss_cost + 1e-9 for r in found.fixed_front)
    assert meets(found.recommended)
    saving = min(each.cost for each in allowed if meets(each)) - found.recommended.cost
    assert -1e-9 < saving < (1e-9 if way == "stated" else np.inf)


def with_one_look_from_afar(study):
    """Which keeps the designs few enough to try them all."""
    document = study.document()
    for sensor in document["suites"][1]["sensors"].values():
        sensor |= {"most_looks": 1, "grades": {}}
    return classifier.Study.checked(document | {"designs": []})


@pytest.mark.parametrize(("seed", "name"), [(50, "Fixed"), (51, "Free"), (52, "Staged"), (53, "Staged")])
def test_saved_and_pinned_designs_follow_edits_through_a_file_and_an_undo(seed, name, tmp_path):
    drafts = Drafts(tmp_path)
    draft = drafts.create(crossed_study(seed, comparison={"a": {"design": name}}), "crossed.toml")

    def edit(op, *path, value=None):
        version = drafts.version(draft)
        assert "error" not in drafts.submit(draft, "tab", version, version, {"op": op, "path": path, "value": value})
        classifier.save(drafts.get(draft).study, tmp_path / f"{version}.toml")
        return classifier.load(tmp_path / f"{version}.toml")

    study = edit("pin_figure", value={"kind": "matrix", "settings": {}, "sides": "a"})
    saved = Brute.saved(study, name)

    def without(test=None, suite=None):
        kept = {t: [each for each in listed(saved.uses[t]) if each["suite"] != suite] for t in saved.uses if t != test}
        return Brute(study, {t: use for t, use in kept.items() if use}, saved.losses, saved.plan)

    for path, value, brute in [
        (("rename", "classes", "Ant"), "Zed", saved),
        (("rename", "tests", "Size"), "Zed", saved),
        (("rename", "suites", "Far"), "Zed", saved),
        (("move", "tests", "Hue"), 2, saved),
        (("delete", "tests", "Hue"), None, without(test="Hue")),
        (("delete", "suites", "Far"), None, without(suite="Far")),
    ]:
        after = edit(*path, value=value)
        assert len(after.report.pins) == (path != ("delete", "suites", "Far"))  # A pin goes with a suite that it used.
        for each in (after, *(sides.as_pinned(after, pin) for pin in after.report.pins)):
            assert_same(classifier.evaluate(each, "A"), brute.result(), but=("test_shares", "suite_shares"))
        assert edit("undo") == study
    fewer = edit("delete", "classes", "Bee")
    assert_same(classifier.evaluate(fewer, name), Brute(fewer, saved.uses, plan=saved.plan).result())


def drawn_rows(study, count, random):
    """True values, before any sensor reads them."""

    def row(each):
        subtype, cells = random.choice([*each.subtypes] or [None]), {"label": each.name}
        for test in study.tests:
            own = test.histograms[each.name]
            at = random.multinomial(1, own[subtype] if subtype else own).argmax()
            cells[test.name] = test.states[at] if test.states else random.uniform(*test.edges[at : at + 2])
        return cells

    return pd.DataFrame([row(each) for each in study.classes for _ in range(count)])


@pytest.mark.parametrize(("seed", "subtypes"), [(60, 1), (61, 3)])
def test_each_fold_of_rows_gets_its_own_plan_with_the_looks_and_the_rule(seed, subtypes):
    stated = crossed_study(seed)
    rows = drawn_rows(stated, 100, np.random.default_rng(seed))
    fitted = classifier.fit(rows, "label", [*TESTS], bins=3, subtypes=subtypes).study
    study = with_fields_of(fitted, stated, "suites", "designs", "decision")
    held_out = HeldOut.of(study, rows)
    for name in DESIGNS:
        expected = []
        for fold, model in zip(held_out.folds, held_out.models(study), strict=True):
            brute, edges, own = Brute.saved(model, name), named(model.tests, "Size").edges, rows.iloc[fold.scored]
            own = own.assign(Size=own["Size"].clip(edges[0], edges[-1]))  # A fitted test's end bins are open.
            expected.append(brute.result(world_of_rows(model, brute.uses, own)))
        matrix, use_cost = (np.mean([vars(each)[field] for each in expected], 0) for field in ("matrix", "use_cost"))
        assert_near(held_out.result(study, designs.resolve(study, name)), matrix, use_cost, 2000)


@pytest.mark.parametrize("seed", [70, 71])
def test_the_command_line_prints_and_saves_the_same(seed, tmp_path, capsys):
    def run(command, *options):
        with pytest.raises(SystemExit, match="0"):
            cli.main([command, str(tmp_path / "crossed.toml"), *options, "--json"])
        return json.loads(capsys.readouterr().out)

    study = crossed_study(seed, requirements={"capacity": {"Far": 0.6}})
    classifier.save(study, tmp_path / "crossed.toml")
    planned, saved = run("plan", "--design", "Fixed", "--price", "3", "--save", "New"), Brute.saved(study, "Fixed")
    brute = Brute(study, saved.uses, saved.losses, Plan.checked(planned["plan"]))
    assert_same(planned, brute.result())
    [correlated] = run("evaluate", "--design", "New", "--correlation", "0.3")["results"]
    assert_same(correlated, brute.result(world(correlation.truth(study, 0.3), brute.uses)))


def test_tuning_never_loses_a_design_that_the_stated_rule_makes_pass():
    classes = [{"name": "C0"}, {"name": "C1"}, {"name": "C2", "miss_cost": 2}]
    study = discrete_study([[[3, 4, 6, 5], [8, 4, 8, 1], [3, 2, 4, 9]]], classes=classes)
    found = classifier.search(requiring(study, least_detection={"C0": 0.11}, greatest_false_alarm={"C0": 0.08}))
    assert found.recommended.detection[0] == pytest.approx(2 / 18)


@pytest.mark.parametrize("tune", [False, True])
def test_a_forced_test_does_not_excuse_its_suites_capacity(tune):
    suites = [
        {"name": name, "sensors": {test: {"accuracy": 1, "cost": 1, "use_cost": 0.05}}}
        for name, test in (("Near", "T0"), ("Far", "T1"))
    ]
    study = discrete_study([[[7, 3], [3, 7]], [[9, 1], [1, 9]]], suites=suites)
    demands = {"least_detection": {"C0": 0.85}, "greatest_false_alarm": {"C0": 0.15}}
    found = classifier.search(requiring(study, forced={"T1": "in"}, capacity={"Far": 0.3}, tune=tune, **demands))
    assert found.recommended is None


def test_meeting_the_demands_gives_up_no_merit_for_nothing():
    sensors = {"T0": {"accuracy": 1, "cost": 1000, "use_cost": 0.5}, "T1": {"accuracy": 1, "cost": 5000, "use_cost": 8}}
    study = discrete_study(
        [[[80, 16, 3, 1], [8, 50, 35, 7], [1, 5, 24, 70]], [[96, 3, 1], [5, 88, 7], [2, 6, 92]]],
        classes=[{"name": f"C{n}", "prior": prior} for n, prior in enumerate([90, 7, 3])],
        suites=[{"name": "S", "sensors": sensors}],
        volume=10_000,
        decision={"losses": {"C0": {"C1": 20, "C2": 60}, "C1": {"C0": 100, "C2": 40}, "C2": {"C0": 1000, "C1": 300}}},
        requirements={"least_detection": {"C2": 0.95}, "greatest_false_alarm": {"C2": 0.05}},
    )
    met = meeting(study, classifier.plan(study, "S", 5, [["T0"], ["T1"]]).design).choice
    assert (met.cost, met.miss_cost) == pytest.approx((30136, 2.596), abs=1e-3)


def test_a_plan_is_found_where_only_the_fixed_designs_rule_will_do():
    sensors = {"T0": {"accuracy": 1, "cost": 50, "use_cost": 0.2}, "T1": {"accuracy": 1, "cost": 30, "use_cost": 0.05}}
    losses = {"C0": {"C1": 1.5, "C2": 2}, "C1": {"C0": 5, "C2": 0.5}, "C2": {"C0": 12, "C1": 0.7}}
    wanted = {"least_detection": {"C1": 0.74, "C2": 0.8}, "greatest_false_alarm": {"C1": 0.06, "C2": 0.04}}
    study = discrete_study(
        [[[90, 7, 3], [15, 80, 5], [5, 10, 85]], [[95, 5], [21.6, 78.4], [50, 50]]],
        classes=[{"name": f"C{n}", "prior": prior} for n, prior in enumerate([85, 10, 5])],
        suites=[{"name": "S", "sensors": sensors}],
        volume=1000,
        decision={"no_decision": 0.9, "losses": losses},
    )
    fixed = classifier.search(requiring(study, plans=False, **wanted)).recommended
    study = requiring(study, **wanted)
    met = meeting(study, fixed.design.with_plan(Plan(price=1, stages=[["T0"], ["T1"]]))).choice
    saved = 1000 * 0.05 * (0.85 * 0.03 + 0.1 * 0.05 + 0.05 * 0.85)  # The third state of T0 settles it.
    assert (fixed.cost, met.cost, classifier.search(study).recommended.cost) == pytest.approx((330, *[330 - saved] * 2))
