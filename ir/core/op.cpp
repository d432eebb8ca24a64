#include "variate/ir/core/op.hpp"

#include <array>

namespace variate::ir {
namespace {

constexpr auto table = std::to_array<OpInfo>({
    {Op::constant, "constant", OpKind::leaf, 0},
    {Op::argument, "argument", OpKind::leaf, 0},
    {Op::buffer_size, "buffer_size", OpKind::leaf, 0},
    {Op::input, "input", OpKind::leaf, 0},
    {Op::workgroup_index, "workgroup_index", OpKind::leaf, 0},
    {Op::local_index, "local_index", OpKind::leaf, 0},

    {Op::add, "add", OpKind::arithmetic, 2, Domain::number, "+"},
    {Op::sub, "sub", OpKind::arithmetic, 2, Domain::number, "-"},
    {Op::mul, "mul", OpKind::arithmetic, 2, Domain::number, "*"},
    {Op::div, "div", OpKind::arithmetic, 2, Domain::number, "/"},
    {Op::rem, "rem", OpKind::arithmetic, 2, Domain::integer, "%"},
    {Op::mul_hi, "mul_hi", OpKind::arithmetic, 2, Domain::integer},
    {Op::min, "min", OpKind::arithmetic, 2, Domain::number},
    {Op::max, "max", OpKind::arithmetic, 2, Domain::number},
    {Op::neg, "neg", OpKind::arithmetic, 1, Domain::number, "-"},
    {Op::abs, "abs", OpKind::arithmetic, 1, Domain::number},
    {Op::fma, "fma", OpKind::arithmetic, 3, Domain::real},
    {Op::sqrt, "sqrt", OpKind::arithmetic, 1, Domain::real},
    {Op::floor, "floor", OpKind::arithmetic, 1, Domain::real},
    {Op::round, "round", OpKind::arithmetic, 1, Domain::real},
    {Op::bit_and, "and", OpKind::arithmetic, 2, Domain::logical, "&"},
    {Op::bit_or, "or", OpKind::arithmetic, 2, Domain::logical, "|"},
    {Op::bit_xor, "xor", OpKind::arithmetic, 2, Domain::logical, "^"},
    {Op::bit_not, "not", OpKind::arithmetic, 1, Domain::logical, "~"},
    {Op::shl, "shl", OpKind::arithmetic, 2, Domain::integer, "<<"},
    {Op::shr, "shr", OpKind::arithmetic, 2, Domain::integer, ">>"},
    {Op::rotl, "rotl", OpKind::arithmetic, 2, Domain::integer},
    {Op::leading_zeros, "leading_zeros", OpKind::arithmetic, 1, Domain::integer},
    {Op::popcount, "popcount", OpKind::arithmetic, 1, Domain::integer},
    {Op::eq, "eq", OpKind::comparison, 2, Domain::comparable, "=="},
    {Op::ne, "ne", OpKind::comparison, 2, Domain::comparable, "!="},
    {Op::lt, "lt", OpKind::comparison, 2, Domain::number, "<"},
    {Op::le, "le", OpKind::comparison, 2, Domain::number, "<="},
    {Op::gt, "gt", OpKind::comparison, 2, Domain::number, ">"},
    {Op::ge, "ge", OpKind::comparison, 2, Domain::number, ">="},
    {Op::convert, "convert", OpKind::conversion, 1},
    {Op::bit_cast, "bit_cast", OpKind::conversion, 1},

    {Op::select, "select", OpKind::pure, 3},
    {Op::make_line, "make_line", OpKind::pure, -1},
    {Op::extract, "extract", OpKind::pure, 1},
    {Op::lookup, "lookup", OpKind::pure, 1},
    {Op::call, "call", OpKind::pure, -1},

    {Op::read, "read", OpKind::read, 1},
    {Op::load, "load", OpKind::read, 1},
    {Op::load_shared, "load_shared", OpKind::read, 1},

    {Op::local, "local", OpKind::statement, 1},
    {Op::write, "write", OpKind::statement, 2},
    {Op::store, "store", OpKind::statement, 2},
    {Op::store_shared, "store_shared", OpKind::statement, 2},
    {Op::atomic, "atomic", OpKind::statement, -1},
    {Op::atomic_shared, "atomic_shared", OpKind::statement, -1},
    {Op::barrier, "barrier", OpKind::statement, 0},
    {Op::if_, "if", OpKind::statement, 1},
    {Op::loop, "loop", OpKind::statement, 0},
    {Op::break_, "break", OpKind::statement, 0},
});

constexpr bool follows_the_enum() {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table[row].op != static_cast<Op>(row)) {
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

bool contains(Domain domain, DType dtype) {
  const bool is_real = dtype == DType::f32 || dtype == DType::f64;
  switch (domain) {
    case Domain::any: return true;
    case Domain::comparable: return !is_half(dtype);
    case Domain::number: return is_integer(dtype) || is_real;
    case Domain::integer: return is_integer(dtype);
    case Domain::logical: return !is_float(dtype);
    case Domain::real: return is_real;
  }
  return false;
}

bool is_scalar_operation(Op op) {
  const OpKind kind = info(op).kind;
  return kind == OpKind::arithmetic || kind == OpKind::comparison || kind == OpKind::conversion;
}

bool is_pure(Op op) {
  return info(op).kind != OpKind::read && info(op).kind != OpKind::statement;
}

bool has_side_effect(Op op) {
  return op >= Op::store && op <= Op::barrier;
}

bool uses_shared_array(Op op) {
  return op == Op::load_shared || op == Op::store_shared || op == Op::atomic_shared;
}

}  // namespace variate::ir
