#include "variate/distributions/export/export_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "variate/distributions/model/param_text.hpp"

namespace variate::sampling {
namespace {

/// Asks the distribution's own check about other numbers for one parameter.
struct Probe {
  const Distribution& distribution;
  std::size_t param;
  DType dtype;
  bool is_whole;

  bool takes(Number number) const {
    Distribution changed = distribution;
    changed.set(param, number);
    try {
      changed.check(dtype);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  /// Bisects for the last accepted number between `good`, which is accepted, and `end`.
  Number last_taken(Number good, Number end) const {
    if (takes(end)) {
      return end;
    }
    while (true) {
      const Number half = std::midpoint(good, end);
      const Number middle = is_whole ? std::floor(half) : static_cast<double>(half);
      if (middle == good || middle == end) {
        return good;
      }
      (takes(middle) ? good : end) = middle;
    }
  }
};

}  // namespace

runtime::NumberRange export_bounds(const Distribution& distribution, std::size_t param,
                                   DType dtype) {
  const Description& description = distribution.family().description;
  const Range& range = description.params[param].range;
  const bool is_whole = range.kind == Range::Kind::whole;
  runtime::NumberRange bounds{std::string(range.text), range.low, range.high, range.excludes_low,
                              is_whole};
  if (description.output != Output::count) {
    return bounds;
  }
  const Probe probe{distribution, param, dtype, is_whole};
  const Number preset = distribution.params()[param].number();
  const auto is_open = [](const Param& each) { return each.is_number() && !each.is_comptime(); };
  const bool is_alone = std::ranges::count_if(distribution.params(), is_open) == 1;
  // The real parameters of vectors, such as a temperature, have no bearing on the dtype.
  if (is_alone && (is_whole || description.sample == Sample::scalar)) {
    bounds.low = probe.last_taken(preset, range.low);
    bounds.high = probe.last_taken(preset, range.high);
    bounds.excludes_low = false;
  } else if (is_whole) {
    // The other parameters may change too, so this one must fit the dtype, or be an exclusive end.
    const Number most = greatest_whole(dtype);
    const bool is_an_end =
        probe.takes(most + 1) && (most + 1 == range.high || !probe.takes(most + 2));
    bounds.low = std::clamp<Number>(least_whole(dtype), range.low, preset);
    bounds.high = std::clamp<Number>(most + (is_an_end ? 1 : 0), preset, range.high);
  }
  if (bounds.low != range.low || bounds.high != range.high) {
    bounds.text =
        fmt::format("{}from {} to {} while the dtype is {}", is_whole ? "a whole number " : "",
                    exact_text(bounds.low), exact_text(bounds.high), name_of(dtype));
  }
  return bounds;
}

}  // namespace variate::sampling
