#include "variate/distributions/fill/walks/places.hpp"

#include <fmt/core.h>

namespace variate::sampling {
namespace {

std::string name_of_mover(std::size_t mover, const Description& description) {
  const std::array names = {"index", "out", "keys"};
  return mover < first_param_mover ? names.at(mover)
                                   : description.params[mover - first_param_mover].name;
}

}  // namespace

Places::Places(const Signature& signature, const Description& description)
    : signature_(signature), steps_(signature.rank) {
  for (std::size_t mover = 0; mover < mover_count; ++mover) {
    if (!signature.moves(mover)) {
      continue;
    }
    const std::string name = name_of_mover(mover, description);
    starts_[mover] = Value<u64>::declare(name + "_start");
    for (std::size_t axis = 0; axis < signature.rank; ++axis) {
      steps_[axis][mover] = Value<u64>::declare(fmt::format("{}_step{}", name, axis));
    }
  }
  for (std::size_t axis = 1; axis < signature.rank; ++axis) {
    sizes_.emplace_back(fmt::format("size{}", axis));
  }
}

void Places::add_arguments(Arguments& arguments, const Signature& signature, const Layout& box) {
  for (std::size_t mover = 0; mover < mover_count; ++mover) {
    if (!signature.moves(mover)) {
      continue;
    }
    arguments.push_back(runtime::Argument::scalar(box.starts[mover]));
    for (std::size_t axis = 0; axis < signature.rank; ++axis) {
      arguments.push_back(runtime::Argument::scalar(box.axes[axis].steps[mover]));
    }
  }
  for (std::size_t axis = 1; axis < signature.rank; ++axis) {
    Divisor::add_arguments(arguments, box.axes[axis].size);
  }
}

Place Places::locate(Value<u32> item) const {
  Place place = starts_;
  for (std::size_t axis = signature_.rank; axis-- > 0;) {
    const Divisor::Parts parts =
        axis == 0 ? Divisor::Parts{0, item} : sizes_[axis - 1].divide(item);
    const Value<u64> coordinate = cast<u64>(parts.remainder).named("coordinate");
    for (std::size_t mover = 0; mover < mover_count; ++mover) {
      if (signature_.moves(mover)) {
        place[mover] = place[mover] + coordinate * steps_[axis][mover];
      }
    }
    item = parts.quotient;
  }
  return place;
}

}  // namespace variate::sampling
