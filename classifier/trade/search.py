"""The search for the cost–merit front.

Every design, or a beam of them, gets a rough score on one sample. Those that could matter race on larger
samples, and the survivors are scored as `evaluate` scores them, since the best of many noisy scores is too high.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from classifier import evaluation, likelihoods
from classifier.arrays import Integers
from classifier.merits import MERITS
from classifier.result import Result
from classifier.study import Study
from classifier.trade import heuristic, sample
from classifier.trade.found import Found, summarise
from classifier.trade.pool import Pool, steps, thinned
from classifier.trade.shortlist import Shortlist
from classifier.trade.space import OFF, Space

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut
    from classifier.data.reading import TableSource

MOST_LISTED = 1_100_000
TIME_LIMIT = 120.0

# Work is counted, so that results repeat: a sample's in products of odds, and a re-scoring's as `evaluate` does.
_FIRST_STAGE_WORK, _STAGE_WORK, _RESCORING_WORK = 6e9, 3e9, 2e10
_NOTICEABLE_WORK = 4e9  # Past this, a rough front is offered in the meantime.
_BEAMS = ((1, 1, 8e8), (3, 8, 8e9))  # Each pass's least and greatest width, and its work.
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

    def _sample(self, wanted_draws: float, merit: str) -> tuple[sample.Sample, float]:
        """A fresh sample, and about how many draws it has for each class."""
        if self.choosing:
            # Rows are scored by the same arithmetic again, so their band need only cover rounding.
            return self.choosing.sample(self.study, self.space.options), 1e9
        classes, weights = len(self.study.classes), self.study.priors * self.study.miss_costs
        most = min(_LARGEST_SAMPLE, _SAMPLE_READINGS / len(self.space.options) / classes)
        draws = 2 ** int(math.log2(max(32, min(wanted_draws, most))))
        # A merit that weighs the classes is best served by draws in proportion to their weights.
        weighed = merit in heuristic.WEIGHED_MERITS and not self.wanted.demanding and not self.exhaustive
        shares = classes * weights / weights.sum() if weighed else np.ones(classes)
        counts = 2 ** np.log2((draws * shares).clip(32, _LARGEST_SAMPLE)).round().astype(np.int64)
        self._stages += 1
        return sample.drawn(self.space.options, counts, self._stages), draws

    def _scored(
        self, drawn: sample.Sample, draws: float, rows: Integers, quickest: Integers, smooth: bool = False
    ) -> Pool:
        measures = 4 if self.wanted.greatest_false_alarm else 3 if smooth else 1
        weights = self.study.priors * self.study.miss_costs
        found = sample.score(
            drawn, self.space.effects[quickest], weights, self.study.priors, measures, self._checkpoint
        )
        return Pool(self.study, self.wanted, rows, self.space.costs(rows), found, draws)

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
        affordable = _FIRST_STAGE_WORK / len(rows) / len(self.study.classes) ** 2
        drawn, draws = self._sample(min(2048, affordable), self.wanted.merit)
        parts: list[Pool] = []
        for chunk in np.array_split(rows, -(-len(rows) // 50_000)):
            self._pool = parts[0] if parts else None
            parts.append(self._scored(drawn, draws, chunk, chunk))
            self._share = 0.5 * sum(len(each.rows) for each in parts) / len(rows)
        return Pool.joined(parts)

    def _explored(self) -> Pool:
        seeds = starts = np.unique(np.array(list(self.space.starts()), np.int16), axis=0)
        merit, classes = self.wanted.merit, len(self.study.classes)
        sweep = len(self.space.options) * len(self.space.choices)  # Designs tried on one way from small to large.
        for number, (least_width, widest, work) in enumerate(_BEAMS, 1):
            drawn, draws = self._sample(min(4096, work / (sweep * least_width * classes**2)), merit)
            affordable = work / (drawn.counts.sum() * classes)
            beam = heuristic.Beam(int(np.clip(affordable / sweep, least_width, widest)), merit, not self.choosing)
            score, allowance = (
                partial(self._scored, drawn, draws, smooth=True),
                max(2 * affordable, 20 * len(self.space.options)),
            )
            for pool in heuristic.explore(self.space, seeds, score, beam, allowance):
                self._pool = pool
                self._share += (0.5 * number / len(_BEAMS) - self._share) / 60
            seeds, merit = np.unique(np.concatenate([starts, pool.rows]), axis=0), self._ranking(pool)
            self._so_far = self._rough_answer()
        return pool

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
            drawn, draws = self._sample(4 * pool.draws, merit)
            if draws <= pool.draws:
                return pool
            rows = pool.rows[np.lexsort(pool.rows.T[::-1])]
            pool = self._scored(drawn, draws, rows, rows)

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
        shortlist, start = Shortlist(pool, merit), self._share
        usual_work = np.mean([self._work(row) for row in pool.rows[thinned(shortlist.order, 20)]])
        if usual_work * len(pool.rows) > _NOTICEABLE_WORK:
            self._so_far = self._rough_answer()
        spare = _RESCORING_WORK - usual_work * len(shortlist.leaders)
        for share, n in shortlist:
            if n in shortlist.leaders or spare > 0:
                self._share = start + (1 - start) * share
                self._checkpoint()
                self._results[pool.rows[n].tobytes()] = result = self._result(pool.rows[n])
                shortlist.record(result)
                spare -= 0 if n in shortlist.leaders else self._work(pool.rows[n])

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
