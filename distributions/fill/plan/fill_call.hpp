#pragma once

#include "variate/distributions/fill/fill.hpp"

namespace variate::sampling {

/// What one fill was given, all checked.
struct FillCall {
  const Device& device;
  const AnyBuffer& out;
  const Distribution& distribution;
  Key key;
  /// Null for a key from the host.
  const DeviceKeys* keys;
  const FillOptions& options;
  /// Of each point, for a quasi-random engine.
  u64 dimensions;
  /// What the kernel tells its problems: the caller's status, a flag of the device's, or nothing.
  runtime::Argument status = {};
};

using Arguments = std::vector<runtime::Argument>;

/// An empty list that this thread keeps, so that a warm fill allocates nothing.
Arguments& fresh_arguments();

/// A buffer lives as long as the parameter's Array.
runtime::Argument argument_for(const Param& param, ParamForm form, const Device& device);

}  // namespace variate::sampling
