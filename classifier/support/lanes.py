"""Eight numbers that a kernel holds and adds as one. Numba vectorises long loops, but not a row of a few classes.

Lanes have the precision of the rows that they are loaded from, single or double. Wide lanes are 32 singles, for loops
that keep a running value for each of many draws. These functions work only in kernels.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from classifier.support.arrays import Floats

LANES, WIDE = 8, 32
intrinsic: Callable[[Any], Any] = extending.intrinsic  # Its stubs count the typing context among a caller's arguments.
_INDEX = ir.IntType(32)
_INDICES = ir.VectorType(_INDEX, LANES)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, element: Any, count: int = LANES) -> None:
        super().__init__(f"{count} lanes of {dtype}")
        self.dtype, self.vector = dtype, ir.VectorType(element, count)


_single, _double = _Lanes(types.float32, ir.FloatType()), _Lanes(types.float64, ir.DoubleType())
_wide = _Lanes(types.float32, ir.FloatType(), WIDE)
_model: Any = extending.models.PrimitiveModel
extending.register_model(_Lanes)(lambda models, kind: _model(models, kind, kind.vector))


def padded(rows: Floats, filling: float = -np.inf) -> Floats:
    """With rows that are a whole number of lanes long."""
    wider = np.full((len(rows), rows.shape[1] + -rows.shape[1] % LANES), filling, rows.dtype)
    wider[:, : rows.shape[1]] = rows
    return wider


def _of(dtype: Any) -> _Lanes:
    return _single if dtype == types.float32 else _double


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: _Lanes) -> Any:
    rows = signature.args[0]
    array = context.make_array(rows)(context, builder, values[0])
    item = cgutils.get_item_pointer(context, builder, rows, array, values[1:3])  # type: ignore[no-untyped-call]
    return builder.bitcast(item, kind.vector.as_pointer())


def _is_rows(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.dtype in types.real_domain and (kind.ndim, kind.layout) == (2, "C")


def _shuffled(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(places))([*places]))


def _folded(combine: Callable[..., Any], builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = combine(builder, *(_shuffled(builder, vector, range(at, at + half)) for at in (0, half)))
    return builder.extract_element(vector, _INDEX(0))


def _where_above(builder: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), then, otherwise)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return _where_above(builder, first, second, first, second)


def _writing(instruction: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: instruction(builder, *values)


def _loading(rows: Any, kind: _Lanes) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, kind), align=4, typ=kind.vector)

    return (kind(rows, types.intp, types.intp), write) if _is_rows(rows) and rows.dtype == kind.dtype else None


@intrinsic
def load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    return _loading(rows, _of(rows.dtype))


@intrinsic
def load_wide(_: Any, rows: Any, row: Any, column: Any) -> Any:
    return _loading(rows, _wide)


@intrinsic
def store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values, lanes), align=4)

    fits = _is_rows(rows) and rows.dtype == lanes.dtype
    return (types.void(rows, types.intp, types.intp, lanes), write) if fits else None


def _spread(kind: _Lanes, builder: Any, value: Any) -> Any:
    return _shuffled(builder, builder.insert_element(kind.vector(None), value, _INDEX(0)), [0] * kind.vector.count)


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    """Double, unless the number is single."""
    return _of(number)(_of(number).dtype), _writing(partial(_spread, _of(number)))


@intrinsic
def repeated_wide(_: Any, number: Any) -> Any:
    return _wide(types.float32), _writing(partial(_spread, _wide))


@intrinsic
def single(_: Any, lanes: Any) -> Any:
    return _single(_double), _writing(lambda builder, vector: builder.fptrunc(vector, _single.vector))


@intrinsic
def double(_: Any, lanes: Any) -> Any:
    return _double(_single), _writing(lambda builder, vector: builder.fpext(vector, _double.vector))


@intrinsic
def greatest(_: Any, lanes: Any) -> Any:
    return lanes.dtype(lanes), _writing(partial(_folded, _larger))


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    return lanes.dtype(lanes), _writing(partial(_folded, ir.IRBuilder.fadd))


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    """In each lane."""
    return first(first, first), _writing(_larger)


@intrinsic
def smaller(_: Any, first: Any, second: Any) -> Any:
    return first(first, first), _writing(lambda builder, a, b: _where_above(builder, b, a, a, b))


@intrinsic
def where_above(_: Any, lanes: Any, limits: Any, then: Any, otherwise: Any) -> Any:
    return lanes(lanes, lanes, lanes, lanes), _writing(_where_above)


@intrinsic
def above(_: Any, lanes: Any, limits: Any) -> Any:
    """A bit for each lane that is above its limit."""

    def bits(builder: Any, *pair: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">", *pair), ir.IntType(LANES)), ir.IntType(64))

    return types.int64(lanes, lanes), _writing(bits)


@intrinsic
def exp(_: Any, powers: Any, least: Any) -> Any:
    """Of single lanes from −80 to 0, to 6e-6 of itself. It is zero at `least` and below."""

    def series(builder: Any, x: Any, least: Any) -> Any:
        def times_plus(first: Any, second: Any, more: Any) -> Any:
            return builder.fadd(builder.fmul(first, second, flags=["contract"]), more, flags=["contract"])

        def every(number: float) -> Any:
            return _single.vector([float(np.float32(number))] * LANES)

        rounder = every(
            1.5 * 2**23 + 127
        )  # Adding it leaves the exponent of the nearest power of two in the last bits.
        rounded = times_plus(x, every(1 / np.log(2)), rounder)
        rest, found = times_plus(builder.fsub(rounded, rounder), every(-np.log(2)), x), every(1 / 120)
        for factorial in (24, 6, 2, 1, 1):
            found = times_plus(found, rest, every(1 / factorial))
        power = builder.bitcast(builder.shl(builder.bitcast(rounded, _INDICES), _INDICES([23] * LANES)), _single.vector)
        return _where_above(builder, x, least, builder.fmul(found, power), every(0))

    return _single(_single, _single), _writing(series)


def _by_lane(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        return first(first, first), _writing(partial(instruction, flags=["contract"]))

    extending.overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if a == b and isinstance(a, _Lanes) else None)


_by_lane(operator.add, ir.IRBuilder.fadd)
_by_lane(operator.mul, ir.IRBuilder.fmul)
_by_lane(operator.truediv, ir.IRBuilder.fdiv)
