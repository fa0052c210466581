"""The LLVM lowering of the types and functions in `vectors`."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, bound_function, infer_getattr
from numba.extending import lower_builtin, models, register_model, type_callable

from smarts._jit import vectors

INDEX = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        self.llvm_type = ir.VectorType(ir.DoubleType(), vectors.get_padded_length(count))
        super().__init__(f"Vector({count})")


class MatrixType(types.Type):  # type: ignore[misc]
    """A pointer to the first row, and the row count for bounds checking."""

    def __init__(self, count: int) -> None:
        self.row = VectorType(count)
        self.llvm_type = ir.LiteralStructType([ir.DoubleType().as_pointer(), cgutils.intp_t])
        super().__init__(f"Matrix({count})")


for _type_class in (VectorType, MatrixType):
    register_model(_type_class)(
        lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, numba_type.llvm_type)
    )


def _register_lowering(
    function: Any, parameter_types: Sequence[Any], get_result_type: Any
) -> Callable[[Any], Any]:
    """Return a decorator that registers an IR emitter for `function` with `parameter_types`.

    `get_result_type` maps the argument types to the result type. The emitter receives numba's
    context, an IR builder, the argument types and the arguments.
    """

    def infer_type(*argument_types: Any) -> Any:
        return (
            get_result_type(*argument_types)
            if all(map(isinstance, argument_types, parameter_types, strict=False))
            else None
        )

    def register_emitter(emit_ir: Any) -> Any:
        if not isinstance(function, str):  # numba's typers cannot take *args
            typers = (
                lambda a: infer_type(a),
                lambda a, b: infer_type(a, b),
                lambda a, b, c: infer_type(a, b, c),
            )
            type_callable(function)(lambda _: typers[len(parameter_types) - 1])
        lower_builtin(function, *parameter_types)(
            lambda context, builder, call, values: emit_ir(context, builder, call.args, *values)
        )
        return emit_ir

    return register_emitter


def _get_vector_type(*argument_types: Any) -> VectorType:
    return next(numba_type for numba_type in argument_types if isinstance(numba_type, VectorType))


def _convert_to_vector(
    context: Any, builder: Any, value: Any, value_type: Any, vector_type: VectorType
) -> Any:
    """Return `value` if it is a vector, or else broadcast the scalar to every lane."""
    if isinstance(value_type, VectorType):
        return value
    result = vector_type.llvm_type(ir.Undefined)
    number = context.cast(builder, value, value_type, types.f8)
    for index in range(vector_type.llvm_type.count):
        result = builder.insert_element(result, number, INDEX(index))
    return result


def _register_elementwise(function: Any, instruction: Any) -> None:
    def emit_ir(context: Any, builder: Any, argument_types: Any, *values: Any) -> Any:
        pairs = zip(values, argument_types, strict=True)
        vector_type = _get_vector_type(*argument_types)
        return instruction(
            builder, *(_convert_to_vector(context, builder, *pair, vector_type) for pair in pairs)
        )

    for parameter_types in (
        (VectorType, VectorType),
        (VectorType, types.Number),
        (types.Number, VectorType),
    ):
        _register_lowering(function, parameter_types, _get_vector_type)(emit_ir)


def _make_comparison(symbol: str) -> Any:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(symbol, a, b), a.type)


def _emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _register_reduction(name: str, instruction: Any, identity: float) -> None:
    """Register a pairwise reduction, which has a shorter dependency chain than a sequential one."""

    @_register_lowering(name, [VectorType], None)
    def emit_ir(context: Any, builder: Any, argument_types: Any, vector: Any) -> Any:
        def select_lanes(value: Any, lane_indices: Sequence[int]) -> Any:
            # An index past the end of `value` selects `identity`.
            mask = ir.VectorType(INDEX, len(lane_indices))(list(lane_indices))
            return builder.shuffle_vector(value, value.type([identity] * value.type.count), mask)

        size = vector.type.count
        remaining = select_lanes(
            vector, [lane if lane < argument_types[0].count else size for lane in range(size)]
        )
        while size > 1:
            size //= 2
            halves = (
                select_lanes(remaining, range(size)),
                select_lanes(remaining, range(size, 2 * size)),
            )
            remaining = instruction(builder, *halves)
        return builder.extract_element(remaining, INDEX(0))


@infer_getattr
class _VectorMethods(AttributeTemplate):  # type: ignore[misc]
    key = VectorType
    resolve_max = bound_function("vector.max")(lambda *_: types.f8())
    resolve_sum = bound_function("vector.sum")(lambda *_: types.f8())


_register_elementwise(operator.add, ir.IRBuilder.fadd)
_register_elementwise(operator.sub, ir.IRBuilder.fsub)
_register_elementwise(operator.mul, ir.IRBuilder.fmul)
_register_elementwise(operator.truediv, ir.IRBuilder.fdiv)
_register_elementwise(operator.eq, _make_comparison("=="))
_register_elementwise(operator.gt, _make_comparison(">"))
_register_elementwise(vectors.clip_below, _emit_maximum)
_register_reduction("vector.sum", ir.IRBuilder.fadd, 0.0)
_register_reduction("vector.max", _emit_maximum, -np.inf)


@_register_lowering(vectors.as_vector, [types.NestedArray], lambda array: VectorType(array.nitems))
def _lower_as_vector(context: Any, builder: Any, argument_types: Any, array: Any) -> Any:
    data = context.make_array(argument_types[0])(context, builder, array).data
    result = VectorType(argument_types[0].nitems).llvm_type(None)
    for index in map(INDEX, range(argument_types[0].nitems)):
        result = builder.insert_element(result, builder.load(builder.gep(data, [index])), index)
    return result


@_register_lowering(operator.getitem, [VectorType, types.Integer], lambda *_: types.f8)
def _lower_get_item(
    context: Any, builder: Any, argument_types: Any, vector: Any, index: Any
) -> Any:
    return builder.extract_element(vector, index)


@_register_lowering(len, [VectorType], lambda _: types.intp)
def _lower_length(context: Any, builder: Any, argument_types: Any, vector: Any) -> Any:
    return cgutils.intp_t(argument_types[0].count)


@_register_lowering(vectors.mask_values, [VectorType, types.Integer], _get_vector_type)
def _lower_mask_values(
    context: Any, builder: Any, argument_types: Any, vector: Any, bits: Any
) -> Any:
    """Flag the values as finite, so that LLVM derives `q > −∞` from the mask alone."""
    vector_type = vector.type
    count = vector_type.count
    lanes = builder.bitcast(
        builder.trunc(bits, ir.IntType(count)), ir.VectorType(ir.IntType(1), count)
    )
    finite = builder.fadd(vector, vector_type(None), flags=["nnan", "ninf"])
    return builder.select(lanes, finite, vector_type([-np.inf] * count))


@_register_lowering(vectors.create_index_vector, [VectorType], _get_vector_type)
def _lower_index_vector(context: Any, builder: Any, argument_types: Any, vector: Any) -> Any:
    return vector.type([float(index) for index in range(vector.type.count)])


@_register_lowering(vectors.as_bits, [VectorType], lambda _: types.intp)
def _lower_as_bits(context: Any, builder: Any, argument_types: Any, flags: Any) -> Any:
    lanes = builder.fcmp_ordered("!=", flags, flags.type(None))
    bits = builder.zext(builder.bitcast(lanes, ir.IntType(flags.type.count)), cgutils.intp_t)
    return builder.and_(bits, cgutils.intp_t(2 ** argument_types[0].count - 1))


@_register_lowering(vectors.find_first_true, [VectorType], lambda _: types.intp)
def _lower_first_true(context: Any, builder: Any, argument_types: Any, flags: Any) -> Any:
    return builder.cttz(_lower_as_bits(context, builder, argument_types, flags), cgutils.true_bit)


@_register_lowering(
    vectors.as_matrix,
    [types.Array, types.Integer, types.IntegerLiteral],
    lambda *argument_types: MatrixType(argument_types[2].literal_value),
)
def _lower_as_matrix(
    context: Any, builder: Any, argument_types: Any, weights: Any, first_row: Any, _: Any
) -> Any:
    matrix_type = MatrixType(argument_types[2].literal_value)
    array = context.make_array(argument_types[0])(context, builder, weights)
    first_row = context.cast(builder, first_row, argument_types[1], types.intp)
    address = builder.gep(
        array.data, [builder.mul(first_row, first_row.type(matrix_type.row.llvm_type.count))]
    )
    row_count = builder.sub(builder.extract_value(array.shape, 0), first_row)
    return cgutils.pack_struct(builder, [address, row_count])


def _emit_address(context: Any, builder: Any, argument_types: Any, weights: Any, index: Any) -> Any:
    """Emit the address of `weights[index]`, where `index` is a row or a (row, column) pair."""
    is_pair = isinstance(argument_types[1], types.BaseTuple)
    values, value_types = (
        (cgutils.unpack_tuple(builder, index), argument_types[1])
        if is_pair
        else ([index], [argument_types[1]])
    )
    row, *column = (context.cast(builder, *pair, types.intp) for pair in zip(values, value_types))  # noqa: B905
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(weights, 1))
    offset = builder.mul(row, row.type(argument_types[0].row.llvm_type.count))
    address = builder.gep(builder.extract_value(weights, 0), [offset])
    return builder.gep(address, column) if is_pair else address


@_register_lowering(operator.getitem, [MatrixType, types.Integer], lambda weights, _: weights.row)
def _lower_get_row(context: Any, builder: Any, argument_types: Any, *values: Any) -> Any:
    address = _emit_address(context, builder, argument_types, *values)
    return builder.load(
        builder.bitcast(address, argument_types[0].row.llvm_type.as_pointer()), align=8
    )


@_register_lowering(
    operator.setitem, [MatrixType, types.Integer, VectorType], lambda *_: types.none
)
def _lower_set_row(
    context: Any, builder: Any, argument_types: Any, weights: Any, row: Any, value: Any
) -> Any:
    address = _emit_address(context, builder, argument_types, weights, row)
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=8)
    return context.get_dummy_value()


@_register_lowering(vectors.slice_rows, [MatrixType, types.Integer], lambda weights, _: weights)
def _lower_slice_rows(
    context: Any, builder: Any, argument_types: Any, weights: Any, first_row: Any
) -> Any:
    skipped_count = context.cast(builder, first_row, argument_types[1], types.intp)
    row_count = builder.sub(builder.extract_value(weights, 1), skipped_count)
    return cgutils.pack_struct(
        builder, [_emit_address(context, builder, argument_types, weights, first_row), row_count]
    )


@_register_lowering(
    vectors.get_matrix_column,
    [MatrixType, types.Integer],
    lambda weights, _: VectorType(weights.row.llvm_type.count),
)
def _lower_get_column(
    context: Any, builder: Any, argument_types: Any, weights: Any, index: Any
) -> Any:
    result = argument_types[0].row.llvm_type(None)
    top = builder.gep(builder.extract_value(weights, 0), [index])
    size = result.type.count
    for row in range(size):
        item = builder.load(builder.gep(top, [INDEX(row * size)]))
        result = builder.insert_element(result, item, INDEX(row))
    return result


@_register_lowering(operator.getitem, [MatrixType, types.BaseTuple], lambda *_: types.f8)
def _lower_get_weight(context: Any, builder: Any, argument_types: Any, *values: Any) -> Any:
    return builder.load(_emit_address(context, builder, argument_types, *values))


@_register_lowering(
    operator.setitem, [MatrixType, types.BaseTuple, types.Float], lambda *_: types.none
)
def _lower_set_weight(
    context: Any, builder: Any, argument_types: Any, weights: Any, index: Any, value: Any
) -> Any:
    builder.store(value, _emit_address(context, builder, argument_types, weights, index))
    return context.get_dummy_value()


@_register_lowering(vectors.prefetch_element, [types.Array, types.Integer], lambda *_: types.none)
def _lower_prefetch(context: Any, builder: Any, argument_types: Any, array: Any, index: Any) -> Any:
    data = context.make_array(argument_types[0])(context, builder, array).data
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    function_type = ir.FunctionType(ir.VoidType(), [address.type, INDEX, INDEX, INDEX])
    intrinsic = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch")
    builder.call(
        intrinsic, [address, INDEX(0), INDEX(3), INDEX(1)]
    )  # read, high locality, data cache
    return context.get_dummy_value()
