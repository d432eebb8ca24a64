#pragma once

#include "variate/distributions/draw/param_use.hpp"
#include "variate/distributions/fill/plan/signature.hpp"
#include "variate/distributions/fill/tuning/remembered_tuning.hpp"
#include "variate/runtime/core/error_flags.hpp"

namespace variate::sampling {

/// A fill kernel, and what it takes to launch it.
struct Plan {
  Kernel kernel;
  Signature signature;
  Tuning tuning;
  std::vector<ParamUse> uses;
  /// How much of the engine's sequence an element takes, or an entry of a vector.
  int element_bits;
  std::unique_ptr<RememberedTuning> remembered = {};
  /// For a fill that reads tensors, and whose markers would pass for values.
  std::optional<runtime::ErrorReport> bad_element = {};
};

/// Traces the kernel for a distribution that has been checked, unless a recent call did.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const Layout& layout,
                                      const FillOptions& options);

/// The same, but where no tuning is asked for it takes the autotuner's for that device.
std::shared_ptr<const Plan> find_tuned_plan(const Distribution& distribution, DType dtype,
                                            const Device& device, const Layout& layout,
                                            const FillOptions& options);

}  // namespace variate::sampling
