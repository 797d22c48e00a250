"""What a report's sections are made of."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from classifier.support.errors import StudyError
from classifier.support.progress import StoppedError
from classifier.workspace.analysis import Analysis
from layouts import catalogue
from layouts.figures.base import Figure


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False
    role: Literal["", "heading", "point"] = ""


Blocks = Iterator[Paragraph | Figure]
Sections = dict[str, tuple[str, Callable[[Analysis], Blocks]]]  # A title, and what writes the section.


def guarded(what: str, draw: Callable[[], Figure]) -> Paragraph | Figure:
    """A figure that cannot be drawn says why, and the rest of its section stands."""
    return next(explaining(f"{what} cannot be drawn.", lambda: iter([draw()])))


def explaining(failure: str, write: Callable[[], Blocks]) -> Blocks:
    try:
        yield from write()
    except StudyError as error:
        yield Paragraph(f"{failure} {error}")
    except StoppedError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("Part of the report failed")
        yield Paragraph(f"{failure} The cause is a fault in Tradespace, and the terminal has the details.")


def figures(analysis: Analysis, *kinds: str, **options: Any) -> Blocks:
    return (guarded("A figure", partial(catalogue.draw, analysis, kind, **options)) for kind in kinds)
