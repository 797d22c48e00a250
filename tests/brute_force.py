"""Random studies that use every feature at once, and their answers by the formulas of docs/methods.md.

Only a study's stored fields are read. Each test is one axis of an array that holds every joint reading.
"""

import itertools
import math
from functools import cache, reduce
from types import SimpleNamespace

import numpy as np
from scipy.special import ndtr

import classifier

CLASSES, SUITES, EDGES = ["Ant", "Bee", "Cod"], ["Near", "Far"], [1, 2, 3.5, 5]
TESTS = {"Hue": {"states": ["red", "green", "blue"]}, "Size": {"edges": EDGES}, "Tail": {"states": ["yes", "no"]}}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


def crossed_study(seed, use_costs=True, most_looks=1, **fields):
    """Its saved designs have looks and two sensors on a test; some have a rule, and some a plan with a toll."""
    random = np.random.default_rng(seed)

    def some(low, high, chance=1.0, otherwise=0):
        return random.uniform(low, high) if random.random() < chance else otherwise

    def weights(size, zeros=0.1):
        drawn = random.dirichlet(np.ones(size))
        drawn *= (random.random(size) > zeros) | (drawn == drawn.max())
        return (drawn / drawn.sum()).tolist()

    def sensor(test):
        if size := len(TESTS[test].get("states", ())):
            matrix = 0.6 * np.eye(size) + 0.4 * np.array([weights(size) for _ in range(size)])
            kinds = [{"accuracy": some(0.7, 0.95, 0.8, 1)}, {"matrix": matrix.tolist()}]
        else:
            kinds = [{"sigma": some(0.4, 1)}, {"plus_minus": some(0.3, 1.5)}, {"tolerance": some(0.1, 0.5)}]
        gaps = {"availability": some(0.7, 1, 0.5, 1), "persistence": some(0.1, 0.9, 0.5), "most_looks": most_looks}
        costs = {"cost": some(1, 5), "use_cost": some(0.002, 0.03) * use_costs, "resources": {"mass": some(1, 3)}}
        return kinds[random.integers(len(kinds))] | gaps | costs

    def uses():
        near, far, fine = {"suite": "Near"}, {"suite": "Far"}, {"suite": "Far", "grade": "Fine"}
        offered = [[near], [far], [fine], [near | {"looks": 2}], [near, far], [fine, near | {"looks": 2}]]
        return {test: offered[random.integers(len(offered))] for test in TESTS}

    def mistakes():
        pairs = zip(CLASSES, random.permutation(CLASSES).tolist(), strict=True)
        return {truth: {decided: some(0.2, 4)} for truth, decided in pairs if truth != decided}

    def rule():
        most = {"miss_costs": 4, "no_decision": 0.9}
        by_class = {field: {name: some(0.3, most[field]) for name in CLASSES} for field in most}
        return {"rule": by_class | {"losses": mistakes(), "tuned": True}} if random.random() < 0.5 else {}

    def plan(**form):
        return {"plan": {"price": some(0.5, 4), "tolls": {"Far": some(0.01, 0.1, 0.4)}} | form}

    def histograms(size):
        return {name: {k: weights(size) for k in own} if own else weights(size) for name, own in subtypes.items()}

    subtypes = {name: {f"k{k}": some(1, 4) for k in range(random.choice([0, 0, 2, 3]))} for name in CLASSES}
    first, *later = random.permutation([*TESTS]).tolist()
    stages = [[[first], later], [later, [first]], [[first], later[:1], later[1:]]][random.integers(3)]
    document = {
        "volume": 50,
        "classes": [
            {"name": name, "prior": some(1, 3), "miss_cost": some(1, 3, 0.7, 1), "subtypes": own}
            for name, own in subtypes.items()
        ],
        "tests": [
            {"name": name, **shape, "histograms": histograms(len(shape.get("states", EDGES[1:])))}
            for name, shape in TESTS.items()
        ],
        "suites": [
            {
                "name": name,
                "cost": some(0, 3),
                "use_cost": some(0, 0.04) * use_costs,
                "resources": {"mass": some(0, 2)},
                "sensors": {t: sensor(t) | {"grades": {"Fine": sensor(t)} if name == "Far" else {}} for t in TESTS},
            }
            for name in SUITES
        ],
        "decision": {"losses": mistakes() if seed % 2 else {}, "no_decision": some(0.4, 0.8, 0.5, None)},
        "designs": [
            {"name": name, "uses": uses(), **rule(), **form}
            for name, form in {"Fixed": {}, "Free": plan(), "Staged": plan(stages=stages)}.items()
        ],
    }
    return classifier.Study.checked(document | fields)


