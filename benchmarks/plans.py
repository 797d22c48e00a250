"""Plans: against optimal trees of depth 4, against the best plan where that is known, and on the satellite."""

import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import classifier
from benchmarks.chromium import chromium, dashboard, repaint, settle, visit
from benchmarks.common import against, seconds, shaped, timed
from benchmarks.edits import row
from classifier.inference.plans import planner
from classifier.support.memo import Memo
from classifier.trade.search.search import with_requirements
from classifier.workspace import edits, study_plans
from classifier.workspace.analysis import Analysis

GROUND = ("Perigee altitude", "Orbit inclination", "Argument of perigee", "Similar vehicles in orbit")


class Costed:
    """One of STreeD's sets: its losses, and each test's prices, group and one-hot columns."""

    def __init__(self, path):
        lines = path.read_text().splitlines()
        count = next(n for n, line in enumerate(lines) if line.startswith("Attribute"))
        self.path, self.losses = path, np.loadtxt(lines[:count])
        self.tests = [
            (f[0], float(f[1]), float(f[2]), f[3], int(f[4]), int(f[5])) for f in map(str.split, lines[count + 1 :])
        ]
        self.owners = {column: test[0] for test in self.tests for column in range(test[4], test[5] + 1)}

    def frame(self, rows):
        states = {
            name: ["s" + "".join(map(str, row)) for row in rows[:, 1 + a : 2 + b]] for name, *_, a, b in self.tests
        }
        return pd.DataFrame(states).assign(label=[f"c{each}" for each in rows[:, 0]])

    def cost(self, made):
        """The first test of a group is paid in full, and the others at their discount."""
        tests, groups, total = {test[0]: test for test in self.tests}, set(), 0
        for _, full, discounted, group, *_ in map(tests.get, dict.fromkeys(made)):
            total += discounted if group in groups else full
            groups.add(group)
        return total

    def ours(self, train, test):
        kinds = {name: "discrete" for name, *_ in self.tests}
        document = classifier.fit(self.frame(train), "label", kinds, priors="observed").study.document()
        names = [each["name"] for each in document["classes"]]
        document["decision"] = {"losses": {a: {b: self.losses[int(a[1:]), int(b[1:])] for b in names} for a in names}}
        prices = pd.DataFrame([each[:4] for each in self.tests], columns=["Test", "Price", "Discounted", "Group"])
        prices["Group"] = prices["Group"].where(prices["Price"] > prices["Discounted"])
        study = classifier.with_prices(classifier.Study.checked(document), prices, per_use=True)
        return classifier.classify_table(study, classifier.plan(study, "A").design, self.frame(test))

    def our_cost(self, table, test):
        # A tie is settled by the likeliest class.
        likeliest = table.filter(like="P(").fillna(0).idxmax(axis=1).str[2:-1]
        decided = table["decision"].astype(object).fillna(likeliest).str[1:].astype(int)
        return np.mean(table["cost"] + self.losses[test[:, 0], decided])

    def theirs(self, train):
        import pystreed

        model = pystreed.STreeDCostSensitiveClassifier(max_depth=4)
        model.fit(train[:, 1:], train[:, 0], pystreed.CostSpecifier(str(self.path), len(self.losses)))
        return model

    def their_cost(self, model, test):
        def follow(row):
            node, made = model.get_tree(), []
            while not node.is_leaf_node():
                made.append(self.owners[node.feature])
                node = node.right_child if row[1 + node.feature] else node.left_child
            return self.cost(made) + self.losses[row[0], node.label], node.label

        costs, labels = zip(*map(follow, test), strict=True)
        assert (model.predict(test[:, 1:]) == labels).all()
        return np.mean(costs)


