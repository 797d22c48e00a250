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

    values: Floats  # Sub-plans by (their own costs and losses, and then each suite's cost) by subtypes.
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
    after: Floats  # The whole once a test is made.
    sums: Floats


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
    best, value = _best_sub_plan(library, state, task.prior, 0, 0)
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
    values, counts = np.zeros((room, parts, subtypes), np.float32), np.zeros(5, np.int64)
    values[:outcomes, 0], counts[_SIZE] = stakes, outcomes
    used, chosen, members, members_used = np.zeros((4, room), np.int64)
    graph = np.zeros((3, 0), np.int32)
    side_by_side = (np.zeros((*shape, room), np.float32) for shape in ((parts, subtypes), (subtypes,), ()))
    library = _Library(values, used, np.full(room, STOP), chosen, counts, outcomes, *graph)
    return library, _State(members, members_used, *side_by_side)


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
    count, (parts, subtypes) = 0, library.values.shape[1:]
    for member in range(library.counts[_SIZE]):
        state.members[count], state.used[count] = member, library.used[member]
        count += not library.used[member] & made
    for part in range(parts):
        if part and paid >> (part - 1) & 1:
            continue
        for n in range(count):
            place = np.uint64(state.members[n])
            for k in range(subtypes):
                state.values[part, k, n] = library.values[place, part, k]
        for k in range(subtypes if part else 0):
            whole, own = state.values[0, k], state.values[part, k]
            for n in range(count):
                whole[n] += own[n]
        library.counts[_WORK] += count * subtypes
    library.counts[_WORK] += library.counts[_SIZE]
    return count


@vector_kernel
def _least(values: Floats, count: int, belief: Floats, likelihoods: Floats, sums: Any) -> tuple[int, float]:
    """The column of least value after a reading, and that value."""
    subtypes = len(belief)
    for n in range(count):
        sums[n] = 0
    # Three subtypes at a time, since it is the passes through memory that take the time.
    for k in range(0, subtypes, 3):
        second, third = min(k + 1, subtypes - 1), min(k + 2, subtypes - 1)
        a = np.float32(belief[k] * likelihoods[k])
        b = np.float32(belief[second] * likelihoods[second] * (second > k))
        c = np.float32(belief[third] * likelihoods[third] * (third > second))
        if a + b + c > 1e-9 * belief[k : third + 1].sum() or subtypes < 16:
            for n in range(count):
                sums[n] += a * values[k, n] + b * values[second, n] + c * values[third, n]
    # Floats that are not negative order as their bits do, and only whole numbers' minima compile to vectors.
    bits, least, place = sums.view(np.int32), np.int32(2**31 - 1), np.int32(count)
    for n in range(count):
        least = min(least, bits[n])
    for n in range(count):
        place = min(place, np.int32(n) if bits[n] == least else np.int32(count))
    return int(place), float(sums[place])


@kernel
def _best_sub_plan(library: _Library, state: _State, belief: Floats, made: int, paid: int) -> tuple[int, float]:
    count = _gather(library, state, made, paid)
    place, value = _least(state.values[0], count, belief, np.ones(len(belief)), state.sums)
    library.chosen[state.members[place]] = library.counts[_CLOCK]
    return state.members[place], value


@vector_kernel
def _after(state: _State, count: int, test: int, suites: int) -> None:
    """Once a test is made, its suites are paid for, and no sub-plan may make it again."""
    for k in range(len(state.after)):
        after, whole = state.after[k], state.values[0, k]
        for n in range(count):
            after[n] = _BARRED if state.used[n] >> test & 1 else whole[n]
        for part in range(1, len(state.values)):
            if suites >> (part - 1) & 1:
                own = state.values[part, k]
                for n in range(count):
                    after[n] = abs(after[n] - own[n])


@kernel
def _improve(
    library: _Library, state: _State, tests: _Tests, belief: Floats, made: int, paid: int, tried: Integers
) -> None:
    count = _gather(library, state, made, paid)
    place, least = _least(state.values[0], count, belief, np.ones(len(belief)), state.sums)
    library.chosen[state.members[place]] = library.counts[_CLOCK]
    best, least = STOP, least * _BETTER
    following = np.empty((2, np.diff(tests.starts).max()), np.int64)  # After the test being tried, and after the best.
    for test in tried:
        unpaid = tests.suites[test] & ~paid
        value = tests.costs[test] + shared_cost(unpaid, tests.suite_costs)
        if value >= least:
            continue
        _after(state, count, test, unpaid)
        for letter in range(tests.starts[test + 1] - tests.starts[test]):
            likelihoods = tests.likelihoods[tests.starts[test] + letter]
            place, part = _least(state.after, count, belief, likelihoods, state.sums)
            following[0, letter] = state.members[place]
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
    counts, (parts, subtypes) = library.counts, library.values.shape[1:]
    values, used, letters = np.zeros((parts, subtypes)), 1 << test, tests.starts[test + 1] - tests.starts[test]
    for letter in range(letters):
        member = following[letter]
        library.children[counts[_EDGES] + letter], library.chosen[member] = library.nodes[member], counts[_CLOCK]
        used |= library.used[member]
        for part, k in np.ndindex(parts if letter < tests.sizes[test] else 0, subtypes):
            values[part, k] += tests.likelihoods[tests.starts[test] + letter, k] * library.values[member, part, k]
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
    _copy(library.values[place].ravel(), values.ravel())
    library.used[place], library.chosen[place] = used, counts[_CLOCK]
    library.nodes[place], library.tests[counts[_NODES]], library.starts[counts[_NODES]] = (
        counts[_NODES],
        test,
        counts[_EDGES],
    )
    counts[_NODES] += 1
    counts[_EDGES] += letters
