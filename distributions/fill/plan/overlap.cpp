#include "variate/distributions/fill/plan/overlap.hpp"

#include <fmt/core.h>

#include "variate/runtime/algorithms/walks/overlap.hpp"

namespace variate::sampling {
namespace {

using runtime::Footprint;
using runtime::footprint_of;

[[noreturn]] void refuse(std::string_view what) {
  throw InputError(fmt::format("{} shares memory with the output; give a copy of it", what));
}

}  // namespace

void check_apart(const AnyTensor& out, const Distribution& distribution, const DeviceKeys* keys,
                 const FillOptions& options) {
  const Footprint written = footprint_of(out);
  const Description& description = distribution.family().description;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const Param& param = distribution.params()[k];
    const Footprint read = param.is_tensor() ? footprint_of(param.tensor()) : Footprint{};
    if (read.meets(written) && !(description.sample == Sample::scalar && read == written &&
                                 runtime::lies_as(param.tensor(), out.shape(), out.strides()))) {
      refuse(description.params[k].name);
    }
  }
  if (keys != nullptr && footprint_of(keys->words(), 0, keys->words().size() - 1).meets(written)) {
    refuse("the key");
  }
  if (options.log_prob) {
    if (footprint_of(*options.log_prob).meets(written)) {
      refuse("log_prob");
    }
    check_apart(*options.log_prob, distribution, keys, {.status = options.status});
  }
  if (options.status && footprint_of(*options.status, 0, 0).meets(written)) {
    refuse("the status");
  }
}

}  // namespace variate::sampling
