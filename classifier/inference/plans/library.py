"""A plan in free order for a design too large to solve, by point-based value iteration (Pineau, Gordon and Thrun).

A library holds sub-plans, each with its expected cost for every subtype. Simulated objects go through the best
one, with some detours. At each state that they passed, last first, every likely test is tried with the library's
best sub-plan after each of its readings, and the result joins the library if it is better there.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from classifier.inference.plans.alphabets import Alphabet
from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.task import Task, shared_cost
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.kernels import kernel, vector_kernel
from classifier.support.progress import Progress

MOST_TESTS = 62  # One for each bit of a mask. Those that tell most for their cost are taken.
TRIAL_WORK = 1.6e5  # Allowed for each trial on average, in rough nanoseconds.
_LETTERS, _SUB_PLANS, _MOST_VALUES = 32, 2048, 400_000
_DETOURS, _TRIED = 6, 9  # The tests at the head of a state's shortlist that a detour takes, and that are tried.
_BATCH, _BARRED, _BETTER = 50, np.float32(1e30), 1 - 1e-4
_AT_ONCE = 5  # Subtypes in one pass through memory, since it is the passes that take the time.
_LANES = 32  # Lists of sub-plans are padded to a multiple, since a loop's remainder gets no vector instructions.
_SIZE, _NODES, _EDGES, _CLOCK, _WORK = range(5)  # Work is counted in half nanoseconds.


class _Tests(NamedTuple):
    likelihoods: Floats  # Every test's letters, by subtypes.
    starts: Integers
    sizes: Integers  # Without any blank.
    costs: Floats
    suites: Integers
    suite_costs: Floats
    classes: Integers  # Where each one's subtypes start.


class _Library(NamedTuple):
    """The first few sub-plans only decide. A suite's cost is kept apart, since a state may have paid it already."""

    values: Floats  # Their own costs and losses, and then each suite's cost: by subtypes, by sub-plans.
    used: Integers  # A bit for each test that it may make.
    nodes: Integers
    chosen: Integers  # When it last was. The stalest makes way for a new one.
    counts: Integers
    outcomes: int
    tests: Integers  # From here on, the graph, which keeps the sub-plans that have made way.
    starts: Integers
    children: Integers


class _State(NamedTuple):
    """The sub-plans that can follow one state, side by side for vector instructions."""

    members: Integers
    used: Integers
    values: Floats  # The whole, and then each suite's part: by subtypes, by members.
    after: Floats  # The whole once more suites are paid for.
    barred: Floats  # Added to each: nothing, or too much if it cannot follow.
    sums: Floats
    weights: Floats  # By subtype, with zeros to fill the last pass.


def build(task: Task, progress: Progress) -> Graph:
    alphabets = [Alphabet.of(table, _LETTERS) for table in task.model.tables]
    taken = np.sort(ranked(task, alphabets)[:MOST_TESTS])
    tests, scale = _tests(task, alphabets, taken), _scale(task)
    library, state = _empty(task.stakes / scale, tests)
    random = np.random.default_rng(0)
    # Half the objects are of the subtypes that matter most, however rare they are.
    sources = (task.prior + normalised(task.prior * task.stakes.max(axis=0) + 1e-300)).cumsum() / 2
    done = 0.0
    while done < 1:
        progress(done)
        library = _with_room(library, _BATCH * (len(taken) + 1), int(np.diff(tests.starts).max()))
        draws = random.random((min(_BATCH, task.trials), 1 + 3 * len(taken)))
        # Early detours are long, since a suite may pay only once several of its tests are made.
        _run(library, state, tests, task.prior, sources, draws, 0.06 + 0.7 * max(0, 1 - 6 * done))
        done = max(library.counts[_CLOCK] / task.trials, library.counts[_WORK] / 2 / task.trials / TRIAL_WORK)
    best, value, _ = _best_sub_plan(library, state, task.prior, 0, 0)
    nodes, edges = library.counts[_NODES], library.counts[_EDGES]
    graph = (
        taken[library.tests[:nodes]].astype(np.int32),
        library.starts[:nodes].copy(),
        library.children[:edges].copy(),
    )
    return Graph(alphabets, *graph, int(library.nodes[best]), value * scale)


