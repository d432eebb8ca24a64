#pragma once

#include <functional>

#include "variate/distributions/params/array.hpp"
#include "variate/ir/front/any_array.hpp"

namespace variate::sampling {

/// Internal: what makes the tables of a parameter that is a Law.
class TableSource {
 public:
  virtual ~TableSource() = default;

  /// The words of the table for a float dtype, which are made once.
  virtual Array table(DType dtype) const = 0;
};

/// Internal: the rows of a TableFormat inside a kernel.
struct QuantileTable {
  using Load = std::function<AnyValue(Value<u32> row)>;

  /// Declares a buffer parameter of the kernel.
  static QuantileTable declare(std::string_view name, DType dtype);
  static QuantileTable compiled_in(const Array& words, DType dtype);

  /// Copies the cells to shared memory. The whole workgroup must make the call.
  QuantileTable staged(DType dtype) const;

  Load row;
  /// Takes a cell's number from the tail inward, and its side, which is 0 or 1.
  std::function<AnyValue(Value<u32> inward, Value<u32> side)> cell;
  /// The bits of the centre, which are loaded once.
  AnyValue centre;
};

}  // namespace variate::sampling
