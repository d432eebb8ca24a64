#include "variate/codegen/llvm/kept_values.hpp"

#include <algorithm>

namespace variate::codegen::llvm {

KeptValues::KeptValues(LaneBuilder& code, ValueEmitter& values, int workgroup_size)
    : code_(code), values_(values), batches_((workgroup_size - 1) / code.lanes() + 1) {}

void KeptValues::save(ir::ValueId id, const Value& first_lane) {
  const std::vector<Value> columns = values_.contents(id);
  std::vector<Room>& rooms = rooms_[id];
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (k == rooms.size()) {
      rooms.push_back(take_room(columns[k].type));
    }
    code_.store(columns[k], address_in(rooms[k], first_lane));
  }
}

void KeptValues::restore(ir::ValueId id, const Value& first_lane) {
  const auto found = rooms_.find(id);
  if (found == rooms_.end()) {
    return;
  }
  std::vector<Value> columns;
  for (const Room& room : found->second) {
    columns.push_back(code_.load(room.type, address_in(room, first_lane)));
  }
  values_.set_contents(id, columns);
}

void KeptValues::release(ir::ValueId id) {
  if (const auto entry = rooms_.extract(id)) {
    vacant_.insert(vacant_.end(), entry.mapped().begin(), entry.mapped().end());
  }
}

KeptValues::Room KeptValues::take_room(Type type) {
  const auto found = std::ranges::find(vacant_, type, &Room::type);
  if (found == vacant_.end()) {
    bytes_ += static_cast<u64>(batches_) * std::max(type.bytes(), 1);
    return {type, code_.slot(type, batches_)};
  }
  Room room = *found;
  vacant_.erase(found);
  return room;
}

Value KeptValues::address_in(const Room& room, const Value& first_lane) {
  const Value batch = code_.binary("udiv", code_.resize(first_lane, 64), code_.lanes());
  return code_.offset(room.address, room.type, batch);
}

}  // namespace variate::codegen::llvm
