#pragma once

#include "variate/runtime/algorithms/elementwise/elementwise.hpp"
#include "variate/runtime/algorithms/elementwise/row_functions.hpp"
#include "variate/runtime/core/device.hpp"

// Each of these runs on its outputs' device, converts the results to their dtypes, and may return
// before it is done. Bad input throws an InputError before anything is written. docs/algorithms.md
// describes them.

namespace variate {

/// Where an algorithm writes: a tensor or a buffer, or in braces one for each result of its source.
class Outputs {
 public:
  Outputs(const AnyTensor& tensor) : tensors_(1, tensor) {}
  Outputs(const AnyBuffer& buffer) : tensors_(1, buffer) {}
  Outputs(std::initializer_list<AnyTensor> tensors) : tensors_(tensors) {}
  Outputs(std::vector<AnyTensor> tensors) : tensors_(std::move(tensors)) {}

  const std::vector<AnyTensor>& tensors() const { return tensors_; }

 private:
  std::vector<AnyTensor> tensors_;
};

/// Stores each element of the source, which broadcasts to the outputs' shape. An output may be one
/// of the inputs.
void map(const Outputs& outputs, const Mapped& source);

/// The kernel that such a `map` launches, for `emit` and `explore`. With `kind`, it is the one for
/// that kind of device, wherever the tensors are.
Kernel map_kernel(const Outputs& outputs, const Mapped& source,
                  std::optional<DeviceKind> kind = std::nullopt);

/// Combines the elements of each row. The outputs' shape is that of the source's first axes, and
/// the other axes form the rows. So an output of one element takes the whole source.
void reduce(const Outputs& outputs, const Mapped& source,
            const Reduction& reduction = Reduction::sum());

/// The settings of `scan`.
struct ScanOptions {
  Reduction reduction = Reduction::sum();
  /// Whether each element is left out of its own result. The first result is then the identity.
  bool exclusive = false;
};

/// Combines each element with all before it in its row. The outputs have the source's first axes,
/// and one more for all its others: so the same shape scans the last axis, and a flat one the whole
/// source.
void scan(const Outputs& outputs, const Mapped& source, const ScanOptions& options = {});

/// The settings of `sort`.
struct SortOptions {
  bool descending = false;
  /// An output of integers for the position that each element had in its row.
  std::optional<AnyTensor> positions = std::nullopt;
};

/// Sorts each row by the source's first result, and moves its other results along. Rows are as for
/// `scan`. The sort is stable, and NaN is the greatest key. There may be fewer outputs than
/// results.
void sort(const Outputs& outputs, const Mapped& source, const SortOptions& options = {});

/// The settings of `select`.
struct SelectOptions {
  /// Takes the least keys in rising order, in place of the greatest in falling order.
  bool least = false;
  /// An output of integers for the position that each element had in its row.
  std::optional<AnyTensor> positions = std::nullopt;
};

/// Takes the k greatest keys of each row, where k is the length of the outputs' last axis. The
/// result is the start of a descending `sort`, so of equal keys the earliest come first.
void select(const Outputs& outputs, const Mapped& source, const SelectOptions& options = {});

}  // namespace variate
