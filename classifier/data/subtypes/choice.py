"""Which model some rows get: independent tests, or subtypes if those score better on inner folds."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from classifier.data.folds import fold_numbers
from classifier.data.subtypes import copies
from classifier.data.subtypes.binned import Binned
from classifier.data.subtypes.mixture import Mixture
from classifier.files.tables.measurements import Measurements
from classifier.model.sources import DataRecipe
from classifier.support import limits
from classifier.support.arrays import Floats, Integers

_ROWS_EACH, _MOST_A_CLASS, _MOST = 5, 16, 250
_BESIDE_TIES = 6  # Subtypes of a class, before copies split them.
_FOLDS = 3
_WORTH_HAVING = 0.02  # Of Brier score.
_DECISIVE = 3  # Standard errors, past which further folds would not change the choice.

_Fitter = Callable[[Binned, Floats], Mixture]  # From rows, and their classes' histograms.


def chosen(
    rows: Binned,
    histograms: Floats,
    measured: Mapping[str, Measurements],
    together: Integers | None,
    recipe: DataRecipe,
) -> Mixture:
    """`together` numbers the rows that must stay in one fold."""
    room = min(limits.SUBTYPES, limits.HISTOGRAM_VALUES // int(rows.firsts[-1]))
    if recipe.subtypes != "auto":
        return _with_subtypes(min(recipe.subtypes, room // rows.classes))(rows, histograms)
    contest = _Contest(rows, together, recipe.smoothing)
    most = min(_MOST_A_CLASS, min(_MOST, room) // rows.classes)
    best = contest.better(_independent, _with_subtypes(most)) if len(rows.tests) > 1 else _independent
    sets, each_class = copies.found(rows.tests, measured), room // rows.classes
    if not (ways := copies.ways(rows, sets, each_class)):
        return contest.finished(best, histograms)
    spare = min(most, _MOST // rows.classes // math.prod(ways), each_class // math.prod(ways))
    tied = contest.better(_tying(sets, ways, _independent), _tying(sets, ways, _with_subtypes(spare)))
    # Ties use up subtypes that the other tests may need, so coarser ones are tried too.
    coarser = copies.ways(rows, sets, each_class // _BESIDE_TIES)
    if len(coarser) == len(ways) and contest.better(tied, best) is best:
        tied = contest.better(tied, _tying(sets, coarser, _with_subtypes(min(most, each_class // math.prod(coarser)))))
    return contest.finished(contest.better(tied, best, plainly=True), histograms)


def _independent(rows: Binned, histograms: Floats) -> Mixture:
    return Mixture.independent(histograms)


def _with_subtypes(most: int) -> _Fitter:
    def fitted(rows: Binned, histograms: Floats) -> Mixture:
        counts = np.minimum(rows.class_rows // _ROWS_EACH, most).clip(1)
        return Mixture.fitted(rows, histograms, counts) if counts.max() > 1 else Mixture.independent(histograms)

    return fitted


def _tying(sets: Sequence[copies.Copies], ways: Sequence[int], fitter: _Fitter) -> _Fitter:
    """Of as many sets of copies as there are ways for."""

    def fitted(rows: Binned, histograms: Floats) -> Mixture:
        mixture = fitter(rows.without([place for each in sets[: len(ways)] for place in each[1:]]), histograms)
        for each, count in zip(sets, ways, strict=False):
            mixture = copies.tied(mixture, rows, each, count)
        return mixture

    return fitted


class _Contest:
    """Compares ways of fitting by their Brier scores on inner folds, with each class counting alike."""

    def __init__(self, rows: Binned, together: Integers | None, smoothing: float) -> None:
        self._rows, self._smoothing = rows, smoothing
        divisible = together is None or len(np.unique(together)) >= _FOLDS
        self._folds = fold_numbers(rows.truth, together if divisible else None, _FOLDS)
        self._training: dict[int, tuple[Binned, Floats]] = {}
        self._fitted: dict[tuple[_Fitter, int], tuple[Mixture, Floats]] = {}  # With their scores.

    def better(self, holder: _Fitter, challenger: _Fitter, plainly: bool = False) -> _Fitter:
        """The challenger must score better or, if plainly, by enough to matter and by more than its noise."""
        leads = np.zeros(0)
        for fold in range(_FOLDS):
            leads = np.append(leads, self._scored(holder, fold) - self._scored(challenger, fold))
            error = math.sqrt(leads @ leads)
            lead = leads.sum() - plainly * (2 * error + _WORTH_HAVING * (fold + 1) / _FOLDS)
            if abs(lead) > _DECISIVE * error:
                break
        return challenger if lead > 0 else holder

    def finished(self, fitter: _Fitter, histograms: Floats) -> Mixture:
        """Fitted to all the rows, and narrowed if the folds already fitted show that it is too unsure."""
        mixture = fitter(self._rows, histograms)
        if not mixture.subtypes.split:
            return mixture
        tried = [(fold, *each) for (used, fold), each in self._fitted.items() if used is fitter]
        leads = np.concatenate([scores - self._brier(each.narrowed(self._rows), fold) for fold, each, scores in tried])
        return mixture.narrowed(self._rows) if leads.sum() > math.sqrt(leads @ leads) else mixture

    def _scored(self, fitter: _Fitter, fold: int) -> Floats:
        if fold not in self._training:
            training = self._rows.subset(self._folds != fold)
            self._training[fold] = training, training.histograms(self._smoothing)
        if (fitter, fold) not in self._fitted:
            mixture = fitter(*self._training[fold])
            self._fitted[fitter, fold] = mixture, self._brier(mixture, fold)
        return self._fitted[fitter, fold][1]

    def _brier(self, mixture: Mixture, fold: int) -> Floats:
        scored = self._rows.subset(self._folds == fold)
        return mixture.brier_scores(scored) / self._rows.class_rows[scored.truth] / self._rows.classes
