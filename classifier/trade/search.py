"""The search for the cost–merit front.

Every design, or a beam of them, gets a rough score on one sample. Those that could matter race on larger
samples, and the survivors are scored as `evaluate` scores them, since the best of many noisy scores is too high.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier import evaluation, likelihoods
from classifier.arrays import Integers
from classifier.merits import MERITS
from classifier.result import Result
from classifier.study import Study
from classifier.trade import heuristic, requirements, sample
from classifier.trade.found import CLOSE_COST, Found, signed, summarise
from classifier.trade.pool import Pool, steps, thinned
from classifier.trade.space import OFF, Space

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut
    from classifier.data.reading import TableSource

MOST_LISTED = 1_100_000
TIME_LIMIT = 120.0

# Work is counted, so that results repeat: a sample's in products of odds, and a re-scoring's as `evaluate` does.
_FIRST_STAGE_WORK, _STAGE_WORK, _RESCORING_WORK = 6e9, 3e9, 1.5e10
_BEAMS = ((1, 8e8), (2, 6e9))  # Each pass's width and work.
_ROUGH = evaluation.Budget(exact=2e7, estimate=1e7)
_LARGEST_SAMPLE = 2**16
_SAMPLE_READINGS = 3e7

# Told the share done and the best so far; returns True to stop the search.
Progress = Callable[[float, Found | None], bool]


class _StoppedError(Exception):
    pass


def search(
    study: Study,
    merit: str | None = None,
    suites: Sequence[str] | None = None,
    *,
    data: "TableSource | None" = None,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
    most_listed: int = MOST_LISTED,
) -> Found:
    """The designs that beat every cheaper one, and a recommendation under the study's requirements.

    `merit` and `suites` override the requirements'. With `data`, the table that the study was fitted to,
    designs are chosen by their held-out scores.
    """
    study, rows = with_requirements(study, merit, suites), None
    if data is not None:
        from classifier.data.held_out import HeldOut

        rows = HeldOut.of(study, data)
    return Search(study, rows, time_limit, progress, most_listed).run()


def with_requirements(
    study: Study,
    merit: str | None = None,
    suites: Sequence[str] | None = None,
    budget: float | None = None,
    least_detection: Mapping[str, float] | None = None,
) -> Study:
    """The study with whichever of its requirements are given."""
    wanted = study.requirements.document()
    if merit is not None and merit != study.requirements.merit:
        wanted |= {"merit": merit, "required_merit": None}
    if suites is not None:
        allowed = [study.suite(name).name for name in ([suites] if isinstance(suites, str) else suites)]
        wanted["barred_suites"] = [suite.name for suite in study.suites if suite.name not in allowed]
    wanted["budget"] = study.requirements.budget if budget is None else budget
    wanted["least_detection"] = study.requirements.least_detection | dict(least_detection or {})
    return Study.checked(dict(study) | {"requirements": wanted})


class Search:
    def __init__(
        self,
        study: Study,
        rows: "HeldOut | None" = None,
        time_limit: float = TIME_LIMIT,
        progress: Progress | None = None,
        most_listed: int = MOST_LISTED,
    ) -> None:
        self.study, self.wanted, self.space = study, study.requirements, Space(study, study.requirements)
        parts = rows.split(study) if rows else None
        self.choosing, self.confirming = (parts[0] if parts else None), (parts[1] if parts else None)
        self.exhaustive = self.space.size <= most_listed and self.space.size * len(study.classes) <= 4e7
        self._deadline, self._progress = time.monotonic() + time_limit, progress or (lambda share, found: False)
        self._share, self._stages = 0.0, 0
        self._pool: Pool | None = None  # The latest rough scores.
        self._so_far: Found | None = None
        self._results: dict[bytes, Result] = {}

    def run(self) -> Found:
        try:
            pool = self._listed() if self.exhaustive else self._explored()
            merit = self._ranking(pool)
            self._rescore(self._raced(pool, merit), merit)
            return self._found(merit, list(self._results.values()), finished=True)
        except _StoppedError:
            return self._rough_answer()

    def _checkpoint(self) -> None:
        if self._progress(self._share, self._so_far) or time.monotonic() > self._deadline:
            raise _StoppedError

    def _sample(self, wanted_draws: float) -> sample.Sample:
        if self.choosing:
            return self.choosing.sample(self.study, self.space.options)
        most = min(_LARGEST_SAMPLE, _SAMPLE_READINGS / len(self.space.options) / len(self.study.classes))
        self._stages += 1
        return sample.drawn(self.space.options, 2 ** int(math.log2(max(32, min(wanted_draws, most)))), self._stages)

    def _scored(
        self,
        drawn: sample.Sample,
        rows: Integers,
        quickest: Integers,
        smooth: bool = False,
        checkpoint: Callable[[], None] | None = None,
    ) -> Pool:
        measures = 4 if self.wanted.greatest_false_alarm else 3 if smooth else 1
        weights = self.study.priors * self.study.miss_costs
        found = sample.score(
            drawn, self.space.effects[quickest], weights, self.study.priors, measures, checkpoint or self._checkpoint
        )
        # Rows are scored by the same arithmetic again, so their band need only cover rounding.
        return Pool(
            self.study, self.wanted, rows, self.space.costs(rows), found, 1e9 if self.choosing else drawn.counts[0]
        )

    def _listed(self) -> Pool:
        rows = self.space.every_design()
        # Of the designs that read alike, only the cheapest can matter.
        key = np.zeros(len(rows), np.int64)
        for choices, column in zip(self.space.choices, rows.T, strict=True):
            key = (
                key * len(choices) + np.searchsorted(np.unique(self.space.effects[choices]), self.space.effects)[column]
            )
        order = np.lexsort((self.space.costs(rows), key))
        rows = rows[order[np.diff(key[order], prepend=-1) != 0]]
        drawn = self._sample(min(2048, _FIRST_STAGE_WORK / len(rows) / len(self.study.classes) ** 2))
        parts: list[Pool] = []
        for chunk in np.array_split(rows, -(-len(rows) // 50_000)):
            self._pool = parts[0] if parts else None
            parts.append(self._scored(drawn, chunk, chunk))
            self._share = 0.5 * sum(len(each.rows) for each in parts) / len(rows)
        return Pool.joined(parts)

    def _explored(self) -> Pool:
        seeds = starts = np.unique(np.array(list(self.space.starts()), np.int16), axis=0)
        merit = self.wanted.merit
        usual = len(self.space.options) * len(self.space.choices)  # Designs in one sweep from small to large.
        for number, (width, work) in enumerate(_BEAMS):
            drawn = self._sample(min(4096, work / (usual * width) / len(self.study.classes) ** 2))
            # A small study can afford a wider beam.
            width = (
                width
                if number == 0
                else int(np.clip(work / (usual * drawn.counts.sum() * len(self.study.classes)), width, 8))
            )
            allowance = max(2 * work / (drawn.counts.sum() * len(self.study.classes)), 20 * len(self.space.options))

            def score(rows: Integers, quickest: Integers, drawn: sample.Sample = drawn) -> Pool:
                return self._scored(drawn, rows, quickest, smooth=True)

            for pool in heuristic.explore(
                self.space, seeds, score, heuristic.Beam(width, merit, not self.choosing), allowance
            ):
                self._pool = pool
                self._share += (0.25 * (number + 1) - self._share) / 30
            assert self._pool is not None
            seeds, self._share = np.unique(np.concatenate([starts, self._pool.rows]), axis=0), 0.25 * (number + 1)
            merit, self._so_far = self._ranking(self._pool), self._rough_answer()
        assert self._pool is not None
        return self._pool

    def _ranking(self, pool: Pool) -> str:
        return (
            self.wanted.merit
            if pool.value(self.wanted.merit).any() or MERITS[self.wanted.merit].sign < 0
            else "accuracy"
        )

    def _raced(self, pool: Pool, merit: str) -> Pool:
        classes = len(self.study.classes)
        while True:
            self._pool, self._share = pool, max(self._share, 0.5) + 0.03
            promise = pool.promise(merit)
            most = max(200, int(_STAGE_WORK / min(4 * pool.draws, _LARGEST_SAMPLE) / classes**2 / 2))
            keep = np.argsort(-promise, kind="stable")[: min(most, int((promise > 0).sum()))]
            pool = pool.subset(np.sort(keep))
            if self.choosing or not self._worth_racing(pool, merit):
                return pool
            drawn = self._sample(4 * pool.draws)
            if drawn.counts[0] <= pool.draws:
                return pool
            rows = pool.rows[np.lexsort(pool.rows.T[::-1])]
            pool = self._scored(drawn, rows, rows)

    def _worth_racing(self, pool: Pool, merit: str) -> bool:
        """Whether a larger sample costs less than re-scoring the near misses that it would remove."""
        near = np.delete(np.arange(len(pool.rows)), steps(pool.costs, pool.value(merit)))
        rescoring = len(near) * np.mean([self._work(row) for row in pool.rows[thinned(near, 12)]] or [0])
        racing = 4 * pool.draws * len(self.study.classes) ** 2 * (len(pool.rows) / 2 + 2 * len(self.space.options))
        return bool(racing < min(rescoring / 2, 2 * _STAGE_WORK))

    def _problem(self, row: Integers) -> likelihoods.Problem:
        return likelihoods.Problem(
            tuple(self.space.options[n].table for n in row if n != OFF), likelihoods.bias(self.study), True
        )

    def _work(self, row: Integers) -> float:
        if self.choosing:
            return 3e5 + 10 * self.choosing.size * len(self.study.classes) * int((row != OFF).sum())
        return 3e5 + evaluation.likely_work(self._problem(row))

    def _result(self, row: Integers, budget: evaluation.Budget = evaluation.DEFAULT_BUDGET) -> Result:
        if self.choosing:
            return self.choosing.result(self.study, self.space.uses(row))
        checkpoint = self._checkpoint if budget is evaluation.DEFAULT_BUDGET else lambda: None
        return evaluation.solve(self.study, self.space.uses(row), self._problem(row), budget, checkpoint=checkpoint)

    def _rescore(self, pool: Pool, merit: str) -> None:
        """In order of cost, skipping each design whose hope is below what a cheaper one has really scored."""
        value, hope = pool.value(merit), pool.hope(merit)
        margin, hoped_margin = pool.margin(), pool.margin(1.5)
        order, leaders = np.lexsort((-value, pool.costs)), set(thinned(steps(pool.costs, value), 60).tolist())
        leaders |= set(thinned(steps(pool.costs, margin.clip(max=0)), 20).tolist())
        work = np.array([self._work(row) for row in pool.rows[thinned(order, 20)]])
        if work.mean() * len(order) > 4e9:
            self._so_far = self._rough_answer()
        best, best_margin, best_of_size, enough = -np.inf, -np.inf, np.full(pool.sizes.max() + 1, -np.inf), np.inf
        spare, start = _RESCORING_WORK - work.mean() * len(leaders), self._share
        for done, n in enumerate(order.tolist()):
            size, best_rough = pool.sizes[n], value[pool.sizes == pool.sizes[n]].max()
            wanted_for_merit = hope[n] > best + 1e-9 * abs(hope[n]) or hope[n] > max(
                best_of_size[size] + 1e-9, best_rough
            )
            wanted_for_demands = (
                self.wanted.demanding and hoped_margin[n] >= min(best_margin, 0) and pool.costs[n] <= enough
            )
            leads = n in leaders or (
                value[n] == best_rough and best_of_size[size] == -np.inf and len(best_of_size) <= 60
            )
            if not (wanted_for_merit or wanted_for_demands or (leads and best_of_size[size] == -np.inf)) or (
                spare < 0 and not leads
            ):
                continue
            self._share = start + (1 - start) * done / len(order)
            self._checkpoint()
            self._results[pool.rows[n].tobytes()] = result = self._result(pool.rows[n])
            spare -= 0 if leads else self._work(pool.rows[n])
            best, best_of_size[size] = max(best, signed(result, merit)), max(best_of_size[size], signed(result, merit))
            if self.wanted.demanding:
                best_margin = max(best_margin, requirements.result_margin(self.study, self.wanted, result))
                enough = min(enough, result.cost * CLOSE_COST if best_margin >= 0 else np.inf)

    def _rough_answer(self) -> Found:
        """The best so far, scored quickly."""
        pool, rows = self._pool, self.space.without_empty(np.array(list(self.space.starts()), np.int16))
        merit = self.wanted.merit
        if pool is not None:
            merit = self._ranking(pool)
            cheapest = steps(pool.costs, pool.margin().clip(max=0))[-1:]
            rows = pool.rows[np.union1d(thinned(steps(pool.costs, pool.value(merit)), 20), cheapest)]
        rough = [self._result(row, _ROUGH) for row in rows if row.tobytes() not in self._results]
        return self._found(merit, [*self._results.values(), *rough], finished=False)

    def _found(self, merit: str, results: list[Result], finished: bool) -> Found:
        facts = {"designs": self.space.size, "exhaustive": self.exhaustive and finished, "finished": finished}
        found = summarise(self.study, self.wanted, merit, results, **facts)
        return (
            replace(found, confirmation=self.confirming.result(self.study, found.choice.design))
            if self.confirming
            else found
        )
