"""How hard one drawing of a panel tries."""

from dataclasses import dataclass

from classifier.support.progress import Progress, ignore


@dataclass
class Effort:
    """A rough effort answers at once, by estimate if need be, and sets `refinable` if it could do better."""

    rough: bool = False
    progress: Progress = ignore
    refinable: bool = False