def ranked(task: Task, alphabets: Sequence[Alphabet]) -> Integers:
    """The tests that tell most for their cost come first. A suite's cost is spread over its tests."""
    belongs = task.suites[:, None] >> np.arange(len(task.suite_costs)) & 1
    spread = replace(task, test_costs=task.test_costs + belongs @ (task.suite_costs / belongs.sum(axis=0)))
    every = _tests(spread, alphabets, np.arange(len(alphabets)))
    return np.argsort(-_value_for_cost(every, task.prior, 0, -1), kind="stable")


def _scale(task: Task) -> float:
    """The unit of values, which must fit single precision."""
    return max(float(task.stakes.max()), 1e-300)


def _tests(task: Task, alphabets: Sequence[Alphabet], taken: Integers) -> _Tests:
    own, costly, scale = [alphabets[place] for place in taken], np.flatnonzero(task.suite_costs), _scale(task)
    return _Tests(
        np.concatenate([each.likelihoods for each in own]),
        np.cumsum([0, *(len(each.likelihoods) for each in own)]),
        np.array([each.size for each in own]),
        (task.test_costs[taken] / scale).clip(max=2),
        (task.suites[taken, None] >> costly & 1) @ (1 << np.arange(len(costly))),
        (task.suite_costs[costly] / scale).clip(max=2),
        task.model.subtypes.starts,
    )


def _empty(stakes: Floats, tests: _Tests) -> tuple[_Library, _State]:
    (outcomes, subtypes), parts = stakes.shape, 1 + len(tests.suite_costs)
    room = outcomes + int(np.clip(_MOST_VALUES / subtypes / parts, 256, _SUB_PLANS))
    padded = room + -room % _LANES
    values, counts = np.zeros((parts, subtypes, room), np.float32), np.zeros(5, np.int64)
    values[0, :, :outcomes], counts[_SIZE] = stakes.T, outcomes
    (used, chosen), (members, members_used) = np.zeros((2, room), np.int64), np.zeros((2, padded), np.int64)
    graph = np.zeros((3, 0), np.int32)
    shapes = (parts, subtypes, padded), (subtypes, padded), padded, padded, subtypes + _AT_ONCE
    library = _Library(values, used, np.full(room, STOP), chosen, counts, outcomes, *graph)
    return library, _State(members, members_used, *(np.zeros(shape, np.float32) for shape in shapes))


def _with_room(library: _Library, nodes: int, letters: int) -> _Library:
    def grown(values: Integers, wanted: int) -> Integers:
        return values if len(values) >= wanted else np.pad(values, (0, wanted))

    nodes, edges = library.counts[_NODES] + nodes, library.counts[_EDGES] + nodes * letters
    return library._replace(
        tests=grown(library.tests, nodes), starts=grown(library.starts, nodes), children=grown(library.children, edges)
    )


@kernel
def _copy(target: Any, source: Any) -> None:
    """Assigning one array to another takes seconds to compile."""
    for place in range(len(source)):
        target[place] = source[place]


@kernel
def _run(
    library: _Library, state: _State, tests: _Tests, prior: Floats, sources: Floats, draws: Floats, detours: float
) -> None:
    count = len(tests.sizes)
    beliefs, shortlists = np.empty((count + 1, len(prior))), np.empty((count + 1, count), np.int64)
    made, paid, taken = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    _copy(beliefs[0], prior)
    for draw in draws:
        library.counts[_CLOCK] += 1
        subtype, depth, lost = min(np.searchsorted(sources, draw[0]), len(prior) - 1), 0, True
        node = STOP
        while depth < count:
            _copy(shortlists[depth], np.argsort(-_value_for_cost(tests, beliefs[depth], made[depth], paid[depth])))
            library.counts[_WORK] += 1000 + tests.likelihoods.size // 2
            if draw[1 + 3 * depth] < detours:
                test, lost = shortlists[depth, int(draw[2 + 3 * depth] * min(_DETOURS, count - depth))], True
            else:
                if lost:
                    best = _best_sub_plan(library, state, beliefs[depth], made[depth], paid[depth])[0]
                    node, lost = library.nodes[best], False
                if node == STOP:
                    taken[depth] = STOP
                    break
                test = library.tests[node]
            letter, left = 0, draw[3 + 3 * depth]
            for each in range(tests.sizes[test]):
                chance = tests.likelihoods[tests.starts[test] + each, subtype]
                if chance > 0 and left >= 0:
                    letter, left = each, left - chance
            node = STOP if lost else library.children[library.starts[node] + letter]
            belief = beliefs[depth] * tests.likelihoods[tests.starts[test] + letter]
            _copy(beliefs[depth + 1], belief / belief.sum())
            made[depth + 1], paid[depth + 1] = made[depth] | 1 << test, paid[depth] | tests.suites[test]
            taken[depth], depth = test, depth + 1
        for back in range(min(depth, count - 1), -1, -1):
            tried = shortlists[back, : min(_TRIED, count - back)]
            if taken[back] != STOP and not (tried == taken[back]).any():
                tried[-1] = taken[back]
            _improve(library, state, tests, beliefs[back], made[back], paid[back], tried)


