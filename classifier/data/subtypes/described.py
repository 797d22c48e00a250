"""The largest subtypes, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from classifier.model.study import Study, Test
from classifier.support import typed
from classifier.support.arrays import Floats

_MOST_TRAITS = 3
_TELLING = 0.08  # In nats: how far a subtype's histogram must be from its class's to be worth a mention.
_MOSTLY = 0.7


@dataclass(frozen=True)
class Described:
    of_class: str
    names: list[str]  # Subtypes that read alike are told together.
    share: float  # Of the class.
    traits: tuple[str, ...]  # What most sets it apart from the rest of its class.


def largest(study: Study, each_class: int) -> Iterator[Described]:
    """Those that were split only to tie some copies together are told as one."""
    subtypes, copies = study.subtypes, study.data.copies if study.data else {}
    tests = [test for test in study.tests if test.name not in {*copies, *copies.values()}]
    tables = [study.subtype_probabilities(test) for test in tests]
    apart = np.reshape(
        [_divergence(each, subtypes.pooled(each)[subtypes.owners]) for each in tables], (-1, subtypes.size)
    )
    for each, span in zip(study.classes, subtypes.spans, strict=True):
        alike: dict[tuple[str, ...], dict[str, float]] = {}
        for k, name in enumerate(each.subtypes, span.start):
            telling = [n for n in np.argsort(-apart[:, k])[:_MOST_TRAITS].tolist() if apart[n, k] > _TELLING]
            traits = tuple(_trait(study, tests[n], tables[n][k]) for n in sorted(telling))
            alike.setdefault(traits, {})[name] = float(subtypes.shares[k])
        found = [Described(each.name, [*shares], sum(shares.values()), traits) for traits, shares in alike.items()]
        yield from sorted(found, key=lambda one: -one.share)[:each_class]


def _divergence(own: Floats, of_class: Floats) -> Floats:
    return np.asarray((own * np.log((own + 1e-12) / (of_class + 1e-12))).sum(axis=1))


def _trait(study: Study, test: Test, chances: Floats) -> str:
    """The fewest states, or neighbouring bins, that hold most of it."""
    if not test.edges:
        order = np.argsort(-chances, kind="stable")
        usual = order[: np.searchsorted(chances[order].cumsum(), _MOSTLY) + 1]
        if len(usual) == test.size:
            return f"{test.name} {test.state_labels[order[0]]} in {chances.max():.0%}"
        return f"{test.name} {' or '.join(test.state_labels[n] for n in usual[:4])}" + " or others" * (len(usual) > 4)
    below = np.append(0, chances.cumsum())
    ends = np.searchsorted(below, below + _MOSTLY)
    first = int(np.argmin(np.where(ends <= test.size, ends - np.arange(len(below)), np.inf)))
    low, high, open_ends = (
        typed.shown(test.edges[first]),
        typed.shown(test.edges[ends[first]]),
        study.has_open_ends(test),
    )
    where = f"{low} to {high}"
    if open_ends and (first == 0) != (ends[first] == test.size):
        where = f"under {high}" if first == 0 else f"from {low}"
    return f"{test.name} {where} {study.unit(test) if study.unit(test) not in test.name else ''}".rstrip()
