#pragma once

#include "variate/runtime/algorithms/algorithms.hpp"
#include "variate/runtime/algorithms/tiles/rows.hpp"
#include "variate/runtime/core/scratch.hpp"

// What the algorithms share, after a call has been checked.
namespace variate::runtime {

using Tensors = std::vector<AnyTensor>;

/// One call of an algorithm on rows.
class RowCall {
 public:
  /// Checks the call. The outputs' first `axes` count the rows.
  RowCall(std::string_view algorithm, const Tensors& outputs, const Mapped& source,
          std::size_t axes, InPlace in_place);

  const Device& device() const { return device_; }
  std::size_t axes() const { return axes_; }
  u64 count() const { return element_count(rows_); }
  u64 length() const { return length_; }
  Scratch& scratch() { return scratch_; }

  Rows rows(const Mapped& source, std::span<const AnyTensor> outputs) const {
    return {source, outputs, device_, axes_};
  }
  /// Scratch tensors with `length` elements in each row. They are contiguous along the rows, or
  /// across.
  Tensors temporaries(std::span<const DType> dtypes, u64 length, bool goes_across = false);
  /// The source in scratch memory.
  Mapped stored(const Mapped& source);
  /// The source itself, unless it looks at its own rows, which only a map can serve.
  Mapped without_row_functions(const Mapped& source);
  /// The source itself, unless it is too costly to compute several times.
  Mapped cheap(const Mapped& source);

 private:
  Device device_;
  std::size_t axes_;
  Shape rows_;
  u64 length_ = 1;
  Scratch scratch_;
};

/// Throws an InputError unless there are `least` to as many outputs as the source has results.
void check_output_count(std::string_view algorithm, std::size_t outputs, const Mapped& source,
                        std::size_t least);

/// For `scan`, `sort` and `select`: how many axes of the outputs count the rows.
std::size_t row_axes_of(std::string_view algorithm, const Tensors& outputs);
/// Throws an InputError unless the outputs' last axis holds a whole row.
void check_whole_rows(std::string_view algorithm, const Tensors& outputs, const RowCall& call);

/// A map whose function looks at its rows, or nothing if they are too long for one kernel.
std::shared_ptr<const Step> row_map_step(const Rows& rows, TileShape& tile);
void map_rows(const Tensors& outputs, const Mapped& source, const Device& device);

/// Stores the total of each tile, at its number in its row.
void reduce_tiles(const Rows& rows, const TileShape& shape, bool goes_across,
                  const Reduction& reduction, std::span<const DType> accumulators);

void scan_rows(RowCall& call, const Tensors& outputs, const Mapped& source,
               const ScanOptions& options);

/// What a sort moves: some results of its source, and perhaps their position in the row.
struct Record {
  std::size_t results;
  bool has_position;
  /// Whether the outputs leave out the first result, which is the key.
  bool skips_key;
  bool is_descending;

  std::vector<DType> dtypes(const Mapped& source) const;
  /// The same, for a source that holds such records whole.
  Record once_stored() const {
    return {results + (has_position ? 1 : 0), false, skips_key, is_descending};
  }
  Record whole() const { return {results, has_position, false, is_descending}; }
  /// What the outputs take, of some results and a position.
  ir::Values written(const ir::Values& values, Value<u64> position) const;

  auto operator<=>(const Record&) const = default;
};

/// Checks the call of `sort` or `select`, adds the positions to its outputs, and says what it
/// moves.
Record prepare_sort(std::string_view algorithm, Tensors& outputs, const Mapped& source,
                    const std::optional<AnyTensor>& positions, bool is_descending);
void check_positions(std::string_view algorithm, const std::optional<AnyTensor>& positions,
                     u64 length);

/// The longest row that one workgroup sorts.
u64 longest_short_row(const Rows& rows);
/// Sorts each row, which may be longer than the outputs' if it is short.
void sort_rows(RowCall& call, const Tensors& outputs, const Mapped& source, const Record& record);

/// Stores the first `k` records of each row, in order.
void select_rows(RowCall& call, const Tensors& outputs, const Mapped& source, const Record& record,
                 u32 k);
/// Some records of each row, in the order in which they lie there, among which are the first `k`.
/// It gives nothing if that would not pay.
std::optional<Tensors> shortlist(RowCall& call, const Mapped& source, const Record& record, u32 k);

/// Counts in shared memory how often each digit occurs, and gives the count of the digit
/// `local_index()`.
Value<u32> count_digits(const std::vector<Value<u32>>& digits,
                        const std::function<Value<bool>(int)>& counts);

}  // namespace variate::runtime
