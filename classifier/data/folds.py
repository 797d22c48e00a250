"""Dealing rows into folds."""

from dataclasses import dataclass

import numpy as np

from classifier.data import hashing
from classifier.data.observations import Observations
from classifier.files.tables.cells import BLANK
from classifier.support.arrays import Flags, Integers
from classifier.support.errors import StudyError

_MOST_PLACED = 2_000  # Groups that are placed one by one. Any more are small, and are dealt.


@dataclass(frozen=True, eq=False)
class Fold:
    training: Integers | None  # None where the study's own histograms are scored.
    scored: Integers


def clusters(seen: Observations) -> Integers | None:
    """A number for each row, shared by those that must stay in one fold: a group's rows, and copies of a row."""
    count, copies = len(seen.truth), hashing.copies(seen)
    groups = None if seen.groups is None else np.where(seen.groups == BLANK, -1 - np.arange(count), seen.groups)
    numbered = [np.unique(each, return_inverse=True)[1] for each in (groups, copies) if each is not None]
    if len(numbered) < 2:
        return numbered[0] if numbered else None
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(count), (numbered[0], count + numbered[1])), shape=(2 * count, 2 * count))
    return np.unique(csgraph.connected_components(links, directed=False)[1][numbered[0]], return_inverse=True)[1]


def fold_numbers(truth: Integers, groups: Integers | None, count: int) -> Integers:
    """Each class is dealt evenly among the folds, and a group stays whole."""
    random = np.random.default_rng(0)
    if groups is None:
        order = random.permutation(len(truth))
        numbers = np.empty(len(truth), np.intp)
        numbers[order[np.argsort(truth[order], kind="stable")]] = np.arange(len(truth)) % count
        return numbers
    if len(np.unique(groups)) < 2:
        raise StudyError("The rows are all in one group, so none can be held out. Choose another group column.")
    # A group goes by its rarest class. The largest are placed first, each where that class is thinnest.
    rarest = np.full(groups.max() + 1, -1)
    by_rarity = np.argsort(-np.bincount(truth)[truth], kind="stable")
    rarest[groups[by_rarity]] = truth[by_rarity]
    sizes, loads, placed = np.bincount(groups), np.zeros((truth.max() + 1, count)), np.zeros(len(rarest), np.intp)
    order = np.lexsort((random.random(len(sizes)), -sizes))
    for group in order[:_MOST_PLACED].tolist():
        placed[group] = fold = (loads[rarest[group]] + 1e-9 * loads.sum(axis=0)).argmin()
        loads[rarest[group], fold] += sizes[group]
    rest = order[_MOST_PLACED:]
    placed[rest[np.argsort(rarest[rest], kind="stable")]] = np.arange(len(rest)) % count
    return placed[groups]


def capped(truth: Integers, rows: Integers, most: float) -> Integers:
    """No more than about so many of some rows. They are taken from the common classes."""
    if len(rows) <= most:
        return rows
    sizes = np.bincount(truth[rows])
    kept: Flags = np.random.default_rng(0).random(len(rows)) * sizes[truth[rows]] < most / np.count_nonzero(sizes)
    return rows[kept]
