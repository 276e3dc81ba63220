"""A table's row as a value in numba code, so that it stays in the processor's vector registers.

A loop over an array cannot do that, as its length is unknown when it is compiled. Here the length
is part of the type. LLVM maps each block of 16 floats to whatever registers the processor has.
"""

# mypy: allow-untyped-decorators, allow-subclassing-any

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

_LANES = 16
_BLOCK_BYTES = 4 * _LANES
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_BLOCK = ir.VectorType(_FLOAT, _LANES)

Table = NDArray[np.float32]
Layout = tuple[int, ...]  # an entry for each block of a row: numba compiles once for each length


def new_table(*shape: int) -> Table:
    """Zeros, with each row padded to whole blocks and starting on a cache line."""
    padded = (*shape[:-1], -(-shape[-1] // _LANES) * _LANES)
    size = int(np.prod(padded))
    memory = np.zeros(size + _LANES, np.float32)
    start = -memory.ctypes.data % _BLOCK_BYTES // 4
    return memory[start : start + size].reshape(padded)


def layout_of(table: Table) -> Layout:
    return (0,) * int(table.shape[-1] // _LANES)


class _Row(types.Type):
    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        super().__init__(f"Row{blocks}")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_BLOCK, row.blocks))


def _addresses(context: Any, builder: Any, signature: Any, args: Any, blocks: int) -> list[Any]:
    """Of the blocks in row `args[1]` of the table `args[0]`."""
    table = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    first = builder.bitcast(table.data, _BLOCK.as_pointer())
    row = builder.gep(first, [builder.mul(index, index.type(blocks))])
    return [builder.gep(row, [_INT(block)]) for block in range(blocks)]


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def _multiply_add(builder: Any, a: Any, b: Any, addend: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{_LANES}f32", _BLOCK, a, b, addend)


@intrinsic
def zeros(_: Any, layout: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return ir.ArrayType(_BLOCK, len(layout))(None)

    return _Row(len(layout))(layout), generate


@intrinsic
def load(_: Any, table: Any, index: Any, layout: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args, len(layout))
        return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

    return _Row(len(layout))(table, index, layout), generate


@intrinsic
def store(_: Any, table: Any, index: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = _addresses(context, builder, signature, args, row.blocks)
        for block, at in zip(cgutils.unpack_tuple(builder, args[2]), addresses, strict=True):
            builder.store(block, at, align=4)

    return types.void(table, index, row), generate


@intrinsic
def prefetch(_: Any, table: Any, index: Any, layout: Any) -> Any:
    """Start fetching a row into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to_write, keep_near, is_data = _INT(1), _INT(3), _INT(1)
        for at in _addresses(context, builder, signature, args, len(layout)):
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), at, to_write, keep_near, is_data)

    return types.void(table, index, layout), generate


@intrinsic
def plus(_: Any, row: Any, factor: Any, other: Any) -> Any:
    """row + factor * other"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first_lane = builder.insert_element(_BLOCK(None), args[1], _INT(0))
        factors = builder.shuffle_vector(first_lane, first_lane, ir.VectorType(_INT, _LANES)(None))
        rows = (cgutils.unpack_tuple(builder, value) for value in (args[0], args[2]))
        blocks = [_multiply_add(builder, factors, b, a) for a, b in zip(*rows, strict=True)]
        return cgutils.pack_array(builder, blocks)

    return row(row, types.float32, other), generate


@intrinsic
def dot(_: Any, row: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = _BLOCK([-0.0] * _LANES)
        for a, b in zip(*(cgutils.unpack_tuple(builder, value) for value in args), strict=True):
            total = _multiply_add(builder, a, b, total)
        name = f"llvm.vector.reduce.fadd.v{_LANES}f32"
        return _call(builder, name, _FLOAT, _FLOAT(-0.0), total, fastmath=("reassoc",))

    return types.float32(row, other), generate
