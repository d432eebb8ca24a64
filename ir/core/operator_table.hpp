#pragma once

#include <array>
#include <initializer_list>

#include "variate/ir/core/op.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::ir {

// An operator is an arithmetic or a comparison opcode. op.cpp checks these two against its table.

constexpr bool is_operator(Op op) {
  return op >= Op::add && op < Op::convert;
}

constexpr bool is_integer_operator(Op op) {
  return is_operator(op) && (op < Op::fma || op >= Op::bit_and);
}

/// Throws an InternalError that names the opcode.
[[noreturn]] void throw_unhandled(Op op);

/// A `T` for each operator, or for each integer one. A table that misses one does not compile.
template <class T, bool (*needs_row)(Op) = is_operator>
class OperatorTable {
 public:
  struct Row {
    Op op;
    T value;
  };

  consteval OperatorTable(std::initializer_list<Row> rows) {
    std::array<int, size> counts{};
    for (const Row& row : rows) {
      values_[static_cast<std::size_t>(row.op)] = row.value;
      ++counts[static_cast<std::size_t>(row.op)];
    }
    for (std::size_t k = 0; k < size; ++k) {
      if (counts[k] != (needs_row(static_cast<Op>(k)) ? 1 : 0)) {
        throw InternalError("this table needs exactly one row for each operator");
      }
    }
  }

  const T& operator[](Op op) const {
    if (!needs_row(op)) {
      throw_unhandled(op);
    }
    return values_[static_cast<std::size_t>(op)];
  }

 private:
  static constexpr auto size = static_cast<std::size_t>(Op::convert);

  std::array<T, size> values_{};
};

}  // namespace variate::ir
