"""How long work tells how far it has got, and how it is stopped."""

from typing import Protocol


class StoppedError(Exception):
    """Raised by a progress, inside work that is no longer wanted."""


class Progress(Protocol):
    """Told the share done, if that is known. It may raise, to stop the work."""

    def __call__(self, share: float | None = None, /) -> None: ...


def ignore(share: float | None = None, /) -> None:
    """The default progress."""


def without_shares(progress: Progress) -> Progress:
    """For the steps of a larger task, which can be stopped but must not move its bar."""
    return lambda share=None: progress()
