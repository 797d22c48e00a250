"""Long work, off the request that asked for it."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from classifier.support.progress import StoppedError

ABANDONED_AFTER = 300.0  # Seconds without anyone asking after a job.
_PAINTING = 0.06  # Seconds.
_MOST_KEPT = 64


@dataclass(eq=False)
class Job:
    key: Hashable  # The content that it works on.
    share: float = 0
    value: Any = None  # The answer or, until then, the best so far.
    error: BaseException | None = None
    cancelled: bool = False  # By the user, who keeps the best so far.
    dropped: bool = False  # For other content. A late request for old content can do that, so ask again.
    asked: float = field(default_factory=time.monotonic)
    answered: threading.Event = field(default_factory=threading.Event)  # At least roughly.
    done: threading.Event = field(default_factory=threading.Event)

    @property
    def unwanted(self) -> bool:
        return self.cancelled or self.dropped or time.monotonic() - self.asked > ABANDONED_AFTER

    def finishes(self, within: float = 0) -> bool:
        return self.done.wait(within) and not self.dropped

    def progress(self, share: float | None = None) -> None:
        self.share = self.share if share is None else share
        if self.unwanted:
            raise StoppedError

    def offer(self, so_far: Any) -> None:
        """After the first, it leaves the cores to the browser for a moment, to paint that."""
        self.value, first = so_far, not self.answered.is_set()
        self.answered.set()
        time.sleep(_PAINTING * first)

    def result(self) -> Any:
        if self.error:
            raise self.error
        return self.value


class Jobs:
    """Each slot, such as one draft's search, holds one job. New content there stops the old job."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._cancelled_early: set[Hashable] = set()
        self._lock = threading.Lock()

    def run(self, slot: Hashable, key: Hashable, work: Callable[[Job], Any]) -> Job:
        with self._lock:
            now = time.monotonic()
            for place, old in list(self._jobs.items()):
                outdated = place == slot and old.key != key
                if (
                    outdated
                    or now - old.asked > ABANDONED_AFTER
                    or (len(self._jobs) > _MOST_KEPT and old.done.is_set())
                ):
                    self._jobs.pop(place).dropped = True
            if slot not in self._jobs:
                self._jobs[slot] = Job(key, cancelled=slot in self._cancelled_early)
                self._cancelled_early.discard(slot)
                threading.Thread(target=_work, args=(self._jobs[slot], work), daemon=True).start()
            self._jobs[slot].asked = now
            return self._jobs[slot]

    def get(self, slot: Hashable) -> Job | None:
        return self._jobs.get(slot)

    def cancel(self, slot: Hashable) -> None:
        """After a restart, a page may cancel its job before it has asked for it again."""
        with self._lock:
            if slot in self._jobs:
                self._jobs[slot].cancelled = True
            else:
                self._cancelled_early.add(slot)

    def forget(self, slot: Hashable) -> None:
        with self._lock:
            self._cancelled_early.discard(slot)
            if job := self._jobs.pop(slot, None):
                job.dropped = True


def _work(job: Job, work: Callable[[Job], Any]) -> None:
    try:
        job.value = work(job)
    except StoppedError:
        pass
    except BaseException as error:
        job.error = error
    finally:
        job.done.set()
        job.answered.set()
