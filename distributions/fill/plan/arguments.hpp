#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "variate/distributions/draw/param_use.hpp"
#include "variate/distributions/fill/plan/layout.hpp"
#include "variate/distributions/keys/device_keys.hpp"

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

/// The parameters of a kernel. Each member declares one in the kernel being traced, and keeps the
/// rule that gives its argument, so the two cannot get out of step.
class ArgumentList {
 public:
  using Rule = std::function<runtime::Argument(const Launch&)>;

  template <Scalar T, class Get>
  Value<T> scalar(std::string_view name, const Get& get) {
    const auto rule = [get](const Launch& launch) {
      return runtime::Argument::scalar(static_cast<T>(get(launch)));
    };
    return declare<Value<T>>(name, rule);
  }

  /// For a type that declares one parameter, such as `In<u32>`.
  template <class Parameter>
  Parameter declare(std::string_view name, Rule rule) {
    entries_.push_back({std::move(rule)});
    return Parameter::declare(name);
  }

  AnyArray buffer(std::string_view name, DType dtype, Access access, Rule rule);

  /// Declares a number or a table that the host converts from a parameter of the distribution.
  ParamInput converted(std::string_view name, const ParamUse& use);
  /// Declares the buffer of an Array, which is converted on first use.
  AnyArray converted_each(std::string_view name, const ParamUse& use);

  /// Which parameter of the distribution an argument is converted from, if any.
  std::optional<ParamUse> use_of(std::size_t argument) const {
    return argument < entries_.size() ? entries_[argument].use : std::nullopt;
  }

  /// Computes the arguments. Their storage is reused by this thread's next call, so that a warm
  /// fill allocates nothing.
  std::span<const runtime::Argument> bind(const Launch& launch) const;

 private:
  struct Entry {
    Rule rule;
    std::optional<ParamUse> use = {};
  };

  void add_converted(const ParamUse& use);

  std::vector<Entry> entries_;
};

}  // namespace variate::sampling