@vector_kernel
def _value_for_cost(tests: _Tests, belief: Floats, made: int, paid: int) -> Floats:
    """The fall in Gini's impurity of the classes that each test is expected to bring. Negative if it is made."""
    found, classes = np.full(len(tests.sizes), -1.0), tests.classes
    before = 0.0
    for i in range(len(classes) - 1):
        before += float(belief[classes[i] : classes[i + 1]].sum()) ** 2
    for test in range(len(found)):
        if test < MOST_TESTS and made >> test & 1:
            continue
        after = 0.0
        for letter in range(tests.starts[test], tests.starts[test] + tests.sizes[test]):
            total, squares = 1e-300, 0.0
            for i in range(len(classes) - 1):
                chance = 0.0
                for k in range(np.uint64(classes[i]), np.uint64(classes[i + 1])):
                    chance += belief[k] * tests.likelihoods[letter, k]
                total, squares = total + chance, squares + chance * chance
            after += squares / total
        cost = tests.costs[test] + shared_cost(tests.suites[test] & ~paid, tests.suite_costs)
        found[test] = max(after - before, 0) / (cost + 1e-9)
    return found


@vector_kernel
def _gather(library: _Library, state: _State, made: int, paid: int) -> int:
    """List the sub-plans that repeat no test, and give their number."""
    count, (parts, subtypes) = 0, library.values.shape[:2]
    members, used, values = state.members, library.used, state.values
    for member in range(library.counts[_SIZE]):
        members[np.uint64(count)] = member
        count += not used[member] & made
    for n in range(count):
        state.used[n] = used[np.uint64(members[n])]
    for part in range(parts):
        if part and paid >> (part - 1) & 1:
            continue
        for k in range(subtypes):
            for n in range(count):
                values[part, k, n] = library.values[part, k, np.uint64(members[n])]
            for n in range(count if part else 0):
                values[0, k, n] += values[part, k, n]
        library.counts[_WORK] += count * subtypes
    library.counts[_WORK] += library.counts[_SIZE]
    return count


@vector_kernel
def _bar(state: _State, count: int, tests: int) -> int:
    """Rule out the padding, and the sub-plans that would repeat some tests. Gives the padded count."""
    used, barred, padded = state.used, state.barred, count + -count % _LANES
    for n in range(padded):
        barred[n] = _BARRED if (used[n] & tests != 0) | (n >= count) else np.float32(0)
    return padded


@vector_kernel
def _least(values: Floats, barred: Floats, count: int, weights: Floats, sums: Floats) -> float:
    """Fill in each column's weighted sum, and give the least."""
    least, last = np.int32(0), len(values) - 1
    for k in range(0, last + 1, _AT_ONCE):
        a, b, c, d, e = weights[k], weights[k + 1], weights[k + 2], weights[k + 3], weights[k + 4]
        if k and not a + b + c + d + e:
            continue
        p, q, r, s = min(k + 1, last), min(k + 2, last), min(k + 3, last), min(k + 4, last)
        least = np.int32(2**31 - 1)
        for n in range(count):
            total = a * values[k, n] + b * values[p, n] + c * values[q, n] + d * values[r, n] + e * values[s, n]
            sums[n] = total = total + (sums[n] if k else barred[n])
            # Floats that are not negative order as their bits do, and only whole numbers' minima compile to vectors.
            least = min(least, np.float32(total).view(np.int32))
    return float(np.int32(least).view(np.float32))


