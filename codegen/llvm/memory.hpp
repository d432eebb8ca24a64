#pragma once

#include "variate/codegen/llvm/lane_builder.hpp"
#include "variate/codegen/llvm/uniformity.hpp"

namespace variate::codegen::llvm {

/// A scalar or a line in a buffer or a shared array, for each lane.
struct Place {
  Value buffer;  ///< The address of its first element.
  Type element;
  int width = 1;
  Value index;  ///< A vector if `pattern` is varying, and otherwise the first lane's.
  Pattern pattern;
  /// The same index in 32 bits, if it is varying and was widened from that.
  std::optional<Value> narrow_index = {};
};

/// Emits loads and stores, of values that have their types in memory. A mask is never empty, and
/// the lanes outside it touch nothing.
class MemoryAccess {
 public:
  /// `streaming` is the i1 that says whether the launch's output should bypass the caches.
  MemoryAccess(LaneBuilder& code, Value streaming);

  /// Gives a column for each element of the line. They are scalars if the place is uniform.
  std::vector<Value> load(const Place& place, const Mask& mask);

  /// Asks for the memory some way ahead of adjacent lines, and does nothing for any others.
  void prefetch(const Place& place);

  /// Takes vectors, or scalars if the place is uniform.
  void store(const Place& place, const std::vector<Value>& columns, const Mask& mask,
             bool is_write_only);
  /// The same for one vector that holds each lane's line in turn.
  void store_rows(const Place& place, const Value& rows, const Mask& mask, bool is_write_only);

  /// Has each running lane in turn `change` its scalar, and gives the vector of what that returns.
  Value update(const Place& place, const Mask& mask,
               const std::function<Value(const Value& address, const Value& lane)>& change);

  /// Like `load`, with a scalar or a vector of u32 that is clamped to `last_row`.
  std::vector<Value> look_up(const Value& table, Type element, int width, const Value& row,
                             u64 last_row);

  /// Makes streamed stores visible to other threads. It comes last.
  void finish();

 private:
  Value indices(const Place& place);
  Value first_address(const Place& place);
  std::vector<Value> load_scalars(const Value& address, Type element, int width);
  std::vector<Value> load_adjacent(const Place& place);
  std::vector<Value> load_masked(const Place& place, const Mask& mask);
  std::vector<Value> gather(const Place& place, const Mask& mask);
  Value gather_in_hardware(const Value& addresses, Type element, const Mask& mask);
  std::vector<Value> row_addresses(const Value& base, Type unit, const Value& offsets);

  void store_adjacent(const Place& place, const Value& rows, bool is_write_only);
  void store_lane_by_lane(const Place& place, const Value& rows, const Mask& mask);
  void for_each_lane(const Mask& mask, const std::function<void(const Value& lane)>& body);

  bool has_gather(Type element, int width) const;
  bool has_masked_access(const Place& place) const;
  Value conditions(const Mask& mask);
  Value first_lane(const Value& lane_bits);

  LaneBuilder& code_;
  Value streaming_;
  bool may_stream_ = false;
  // Scratch space that all accesses share.
  Value spilled_indices_;
  Value spilled_rows_;
  Value pending_lanes_;
};

}  // namespace variate::codegen::llvm
