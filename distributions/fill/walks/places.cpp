#include "variate/distributions/fill/walks/places.hpp"

#include <fmt/core.h>

namespace variate::sampling {
namespace {

std::string name_of_cursor(std::size_t cursor, const Description& description) {
  const std::array names = {"index", "out", "keys"};
  return cursor < first_param_cursor ? names.at(cursor)
                                     : description.params[cursor - first_param_cursor].name;
}

}  // namespace

Places::Places(ArgumentList& arguments, const Signature& signature, const Description& description)
    : signature_(signature), steps_(signature.rank) {
  for (std::size_t cursor = 0; cursor < cursor_count; ++cursor) {
    if (!signature.moves(cursor)) {
      continue;
    }
    const std::string name = name_of_cursor(cursor, description);
    starts_[cursor] = arguments.scalar<u64>(
        name + "_start", [cursor](const Launch& launch) { return launch.box.starts[cursor]; });
    for (std::size_t axis = 0; axis < signature.rank; ++axis) {
      const auto step = [=](const Launch& launch) { return launch.box.axes[axis].steps[cursor]; };
      steps_[axis][cursor] = arguments.scalar<u64>(fmt::format("{}_step{}", name, axis), step);
    }
  }
  for (std::size_t axis = 1; axis < signature.rank; ++axis) {
    sizes_.emplace_back(arguments, fmt::format("size{}", axis),
                        [axis](const Launch& launch) { return launch.box.axes[axis].size; });
  }
}

Place Places::locate(Value<u32> item) const {
  Place place = starts_;
  for (std::size_t axis = signature_.rank; axis-- > 0;) {
    const Divisor::Parts parts =
        axis == 0 ? Divisor::Parts{0, item} : sizes_[axis - 1].divide(item);
    const Value<u64> coordinate = cast<u64>(parts.remainder).named("coordinate");
    for (std::size_t cursor = 0; cursor < cursor_count; ++cursor) {
      if (signature_.moves(cursor)) {
        place[cursor] = place[cursor] + coordinate * steps_[axis][cursor];
      }
    }
    item = parts.quotient;
  }
  return place;
}

}  // namespace variate::sampling