@vector_kernel
def _place(sums: Floats, count: int, least: float) -> int:
    place = np.int32(count)
    for n in range(count):
        place = min(place, np.int32(n) if sums[n] == np.float32(least) else np.int32(count))
    return int(place)


@kernel
def _best_sub_plan(library: _Library, state: _State, belief: Floats, made: int, paid: int) -> tuple[int, float, int]:
    """With its value, and the number of sub-plans that the state now lists."""
    count = _gather(library, state, made, paid)
    padded = _bar(state, count, 0)
    _copy(state.weights, belief)
    value = _least(state.values[0], state.barred, padded, state.weights, state.sums)
    best = state.members[_place(state.sums, padded, value)]
    library.chosen[best] = library.counts[_CLOCK]
    return best, value, count


@vector_kernel
def _pay(state: _State, count: int, suites: int) -> None:
    values, after = state.values, state.after
    for k in range(len(after)):
        for n in range(count):
            after[k, n] = values[0, k, n]
        for part in range(1, len(values)):
            if suites >> (part - 1) & 1:
                for n in range(count):
                    after[k, n] = abs(after[k, n] - values[part, k, n])


@kernel
def _improve(
    library: _Library, state: _State, tests: _Tests, belief: Floats, made: int, paid: int, tried: Integers
) -> None:
    _, least, count = _best_sub_plan(library, state, belief, made, paid)
    best, least, paid_ahead = STOP, least * _BETTER, 0
    likelihoods, barred, weights, sums = tests.likelihoods, state.barred, state.weights, state.sums
    following = np.empty((2, np.diff(tests.starts).max()), np.int64)  # After the test being tried, and after the best.
    for test in tried:
        unpaid, first = tests.suites[test] & ~paid, tests.starts[test]
        value = tests.costs[test] + shared_cost(unpaid, tests.suite_costs)
        if value >= least:
            continue
        if unpaid and unpaid != paid_ahead:
            _pay(state, count, paid_ahead := unpaid)
        values, padded = state.after if unpaid else state.values[0], _bar(state, count, 1 << test)
        for letter in range(tests.starts[test + 1] - first):
            for k in range(len(belief)):
                weights[k] = belief[k] * likelihoods[first + letter, k]
            part = _least(values, barred, padded, weights, sums)
            following[0, letter] = state.members[_place(sums, padded, part)]
            value += part if letter < tests.sizes[test] else 0.0
            library.counts[_WORK] += 50 + count * (len(belief) + 4) // 12
            if value >= least:
                break
        else:
            best, least = test, value
            _copy(following[1], following[0])
    if best != STOP:
        _add(library, tests, best, following[1])


@kernel
def _add(library: _Library, tests: _Tests, test: int, following: Integers) -> None:
    counts, (parts, subtypes) = library.counts, library.values.shape[:2]
    values, used, letters = np.zeros((parts, subtypes)), 1 << test, tests.starts[test + 1] - tests.starts[test]
    for letter in range(letters):
        member = following[letter]
        library.children[counts[_EDGES] + letter], library.chosen[member] = library.nodes[member], counts[_CLOCK]
        used |= library.used[member]
        for part, k in np.ndindex(parts if letter < tests.sizes[test] else 0, subtypes):
            values[part, k] += tests.likelihoods[tests.starts[test] + letter, k] * library.values[part, k, member]
    for k in range(subtypes):
        values[0, k] += tests.costs[test]
    for suite, cost in enumerate(tests.suite_costs):
        if tests.suites[test] >> suite & 1:
            values[1 + suite] = cost
    place = counts[_SIZE]
    if place < len(library.used):
        counts[_SIZE] += 1
    else:
        place = library.outcomes + library.chosen[library.outcomes :].argmin()
    for part, k in np.ndindex(parts, subtypes):
        library.values[part, k, place] = values[part, k]
    library.used[place], library.chosen[place] = used, counts[_CLOCK]
    library.nodes[place], library.tests[counts[_NODES]], library.starts[counts[_NODES]] = (
        counts[_NODES],
        test,
        counts[_EDGES],
    )
    counts[_NODES] += 1
    counts[_EDGES] += letters
