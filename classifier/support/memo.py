"""Small caches that threads can share."""

import hashlib
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields
from types import FunctionType
from typing import Any, cast

import numpy as np
from pydantic import BaseModel

_models: dict[int, str] = {}  # Digests, by the identity of models that are still alive.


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

    def get[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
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
    """A key for the whole content of some values. It reads every field, so that a new one cannot be left out."""
    contents: list[bytes] = []
    _gather(parts, contents)
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _of_model(model: BaseModel) -> str:
    """Models are frozen, so each is read once. A field that lists other models is read through theirs."""
    if (known := _models.get(id(model))) is None:
        lists = {
            name: each for name, each in model if isinstance(each, tuple) and each and isinstance(each[0], BaseModel)
        }
        known = _models[id(model)] = digest(model.model_dump_json(exclude={*lists}).encode(), lists)
        weakref.finalize(model, _models.pop, id(model), None)
    return known


def _gather(value: object, contents: list[bytes]) -> None:
    """Each value says what it is and where it ends, so that no two give the same bytes."""
    members: Iterable[object]
    match value:
        case None | str() | int() | float():
            contents.append(f"{value!r},".encode())
            return
        case bytes():
            contents += (b"%d:" % len(value), value)
            return
        case np.ndarray():
            members = (f"{value.dtype.str} {value.shape}", value.tobytes())
        case BaseModel():
            members = (_of_model(value),)
        case FunctionType():
            if value.__closure__ or value.__name__ == "<lambda>":
                raise TypeError(f"{value.__qualname__} holds values that a digest cannot see.")
            members = (value.__module__, value.__qualname__)
        case tuple() | list():
            members = value
        case dict():
            members = (*value, *value.values(), *getattr(value, "__dict__", {}).items())
        case _:
            members = [getattr(value, each.name) for each in fields(cast(Any, value))]
    contents.append(f"{type(value).__name__}(".encode())
    for member in members:
        _gather(member, contents)
    contents.append(b")")
