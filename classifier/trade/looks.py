"""What each further look at a test buys, and how errors that repeat cap it."""

from dataclasses import dataclass, replace

from classifier.inference.likelihoods import SensorTable, likelihood
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.study import Study
from classifier.model.uses import leading, looks_by_sensor, of_looks
from classifier.support.errors import unknown
from classifier.support.kernels import in_parallel
from classifier.support.progress import Progress, ignore
from classifier.trade.variations import scaled

_USUAL_LOOKS, _MOST_READINGS, _PERSISTENCES = 6, 15_000, (0, 0.5)
CAREFUL, ROUGH = Budget(exact=1e8, estimate=1.5e8, precision=3e-4), Budget(exact=3e6, estimate=3e6)


@dataclass(frozen=True, eq=False)
class Gains:
    """Results with every test made, as the first sensor of one test looks once, twice and so on."""

    by_persistence: dict[float, list[Result]]  # The sensor's own comes first.
    perfect: Result  # With no error and no gaps, which no number of looks can beat.


def gains(study: Study, design: DesignLike, test: str, budget: Budget = CAREFUL, progress: Progress = ignore) -> Gains:
    whole = designs.resolve(study, design).with_plan(None)
    if test not in whole:
        raise unknown("test in this design called", test, whole)
    name, counts, place = leading(whole[test]), looks_by_sensor(whole[test]), [*whole].index(test)
    sensor, most = study.sensor(test, name), min(_MOST_READINGS, study.most_joint_readings(test))
    uses = [of_looks(counts | {name: n + 1}) for n in range(max(_USUAL_LOOKS, sensor.most_looks, counts[name]))]
    uses = [use for n, use in enumerate(uses) if n < counts[name] or study.joint_readings(test, use) <= most]
    problem = Problem.of(study, whole)

    def score(count: int, changes: dict[str, object]) -> Result:
        progress()
        others = study.looks(test, uses[count - 1])[1:]
        believed = likelihood(study, study.test(test), ((sensor.model_copy(update=changes), count), *others))
        tables = [*problem.model.tables]
        tables[place] = SensorTable.of(tables[place].position, believed)
        own = whole.with_sensors(study, whole | {test: uses[count - 1]})
        return choice.solve(replace(problem, design=own, model=replace(problem.model, tables=tuple(tables))), budget)

    def curve(persistence: float) -> list[Result]:
        return in_parallel(lambda n: score(n + 1, {"persistence": persistence}), range(len(uses)))

    flawless = vars(scaled(sensor, 0, study.test(test).size)) | {"availability": 1}
    persistences = [*dict.fromkeys([sensor.persistence, *_PERSISTENCES])][:2]
    return Gains({each: curve(each) for each in persistences}, score(1, flawless))
