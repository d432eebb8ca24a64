#pragma once

#include <span>
#include <string>
#include <vector>

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

namespace ir {

/// Internal: `Table::row` without its types.
AnyValue lookup(const std::string& name, Type row, const std::vector<u64>& bits, AnyValue index,
                SourceLine where, TableRows likely = {});

}  // namespace ir

/// Constants that are compiled into each kernel that reads them. An index past the end gives the
/// last row. A table belongs to no kernel, so it can be made once and kept.
template <Scalar T>
class Table {
 public:
  /// `values` holds rows of `row_size`, one after another. If nearly all lookups fall in 64 rows or
  /// fewer, naming them as `likely` lets AVX-512 keep them in registers.
  Table(std::string name, std::span<const T> values, int row_size = 1, TableRows likely = {})
      : name_(std::move(name)), row_size_(row_size), likely_(likely) {
    bits_.reserve(values.size());
    for (const T value : values) {
      bits_.push_back(ir::to_bits(value));
    }
  }

  /// The value at `index`, for a table whose rows hold one value.
  Value<T> operator[](const Operand<u32>& index) const {
    return Value<T>(row(index).any(), index.where);
  }

  /// The row at `index`.
  Line<T> row(const Operand<u32>& index) const {
    return Line<T>(
        ir::lookup(name_, {dtype_of<T>(), row_size_}, bits_, index.value, index.where, likely_));
  }

 private:
  std::string name_;
  int row_size_;
  TableRows likely_;
  std::vector<u64> bits_;
};

}  // namespace variate
