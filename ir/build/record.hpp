#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/op.hpp"
#include "variate/ir/support/error.hpp"

/// Internal: the untyped half of the front end: each function records into the kernel being traced.
/// The typed handles are thin templates over these, which keeps users' compile times short.
namespace variate::ir {

AnyValue constant(DType dtype, u64 bits, SourceLine where);

/// A C++ number as a constant. An integer that the type cannot hold is an error.
AnyValue literal(DType dtype, i64 number, SourceLine where);
AnyValue literal(DType dtype, u64 number, SourceLine where);
AnyValue literal(DType dtype, double number, SourceLine where);

/// Arithmetic, a comparison or a select. Lines are taken element by element, with scalars repeated,
/// and narrow floats are computed in f32 and rounded.
AnyValue apply(Op op, std::initializer_list<AnyValue> operands, SourceLine where);

/// A convert or a bit_cast, element by element. Narrow floats convert by way of f32.
AnyValue change_type(Op op, DType to, AnyValue value, SourceLine where);

/// A line of one element is that element.
AnyValue make_line(std::span<const AnyValue> elements, SourceLine where);
AnyValue extract(AnyValue line, int index, SourceLine where);
/// The element at a u32 that is known only when the kernel runs, clamped to the last.
AnyValue pick(AnyValue line, AnyValue index, SourceLine where);

AnyValue declare_local(AnyValue initial, std::string_view name, SourceLine where);
/// A local that cycles through a few values, for which short loops are unrolled.
AnyValue declare_phase(AnyValue initial, std::string_view name, SourceLine where);
AnyValue read_local(AnyValue local, SourceLine where);
void write_local(AnyValue local, AnyValue value, SourceLine where);

void set_name(AnyValue value, std::string_view name, SourceLine where);
std::optional<u64> constant_bits(AnyValue value, SourceLine where);

}  // namespace variate::ir
