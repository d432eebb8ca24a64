#pragma once

#include "variate/runtime/algorithms/elementwise/elementwise.hpp"
#include "variate/runtime/algorithms/elementwise/reduction.hpp"

namespace variate::runtime {

/// A value that the body wants combined over its row.
struct RowRequest {
  Reduction reduction;
  ir::Values values;
};

/// What one trace of a body is told of its row. The body runs up to its first `row_reduce` that is
/// not known yet, and what follows that is dropped.
struct RowKnowledge {
  Value<u64> size;
  std::vector<ir::Values> totals = {};
};

/// The body's results, or else the request at which it stopped, in the accumulators' dtypes.
struct Evaluation {
  ir::Values results;
  std::optional<RowRequest> request;
  std::vector<std::optional<DType>> conversions;
};

/// Traces a body for one element. `index` and `row` are called only if the body needs them.
Evaluation evaluate(const std::string& name, const ElementBody& body,
                    std::span<const AnyValue> inputs, const std::function<Value<u64>()>& index,
                    const std::function<const RowKnowledge&()>& row = {});

/// What an Elementwise does with inputs of certain dtypes.
struct Profile {
  /// The part of the body up to a `row_reduce`, or the whole of it.
  struct Stage {
    /// Empty for the last.
    std::optional<Reduction> reduction;
    std::vector<DType> results;
    std::vector<bool> reads_input;
    /// The stage by itself. After the body's inputs it takes the row's size, and the earlier
    /// totals.
    std::optional<Elementwise> alone = {};
  };

  Profile(const Elementwise& function, std::span<const DType> inputs);

  /// How many copies of the body a kernel can hold before it grows too long: a power of two.
  int most_copies() const;
  bool is_cheap() const;

  std::vector<Stage> stages;
  /// What each input is converted to.
  std::vector<std::optional<DType>> conversions;
  u64 operations = 0;
  bool uses_index = false;
  bool uses_row = false;
};

}  // namespace variate::runtime
