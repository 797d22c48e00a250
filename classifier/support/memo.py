"""Small caches that threads can share."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

_Value = TypeVar("_Value")

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:  # noqa: N801
        """Python 3.11's own holds one lock for all instances, so one slow study would hold up every other."""

        def __init__(self, compute):
            self.compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.compute.__name__, self.compute(instance))


class Memo:
    """Two threads that want the same value compute it once."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()

    def peek(self, key: Hashable) -> Any:
        """None unless the value is ready."""
        with self._lock:
            held = self._slots[key][1] if key in self._slots else []
        return held[0] if held else None

    def put(self, key: Hashable, value: object) -> None:
        self.get(key, lambda: value)

    def get(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        with self._lock:
            computing, held = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with computing:
            if not held:
                held.append(compute())
        return held[0]  # type: ignore[no-any-return]


def digest(*parts: object) -> str:
    """Of bytes, and of values whose repr holds all their content."""
    hashed = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else repr(part).encode()
        hashed.update(len(content).to_bytes(8) + content)
    return hashed.hexdigest()