def named(members, name):
    return next(each for each in members if each.name == name)


def priors(study):
    weights = np.array([each.prior for each in study.classes])
    return weights / weights.sum()


def loss_table(study, rule=None):
    """The study's, or that of a saved rule which names every class."""
    names, undecided = [each.name for each in study.classes], study.decision.no_decision
    usual = rule.miss_costs if rule else {each.name: each.miss_cost for each in study.classes}
    table = [[(rule or study.decision).losses.get(a, {}).get(b, usual[a] * (a != b)) for b in names] for a in names]
    last = [rule.no_decision[name] if rule else undecided for name in names]
    return np.array(table) if undecided is None else np.column_stack([table, last])


def listed(use):
    """As a list of measurements, however it is written."""
    if isinstance(use, str):
        return [{"suite": use}]
    return [{"suite": use[0], "grade": use[1]}] if isinstance(use[0], str) else use


def _measurements(study, test, use):
    """Each one's suite, sensor and number of looks."""
    use = listed(use)
    suites = [named(study.suites, each["suite"]) for each in use]
    return [
        (suite, suite.sensors[test].grades.get(each.get("grade"), suite.sensors[test]), each.get("looks", 1))
        for suite, each in zip(suites, use, strict=True)
    ]


def _true_values(test, sensors):
    """Points at which to take the true value, and their weights: states by points."""
    if test.states:
        return np.arange(len(test.states)), np.eye(len(test.states))
    edges = np.array(test.edges)
    kinks = [
        (edges + s * (each.plus_minus or 0)) / (1 + s * (each.tolerance or 0)) for each in sensors for s in (-1, 1)
    ]
    cuts = np.unique(np.clip([edges, *kinks], edges[0], edges[-1]))
    points = (cuts[:-1, None] + np.outer(np.diff(cuts), _NODES + 1) / 2).ravel()
    weights = np.outer(np.diff(cuts), _WEIGHTS).ravel() * ((edges[:-1, None] < points) & (points < edges[1:, None]))
    return points, weights / weights.sum(axis=1, keepdims=True)


def _one_look(test, sensor, values):
    """Readings by true values. The last is "no reading"."""
    if test.states:
        right = np.eye(len(test.states))
        matrix = sensor.matrix or right * sensor.accuracy + (1 - right) * (1 - sensor.accuracy) / (len(right) - 1 or 1)
        chances = np.array(matrix)[values].T
    else:
        gaps, width = np.array(test.edges)[:, None] - values, sensor.plus_minus or (sensor.tolerance or 0) * values
        below = ndtr(gaps / sensor.sigma) if sensor.sigma else np.clip((gaps / width + 1) / 2, 0, 1)
        chances = np.diff(below, axis=0, prepend=0, append=1)
    return np.vstack([chances * sensor.availability, np.full(len(values), 1 - sensor.availability)])


def _all_looks(test, measurements, values):
    """For each joint reading, its chance at each true value. Every order of a sensor's looks is added in."""
    by_sensor = []
    for _, sensor, looks in measurements:
        once, merged = _one_look(test, sensor, values), {}
        for read in itertools.product(range(len(once)), repeat=looks):
            repeated = sensor.persistence * once[read[0]] * (len(set(read)) == 1)
            key = tuple(sorted(read))
            merged[key] = merged.get(key, 0) + repeated + (1 - sensor.persistence) * once[[*read]].prod(axis=0)
        by_sensor.append(merged.items())
    return {sum((r for r, _ in each), ()): math.prod(c for _, c in each) for each in itertools.product(*by_sensor)}


def _hidden(study):
    return [(each.name, subtype) for each in study.classes for subtype in each.subtypes or [None]]


