#pragma once

#include <map>

#include "variate/codegen/llvm/values.hpp"

namespace variate::codegen::llvm {

/// Stack space for the values and locals that live across a barrier, once for each batch of
/// lanes. A batch is named by the local index of its first lane.
class KeptValues {
 public:
  KeptValues(LaneBuilder& code, ValueEmitter& values, int workgroup_size);

  void save(ir::ValueId id, const Value& first_lane);
  /// Does nothing unless it has been saved.
  void restore(ir::ValueId id, const Value& first_lane);
  /// Frees its space for another value.
  void release(ir::ValueId id);

  u64 bytes() const { return bytes_; }

 private:
  /// An array with an element for each batch.
  struct Room {
    Type type;
    Value address;
  };

  Room take_room(Type type);
  Value address_in(const Room& room, const Value& first_lane);

  LaneBuilder& code_;
  ValueEmitter& values_;
  int batches_;
  std::map<ir::ValueId, std::vector<Room>> rooms_;  ///< One for each element of a line.
  std::vector<Room> vacant_;
  u64 bytes_ = 0;
};

}  // namespace variate::codegen::llvm
