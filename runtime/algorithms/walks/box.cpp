#include "variate/runtime/algorithms/walks/box.hpp"

#include <fmt/format.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

bool continues(const BoxAxis& outer, const BoxAxis& inner) {
  return std::ranges::equal(outer.steps, inner.steps, {}, {},
                            [&](u64 step) { return step * inner.size; });
}

}  // namespace

u64 Box::count() const {
  u64 count = 1;
  for (const BoxAxis& axis : axes) {
    count *= axis.size;
  }
  return count;
}

void merge_axes(Box& box) {
  Axes<BoxAxis>& axes = box.axes;
  const u64 count = box.count();
  std::size_t kept = 0;
  for (std::size_t axis = 0; count > 1 && axis < axes.size(); ++axis) {
    const BoxAxis inner = axes[axis];
    if (inner.size > 1 && kept > 0 && continues(axes[kept - 1], inner)) {
      axes[kept - 1] = {axes[kept - 1].size * inner.size, inner.steps};
    } else if (inner.size > 1) {
      axes[kept++] = inner;
    }
  }
  while (axes.size() > kept) {
    axes.pop_back();
  }
  if (axes.empty()) {
    axes.push_back({count, {1, 1}});
  }
}

void follow_memory(Box& box) {
  std::ranges::sort(box.axes, std::greater(),
                    [](const BoxAxis& axis) { return distance(axis.steps[out_cursor]); });
}

void check_shard(const Shard& shard, const Shape& local) {
  bool fits = shard.shape.size() == local.size() && shard.origin.size() == local.size();
  for (std::size_t axis = 0; fits && axis < local.size(); ++axis) {
    fits = shard.origin[axis] <= shard.shape[axis] &&
           local[axis] <= shard.shape[axis] - shard.origin[axis];
  }
  if (!fits) {
    throw InputError(fmt::format(
        "a shard of shape {} at ({}) lies outside its array of shape {}; give all three as many "
        "axes, and keep origin + shape within the array",
        shape_text(local), fmt::join(shard.origin, ", "), shape_text(shard.shape)));
  }
}

}  // namespace variate::runtime