def world(study, uses):
    """Its `shares` are classes by subtypes, and each of its `tables` subtypes by a test's joint `readings`."""
    hidden, tables, readings = _hidden(study), {}, {}
    shares = np.array([[c.subtypes.get(k, 1) * (name == c.name) for name, k in hidden] for c in study.classes])
    for name, use in uses.items():
        test, measurements = named(study.tests, name), _measurements(study, name, use)
        values, weights = _true_values(test, [sensor for _, sensor, _ in measurements])
        chances = _all_looks(test, measurements, values)
        rows = np.array([own[k] if isinstance(own := test.histograms[c], dict) else own for c, k in hidden], float)
        tables[name] = rows / rows.sum(axis=1, keepdims=True) @ weights @ np.array([*chances.values()]).T
        labels = [*(test.states or (test.edges[0] - 0.01, *np.add(test.edges, 0.01).tolist())), None]
        readings[name] = [[labels[look] for look in each] for each in chances]
    shares = shares / shares.sum(axis=1, keepdims=True)
    return SimpleNamespace(priors=priors(study), shares=shares, tables=tables, readings=readings)


def world_of_rows(study, uses, rows):
    """Each row is a subtype of its "label", and its cells are the true values."""
    tables = {}
    for name, use in uses.items():
        test = named(study.tests, name)
        values = np.array([*map(test.states.index, rows[name])]) if test.states else rows[name].to_numpy()
        tables[name] = np.array([*_all_looks(test, _measurements(study, name, use), values).values()]).T
    shares = np.array([rows["label"] == each.name for each in study.classes])
    return SimpleNamespace(priors=priors(study), shares=shares / shares.sum(axis=1, keepdims=True), tables=tables)


