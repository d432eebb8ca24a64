#include "variate/distributions/fill/plan/tuning.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/control.hpp"

namespace variate::sampling {
namespace {

/// Beyond this a kernel only gets slower, and its compile takes minutes.
constexpr int max_unrolled_values = 256;

void require_between(std::string_view name, int value, int most) {
  if (value < 0 || value > most) {
    throw InputError(fmt::format("the {} cannot be {}; choose 1 to {}", name, value, most));
  }
}

}  // namespace

Tuning complete_tuning(Tuning asked, Tuning usual) {
  require_between("line size", asked.line_size, max_line_size);
  require_between("number of values per thread", asked.values_per_thread, max_values_per_thread);
  require_between("unroll", asked.unroll, max_unroll);
  require_between("workgroup size", asked.workgroup_size, max_workgroup_size);

  Tuning tuning = asked;
  if (tuning.line_size == 0) {
    tuning.line_size = std::gcd(usual.line_size, asked.values_per_thread);
  }
  if (tuning.values_per_thread == 0) {
    tuning.values_per_thread =
        std::max(1, usual.values_per_thread / tuning.line_size) * tuning.line_size;
  }
  if (tuning.values_per_thread % tuning.line_size != 0) {
    throw InputError(
        fmt::format("the line size {} does not divide the {} values per thread; make "
                    "those a multiple of it",
                    tuning.line_size, tuning.values_per_thread));
  }
  if (tuning.workgroup_size == 0) {
    tuning.workgroup_size = usual.workgroup_size;
  }
  tuning.unroll = std::min(asked.unroll == 0 ? usual.unroll : asked.unroll,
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
