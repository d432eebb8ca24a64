#include "variate/codegen/llvm/memory.hpp"

#include <fmt/core.h>

#include "variate/codegen/llvm/transpose.hpp"

namespace variate::codegen::llvm {
namespace {

constexpr int cache_line_bytes = 64;

/// Whether each lane's line starts where that of the lane before ends.
bool is_adjacent(const Place& place) {
  return !place.pattern.is_varying && place.pattern.stride == static_cast<u64>(place.width);
}

Value alignment(Type element) {
  return constant(int32, element.bytes());
}

}  // namespace

MemoryAccess::MemoryAccess(LaneBuilder& code, Value streaming)
    : code_(code),
      streaming_(std::move(streaming)),
      spilled_indices_(code.slot(int64.times(code.lanes()))),
      spilled_rows_(code.slot(int64.times(code.lanes() * max_line_size))),
      pending_lanes_(code.slot(Type::integer(code.lanes()))) {}

std::vector<Value> MemoryAccess::load(const Place& place, const Mask& mask) {
  if (place.pattern.is_uniform()) {
    return load_scalars(first_address(place), place.element, place.width);
  }
  if (!is_adjacent(place)) {
    return gather(place, mask);
  }
  if (!mask) {
    return load_adjacent(place);
  }
  // A guard against the end of a buffer leaves the mask full in all batches but the last.
  return code_.choose(
      code_.all(*mask), [&] { return load_adjacent(place); },
      [&] { return has_masked_access(place) ? load_masked(place, mask) : gather(place, mask); });
}

void MemoryAccess::prefetch(const Place& place) {
  constexpr int distance = 4096;
  constexpr int cache_line = 64;
  const int bytes = place.element.bytes() * place.width * code_.lanes();
  for (int offset = 0; is_adjacent(place) && offset < bytes; offset += cache_line) {
    const Value address =
        code_.offset(first_address(place), int8, constant(int64, distance + offset));
    // It is for reading, into every level of the data cache.
    code_.void_intrinsic("prefetch.p0",
                         {address, constant(int32, 0), constant(int32, 3), constant(int32, 1)});
  }
}

std::vector<Value> MemoryAccess::look_up(const Value& table, Type element, int width,
                                         const Value& row, u64 last_row) {
  const Value clamped = code_.elementwise("umin", {row, constant(row.type, last_row)});
  if (row.type.is_vector() && has_gather(element, width)) {
    return {gather_in_hardware(code_.offset(table, element, clamped), element, std::nullopt)};
  }
  const int row_bytes = element.bytes() * width;
  const Value byte_offsets = code_.binary("mul", clamped, row_bytes);
  if (!row.type.is_vector()) {
    return load_scalars(code_.offset(table, int8, code_.resize(byte_offsets, 64)), element, width);
  }
  return load_columns(code_, row_addresses(table, int8, byte_offsets), element, width);
}

void MemoryAccess::store(const Place& place, const std::vector<Value>& columns, const Mask& mask,
                         bool is_write_only) {
  const Value& first = columns.front();
  if (!first.type.is_vector()) {
    const Value address = first_address(place);
    for (int k = 0; k < place.width; ++k) {
      code_.store(columns[k], code_.offset(address, place.element, constant(int64, k)));
    }
    return;
  }
  if (!is_adjacent(place) && has_gather(place.element, place.width)) {
    const Value addresses = code_.offset(place.buffer, place.element, indices(place));
    code_.void_intrinsic(
        fmt::format("masked.scatter.{}.{}", first.type.suffix(), addresses.type.suffix()),
        {first, addresses, alignment(place.element), conditions(mask)});
    return;
  }
  store_rows(place, columns_to_rows(code_, columns), mask, is_write_only);
}

void MemoryAccess::store_rows(const Place& place, const Value& rows, const Mask& mask,
                              bool is_write_only) {
  const auto store_all = [&] { store_adjacent(place, rows, is_write_only); };
  const auto store_some = [&] { store_lane_by_lane(place, rows, mask); };
  if (!is_adjacent(place)) {
    store_some();
  } else if (!mask) {
    store_all();
  } else if (has_masked_access(place)) {
    code_.if_else(code_.all(*mask), store_all, [&] {
      code_.void_intrinsic(
          fmt::format("masked.store.{}.p0", rows.type.suffix()),
          {rows, first_address(place), alignment(place.element), conditions(mask)});
    });
  } else {
    code_.if_else(code_.all(*mask), store_all, store_some);
  }
}

Value MemoryAccess::update(const Place& place, const Mask& mask,
                           const std::function<Value(const Value&, const Value&)>& change) {
  const Type column = place.element.times(code_.lanes());
  code_.store(indices(place), spilled_indices_);
  code_.store(constant(column, 0), spilled_rows_);  // What idle lanes get.
  for_each_lane(mask, [&](const Value& lane) {
    const Value index = code_.load(int64, code_.offset(spilled_indices_, int64, lane));
    const Value old = change(code_.offset(place.buffer, place.element, index), lane);
    code_.store(old, code_.offset(spilled_rows_, place.element, lane));
  });
  return code_.load(column, spilled_rows_);
}

void MemoryAccess::finish() {
  if (may_stream_) {
    code_.if_else(streaming_, [&] { code_.statement("fence seq_cst"); }, [] {});
  }
}

Value MemoryAccess::indices(const Place& place) {
  return place.pattern.is_varying ? place.index : code_.spread(place.index, place.pattern.stride);
}

Value MemoryAccess::first_address(const Place& place) {
  return code_.offset(place.buffer, place.element, place.index);
}

std::vector<Value> MemoryAccess::load_scalars(const Value& address, Type element, int width) {
  std::vector<Value> scalars(width);
  for (int k = 0; k < width; ++k) {
    scalars[k] = code_.load(element, code_.offset(address, element, constant(int64, k)));
  }
  return scalars;
}

std::vector<Value> MemoryAccess::load_adjacent(const Place& place) {
  const Type rows = place.element.times(code_.lanes() * place.width);
  return rows_to_columns(code_, code_.load(rows, first_address(place)), place.width);
}

std::vector<Value> MemoryAccess::load_masked(const Place& place, const Mask& mask) {
  const Type type = place.element.times(code_.lanes());
  return {code_.intrinsic(
      fmt::format("masked.load.{}.p0", type.suffix()), type,
      {first_address(place), alignment(place.element), conditions(mask), constant(type, 0)})};
}

std::vector<Value> MemoryAccess::gather(const Place& place, const Mask& mask) {
  Value index = indices(place);
  if (has_gather(place.element, place.width)) {
    const Value addresses = code_.offset(place.buffer, place.element, index);
    return {gather_in_hardware(addresses, place.element, mask)};
  }
  index = place.narrow_index.value_or(index);
  if (mask) {
    // Idle lanes repeat the load of a running one, which needs no branch.
    const Type type = Type::integer(index.type.bits);
    code_.store(index, spilled_indices_);
    const Value lane = first_lane(code_.lane_bits(*mask));
    const Value valid = code_.load(type, code_.offset(spilled_indices_, type, lane));
    const Value all_valid = code_.spread(valid);
    index = code_.select(conditions(mask), index, all_valid);
  }
  if (place.narrow_index) {
    return load_columns(code_, row_addresses(place.buffer, place.element, index), place.element,
                        place.width);
  }
  std::vector<Value> addresses(code_.lanes());
  for (int lane = 0; lane < code_.lanes(); ++lane) {
    addresses[lane] = code_.offset(place.buffer, place.element, code_.extract(index, lane));
  }
  return load_columns(code_, addresses, place.element, place.width);
}

Value MemoryAccess::gather_in_hardware(const Value& addresses, Type element, const Mask& mask) {
  const Type type = addresses.type.of(element);
  return code_.intrinsic(fmt::format("masked.gather.{}.{}", type.suffix(), addresses.type.suffix()),
                         type,
                         {addresses, alignment(element), conditions(mask), constant(type, 0)});
}

/// Offsets leave the vector two at a time. From a 512-bit register the quickest way is through the
/// stack, and `volatile` keeps LLVM from turning that back into extracts.
std::vector<Value> MemoryAccess::row_addresses(const Value& base, Type unit, const Value& offsets) {
  const Value pairs = code_.bitcast(offsets, int64.times(code_.lanes() / 2));
  const bool through_stack = code_.target().vector_bits > 256;
  if (through_stack) {
    code_.store(pairs, spilled_indices_, true);
  }
  std::vector<Value> addresses;
  for (int k = 0; k < pairs.type.count; ++k) {
    const Value pair =
        through_stack
            ? code_.load(int64, code_.offset(spilled_indices_, int64, constant(int64, k)), true)
            : code_.extract(pairs, k);
    addresses.push_back(code_.offset(base, unit, code_.binary("and", pair, 0xffffffff)));
    addresses.push_back(code_.offset(base, unit, code_.binary("lshr", pair, 32)));
  }
  return addresses;
}

/// Streams only whole cache lines: part of one costs more than a plain store does.
void MemoryAccess::store_adjacent(const Place& place, const Value& rows, bool is_write_only) {
  const Value address = first_address(place);
  const auto store_plainly = [&] {
    code_.statement(
        fmt::format("store {}, {}, align {}", rows.text(), address.text(), place.element.bytes()));
  };
  if (!is_write_only || rows.type.bytes() % cache_line_bytes != 0) {
    store_plainly();
    return;
  }
  const auto stream = [&] {
    code_.statement(fmt::format("store {}, {}, align {}, !nontemporal !{{i32 1}}", rows.text(),
                                address.text(), cache_line_bytes));
  };
  const Value number = code_.cast("ptrtoint", address, int64);
  const Value is_aligned =
      code_.compare("eq", code_.binary("and", number, cache_line_bytes - 1), 0);
  code_.if_else(code_.binary("and", streaming_, is_aligned), stream, store_plainly);
  may_stream_ = true;
}

/// Each running lane copies its row from the stack.
void MemoryAccess::store_lane_by_lane(const Place& place, const Value& rows, const Mask& mask) {
  code_.store(indices(place), spilled_indices_);
  code_.store(rows, spilled_rows_);
  for_each_lane(mask, [&](const Value& lane) {
    const Value index = code_.load(int64, code_.offset(spilled_indices_, int64, lane));
    const Value start = code_.binary("mul", lane, place.width);
    const Value row = code_.load(place.element.times(place.width > 1 ? place.width : 0),
                                 code_.offset(spilled_rows_, place.element, start));
    code_.store(row, code_.offset(place.buffer, place.element, index));
  });
}

void MemoryAccess::for_each_lane(const Mask& mask, const std::function<void(const Value&)>& body) {
  const Type lane_bits = Type::integer(code_.lanes());
  code_.store(mask ? code_.lane_bits(*mask) : constant(lane_bits, ~u64{0}), pending_lanes_);

  const std::string next_lane = code_.label("lane");
  code_.begin(next_lane);
  const Value pending = code_.load(lane_bits, pending_lanes_);
  body(first_lane(pending));
  const Value left = code_.binary("and", pending, code_.binary("sub", pending, 1));
  code_.store(left, pending_lanes_);
  code_.require(code_.compare("eq", left, 0), next_lane);
}

/// For lines, loading rows and transposing them beats a gather for each column.
bool MemoryAccess::has_gather(Type element, int width) const {
  return code_.target().predicated && element.bits >= 32 && width == 1;
}

bool MemoryAccess::has_masked_access(const Place& place) const {
  const bool has_avx_form = code_.target().vector_bits == 256 && place.element.bits >= 32;
  return place.width == 1 && (code_.target().predicated || has_avx_form);
}

Value MemoryAccess::conditions(const Mask& mask) {
  return mask ? code_.to_condition(*mask) : constant(int1.times(code_.lanes()), 1);
}

Value MemoryAccess::first_lane(const Value& lane_bits) {
  return code_.elementwise("cttz", {code_.resize(lane_bits, 64), constant(int1, 1)});
}

}  // namespace variate::codegen::llvm
