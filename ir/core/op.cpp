#include "variate/ir/core/op.hpp"

#include <array>
#include <string>

#include "variate/ir/core/operator_table.hpp"

namespace variate::ir {
namespace {

using enum Effect;
using enum Varies;
using enum Reach;

// A row that leaves out a column must not silently become pure or uniform.
#pragma GCC diagnostic error "-Wmissing-field-initializers"

constexpr OpInfo arithmetic(Op op, std::string_view name, int arity, Domain domain,
                            std::string_view symbol = {}) {
  return {op, name, OpKind::arithmetic, arity, none, with_operands, any, domain, symbol};
}

constexpr OpInfo comparison(Op op, std::string_view name, Domain domain, std::string_view symbol) {
  return {op, name, OpKind::comparison, 2, none, with_operands, any, domain, symbol};
}

constexpr auto table = std::to_array<OpInfo>({
    {Op::constant, "constant", OpKind::constant, 0, none, never, any},
    {Op::argument, "argument", OpKind::argument, 0, none, never, any},
    {Op::buffer_size, "buffer_size", OpKind::buffer_size, 0, none, never, any},
    {Op::input, "input", OpKind::input, 0, none, always, any},
    {Op::workgroup_index, "workgroup_index", OpKind::workgroup_index, 0, none, never, any},
    {Op::local_index, "local_index", OpKind::local_index, 0, none, always, any},

    arithmetic(Op::add, "add", 2, Domain::number, "+"),
    arithmetic(Op::sub, "sub", 2, Domain::number, "-"),
    arithmetic(Op::mul, "mul", 2, Domain::number, "*"),
    arithmetic(Op::div, "div", 2, Domain::number, "/"),
    arithmetic(Op::rem, "rem", 2, Domain::integer, "%"),
    arithmetic(Op::mul_hi, "mul_hi", 2, Domain::integer),
    arithmetic(Op::min, "min", 2, Domain::number),
    arithmetic(Op::max, "max", 2, Domain::number),
    arithmetic(Op::neg, "neg", 1, Domain::number, "-"),
    arithmetic(Op::abs, "abs", 1, Domain::number),
    arithmetic(Op::fma, "fma", 3, Domain::real),
    arithmetic(Op::sqrt, "sqrt", 1, Domain::real),
    arithmetic(Op::floor, "floor", 1, Domain::real),
    arithmetic(Op::round, "round", 1, Domain::real),
    arithmetic(Op::bit_and, "and", 2, Domain::logical, "&"),
    arithmetic(Op::bit_or, "or", 2, Domain::logical, "|"),
    arithmetic(Op::bit_xor, "xor", 2, Domain::logical, "^"),
    arithmetic(Op::bit_not, "not", 1, Domain::logical, "~"),
    arithmetic(Op::shl, "shl", 2, Domain::integer, "<<"),
    arithmetic(Op::shr, "shr", 2, Domain::integer, ">>"),
    arithmetic(Op::rotl, "rotl", 2, Domain::integer),
    arithmetic(Op::leading_zeros, "leading_zeros", 1, Domain::integer),
    arithmetic(Op::popcount, "popcount", 1, Domain::integer),
    comparison(Op::eq, "eq", Domain::comparable, "=="),
    comparison(Op::ne, "ne", Domain::comparable, "!="),
    comparison(Op::lt, "lt", Domain::number, "<"),
    comparison(Op::le, "le", Domain::number, "<="),
    comparison(Op::gt, "gt", Domain::number, ">"),
    comparison(Op::ge, "ge", Domain::number, ">="),
    {Op::convert, "convert", OpKind::conversion, 1, none, with_operands, any},
    {Op::bit_cast, "bit_cast", OpKind::conversion, 1, none, with_operands, any},

    {Op::select, "select", OpKind::select, 3, none, with_operands, any},
    {Op::make_line, "make_line", OpKind::make_line, -1, none, with_operands, any},
    {Op::extract, "extract", OpKind::extract, 1, none, with_operands, any},
    {Op::lookup, "lookup", OpKind::lookup, 1, none, with_operands, any},
    {Op::call, "call", OpKind::call, -1, none, with_operands, any},
    {Op::aes_round, "aes_round", OpKind::aes_round, 2, none, with_operands, any},

    {Op::shuffle, "shuffle", OpKind::subgroup, 2, none, always, all},
    {Op::ballot, "ballot", OpKind::subgroup, 1, none, always, all},

    {Op::read, "read", OpKind::read, 1, reads_local, with_operands, any},
    {Op::load, "load", OpKind::load, 1, reads_buffer, with_operands, any},
    {Op::load_shared, "load_shared", OpKind::load, 1, reads_shared, with_operands, any},

    {Op::local, "local", OpKind::local, 1, writes_local, with_operands, any},
    {Op::write, "write", OpKind::write, 2, writes_local, never, any},
    {Op::store, "store", OpKind::store, 2, writes_buffer, never, any},
    {Op::store_shared, "store_shared", OpKind::store, 2, writes_shared, never, any},
    {Op::atomic, "atomic", OpKind::atomic, -1, writes_buffer, always, any},
    {Op::atomic_shared, "atomic_shared", OpKind::atomic, -1, writes_shared, always, any},
    {Op::barrier, "barrier", OpKind::barrier, 0, synchronizes, never, all},
    {Op::if_, "if", OpKind::control, 1, branches, never, any},
    {Op::loop, "loop", OpKind::control, 0, branches, never, any},
    {Op::break_, "break", OpKind::control, 0, branches, never, any},
});

/// Rows are in the order of Op, and operators lie where operator_table.hpp expects them.
constexpr bool follows_the_enum() {
  for (std::size_t k = 0; k < table.size(); ++k) {
    const OpInfo& row = table[k];
    const bool operates = row.kind == OpKind::arithmetic || row.kind == OpKind::comparison;
    if (row.op != static_cast<Op>(k) || is_operator(row.op) != operates ||
        is_integer_operator(row.op) != (operates && row.domain != Domain::real)) {
      return false;
    }
  }
  return table.back().op == Op::break_;
}
static_assert(follows_the_enum());

}  // namespace

std::span<const OpInfo> op_table() {
  return table;
}

const OpInfo& info(Op op) {
  return table[static_cast<std::size_t>(op)];
}

void throw_unhandled(Op op) {
  throw InternalError("nothing handles the opcode " + std::string(info(op).name));
}

bool contains(Domain domain, DType dtype) {
  const bool is_real = dtype == DType::f32 || dtype == DType::f64;
  switch (domain) {
    case Domain::any: return true;
    case Domain::comparable: return !is_narrow_float(dtype);
    case Domain::number: return is_integer(dtype) || is_real;
    case Domain::integer: return is_integer(dtype);
    case Domain::logical: return !is_float(dtype);
    case Domain::real: return is_real;
  }
  return false;
}

bool is_scalar_operation(Op op) {
  return is_operator(op) || info(op).kind == OpKind::conversion;
}

bool is_pure(Op op) {
  return info(op).effect == none && info(op).reach == any;
}

bool is_leaf(Op op) {
  return is_pure(op) && info(op).arity == 0;
}

bool is_read(Op op) {
  const Effect effect = info(op).effect;
  return effect == reads_local || effect == reads_buffer || effect == reads_shared;
}

bool is_statement(Op op) {
  return !is_pure(op) && !is_read(op);
}

bool has_side_effect(Op op) {
  const Effect effect = info(op).effect;
  return effect == writes_buffer || effect == writes_shared || effect == synchronizes;
}

bool uses_buffer(Op op) {
  return info(op).effect == reads_buffer || info(op).effect == writes_buffer;
}

bool uses_shared_array(Op op) {
  return info(op).effect == reads_shared || info(op).effect == writes_shared;
}

}  // namespace variate::ir