class Brute:
    """One design. The sets of tests that its methods take are those made so far."""

    def __init__(self, study, uses, losses=None, plan=None):
        self.study, self.uses, self.plan, self.believed = study, dict(uses), plan, world(study, uses)
        self.losses = loss_table(study) if losses is None else np.array(losses)
        self.measurements = {test: _measurements(study, test, use) for test, use in uses.items()}
        self.choices = cache(self._choices)

    @classmethod
    def saved(cls, study, name):
        design = named(study.designs, name)
        return cls(study, design.uses, loss_table(study, design.rule), design.plan)

    @classmethod
    def like(cls, study, design):
        return cls(study, design, design.losses, design.plan)

    def suites(self, tests):
        return {suite.name: suite for test in tests for suite, _, _ in self.measurements[test]}

    def bought(self):
        sensors = [sensor for each in self.measurements.values() for _, sensor, _ in each]
        return [*sensors, *self.suites(self.uses).values()]

    def use_cost(self, tests, tolls=None):
        own = sum(sensor.use_cost * looks for test in tests for _, sensor, looks in self.measurements[test])
        return own + sum(suite.use_cost + (tolls or {}).get(name, 0) for name, suite in self.suites(tests).items())

    def _along(self, test, table):
        return table.reshape(len(table), *(-1 if each == test else 1 for each in self.uses))

    def _joint(self, shares, tables, made):
        start = np.ones((shares.shape[1], *[1] * len(self.uses)))
        return np.tensordot(shares, reduce(np.multiply, (self._along(t, tables[t]) for t in made), start), 1)

    def belief(self, made):
        """Classes by joint readings, with the priors. A reading that no class gives is set aside."""
        tables = {test: np.where(each.any(axis=0), each, 1) for test, each in self.believed.tables.items()}
        return self._joint(self.believed.priors[:, None] * self.believed.shares, tables, made)

    def decisions(self, made):
        belief = self.belief(made)
        expected = np.tensordot(self.losses.T, belief, 1)
        winners = expected <= expected.min(axis=0) * (1 + 1e-9)
        possible = winners & np.concatenate([belief > 0, np.ones_like(belief[:1], bool)])[: len(winners)]
        winners = np.where(possible.any(axis=0), possible, winners)
        return winners / winners.sum(axis=0)

    def _choices(self, made):
        """For stopping, which is (), and for each step that is left: what it is expected to cost from here."""
        belief, plan, left = self.belief(made), self.plan, [test for test in self.uses if test not in made]
        if plan is None:
            return {tuple(left): 0 * belief[0]}
        found = {(): plan.price * np.tensordot(self.losses.T, belief, 1).min(axis=0)}
        stages = [step for stage in plan.stages or () if (step := tuple(test for test in left if test in stage))]
        for step in stages[:1] if plan.stages else [(test,) for test in left]:
            after = reduce(np.minimum, self.choices(made | {*step}).values())
            for test in step:
                given = self._along(test, self.believed.tables[test].any(axis=0)[None])[0]
                after = (after * given).sum(axis=[*self.uses].index(test), keepdims=True)
            cost = self.use_cost(made | {*step}, plan.tolls) - self.use_cost(made, plan.tolls)
            found[step] = belief.sum(axis=0) * cost + after
        tolled = {name for name in self.suites(self.uses) if plan.tolls.get(name)}
        if stages and not made and tolled and not tolled & {*self.suites(stages[0])}:
            del found[()]  # A toll never stops a staged plan before a first stage that is clear of it.
        return found

    def _stops(self, made=frozenset(), reached=True):
        choices = self.choices(made)
        best = (np.array([*choices.values()]) * (1 - 1e-12) <= reduce(np.minimum, choices.values())).argmax(axis=0)
        for number, step in enumerate(choices):
            if (taken := reached & (best == number)).any():
                yield from self._stops(made | {*step}, taken) if step else [(made, taken)]

    def result(self, true=None):
        """With the fields of the engine's. `true` is another world for the objects to come from."""
        true, stated, count = true or self.believed, loss_table(self.study), len(self.study.classes)
        outcomes, use_cost = np.zeros(stated.shape), 0
        tests, suites = dict.fromkeys(self.uses, 0.0), dict.fromkeys(self.suites(self.uses), 0.0)
        for made, taken in self._stops():
            chances = (self._joint(true.shares, true.tables, made) * taken).reshape(count, -1)
            outcomes[:, : self.losses.shape[1]] += chances @ self.decisions(made).reshape(-1, chances.shape[1]).T
            share = true.priors @ chances.sum(axis=1)
            use_cost += share * self.use_cost(made)
            tests |= {name: tests[name] + share for name in made}
            suites |= {name: suites[name] + share for name in self.suites(made)}
        detection, others = outcomes.diagonal(), true.priors[:, None] * (1 - np.eye(count))
        return SimpleNamespace(
            matrix=outcomes[:, :count],
            undecided=outcomes[:, count:].sum(axis=1),
            detection=detection,
            false_alarm=(others * outcomes[:, :count]).sum(axis=0) / others.sum(axis=0),
            diagonal_product=detection.prod(),
            accuracy=true.priors @ detection,
            weakest_class=detection.min(),
            miss_cost=true.priors @ (outcomes * stated).sum(axis=1),
            use_cost=use_cost,
            cost=sum(each.cost for each in self.bought()) + self.study.volume * use_cost,
            resources={"mass": sum(each.resources.get("mass", 0) for each in self.bought())},
            test_shares=tests,
            suite_shares=suites,
        )

    def case(self, places):
        """For some tests' joint readings, by their places: the posterior, the decision and the best next steps."""
        made, at = frozenset(places), tuple(places.get(test, 0) for test in self.uses)
        belief, decided = self.belief(made)[:, *at], self.decisions(made)[:, *at]
        costs = {step: each[at] for step, each in self.choices(made).items()}
        return SimpleNamespace(
            posterior=belief / belief.sum(),
            decision=next((c.name for c, share in zip(self.study.classes, decided, strict=False) if share == 1), None),
            steps=[[*step] for step, cost in costs.items() if cost <= min(costs.values()) * (1 + 1e-9)],
        )

    def drawn(self, random):
        """One object's places among each test's joint readings."""
        subtype = random.choice(self.believed.shares.shape[1], p=self.believed.priors @ self.believed.shares)
        return {test: random.choice(each.shape[1], p=each[subtype]) for test, each in self.believed.tables.items()}


def every_design(study):
    """All the sensors that a search may choose, before its limits."""
    wanted, by_test = study.requirements, []
    for test in study.tests:
        singles = [
            [{"suite": suite.name, "looks": looks + 1} | ({"grade": grade} if grade else {})]
            for suite in study.suites
            if suite.name not in wanted.barred_suites and test.name in suite.sensors
            for grade, sensor in {None: suite.sensors[test.name], **suite.sensors[test.name].grades}.items()
            for looks in range(sensor.most_looks)
        ]
        pairs = [a + b for a, b in itertools.combinations(singles, 2) if a[0]["suite"] != b[0]["suite"]]
        options, forced = singles + pairs * bool(wanted.combine), wanted.forced.get(test.name)
        by_test.append([{}] * (forced != "in") + [{test.name: use} for use in options if forced != "out"])
    return [uses for each in itertools.product(*by_test) if (uses := reduce(dict.__or__, each))]