def against_trees(folder):
    ratios, times = [], np.zeros(2)
    for path in sorted(folder.glob("*-middle-costs.csv")):
        costed, name, costs = Costed(path), path.name.split("-")[0], []
        for split in (1, 2, 3):
            train, test = (np.loadtxt(folder / f"{name}-{part}-{split}.csv", np.int32) for part in ("train", "test"))
            (ours, table), (theirs, tree) = (
                timed(partial(costed.ours, train, test)),
                timed(partial(costed.theirs, train)),
            )
            costs.append((costed.our_cost(table, test), costed.their_cost(tree, test)))
            times += ours, theirs
        ours, theirs = np.mean(costs, axis=0)
        ratios.append(ours / theirs)
        yield (
            f"Cost of a test case, {name}",
            f"{ours:.4g}",
            f"pystreed: {theirs:.4g}; ours is {ours / theirs:.3f} of that",
        )
    yield "… the geometric mean of those ratios", f"{np.exp(np.log(ratios).mean()):.3f}", ""
    yield "Fit, plan and follow all 18 splits", seconds(times[0]), against(times[1], times[0], "pystreed, to fit")


def per_use(study):
    return edits.apply(study, {"op": "pay_per_use"}).study


def shortfalls(seed):
    """Of the builders for large designs, on small ones with cheap tests from one suite and good ones from another."""
    found, random = {"in free order": [], "in two stages": []}, np.random.default_rng(seed)
    for n in range(40):
        study = per_use(shaped(seed + n, int(random.integers(2, 6)), 6, int(random.integers(2, 5))))
        design = {test: f"Suite {place % 2}" for place, test in enumerate(study.test_names)}
        price = float(10 ** random.uniform(2, 3.3))
        for form, stages in zip(found, (None, [study.test_names[1::2], study.test_names[::2]]), strict=True):
            best = classifier.plan(study, design, price, stages)
            with mock.patch.multiple(planner, _EXACT_WORK=0, _policies=Memo(1), _slow_policies=Memo(1)):
                built = classifier.plan(study, design, price, stages)
            found[form].append(
                (price * built.miss_cost + built.use_cost) / (price * best.miss_cost + best.use_cost) - 1
            )
    for form, each in found.items():
        yield (
            f"Excess of the large builder {form}, 40 small studies",
            f"mean {np.mean(each):.3%}, worst {max(each):.3%}",
            "",
        )


def satellite():
    study = per_use(classifier.example("satellite"))
    design = dict.fromkeys(study.test_names, "Co-orbital") | dict.fromkeys(GROUND, "Ground")
    classifier.search(per_use(classifier.example("vending")))
    for form, stages in (("in free order", None), ("in the best two stages", 2), ("in the best three", 3)):
        classifier.plan(study, design, 500, stages)
        yield (
            f"Satellite, paid on each use: a plan {form}",
            seconds(timed(partial(classifier.plan, study, design, 2000, stages))[0]),
            "",
        )
    yield "… the whole front, with plans", seconds(timed(lambda: classifier.search(study, "accuracy"))[0]), ""
    for form, stages in (("in two stages", 2), ("in free order", None)):
        own = classifier.plan(study, design, 2000, stages).design
        took = timed(partial(study_plans.fronts, Analysis(study), own))[0]
        yield f"… one design's front {form}, beside the fixed one", seconds(took), ""
    demanding = with_requirements(study, "accuracy", required_merit=0.855)
    took, found = timed(lambda: classifier.search(demanding).recommended)
    fixed = classifier.search(with_requirements(demanding, plans=False)).recommended
    yield "… accuracy 0.855", f"{found.accuracy:.4f} for {found.cost:.3g}, in {seconds(took)}", f"fixed: {fixed.cost:g}"
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        opened = edits.apply(study, {"op": "open_design", "path": ["comparison", "a"], "value": design}).study
        classifier.save(opened, path := Path(folder) / "per-use.toml")
        with dashboard(browser, path) as (page, _, _):
            visit(page, "Plan")
            for form, prices in (("In stages", (900, 1500, 2500, 1100, 1900)), ("Free order", (900, 1500, 2500))):
                page.get_by_role("button", name=form, exact=True).click()
                settle(page)
                yield row(
                    f"… Plan, {form.lower()}: the price",
                    repaint(page, "Price of a mistake", "#plan-answer .lead", prices),
                )


def run(seed, data):
    yield from shortfalls(seed)
    yield from satellite()
    if data:
        yield from against_trees(data / "costed")
