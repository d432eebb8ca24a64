#include "variate/distributions/fill/default_tuning.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "variate/ir/front/control.hpp"

namespace variate::sampling {
namespace {

constexpr int max_values_per_thread = 1 << 16;
/// Beyond this a kernel only gets slower, and its compile takes minutes.
constexpr int max_unrolled_values = 256;

void require_between(std::string_view name, int value, int most) {
  if (value < 0 || value > most) {
    throw InputError(fmt::format("the {} cannot be {}; choose 1 to {}", name, value, most));
  }
}

/// A line should use up a whole block of words, and fill a 16-byte store. A sampler that rejects
/// gains from a longer one, whose values share a retry loop.
int default_line_size(const LineSampler& sampler) {
  const int for_words = 128 / sampler.own_bits();
  const int for_store = 16 / size_of(sampler.dtype());
  const int for_retries = sampler.may_reject() ? 32 / std::max(4, size_of(sampler.dtype())) : 1;
  return std::max({for_words, for_store, for_retries});
}

struct Shape {
  int lines;
  int unroll;
  int workgroup_size;
};

/// The best of `bench_gpu --sweep` and `bench_cpu --sweep`, more or less, with tiles kept small
/// because ragged ones are slower. A retry loop gains nothing from being unrolled.
Shape default_shape(const LineSampler& sampler, int line_size, DeviceKind device) {
  switch (device) {
    case DeviceKind::gpu: return sampler.may_reject() ? Shape{8, 1, 128} : Shape{4, 4, 128};
    case DeviceKind::cpu: return {64 / line_size, 1, 32};
    default: return {1, 1, 32};
  }
}

}  // namespace

Tuning complete_tuning(Tuning asked, const LineSampler& sampler, DeviceKind device) {
  require_between("line size", asked.line_size, max_line_size);
  require_between("number of values per thread", asked.values_per_thread, max_values_per_thread);
  require_between("unroll", asked.unroll, max_unroll);
  require_between("workgroup size", asked.workgroup_size, max_workgroup_size);

  Tuning tuning = asked;
  if (tuning.line_size == 0) {
    tuning.line_size = std::gcd(default_line_size(sampler), asked.values_per_thread);
  }
  const Shape shape = default_shape(sampler, tuning.line_size, device);
  if (tuning.values_per_thread == 0) {
    tuning.values_per_thread = shape.lines * tuning.line_size;
  }
  if (tuning.values_per_thread % tuning.line_size != 0) {
    throw InputError(
        fmt::format("the line size {} does not divide the {} values per thread; make "
                    "those a multiple of it",
                    tuning.line_size, tuning.values_per_thread));
  }
  if (tuning.workgroup_size == 0) {
    tuning.workgroup_size = shape.workgroup_size;
  }
  tuning.unroll = std::min(asked.unroll == 0 ? shape.unroll : asked.unroll,
                           tuning.values_per_thread / tuning.line_size);
  if (tuning.unroll * tuning.line_size > max_unrolled_values) {
    throw InputError(
        fmt::format("unrolling {} lines of {} values makes too large a kernel; unroll "
                    "at most {}",
                    tuning.unroll, tuning.line_size, max_unrolled_values / tuning.line_size));
  }
  return tuning;
}

}  // namespace variate::sampling
