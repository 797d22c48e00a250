"""Eight numbers that a kernel holds and adds as one. Numba vectorises long loops, but not a row of a few classes."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from classifier.support.arrays import Floats

LANES = 8
intrinsic: Callable[[Any], Any] = extending.intrinsic  # Its stubs count the typing context among a caller's arguments.
_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
extending.register_model(_Lanes)(partial(extending.models.PrimitiveModel, be_type=_VECTOR))


def padded(rows: Floats, filling: float = -np.inf) -> Floats:
    """With rows that are a whole number of lanes long."""
    wider = np.full((len(rows), rows.shape[1] + -rows.shape[1] % LANES), filling, float)
    wider[:, : rows.shape[1]] = rows
    return wider


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    item = cgutils.get_item_pointer(context, builder, kind, array, values[1:3])  # type: ignore[no-untyped-call]
    return builder.bitcast(item, _VECTOR.as_pointer())


def _is_rows(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float64, 2, "C")


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), places))


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for step in (4, 2, 1):
        vector = combine(vector, _shuffled(builder, vector, [lane ^ step for lane in range(LANES)]))
    return builder.extract_element(vector, _INDEX(0))


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@intrinsic
def load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8, typ=_VECTOR)

    return (_lanes(rows, types.intp, types.intp), write) if _is_rows(rows) else None


@intrinsic
def store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=8)

    return (types.void(rows, types.intp, types.intp, _lanes), write) if _is_rows(rows) else None


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shuffled(builder, builder.insert_element(_VECTOR(None), values[0], _INDEX(0)), [0] * LANES)

    return _lanes(types.float64), write


@intrinsic
def greatest(_: Any, lanes: Any) -> Any:
    return types.float64(_lanes), lambda c, builder, s, values: _folded(
        builder, values[0], lambda *pair: _larger(builder, *pair)
    )


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    return types.float64(_lanes), lambda c, builder, s, values: _folded(builder, values[0], builder.fadd)


def _by_lane(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda c, builder, s, values: instruction(builder, *values)

    extending.overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


def larger(first: Any, second: Any) -> Any:
    """In each lane. It can be called only from a kernel."""


_by_lane(operator.add, ir.IRBuilder.fadd)
_by_lane(operator.mul, ir.IRBuilder.fmul)
_by_lane(larger, _larger)
