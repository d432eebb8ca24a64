#pragma once

#include <map>
#include <optional>
#include <span>

#include "variate/distributions/draw/param_use.hpp"
#include "variate/distributions/fill/plan/layout.hpp"
#include "variate/distributions/keys/device_keys.hpp"
#include "variate/runtime/algorithms/walks/arguments.hpp"

namespace variate::sampling {

/// The arguments of one call of `fill`, after their checks.
struct FillCall {
  const Device& device;
  const AnyBuffer& out;
  const Distribution& distribution;
  Key key;
  /// Null for a key from the host.
  const DeviceKeys* keys;
  const FillOptions& options;
  /// Where a kernel reports bad parameters: the caller's status, a flag of the device's, or
  /// nowhere.
  runtime::Argument status = {};
  /// A GPU's copies of the Arrays that are read unconverted.
  std::array<std::optional<runtime::Argument>, max_params> copies = {};
};

/// Everything that the arguments of one kernel launch are computed from.
struct Launch {
  const FillCall& call;
  /// The part of the layout that it covers.
  const Layout& box;
  /// For a flat fill: the slice to write, and the index of its first element.
  runtime::Argument out;
  u64 first = 0;
  std::span<const runtime::Argument> scratch = {};
  /// Tells the launches of one step apart, if it has several.
  u64 pass = 0;
};

/// How many bytes a buffer starts past a multiple of the widest access.
u32 misalignment(const runtime::Argument& buffer);

/// The parameters of a fill's kernel, some of which come from the distribution's.
class ArgumentList : public runtime::ArgumentList<Launch> {
 public:
  /// Declares a number or a table that the host converts from a parameter of the distribution.
  ParamInput converted(std::string_view name, const ParamUse& use);
  /// Declares the buffer of an Array, which is converted on first use.
  AnyArray converted_each(std::string_view name, const ParamUse& use);

  /// Declares the buffer of a tensor, or of an Array that is read in place.
  AnyArray raw(std::string_view name, std::size_t param, DType dtype);

  /// Which parameter of the distribution an argument is converted from, if any.
  std::optional<ParamUse> use_of(std::size_t argument) const {
    return uses_.contains(argument) ? std::optional(uses_.at(argument)) : std::nullopt;
  }

 private:
  void add_converted(const ParamUse& use);

  std::map<std::size_t, ParamUse> uses_;
};

}  // namespace variate::sampling
