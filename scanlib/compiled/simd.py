"""What Numba lacks, a short vector of floats and atomic integers, and the kernels' decorators.

Compilers vectorise simple loops, but will not keep a block of a matrix product in registers.
With an explicit vector type the products in `linear.py` can ask for that. LLVM lowers it to
whatever the processor has. Nothing else in this file concerns SCAN or networks.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from scanlib import draws
from scanlib.compiled import target

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 32 if "+avx512f" in target.FEATURES else 16  # two registers, on x86

_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(draws.__file__)]
_SOURCES = b"".join(path.read_bytes() for path in _FILES)
# Not "nnan" or "ninf": a diverged run has to be able to report its NaN.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call, and that allocates nothing.

    It can then do without counting references to arrays, which costs small networks a fifth.
    """
    return cast(Function, numba.njit(_nrt=False, **_INNER)(function))


def list_kernel(function: Function) -> Function:
    """A kernel that reads from a list, for which Numba does have to count references."""
    return cast(Function, numba.njit(_nrt=True, **_INNER)(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk with all that it calls."""
    # Numba's cache misses a change in a callee's file, so the name carries a digest of them all.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:12]
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = target.Cache(function)
    return cast(Function, compiled)


def target_of(function: Any) -> str:
    """The processor that an entry point was compiled for."""
    return str(function._cache.target)


class _VectorType(types.Type):
    pass


Vector = _VectorType("Vector")
_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, LANES)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(
    context: Any, builder: Any, signature: Any, arguments: Any, checked: bool = True
) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    rows, columns = cgutils.unpack_tuple(builder, matrix.shape)
    row, column = arguments[1:3]
    if checked and context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, rows)
        cgutils.do_boundscheck(context, builder, builder.add(column, row.type(LANES - 1)), columns)
    first = builder.gep(matrix.data, [builder.add(builder.mul(row, columns), column)])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any, *flags: str) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{LANES}f32")
    return builder.call(function, arguments, fastmath=flags)


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES], of a C-contiguous float32 matrix."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return Vector(matrix, types.intp, types.intp), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """matrix[row, column : column + LANES] = vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, Vector), generate


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Hint that the vector there is needed soon. Harmless beyond the end of the matrix."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _address(context, builder, signature, arguments, checked=False)
        first = builder.bitcast(first, cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [first.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, 4 * LANES, 64):  # one hint for each cache line
            builder.call(hint, [builder.gep(first, [word(offset)]), word(0), word(2), word(1)])

    return types.void(matrix, types.intp, types.intp), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """A vector with this number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return Vector(types.float32), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [_FLOAT(0), arguments[0]]
        return _call(builder, "llvm.vector.reduce.fadd", _FLOAT, terms, "reassoc", "nsz")

    return types.float32(Vector), generate


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.sqrt", _VECTOR, arguments)

    return Vector(Vector), generate


def _first_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    _, columns = cgutils.unpack_tuple(builder, table.shape)
    return builder.gep(table.data, [builder.mul(arguments[1], columns)])


@intrinsic
def peek(_: Any, table: Any, row: Any) -> Any:
    """table[row, 0] of an int64 table, after all that the thread which set it wrote before."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell = _first_cell(context, builder, signature, arguments)
        return builder.load_atomic(cell, "acquire", align=8)

    return types.int64(table, types.intp), generate


@intrinsic
def exchange(_: Any, table: Any, row: Any, old: Any, new: Any) -> Any:
    """Atomically, set table[row, 0] to `new` if it is `old`. Returns whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell = _first_cell(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(cell, *arguments[2:], "seq_cst"), 1)

    return types.boolean(table, types.intp, types.int64, types.int64), generate


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return Vector(Vector, Vector), generate

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba matches the two signatures
        return (lambda left, right: apply(left, right)) if left == right == Vector else None

    for each in operators:
        overload(each)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
