#include "variate/runtime/algorithms/walks/places.hpp"

#include "variate/ir/front/values.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

Places::Coordinates Places::split(Value<u32> item) const {
  Coordinates coordinates(form_.rank);
  for (std::size_t axis = form_.rank; axis-- > 0;) {
    const Divisor::Parts parts =
        axis == 0 ? Divisor::Parts{0, item} : sizes_[axis - 1].divide(item);
    coordinates[axis] = cast<u64>(parts.remainder * form_.units[axis]).named("coordinate");
    item = parts.quotient;
  }
  return coordinates;
}

Place Places::at(const Coordinates& coordinates) const {
  Place place = starts_;
  for (std::size_t axis = form_.rank; axis-- > 0;) {
    for (std::size_t cursor = 0; cursor < max_cursors; ++cursor) {
      if (!form_.names[cursor].empty()) {
        place[cursor] = place[cursor] + coordinates[axis] * steps_[axis][cursor];
      }
    }
  }
  return place;
}

CursorInfo::CursorInfo(const AnyBuffer& buffer, DeviceKind device)
    : bytes(size_of(buffer.dtype())) {
  lead = device == DeviceKind::cpu ? std::nullopt
                                   : std::optional(address_of(buffer.argument()) / bytes);
}

Stride CursorInfo::stride(u64 step, u64 start, u64 other_steps, int line) const {
  if (step > 1) {
    return Stride::other;
  }
  if (step == 0) {
    return Stride::zero;
  }
  const u64 multiple = bytes == 0 ? line : std::min(line, 16 / bytes);
  const bool is_aligned = !lead || ((*lead + start) | other_steps) % multiple == 0;
  return line > 1 && is_aligned ? Stride::lines : Stride::unit;
}

u64 other_steps(const Box& box, std::size_t cursor, std::size_t left_out) {
  u64 bits = 0;
  for (std::size_t axis = 0; axis < box.axes.size(); ++axis) {
    bits |= axis == left_out ? 0 : box.axes[axis].steps[cursor];
  }
  return bits;
}

std::vector<AnyValue> load_run(const AnyArray& array, Value<u64> first, Value<u64> step,
                               Stride stride, int count) {
  if (stride == Stride::lines) {
    return ir::elements_of(array.load(first, count));
  }
  std::vector<AnyValue> values(count, array.load(first));
  for (int k = 1; k < count && stride != Stride::zero; ++k) {
    values[k] = array.load(first + step * k);
  }
  return values;
}

void store_run(const AnyArray& array, Value<u64> first, Value<u64> step, Stride stride,
               std::span<const AnyValue> values) {
  if (stride == Stride::lines) {
    array.store(first, ir::make_line(values, SourceLine::here()));
    return;
  }
  for (std::size_t k = 0; k < values.size(); ++k) {
    array.store(first + step * k, values[k]);
  }
}

}  // namespace variate::runtime
